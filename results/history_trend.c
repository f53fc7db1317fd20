// SPDX-License-Identifier: GPL-2.0-or-later
/* What one test's results on one track come to. */
#include <string.h>

#include "results/history_model.h"

#define LEAST_RUNS_FOR_DRIFT 3
#define LEAST_OVERFLOWING_RUNS 2
/* In retries for each recording. */
#define LEAST_DRIFT 0.25
#define LEAST_DRIFT_FACTOR 1.5

const char *trend_name(enum trend trend)
{
	static const char *const names[TRENDS] = {
		[TREND_FAILING] = "failing", [TREND_FLAKY] = "flaky",     [TREND_MISSING] = "missing",
		[TREND_FIXED] = "fixed",     [TREND_PASSING] = "passing", [TREND_UNTESTED] = "untested",
	};

	return names[trend];
}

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
			course.spell_length = 0;
			course.first_of_spell = cell;
			course.pass_before_spell = course.last;
		} else if (!cell->summary && course.last && course.last->summary) {
			course.pass_after_spell = cell;
		}
		course.failures += cell->summary != NULL;
		course.spell_length += cell->summary != NULL;
		course.passes += !cell->summary;
		course.mixed |= cell->mixed;
		course.last_failure = cell->summary ? cell : course.last_failure;
		course.last = cell;
	}
	return course;
}

/* "monday (kernel 6.12.1)", for the caller to free. */
static char *run_title(const struct history *history, const struct cell *cell)
{
	const char *kernel = run_text(history, cell->run, "kernel");

	return xasprintf(*kernel ? "%s (kernel %s)" : "%s", run_text(history, cell->run, "name"), kernel);
}

/* These stand for a run as a whole, and appear only when it went wrong. */
static bool is_of_the_run(const char *name)
{
	return strcmp(name, MACHINE_LOG_RESULT) == 0 || strcmp(name, INCOMPLETE_RESULT) == 0 ||
	       strcmp(name, BASELINE_RESULT) == 0;
}

static bool is_missing(const struct history *history, const struct row *row, unsigned newest_run)
{
	const json_t *newest = history->runs.items[newest_run].json;
	const struct cell *latest = &row->cells.items[row->cells.count - 1];

	return member_flag(newest, "complete") && !member_flag(newest, "partial") &&
	       (latest->run < newest_run || latest->verdict == VERDICT_SKIP);
}

/* A result that is there only when something went wrong says so by its absence too. */
static bool has_gone_away(const struct history *history, const struct row *row, unsigned newest_run)
{
	return row->course.last->run < newest_run &&
	       (row->course.last->unplanned || is_of_the_run(name_at(&history->tests, row->test)));
}

static enum trend trend_of(const struct history *history, const struct row *row)
{
	const struct course *course = &row->course;
	unsigned newest_run = newest_of(&history->tracks.items[row->track].runs);

	if (!course->last)
		return TREND_UNTESTED;
	if (has_gone_away(history, row, newest_run))
		return TREND_FLAKY;
	/* Three failures in a row are no longer chance, whatever came before. */
	if (course->last->summary && !course->last->mixed &&
	    (course->spells == 1 || course->last - course->first_of_spell >= 2))
		return TREND_FAILING;
	if (course->mixed || course->spells > 1)
		return TREND_FLAKY;
	/* A failure that went away with no new kernel was not fixed. */
	if (course->failures == 1 && course->pass_after_spell &&
	    strcmp(run_text(history, course->last_failure->run, "kernel"),
		   run_text(history, course->pass_after_spell->run, "kernel")) == 0)
		return TREND_FLAKY;
	if (is_missing(history, row, newest_run))
		return TREND_MISSING;
	return course->failures ? TREND_FIXED : TREND_PASSING;
}

void row_follow(const struct history *history, struct row *row)
{
	row->course = follow(row);
	row->trend = trend_of(history, row);
}

static json_t *explain(const struct history *history, const struct row *row)
{
	const struct course *course = &row->course;
	const struct cell *failure = course->last_failure, *before = course->pass_before_spell;
	const char *summary = failure ? json_string_value(failure->summary) : "";
	autofree char *first = failure ? run_title(history, course->first_of_spell) : NULL;
	autofree char *last = failure ? run_title(history, failure) : NULL;
	autofree char *passed = before ? run_title(history, before) : NULL;
	autofree char *excused = course->xfail_before ? run_title(history, course->xfail_before) : NULL;
	autofree char *seen = course->last ? run_title(history, course->last) : NULL;

	switch (row->trend) {
	case TREND_FAILING:
		if (!before && excused)
			return json_sprintf("began to fail in %s, after an xfail in %s; %s", first, excused,
					    summary);
		return before ? json_sprintf("began to fail in %s, after a pass in %s; %s", first, passed,
					     summary)
			      : json_sprintf("has failed since its first run, %s; %s", first, summary);
	case TREND_FLAKY:
		return json_sprintf("failed in %zu of %zu runs%s, last in %s; %s", course->failures,
				    course->passes ? course->failures + course->passes
						   : history->tracks.items[row->track].runs.count,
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

json_t *row_describe(const struct history *history, const struct row *row)
{
	const struct course *course = &row->course;
	bool failing = row->trend == TREND_FAILING;

	return json_pack("{s:s, s:I, s:I, s:o*, s:o*, s:o*, s:o, s:o*}", "trend", trend_name(row->trend),
			 "passes", (json_int_t)course->passes, "failures", (json_int_t)course->failures,
			 "failing_since", run_number(failing ? course->first_of_spell : NULL), "last_pass",
			 run_number(failing ? course->pass_before_spell : NULL), "message",
			 explain(history, row), "overflows", overflows_of(row), "drift", find_drift(row));
}
