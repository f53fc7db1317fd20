// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/diff.h"

#include <stdint.h>
#include <string.h>

#include "results/labels.h"

enum change_kind {
	CHANGE_NONE,
	CHANGE_INCOMPLETE,
	CHANGE_DEVICE_LOST,
	CHANGE_LINK_LOST,
	CHANGE_BROKEN,
	CHANGE_VANISHED,
	CHANGE_SKIPPED,
	CHANGE_FIXED,
	CHANGE_OTHER,
	CHANGE_DEVICE_ADDED,
	CHANGE_LINK_ADDED,
	CHANGE_ADDED,
	CHANGE_KINDS,
};

/* In the order of the report. Hardware comes first, since its loss explains the rest. */
static const struct {
	const char *name;
	bool regression;
} kinds[CHANGE_KINDS] = {
	[CHANGE_INCOMPLETE] = { "incomplete", true },
	[CHANGE_DEVICE_LOST] = { "device-lost", true },
	[CHANGE_LINK_LOST] = { "link-lost", true },
	[CHANGE_BROKEN] = { "broken", true },
	[CHANGE_VANISHED] = { "vanished", true },
	[CHANGE_SKIPPED] = { "skipped", true },
	[CHANGE_FIXED] = { "fixed", false },
	[CHANGE_OTHER] = { "changed", false },
	[CHANGE_DEVICE_ADDED] = { "device-added", false },
	[CHANGE_LINK_ADDED] = { "link-added", false },
	[CHANGE_ADDED] = { "added", false },
};

struct comparison {
	json_t *changes[CHANGE_KINDS];
	json_int_t unchanged, still_failing, not_run;
};

/* Takes over `message`, and returns the change, borrowed. */
static json_t *add_change(struct comparison *comparison, enum change_kind kind, const char *subject,
			  json_t *message)
{
	json_t *change = json_pack("{s:s, s:b, s:s, s:o}", "kind", kinds[kind].name, "regression",
				   kinds[kind].regression, "subject", subject, "message", message);

	if (!comparison->changes[kind])
		comparison->changes[kind] = json_array();
	json_array_append_new(comparison->changes[kind], change);
	return change;
}

static bool works(enum verdict verdict)
{
	return verdict == VERDICT_PASS || verdict == VERDICT_XPASS;
}

static bool same_outcome(const json_t *old, const json_t *new)
{
	autofree char *old_unchecked = list_text(json_object_get(old, "unchecked"), SIZE_MAX);
	autofree char *new_unchecked = list_text(json_object_get(new, "unchecked"), SIZE_MAX);

	return result_verdict(old) == result_verdict(new) && strcmp(old_unchecked, new_unchecked) == 0 &&
	       strcmp(member_text(old, "stage"), member_text(new, "stage")) == 0 &&
	       strcmp(member_text(old, "known_bug"), member_text(new, "known_bug")) == 0;
}

/* Either may be NULL. */
static enum change_kind classify(const json_t *old, const json_t *new)
{
	enum verdict was = result_verdict(old), is = result_verdict(new);

	if (!old)
		return verdict_is_failure(is) ? CHANGE_BROKEN : CHANGE_ADDED;
	/* A skip proved nothing, and gives way to other names once the feature is there. */
	if (!new)
		return result_judged(old) == VERDICT_SKIP || result_is_strict_failure(old) ||
				       json_is_true(json_object_get(old, "unplanned"))
			       ? CHANGE_OTHER
			       : CHANGE_VANISHED;
	if ((verdict_is_failure(is) && !verdict_is_failure(was)) ||
	    (is == VERDICT_XFAIL && works(was) && !member_flag(new, "by_chance")))
		return CHANGE_BROKEN;
	if (is == VERDICT_SKIP && result_judged(old) != VERDICT_SKIP && !member_flag(new, "by_chance"))
		return CHANGE_SKIPPED;
	if (works(is) && (verdict_is_failure(was) || was == VERDICT_XFAIL))
		return CHANGE_FIXED;
	return same_outcome(old, new) ? CHANGE_NONE : CHANGE_OTHER;
}

/* For the caller to free. */
static char *outcome_text(const json_t *result)
{
	const char *verdict = verdict_name(result_verdict(result)), *stage = member_text(result, "stage");
	autofree char *unchecked = list_text(json_object_get(result, "unchecked"), SIZE_MAX);

	if (!result)
		return xstrdup("absent");
	if (*stage)
		return xasprintf("%s at %s", verdict, stage);
	return *unchecked ? xasprintf("%s (unchecked: %s)", verdict, unchecked) : xstrdup(verdict);
}

static json_t *verdict_or_null(const json_t *result)
{
	return result ? json_string(verdict_name(result_verdict(result))) : json_null();
}

static void compare_test(struct comparison *comparison, const json_t *old, const json_t *new)
{
	enum change_kind kind = classify(old, new);

	if (new &&result_was_left_out(new)) {
		comparison->not_run++;
		return;
	}
	if (old != NULL && new != NULL && verdict_is_failure(result_verdict(old)) &&
	    verdict_is_failure(result_verdict(new)))
		comparison->still_failing++;
	if (kind == CHANGE_NONE) {
		comparison->unchanged++;
		return;
	}

	const char *name = member_text(new ? new : old, "name");
	const char *why = member_text(new, *member_text(new, "reason") ? "reason" : "message");
	autofree char *was = outcome_text(old), *is = outcome_text(new);
	json_t *change = add_change(comparison, kind, name,
				    json_sprintf("%s: %s -> %s%s%s", name, was, is, *why ? ": " : "", why));

	json_object_set_new(change, "old", verdict_or_null(old));
	json_object_set_new(change, "new", verdict_or_null(new));
}

static void compare_tests(struct comparison *comparison, const json_t *old, const json_t *new,
			  bool ran_everything)
{
	json_auto_t *old_by_name = index_by(json_object_get(old, "results"), "name");
	json_auto_t *new_by_name = index_by(json_object_get(new, "results"), "name");
	json_t *result;
	size_t i;

	json_array_foreach(json_object_get(new, "results"), i, result)
		compare_test(comparison, json_object_get(old_by_name, member_text(result, "name")), result);
	json_array_foreach(json_object_get(old, "results"), i, result) {
		if (json_object_get(new_by_name, member_text(result, "name")))
			continue;
		if (ran_everything)
			compare_test(comparison, result, NULL);
		else
			comparison->not_run++;
	}
}

static json_t *topology_member(const json_t *run, const char *key)
{
	return json_object_get(json_object_get(run, "topology"), key);
}

/* The run's links, with ids for names, under their labels. */
static json_t *links_by_id(const json_t *run)
{
	json_auto_t *devices = index_by(topology_member(run, "devices"), "name");
	json_t *links = json_object(), *link;
	size_t i;

	json_array_foreach(topology_member(run, "links"), i, link) {
		json_t *stable =
			json_pack("{s:s, s:s, s:I, s:I}", "from",
				  member_text(json_object_get(devices, member_text(link, "from")), "id"),
				  "to", member_text(json_object_get(devices, member_text(link, "to")), "id"),
				  "out", member_number(link, "out", -1), "in", member_number(link, "in", -1));
		autofree char *label = link_label(stable);

		json_object_set_new(links, label, stable);
	}
	return links;
}

static void find_extra_pmus(struct comparison *comparison, const json_t *pmus, const json_t *other_pmus,
			    bool lost)
{
	json_auto_t *others = index_by(other_pmus, "name");

	for (size_t i = 0; i < json_array_size(pmus); i++) {
		const char *name = member_text(json_array_get(pmus, i), "name");

		if (!json_object_get(others, name))
			add_change(comparison, lost ? CHANGE_DEVICE_LOST : CHANGE_DEVICE_ADDED, name,
				   json_sprintf("%s is %s", name, lost ? "gone" : "new"));
	}
}

/* Adds what `run` has and `other` lacks. A device's own links go without saying. */
static void find_extra_hardware(struct comparison *comparison, const json_t *run, const json_t *other,
				bool lost)
{
	json_auto_t *other_devices = index_by(topology_member(other, "devices"), "id");
	json_auto_t *links = links_by_id(run), *other_links = links_by_id(other);
	const char *fate = lost ? "is gone" : "is new", *key;
	json_t *device, *link;
	size_t i;

	json_array_foreach(topology_member(run, "devices"), i, device) {
		const char *id = member_text(device, "id");
		autofree char *label = device_label(member_text(device, "name"), id);

		if (!json_object_get(other_devices, id))
			add_change(comparison, lost ? CHANGE_DEVICE_LOST : CHANGE_DEVICE_ADDED, id,
				   json_sprintf("%s %s", label, fate));
	}
	find_extra_pmus(comparison, topology_member(run, "spe"), topology_member(other, "spe"), lost);
	find_extra_pmus(comparison, topology_member(run, "ptt"), topology_member(other, "ptt"), lost);
	json_object_foreach(links, key, link)
		if (!json_object_get(other_links, key) &&
		    json_object_get(other_devices, member_text(link, "from")) &&
		    json_object_get(other_devices, member_text(link, "to")))
			add_change(comparison, lost ? CHANGE_LINK_LOST : CHANGE_LINK_ADDED, key,
				   json_sprintf("%s %s", key, fate));
}

static void require_complete(struct comparison *comparison, const json_t *run, const char *side)
{
	const char *running = member_text(run, "running");

	if (!run_is_complete(run))
		add_change(comparison, CHANGE_INCOMPLETE, side,
			   json_sprintf("the %s run stopped %s%s", side, *running ? "during " : "early",
					running));
}

static json_t *run_identity(const json_t *run)
{
	const char *board = run_label(run, BOARD_LABEL);

	return json_pack("{s:s, s:s, s:s, s:s*}", "kernel", run_kernel(run), "started",
			 member_text(run, "started"), "model", run_model(run), "board",
			 *board ? board : NULL);
}

static bool are_known_to_differ(const char *one, const char *other)
{
	return *one && *other && strcmp(one, other) != 0;
}

/* NULL unless the runs are of different boards. */
static json_t *notice_of_boards(const json_t *old, const json_t *new)
{
	const char *was = run_label(old, BOARD_LABEL), *is = run_label(new, BOARD_LABEL);
	autofree char *old_name = device_label(*was ? was : run_model(old), run_model(old));
	autofree char *new_name = device_label(*is ? is : run_model(new), run_model(new));

	if (!are_known_to_differ(was, is) && !are_known_to_differ(run_model(old), run_model(new)))
		return NULL;
	return json_sprintf("the runs are of different boards, %s and %s, so a change may be the board's",
			    old_name, new_name);
}

/* Consumes `comparison`. */
static json_t *finish(struct comparison *comparison, const json_t *old, const json_t *new,
		      bool ran_everything)
{
	json_t *changes = json_array();
	json_int_t regressions = 0;

	find_extra_hardware(comparison, old, new, true);
	find_extra_hardware(comparison, new, old, false);
	compare_tests(comparison, old, new, ran_everything);

	json_int_t fixes = (json_int_t)json_array_size(comparison->changes[CHANGE_FIXED]);

	for (int kind = 0; kind < CHANGE_KINDS; kind++) {
		if (kinds[kind].regression)
			regressions += (json_int_t)json_array_size(comparison->changes[kind]);
		json_array_extend(changes, comparison->changes[kind]);
		json_decref(comparison->changes[kind]);
	}
	return json_pack("{s:i, s:o, s:o, s:I, s:I, s:I, s:I, s:I, s:o, s:o*}", "format", RESULTS_FORMAT,
			 "old", run_identity(old), "new", run_identity(new), "regressions", regressions,
			 "fixes", fixes, "unchanged", comparison->unchanged, "still_failing",
			 comparison->still_failing, "not_run", comparison->not_run, "changes", changes,
			 "notice", notice_of_boards(old, new));
}

json_t *diff_runs(const json_t *old, const json_t *new)
{
	struct comparison comparison = { 0 };

	require_complete(&comparison, old, "old");
	require_complete(&comparison, new, "new");
	return finish(&comparison, old, new, run_is_complete(new) && !run_is_partial(new));
}

bool diff_has_regression(const json_t *diff)
{
	return member_number(diff, "regressions", 0) > 0;
}

static void write_changes(FILE *out, const json_t *diff, const char *prefix)
{
	json_t *change;
	size_t i;

	if (*member_text(diff, "notice")) {
		fprintf(out, "%sNote: ", prefix);
		console_put_text(out, member_text(diff, "notice"));
		fputc('\n', out);
	}
	json_array_foreach(json_object_get(diff, "changes"), i, change) {
		fprintf(out, "%s%c %-12s ", prefix,
			json_is_true(json_object_get(change, "regression")) ? '!' : ' ',
			member_text(change, "kind"));
		console_put_text(out, member_text(change, "message"));
		fputc('\n', out);
	}
	fprintf(out, "%sregressions:%lld fixes:%lld unchanged:%lld still-failing:%lld not-run:%lld\n", prefix,
		member_number(diff, "regressions", 0), member_number(diff, "fixes", 0),
		member_number(diff, "unchanged", 0), member_number(diff, "still_failing", 0),
		member_number(diff, "not_run", 0));
	fflush(out);
}

void diff_write_text(FILE *out, const json_t *diff)
{
	write_changes(out, diff, "");
}

json_t *baseline_load(const char *path, struct error *error)
{
	json_auto_t *baseline = run_load(path, error);

	if (baseline && !run_is_complete(baseline)) {
		error_set(error, "%s: an incomplete run cannot be a baseline", path);
		return NULL;
	}
	return json_incref(baseline);
}

json_t *baseline_compare(const json_t *baseline, const json_t *run, FILE *tap)
{
	json_t *diff = finish(&(struct comparison){ 0 }, baseline, run, !run_is_partial(run));

	write_changes(tap, diff, "# Baseline: ");
	return diff;
}
