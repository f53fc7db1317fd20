// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/history.h"

#include <string.h>

#include "base/text.h"

/* A board without a clock starts in 1970 at every boot. */
#define FIRST_BELIEVABLE_DATE "2020"

#define LEAST_RUNS_FOR_DRIFT 3
#define LEAST_OVERFLOWING_RUNS 2
/* In retries for each recording. */
#define LEAST_DRIFT 0.25
#define LEAST_DRIFT_FACTOR 1.5

/* One result. */
struct cell {
	unsigned run;
	enum verdict verdict;
	bool mixed;      /* some of its repeats failed and some did not */
	float overflows; /* for each repeat */
	json_t *summary; /* of a failure or an xfail */
};

/* One test on one board. Two boards share names such as metadata.cpu2, and nothing else. */
struct row {
	char *name;
	size_t board;
	VEC(struct cell) cells;
};

struct board {
	char *model;
	json_t *row_of_name;
	size_t runs, newest_run;
};

struct history {
	VEC(struct row) rows;
	VEC(struct board) boards;
	VEC(size_t) board_of_run; /* as added */
	json_t *runs;             /* as added */
};

const char *trend_name(enum trend trend)
{
	static const char *const names[TRENDS] = {
		[TREND_FAILING] = "failing", [TREND_FLAKY] = "flaky",     [TREND_MISSING] = "missing",
		[TREND_FIXED] = "fixed",     [TREND_PASSING] = "passing", [TREND_UNTESTED] = "untested",
	};

	return names[trend];
}

char verdict_letter(enum verdict verdict)
{
	static const char letters[VERDICT_COUNT] = {
		[VERDICT_PASS] = '.',    [VERDICT_FAIL] = 'F',  [VERDICT_SKIP] = 's',  [VERDICT_ERROR] = 'E',
		[VERDICT_TIMEOUT] = 'T', [VERDICT_XFAIL] = 'x', [VERDICT_XPASS] = 'p',
	};

	return letters[verdict];
}

struct history *history_create(void)
{
	struct history *history = xcalloc(1, sizeof(*history));

	history->runs = json_array();
	return history;
}

void history_free(struct history *history)
{
	vec_for(row, &history->rows) {
		vec_for(cell, &row->cells)
			json_decref(cell->summary);
		vec_free(&row->cells);
		free(row->name);
	}
	vec_free(&history->rows);
	vec_for(board, &history->boards) {
		free(board->model);
		json_decref(board->row_of_name);
	}
	vec_free(&history->boards);
	vec_free(&history->board_of_run);
	json_decref(history->runs);
	free(history);
}

/* A run that names no model, such as one from a damaged log, is taken to be of the first board. */
static size_t board_for(struct history *history, const char *model)
{
	vec_for(board, &history->boards) {
		if (!*board->model) {
			free(board->model);
			board->model = xstrdup(model);
		}
		if (!*model || strcmp(board->model, model) == 0)
			return board - history->boards.items;
	}
	vec_push(&history->boards, (struct board){ .model = xstrdup(model), .row_of_name = json_object() });
	return history->boards.count - 1;
}

static struct row *row_for(struct history *history, size_t board, const char *name)
{
	json_t *row_of_name = history->boards.items[board].row_of_name;
	json_int_t index = member_number(row_of_name, name, (json_int_t)history->rows.count);

	if ((size_t)index == history->rows.count) {
		json_object_set_new(row_of_name, name, json_integer(index));
		vec_push(&history->rows, (struct row){ .name = xstrdup(name), .board = board });
	}
	return &history->rows.items[index];
}

static void add_result(struct history *history, size_t board, const json_t *result)
{
	struct row *row = row_for(history, board, member_text(result, "name"));
	json_int_t repeats = member_number(result, "runs", 1),
		   failures = member_number(result, "failures", 0);
	struct cell cell = {
		.run = json_array_size(history->runs),
		.verdict = result_verdict(result),
		.overflows =
			(float)member_number(result, "overflows", 0) / (float)(repeats > 0 ? repeats : 1),
	};

	if (verdict_is_failure(cell.verdict) || cell.verdict == VERDICT_XFAIL) {
		autofree char *summary = result_summary(result);

		cell.summary = json_text(summary);
		cell.mixed = cell.verdict != VERDICT_XFAIL &&
			     ((failures > 0 && failures < repeats) || result_failed_only_in_parallel(result));
	}
	/* A hang can be blamed on a test that already has a result. */
	if (row->cells.count && row->cells.items[row->cells.count - 1].run == cell.run)
		json_decref(row->cells.items[--row->cells.count].summary);
	vec_push(&row->cells, cell);
}

void history_add(struct history *history, const char *name, const json_t *run)
{
	json_auto_t *results = run_reported_results(run);
	size_t board = board_for(history, member_text(json_object_get(run, "system"), "model")), i;
	json_t *result;

	json_array_foreach(results, i, result)
		add_result(history, board, result);
	history->boards.items[board].runs++;
	history->boards.items[board].newest_run = json_array_size(history->runs);
	vec_push(&history->board_of_run, board);
	json_array_append_new(history->runs,
			      json_pack("{s:o, s:s, s:s, s:b, s:b, s:I}", "name", json_text(name), "started",
					member_text(run, "started"), "kernel",
					member_text(json_object_get(run, "system"), "kernel"), "complete",
					run_is_complete(run), "partial", run_is_partial(run), "failures",
					(json_int_t)results_totals(results).failures));
}

static int by_date(const void *left, const void *right, void *runs)
{
	unsigned a = *(const unsigned *)left, b = *(const unsigned *)right;

	return strcmp(member_text(json_array_get(runs, a), "started"),
		      member_text(json_array_get(runs, b), "started"))
		       ?: (a > b) - (a < b);
}

static int by_run(const void *left, const void *right)
{
	const struct cell *a = left, *b = right;

	return (a->run > b->run) - (a->run < b->run);
}

/* Unless every run has a date, they stay in the order in which they were given. */
static void sort_runs(struct history *history)
{
	size_t count = json_array_size(history->runs);
	autofree unsigned *order = xcalloc(count, sizeof(*order)), *place = xcalloc(count, sizeof(*place));

	for (size_t i = 0; i < count; i++) {
		if (strcmp(member_text(json_array_get(history->runs, i), "started"), FIRST_BELIEVABLE_DATE) <
		    0)
			return;
		order[i] = i;
	}

	json_auto_t *added = history->runs;

	qsort_r(order, count, sizeof(*order), by_date, added);
	history->runs = json_array();
	for (size_t i = 0; i < count; i++) {
		json_array_append(history->runs, json_array_get(added, order[i]));
		place[order[i]] = i;
		history->boards.items[history->board_of_run.items[order[i]]].newest_run = i;
	}
	vec_for(row, &history->rows) {
		vec_for(cell, &row->cells)
			cell->run = place[cell->run];
		qsort(row->cells.items, row->cells.count, sizeof(*row->cells.items), by_run);
	}
}

/* What a test's results come to. A skip says nothing either way, and an xfail is a failure once the test has
 * passed. */
struct course {
	size_t passes, failures, spells; /* a spell is failures with no pass between them */
	const struct cell *last, *first_of_spell, *last_failure;
	const struct cell *pass_before_spell, *pass_after_spell;
	const struct cell
		*xfail_before; /* the last before the first failure, of a test that had never passed */
	bool mixed;
};

static struct course follow(const struct row *row)
{
	struct course course = { 0 };

	vec_for(cell, &row->cells) {
		if (cell->verdict == VERDICT_XFAIL && !course.last)
			course.xfail_before = cell;
		if (cell->verdict == VERDICT_SKIP || (cell->verdict == VERDICT_XFAIL && !course.passes))
			continue;
		if (cell->summary && !(course.last && course.last->summary)) {
			course.spells++;
			course.first_of_spell = cell;
			course.pass_before_spell = course.last;
		} else if (!cell->summary && course.last && course.last->summary) {
			course.pass_after_spell = cell;
		}
		course.failures += cell->summary != NULL;
		course.passes += !cell->summary;
		course.mixed |= cell->mixed;
		course.last_failure = cell->summary ? cell : course.last_failure;
		course.last = cell;
	}
	return course;
}

static const char *run_text(const json_t *runs, const struct cell *cell, const char *key)
{
	return member_text(json_array_get(runs, cell->run), key);
}

/* "monday (kernel 6.12.1)", for the caller to free. */
static char *run_label(const json_t *runs, const struct cell *cell)
{
	const char *kernel = run_text(runs, cell, "kernel");

	return xasprintf(*kernel ? "%s (kernel %s)" : "%s", run_text(runs, cell, "name"), kernel);
}

/* These stand for a run as a whole, and appear only when it went wrong. */
static bool is_of_the_run(const struct row *row)
{
	return strcmp(row->name, MACHINE_LOG_RESULT) == 0 || strcmp(row->name, INCOMPLETE_RESULT) == 0 ||
	       strcmp(row->name, BASELINE_RESULT) == 0;
}

static bool is_missing(const json_t *runs, const struct board *board, const struct row *row,
		       const struct course *course)
{
	const json_t *newest = json_array_get(runs, board->newest_run);
	const struct cell *latest = &row->cells.items[row->cells.count - 1];

	return course->last && json_is_true(json_object_get(newest, "complete")) &&
	       !json_is_true(json_object_get(newest, "partial")) &&
	       (latest->run < board->newest_run || latest->verdict == VERDICT_SKIP);
}

static enum trend trend_of(const json_t *runs, const struct board *board, const struct row *row,
			   const struct course *course)
{
	if (!course->last)
		return TREND_UNTESTED;
	if (is_of_the_run(row) && course->last->run < board->newest_run)
		return TREND_FLAKY;
	/* Three failures in a row are no longer chance, whatever came before. */
	if (course->last->summary && !course->last->mixed &&
	    (course->spells == 1 || course->last - course->first_of_spell >= 2))
		return TREND_FAILING;
	if (course->mixed || course->spells > 1)
		return TREND_FLAKY;
	/* A failure that went away with no new kernel was not fixed. */
	if (course->failures == 1 && course->pass_after_spell &&
	    strcmp(run_text(runs, course->last_failure, "kernel"),
		   run_text(runs, course->pass_after_spell, "kernel")) == 0)
		return TREND_FLAKY;
	if (is_missing(runs, board, row, course))
		return TREND_MISSING;
	return course->failures ? TREND_FIXED : TREND_PASSING;
}

static json_t *explain(const json_t *runs, const struct board *board, const struct course *course,
		       enum trend trend)
{
	const struct cell *failure = course->last_failure, *before = course->pass_before_spell;
	const char *summary = failure ? json_string_value(failure->summary) : "";
	autofree char *first = failure ? run_label(runs, course->first_of_spell) : NULL;
	autofree char *last = failure ? run_label(runs, failure) : NULL;
	autofree char *passed = before ? run_label(runs, before) : NULL;
	autofree char *excused = course->xfail_before ? run_label(runs, course->xfail_before) : NULL;
	autofree char *seen = course->last ? run_label(runs, course->last) : NULL;

	switch (trend) {
	case TREND_FAILING:
		if (!before && excused)
			return json_sprintf("began to fail in %s, after an xfail in %s; %s", first, excused,
					    summary);
		return before ? json_sprintf("began to fail in %s, after a pass in %s; %s", first, passed,
					     summary)
			      : json_sprintf("has failed since its first run, %s; %s", first, summary);
	case TREND_FLAKY:
		return json_sprintf("failed in %zu of %zu runs%s, last in %s; %s", course->failures,
				    course->passes ? course->failures + course->passes : board->runs,
				    course->mixed ? ", at times in only some repeats" : "", last, summary);
	case TREND_MISSING:
		return json_sprintf("last ran in %s, and the newest run skips it or lacks it", seen);
	case TREND_FIXED:
		return json_sprintf("failed from %s to %s, and has passed since", first, last);
	default:
		return NULL;
	}
}

/* A route that overflows is recorded again at a slower pace, and fails once no slower one is left. */
static json_t *find_drift(const struct row *row)
{
	double sums[2] = { 0 };
	size_t counts[2] = { 0 }, ran = 0, overflowing = 0;

	vec_for(cell, &row->cells)
		ran += cell->verdict != VERDICT_SKIP;
	vec_for(cell, &row->cells) {
		bool newer = counts[0] >= ran / 2;

		if (cell->verdict == VERDICT_SKIP)
			continue;
		sums[newer] += cell->overflows;
		counts[newer]++;
		overflowing += newer && cell->overflows > 0;
	}
	if (ran < LEAST_RUNS_FOR_DRIFT || overflowing < LEAST_OVERFLOWING_RUNS)
		return NULL;

	double older = sums[0] / (double)counts[0], newer = sums[1] / (double)counts[1];

	if (newer < older + LEAST_DRIFT || newer < older * LEAST_DRIFT_FACTOR)
		return NULL;
	return json_sprintf("a recording overflowed %.2f times on average in its first %zu runs, and %.2f "
			    "times in its last %zu",
			    older, counts[0], newer, counts[1]);
}

static json_t *run_number(const struct cell *cell)
{
	return cell ? json_integer(cell->run) : NULL;
}

/* As pairs of a run's index and its figure, since most runs have none. */
static json_t *overflows_of(const struct row *row)
{
	json_t *pairs = json_array();

	vec_for(cell, &row->cells)
		if (cell->overflows > 0)
			json_array_append_new(pairs, json_pack("[i, f]", cell->run, (double)cell->overflows));
	return pairs;
}

static json_t *report_row(const struct history *history, const struct row *row)
{
	const json_t *runs = history->runs;
	const struct board *board = &history->boards.items[row->board];
	autofree char *verdicts = xcalloc(json_array_size(runs) + 1, 1);
	struct course course = follow(row);
	enum trend trend = trend_of(runs, board, row, &course);
	bool failing = trend == TREND_FAILING;

	memset(verdicts, NOT_RUN_LETTER, json_array_size(runs));
	vec_for(cell, &row->cells)
		verdicts[cell->run] = verdict_letter(cell->verdict);
	return json_pack("{s:s, s:s*, s:s, s:s, s:I, s:I, s:o*, s:o*, s:o*, s:o, s:o*}", "name", row->name,
			 "board", history->boards.count > 1 ? board->model : NULL, "trend", trend_name(trend),
			 "verdicts", verdicts, "passes", (json_int_t)course.passes, "failures",
			 (json_int_t)course.failures, "failing_since",
			 run_number(failing ? course.first_of_spell : NULL), "last_pass",
			 run_number(failing ? course.pass_before_spell : NULL), "message",
			 explain(runs, board, &course, trend), "overflows", overflows_of(row), "drift",
			 find_drift(row));
}

json_t *history_report(struct history *history)
{
	json_t *tests = json_array();

	sort_runs(history);
	vec_for(row, &history->rows)
		json_array_append_new(tests, report_row(history, row));
	return json_pack("{s:i, s:O, s:o}", "format", HISTORY_FORMAT, "runs", history->runs, "tests", tests);
}
