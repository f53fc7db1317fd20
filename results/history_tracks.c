// SPDX-License-Identifier: GPL-2.0-or-later
/* Sorts a history's runs by date, board and line of kernels. */
#include <ctype.h>
#include <string.h>

#include "results/history_model.h"

/* A board without a clock starts in 1970 at every boot. */
#define FIRST_BELIEVABLE_DATE "2020"

char *kernel_line_of(const char *release)
{
	static const char *const flavours[] = { "next", "rt", "16k", "64k", "debug" };
	autofree char *copy = xstrdup(release);
	unsigned major, minor;

	if (sscanf(release, "%5u.%5u", &major, &minor) != 2)
		return xstrdup("unknown");

	char *line = xasprintf("%u.%u", major, minor), *rest = copy;

	for (char *word; (word = strsep(&rest, "-+._"));) {
		/* A patched tree has rt7 where a distribution has rt. */
		for (size_t end = strlen(word); end && isdigit((unsigned char)word[end - 1]);)
			word[--end] = '\0';
		for (size_t i = 0; i < ARRAY_SIZE(flavours); i++) {
			autofree char *shorter = strcasecmp(word, flavours[i]) == 0 ? line : NULL;

			line = shorter ? xasprintf("%s-%s", shorter, flavours[i]) : line;
		}
	}
	return line;
}

static int by_date(const void *left, const void *right, void *history)
{
	unsigned a = *(const unsigned *)left, b = *(const unsigned *)right;

	return strcmp(run_text(history, a, "started"), run_text(history, b, "started")) ?: (a > b) - (a < b);
}

static unsigned *each_run(const struct history *history)
{
	unsigned *order = xcalloc(history->runs.count, sizeof(*order));

	for (unsigned i = 0; i < history->runs.count; i++)
		order[i] = i;
	return order;
}

/* Unless every run has a date, they stay in the order in which they were given. */
static void sort_runs(struct history *history)
{
	size_t count = history->runs.count;
	autofree unsigned *order = each_run(history);

	for (size_t i = 0; i < count; i++)
		if (strcmp(run_text(history, i, "started"), FIRST_BELIEVABLE_DATE) < 0)
			return;
	qsort_r(order, count, sizeof(*order), by_date, history);

	struct past_run *sorted = xcalloc(count, sizeof(*sorted));

	for (size_t i = 0; i < count; i++) {
		struct tm date = { 0 };

		sorted[i] = history->runs.items[order[i]];
		if (strptime(member_text(sorted[i].json, "started"), "%Y-%m-%dT%H:%M:%S", &date))
			sorted[i].time = timegm(&date);
	}
	free(history->runs.items);
	history->runs.items = sorted;
	history->runs.capacity = count;
}

/* A run with neither label nor model, as from a damaged log, is taken to be of the first board with no label.
 */
static void find_boards(struct history *history)
{
	const char *first_model = "";

	vec_for(run, &history->runs)
		if (!*first_model && !*member_text(run->json, "board"))
			first_model = member_text(run->json, "model");
	vec_for(run, &history->runs) {
		const char *label = member_text(run->json, "board"), *model = member_text(run->json, "model");

		run->board = names_add(&history->board_names, *label ? label : *model ? model : first_model);
		if (run->board == history->boards.count)
			vec_push(&history->boards,
				 (struct board){ names_add(&history->models, model), *label });
		if (*model)
			history->boards.items[run->board].model = names_add(&history->models, model);
	}
}

static int compare_names(const struct names *names, unsigned a, unsigned b)
{
	return a == b ? 0 : strverscmp(name_at(names, a), name_at(names, b));
}

static int by_square(const void *left, const void *right, void *context)
{
	const struct history *history = context;
	const struct past_run *a = &history->runs.items[*(const unsigned *)left];
	const struct past_run *b = &history->runs.items[*(const unsigned *)right];
	int order = compare_names(&history->models, history->boards.items[a->board].model,
				  history->boards.items[b->board].model);

	order = order ?: compare_names(&history->board_names, a->board, b->board);
	order = order ?: compare_names(&history->lines, a->line, b->line);
	return order ?: (a > b) - (a < b);
}

static void find_squares(struct history *history)
{
	autofree unsigned *order = each_run(history);
	struct square *square = NULL;

	qsort_r(order, history->runs.count, sizeof(*order), by_square, history);
	for (size_t i = 0; i < history->runs.count; i++) {
		const struct past_run *run = &history->runs.items[order[i]];

		if (!square || square->board != run->board || square->line != run->line) {
			vec_push(&history->squares,
				 (struct square){ .board = run->board, .line = run->line });
			square = &history->squares.items[history->squares.count - 1];
		}
		vec_push(&square->runs, order[i]);
	}
}

/* The squares come in the order of their versions, so the track's line is the older. */
static bool is_upgrade(const struct history *history, const struct track *track, const struct square *square)
{
	const struct past_run *last = &history->runs.items[newest_of(&track->runs)];
	const struct past_run *first = &history->runs.items[square->runs.items[0]];

	return !last->has_named_line && !first->has_named_line && first->time - last->time >= ROUND_SECONDS &&
	       strcmp(strchrnul(name_at(&history->lines, track->line), '-'),
		      strchrnul(name_at(&history->lines, square->line), '-')) == 0;
}

static struct track *track_for(struct history *history, const struct square *square)
{
	for (size_t i = history->tracks.count; i-- && history->tracks.items[i].board == square->board;)
		if (is_upgrade(history, &history->tracks.items[i], square))
			return &history->tracks.items[i];
	vec_push(&history->tracks, (struct track){ .board = square->board });
	return &history->tracks.items[history->tracks.count - 1];
}

static void find_tracks(struct history *history)
{
	vec_for(square, &history->squares) {
		struct track *track = track_for(history, square);

		track->line = square->line;
		track->square = square - history->squares.items;
		vec_for(run, &square->runs)
			vec_push(&track->runs, *run);
	}
}

/* `row_after` has for each test the index that follows its newest row's. */
static void move_cell(struct history *history, unsigned track, struct cell cell, size_t *row_after)
{
	if (!row_after[cell.test] || history->rows.items[row_after[cell.test] - 1].track != track) {
		vec_push(&history->rows, (struct row){ .test = cell.test, .track = track, .cause = -1 });
		row_after[cell.test] = history->rows.count;
	}

	cell_list *cells = &history->rows.items[row_after[cell.test] - 1].cells;

	/* A hang can be blamed on a test that already has a result. */
	if (cells->count && cells->items[cells->count - 1].run == cell.run)
		json_decref(cells->items[--cells->count].summary);
	vec_push(cells, cell);
}

static void find_rows(struct history *history)
{
	autofree size_t *row_after = xcalloc(json_array_size(history->tests.list), sizeof(*row_after));

	vec_for(track, &history->tracks) {
		vec_for(run, &track->runs) {
			cell_list *cells = &history->runs.items[*run].cells;

			vec_for(cell, cells) {
				cell->run = *run;
				move_cell(history, track - history->tracks.items, *cell, row_after);
			}
			vec_free(cells);
		}
	}
}

void history_arrange(struct history *history)
{
	sort_runs(history);
	find_boards(history);
	find_squares(history);
	find_tracks(history);
	find_rows(history);
}
