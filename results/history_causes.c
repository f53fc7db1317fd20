// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What a failure follows. Each test's tracks are grouped by kernel, by kind of board and by board. A group is
 * a cause if the test fails on all of it, passes outside it, and is not so flaky that this could be chance.
 */
#include <math.h>
#include <stdint.h>
#include <string.h>

#include "results/history_model.h"

/* How often a flaky test may be taken for a failing one, in one report. */
#define FALSE_ALARMS 0.001

/* From the widest to the narrowest, as they are tried. */
enum grouping {
	BY_LINE,
	BY_RELEASE,
	BY_LINE_AND_MODEL,
	BY_MODEL,
	BY_BOARD,
	GROUPINGS,
};

/* How one test stands on one track. */
struct sample {
	struct row *row; /* NULL where the test does not exist */
	unsigned board, model, line, release;
	unsigned run; /* of its newest result */
	bool fails, passes;
	double chance; /* of its last spell, if the test is only flaky */
};

typedef VEC(struct sample) sample_list;

struct cause {
	enum grouping grouping;
	struct sample example;  /* which says when it began */
	json_t *tests, *boards; /* as keys */
};

struct search {
	struct history *history;
	struct names releases, cause_keys;
	VEC(struct cause) causes;
	sample_list samples; /* of one test, in the order of the tracks */
	enum grouping grouping;
};

struct rate {
	size_t failures, results;
};

static struct sample sample_of(struct search *search, unsigned track_index, struct row *row)
{
	const struct history *history = search->history;
	const struct track *track = &history->tracks.items[track_index];
	const struct cell *last = row ? row->course.last : NULL;
	unsigned run = last ? last->run : newest_of(&track->runs);

	return (struct sample){ .row = row,
				.board = track->board,
				.model = history->boards.items[track->board].model,
				.line = track->line,
				.release = names_add(&search->releases, run_text(history, run, "kernel")),
				.run = run,
				.fails = row && row->trend == TREND_FAILING,
				.passes = row ? last && !last->summary
					      : member_flag(history->runs.items[run].json, "complete") };
}

/* A result such as topology.DEVICE exists only where it fails. The tracks that lack it then stand for its
 * passes. */
static void take_samples(struct search *search, struct row **rows, size_t count)
{
	bool passes = false;

	for (size_t i = 0; i < count; i++)
		passes |= rows[i]->course.last && !rows[i]->course.last->summary;
	search->samples.count = 0;
	for (size_t track = 0, next = 0; passes ? next < count : track < search->history->tracks.count;
	     track++) {
		track = passes ? rows[next]->track : track;
		vec_push(&search->samples,
			 sample_of(search, track,
				   next < count && rows[next]->track == track ? rows[next++] : NULL));
	}
}

/* What a row says of flakiness, leaving out a spell that is still in question. */
static struct rate rate_of(const struct row *row)
{
	const struct course *course = &row->course;
	size_t failures = course->failures - (row->trend == TREND_FLAKY ? 0 : course->spell_length);

	return (struct rate){ failures, failures + course->passes };
}

/* A test may be flaky on one board, one kind of board or one kernel alone, so the highest rate counts. */
static void weigh_chance(struct search *search)
{
	const struct history *history = search->history;
	size_t boards = history->boards.count, models = json_array_size(history->models.list);
	autofree struct rate *rates =
		xcalloc(1 + boards + models + json_array_size(history->lines.list), sizeof(*rates));

	for (int counted = 0; counted < 2; counted++) {
		vec_for(sample, &search->samples) {
			const size_t groups[] = { 0, 1 + sample->board, 1 + boards + sample->model,
						  1 + boards + models + sample->line };
			double highest = 0;

			for (size_t i = 0; sample->row && i < ARRAY_SIZE(groups); i++) {
				struct rate *rate = &rates[groups[i]];

				rate->failures += counted ? 0 : rate_of(sample->row).failures;
				rate->results += counted ? 0 : rate_of(sample->row).results;
				highest = fmax(highest,
					       rate->failures ? (double)rate->failures / (double)rate->results
							      : 0);
			}
			/* Nothing is learnt from a result that is absent whenever all is well. */
			if (counted && sample->row && highest < 1)
				sample->chance = pow(highest, (double)sample->row->course.spell_length);
		}
	}
}

static bool could_be_chance(const struct search *search, double chance)
{
	return chance * (double)search->samples.count >= FALSE_ALARMS;
}

static uint64_t key_of(const struct sample *sample, enum grouping grouping)
{
	const uint64_t keys[GROUPINGS] = {
		[BY_LINE] = sample->line,
		[BY_RELEASE] = sample->release,
		[BY_MODEL] = sample->model,
		[BY_LINE_AND_MODEL] = (uint64_t)sample->line << 32 | sample->model,
		[BY_BOARD] = sample->board,
	};

	return keys[grouping];
}

static int by_group(const void *left, const void *right, void *context)
{
	const struct sample *a = *(struct sample *const *)left, *b = *(struct sample *const *)right;
	enum grouping grouping = ((struct search *)context)->grouping;
	uint64_t one = key_of(a, grouping), other = key_of(b, grouping);

	return (one > other) - (one < other) ?: (a > b) - (a < b);
}

static unsigned onset_of(const struct sample *sample)
{
	return sample->row->course.first_of_spell->run;
}

static bool began_with_new_release(const struct history *history, const struct sample *sample)
{
	const struct cell *before = sample->row->course.pass_before_spell;

	return before && strcmp(run_text(history, before->run, "kernel"),
				run_text(history, onset_of(sample), "kernel")) != 0;
}

/* What the failures of one group have in common. */
struct group {
	struct sample **members;
	size_t count, failures, boards, with_new_release;
	unsigned last_onset;
	double chance;
	bool has_unexplained;
};

static struct group survey(const struct history *history, struct sample **members, size_t count)
{
	struct group group = { members, count, .chance = 1 };
	const struct sample *previous = NULL;

	for (size_t i = 0; i < count; i++) {
		const struct sample *sample = members[i];

		if (!sample->fails)
			continue;
		group.failures++;
		group.boards += !previous || previous->board != sample->board;
		group.with_new_release += began_with_new_release(history, sample);
		group.last_onset = onset_of(sample) > group.last_onset ? onset_of(sample) : group.last_onset;
		group.chance *= sample->chance;
		group.has_unexplained |= sample->row->cause < 0;
		previous = sample;
	}
	return group;
}

/* A board that has been out of service since before the failure says nothing about it. */
static bool still_passes(const struct search *search, const struct group *group, const struct sample *sample)
{
	const struct past_run *runs = search->history->runs.items;

	return sample->passes && runs[group->last_onset].time - runs[sample->run].time < ROUND_SECONDS;
}

/* One board could have broken between two runs, so it has to pass on the other kernel afterwards. */
static bool follows_kernel(const struct search *search, const struct group *group)
{
	const struct sample *first = search->samples.items, *end = first + search->samples.count;
	bool passes_on_another = false, fails_on_another = false;

	for (size_t i = 0; i < group->count; i++) {
		const struct sample *own = group->members[i], *other = own;

		while (other > first && other[-1].board == own->board)
			other--;
		for (; own->fails && other < end && other->board == own->board; other++) {
			passes_on_another |= still_passes(search, group, other) &&
					     (group->boards > 1 || other->run > onset_of(own));
			fails_on_another |= other->fails && other != own;
		}
	}
	return passes_on_another || (!fails_on_another && group->with_new_release > 1);
}

/* Whether other hardware passes with a line of kernels on which the group fails. */
static bool passes_elsewhere(const struct search *search, const struct group *group, bool on_same_model)
{
	autofree bool *fails_with =
		xcalloc(json_array_size(search->history->lines.list), sizeof(*fails_with));

	for (size_t i = 0; i < group->count; i++)
		fails_with[group->members[i]->line] |= group->members[i]->fails;
	vec_for(sample, &search->samples)
		if (fails_with[sample->line] && still_passes(search, group, sample) &&
		    (!on_same_model || sample->model == group->members[0]->model))
			return true;
	return false;
}

static bool is_cause(const struct search *search, const struct group *group)
{
	bool is_labelled = search->history->boards.items[group->members[0]->board].is_labelled;
	/* The only board of its kind, with one kernel, which was new when it began to fail. */
	bool could_be_kernel = group->failures == 1 && group->with_new_release;

	if (!group->has_unexplained || could_be_chance(search, group->chance))
		return false;
	for (size_t i = 0; i < group->count; i++)
		if (still_passes(search, group, group->members[i]))
			return false;
	if (search->grouping == BY_MODEL)
		return (group->boards > 1 || (!is_labelled && !could_be_kernel)) &&
		       passes_elsewhere(search, group, false);
	if (search->grouping == BY_BOARD)
		return is_labelled && passes_elsewhere(search, group, could_be_kernel);
	return follows_kernel(search, group);
}

static int by_onset(const void *left, const void *right)
{
	return (onset_of(left) > onset_of(right)) - (onset_of(left) < onset_of(right));
}

/* Not the first, which may be on a board that was broken already. */
static struct sample typical_failure(const struct group *group)
{
	autofree struct sample *failures = xcalloc(group->failures, sizeof(*failures));
	size_t count = 0;

	for (size_t i = 0; i < group->count; i++)
		if (group->members[i]->fails)
			failures[count++] = *group->members[i];
	qsort(failures, count, sizeof(*failures), by_onset);
	return failures[(count - 1) / 2];
}

static void accept_cause(struct search *search, const struct group *group)
{
	autofree char *key = xasprintf("%d %llu", search->grouping,
				       (unsigned long long)key_of(group->members[0], search->grouping));
	unsigned index = names_add(&search->cause_keys, key);

	if (index == search->causes.count)
		vec_push(&search->causes,
			 (struct cause){ search->grouping, .tests = json_object(), .boards = json_object() });

	struct cause *cause = &search->causes.items[index];
	struct sample typical = typical_failure(group);

	if (!cause->example.row || onset_of(&typical) < onset_of(&cause->example))
		cause->example = typical;
	for (size_t i = 0; i < group->count; i++) {
		const struct sample *sample = group->members[i];

		if (!sample->fails || sample->row->cause >= 0)
			continue;
		sample->row->cause = (int)index;
		json_object_set(cause->tests, name_at(&search->history->tests, sample->row->test),
				json_true());
		json_object_set(cause->boards, name_at(&search->history->board_names, sample->board),
				json_true());
	}
}

static void try_grouping(struct search *search)
{
	size_t count = search->samples.count;
	autofree struct sample **sorted = xcalloc(count, sizeof(struct sample *));

	for (size_t i = 0; i < count; i++)
		sorted[i] = &search->samples.items[i];
	qsort_r(sorted, count, sizeof(struct sample *), by_group, search);
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1; end < count && key_of(sorted[end], search->grouping) ==
							     key_of(sorted[first], search->grouping);)
			end++;

		struct group group = survey(search->history, sorted + first, end - first);

		if (is_cause(search, &group))
			accept_cause(search, &group);
	}
}

static void examine_test(struct search *search, struct row **rows, size_t count)
{
	bool has_failed = false;

	for (size_t i = 0; i < count; i++)
		has_failed |= rows[i]->trend == TREND_FAILING || rows[i]->trend == TREND_FIXED;
	if (!has_failed)
		return;
	take_samples(search, rows, count);
	weigh_chance(search);
	for (search->grouping = 0; search->grouping < GROUPINGS; search->grouping++)
		try_grouping(search);
	vec_for(sample, &search->samples)
		if (count > 1 && sample->row && sample->row->cause < 0 &&
		    could_be_chance(search, sample->chance) &&
		    (sample->fails || sample->row->trend == TREND_FIXED))
			sample->row->trend = TREND_FLAKY;
}

static int by_test(const void *left, const void *right)
{
	const struct row *a = *(struct row *const *)left, *b = *(struct row *const *)right;

	return (a->test > b->test) - (a->test < b->test) ?: (a > b) - (a < b);
}

static json_t *keys_of(json_t *object)
{
	json_t *keys = json_array(), *unused;
	const char *key;

	json_object_foreach(object, key, unused)
		json_array_append_new(keys, json_string(key));
	return keys;
}

/* For the caller to free. */
static char *since_when(const struct history *history, const struct cause *cause)
{
	const struct cell *before = cause->example.row->course.pass_before_spell;
	unsigned onset = onset_of(&cause->example);
	const char *date = history->runs.items[onset].time ? run_text(history, onset, "started") : NULL;
	autofree char *when = date ? xasprintf("%.10s", date) : xstrdup(run_text(history, onset, "name"));

	if (!before)
		return xasprintf("since the first run, %s", when);
	if (cause->grouping >= BY_MODEL || !began_with_new_release(history, &cause->example))
		return xasprintf("since %s", when);
	return xasprintf("since %s, when %s replaced %s", when, run_text(history, onset, "kernel"),
			 run_text(history, before->run, "kernel"));
}

static json_t *describe(const struct search *search, const struct cause *cause)
{
	static const char *const follows[GROUPINGS] = { "kernel", "kernel", "kernel", "model", "board" };
	static const char *const advice[GROUPINGS] = {
		[BY_MODEL] = "Other kinds of board are well, so look at this kind's firmware and drivers.",
		[BY_BOARD] = "Other boards are well, so look at this board's hardware and set-up.",
	};
	const struct history *history = search->history;
	const struct sample *example = &cause->example;
	const char *line = name_at(&history->lines, example->line),
		   *model = name_at(&history->models, example->model);
	const char *values[GROUPINGS] = { line, name_at(&search->releases, example->release), line, model,
					  name_at(&history->board_names, example->board) };
	size_t tests = json_object_size(cause->tests), boards = json_object_size(cause->boards);
	autofree char *since = since_when(history, cause);

	return json_pack(
		"{s:s, s:s, s:s*, s:o, s:o, s:o}", "follows", follows[cause->grouping], "value",
		values[cause->grouping], "model", cause->grouping == BY_LINE_AND_MODEL ? model : NULL,
		"tests", keys_of(cause->tests), "boards", keys_of(cause->boards), "message",
		json_sprintf(
			"%zu %s on %zu board%s %s. %s", tests, tests == 1 ? "test fails" : "tests fail",
			boards, boards == 1 ? "" : "s", since,
			advice[cause->grouping]
				?: "The failure comes with the kernel, so it is one for a kernel engineer."));
}

json_t *history_find_causes(struct history *history)
{
	json_auto_t *releases = json_array(), *release_index = json_object(), *keys = json_array(),
		    *key_index = json_object();
	struct search search = { history, .releases = { releases, release_index },
				 .cause_keys = { keys, key_index } };
	size_t count = history->rows.count;
	autofree struct row **rows = xcalloc(count, sizeof(struct row *));
	json_t *causes = json_array();

	for (size_t i = 0; i < count; i++)
		rows[i] = &history->rows.items[i];
	qsort(rows, count, sizeof(struct row *), by_test);
	for (size_t first = 0, end; first < count; first = end) {
		for (end = first + 1; end < count && rows[end]->test == rows[first]->test;)
			end++;
		examine_test(&search, rows + first, end - first);
	}
	vec_for(cause, &search.causes) {
		json_array_append_new(causes, describe(&search, cause));
		json_decref(cause->tests);
		json_decref(cause->boards);
	}
	vec_free(&search.causes);
	vec_free(&search.samples);
	return causes;
}
