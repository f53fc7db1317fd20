// SPDX-License-Identifier: GPL-2.0-or-later
/* Collects the runs of a history, and makes its document. */
#include <string.h>

#include "base/text.h"
#include "results/history_model.h"
#include "results/labels.h"

char verdict_letter(enum verdict verdict)
{
	static const char letters[VERDICT_COUNT] = {
		[VERDICT_PASS] = '.',    [VERDICT_FAIL] = 'F',  [VERDICT_SKIP] = 's',  [VERDICT_ERROR] = 'E',
		[VERDICT_TIMEOUT] = 'T', [VERDICT_XFAIL] = 'x', [VERDICT_XPASS] = 'p',
	};

	return letters[verdict];
}

unsigned names_add(struct names *names, const char *name)
{
	json_int_t count = (json_int_t)json_array_size(names->list),
		   index = member_number(names->index_of, name, count);

	if (index == count) {
		json_object_set_new(names->index_of, name, json_integer(index));
		json_array_append_new(names->list, json_text(name));
	}
	return index;
}

static struct names names_create(void)
{
	return (struct names){ json_array(), json_object() };
}

static void names_free(struct names *names)
{
	json_decref(names->list);
	json_decref(names->index_of);
}

struct history *history_create(void)
{
	struct history *history = xcalloc(1, sizeof(*history));

	*history = (struct history){ .tests = names_create(),
				     .board_names = names_create(),
				     .models = names_create(),
				     .lines = names_create() };
	return history;
}

static void cells_free(cell_list *cells)
{
	vec_for(cell, cells)
		json_decref(cell->summary);
	vec_free(cells);
}

void history_free(struct history *history)
{
	vec_for(run, &history->runs) {
		cells_free(&run->cells);
		json_decref(run->json);
	}
	vec_for(row, &history->rows)
		cells_free(&row->cells);
	vec_for(square, &history->squares)
		vec_free(&square->runs);
	vec_for(track, &history->tracks)
		vec_free(&track->runs);
	vec_free(&history->runs);
	vec_free(&history->rows);
	vec_free(&history->squares);
	vec_free(&history->tracks);
	vec_free(&history->boards);
	names_free(&history->tests);
	names_free(&history->board_names);
	names_free(&history->models);
	names_free(&history->lines);
	free(history);
}

static struct cell cell_of(struct history *history, const json_t *result)
{
	json_int_t repeats = member_number(result, "runs", 1),
		   failures = member_number(result, "failures", 0);
	struct cell cell = {
		.test = names_add(&history->tests, member_text(result, "name")),
		.verdict = result_verdict(result),
		.unplanned = member_flag(result, "unplanned"),
		.overflows =
			(float)member_number(result, "overflows", 0) / (float)(repeats > 0 ? repeats : 1),
	};

	if (verdict_is_failure(cell.verdict) || cell.verdict == VERDICT_XFAIL) {
		autofree char *summary = result_summary(result);

		cell.summary = json_text(summary);
		cell.mixed = cell.verdict != VERDICT_XFAIL &&
			     ((failures > 0 && failures < repeats) || result_failed_only_in_parallel(result));
	}
	return cell;
}

void history_add(struct history *history, const char *name, const json_t *run)
{
	json_auto_t *results = run_reported_results(run);
	const char *board = run_label(run, BOARD_LABEL), *named_line = run_label(run, KERNEL_LABEL);
	autofree char *line = *named_line ? xstrdup(named_line) : kernel_line_of(run_kernel(run));
	struct past_run past = { .line = names_add(&history->lines, line),
				 .status = run_status(run),
				 .has_named_line = *named_line };
	json_t *result;
	size_t i;

	json_array_foreach(results, i, result)
		vec_push(&past.cells, cell_of(history, result));
	past.json = json_pack("{s:o, s:s, s:s, s:s, s:s, s:s*, s:b, s:b, s:I}", "name", json_text(name),
			      "started", member_text(run, "started"), "kernel", run_kernel(run),
			      "kernel_line", line, "model", run_model(run), "board", *board ? board : NULL,
			      "complete", run_is_complete(run), "partial", run_is_partial(run), "failures",
			      (json_int_t)results_totals(results).failures);
	vec_push(&history->runs, past);
}

static json_t *runs_to_json(const run_list *runs)
{
	json_t *list = json_array();

	vec_for(run, runs)
		json_array_append_new(list, json_integer(*run));
	return list;
}

/* A letter for every run of a fleet, in every row, would grow with the square of the fleet. */
static bool has_own_timeline(const struct history *history, const struct track *track)
{
	return history->boards.items[track->board].is_labelled;
}

static json_t *letters_of(const struct history *history, const struct row *row)
{
	const struct track *track = &history->tracks.items[row->track];
	bool is_own = has_own_timeline(history, track);
	size_t count = is_own ? track->runs.count : history->runs.count, place = 0;
	autofree char *letters = xcalloc(count + 1, 1);

	memset(letters, NOT_RUN_LETTER, count);
	vec_for(cell, &row->cells) {
		while (is_own && track->runs.items[place] < cell->run)
			place++;
		letters[is_own ? place : cell->run] = verdict_letter(cell->verdict);
	}
	return json_string(letters);
}

static json_t *report_row(const struct history *history, const struct row *row)
{
	const struct track *track = &history->tracks.items[row->track];
	bool has_one_line = history->tracks.count == history->boards.count;
	json_t *test = json_pack(
		"{s:O, s:O*, s:O*, s:o*, s:o, s:o*}", "name", json_array_get(history->tests.list, row->test),
		"board",
		history->boards.count > 1 ? json_array_get(history->board_names.list, track->board) : NULL,
		"kernel_line", has_one_line ? NULL : json_array_get(history->lines.list, track->line),
		"timeline", has_own_timeline(history, track) ? json_integer(row->track) : NULL, "verdicts",
		letters_of(history, row), "cause", row->cause < 0 ? NULL : json_integer(row->cause));

	json_object_update_new(test, row_describe(history, row));
	return test;
}

/* A narrowed run can pass, while a test that it left out is still failing. */
static enum verdict verdict_of_square(const struct history *history, const struct square *square)
{
	enum status status = history->runs.items[newest_of(&square->runs)].status;

	if (status == STATUS_FAILED || square->failing)
		return VERDICT_FAIL;
	return status == STATUS_OK ? VERDICT_PASS : VERDICT_SKIP;
}

static json_t *report_matrix(struct history *history)
{
	json_t *matrix = json_array();

	vec_for(row, &history->rows) {
		struct square *square = &history->squares.items[history->tracks.items[row->track].square];
		const struct cell *failure = row->course.last_failure;

		square->failing += row->trend == TREND_FAILING;
		square->flaky += row->trend == TREND_FLAKY && failure &&
				 failure->run == newest_of(&square->runs) &&
				 verdict_is_failure(failure->verdict);
	}
	vec_for(square, &history->squares)
		json_array_append_new(
			matrix,
			json_pack("{s:s, s:s, s:s, s:s, s:I, s:I, s:o}", "board",
				  name_at(&history->board_names, square->board), "model",
				  name_at(&history->models, history->boards.items[square->board].model),
				  "kernel_line", name_at(&history->lines, square->line), "verdict",
				  verdict_name(verdict_of_square(history, square)), "failing",
				  (json_int_t)square->failing, "flaky", (json_int_t)square->flaky, "runs",
				  runs_to_json(&square->runs)));
	return matrix;
}

json_t *history_report(struct history *history)
{
	json_t *runs = json_array(), *timelines = json_array(), *tests = json_array();

	history_arrange(history);
	vec_for(row, &history->rows)
		row_follow(history, row);

	json_t *causes = history_find_causes(history);

	vec_for(run, &history->runs)
		json_array_append(runs, run->json);
	vec_for(track, &history->tracks)
		json_array_append_new(timelines, runs_to_json(&track->runs));
	vec_for(row, &history->rows)
		json_array_append_new(tests, report_row(history, row));
	return json_pack("{s:i, s:o, s:o, s:o, s:o, s:o}", "format", HISTORY_FORMAT, "runs", runs, "matrix",
			 report_matrix(history), "causes", causes, "timelines", timelines, "tests", tests);
}
