// SPDX-License-Identifier: GPL-2.0-or-later
/* A whole run: what it comes to. */
#include <string.h>

#include "base/text.h"
#include "results/results.h"

struct totals results_totals(const json_t *results)
{
	struct totals totals = { .all = json_array_size(results) };

	for (size_t i = 0; i < totals.all; i++) {
		enum verdict verdict = result_verdict(json_array_get(results, i));

		totals.of[verdict]++;
		totals.failures += verdict_is_failure(verdict);
	}
	return totals;
}

bool run_is_complete(const json_t *run)
{
	json_int_t finished = (json_int_t)json_array_size(json_object_get(run, "results"));

	return json_is_true(json_object_get(run, "complete")) && finished >= member_number(run, "planned", 0);
}

json_t *run_running(const json_t *run)
{
	json_t *names = json_array();

	if (*member_text(run, "running"))
		json_array_append(names, json_object_get(run, "running"));
	json_array_extend(names, json_object_get(run, "running_with"));
	return names;
}

void run_set_running(json_t *run, const json_t *names)
{
	json_auto_t *others = json_deep_copy(names);

	json_object_set(run, "running", json_array_get(others, 0) ?: json_null());
	json_array_remove(others, 0);
	json_object_del(run, "running_with");
	if (json_array_size(others))
		json_object_set(run, "running_with", others);
}

bool run_is_partial(const json_t *run)
{
	return json_is_true(json_object_get(run, "partial"));
}

bool run_is_driver_check(const json_t *run)
{
	return json_object_get(run, "driver_check");
}

const json_t *run_shard(const json_t *run)
{
	const json_t *shard = json_object_get(run, "shard");

	return json_is_object(shard) ? shard : NULL;
}

/* A run that does not say is from when the case could have no other name. */
const char *run_route_case(const json_t *run)
{
	return json_string_value(json_object_get(run, "route_case")) ?: "route";
}

/* The test that was running takes the blame, since a bad route can lock the bus. */
static json_t *incomplete_result(const json_t *run)
{
	const char *running = member_text(run, "running");
	size_t finished = json_array_size(json_object_get(run, "results"));
	json_int_t planned = member_number(run, "planned", -1);
	autofree char *of_planned = planned < 0 ? xstrdup("") : xasprintf(" of %lld", planned);
	autofree char *others = list_text(json_object_get(run, "running_with"), SIZE_MAX);

	return json_pack("{s:s, s:s, s:s, s:o}", "name", *running ? running : INCOMPLETE_RESULT, "case",
			 INCOMPLETE_RESULT, "verdict", verdict_name(VERDICT_ERROR), "message",
			 json_sprintf("the run is incomplete: it stopped %safter %zu%s results%s%s",
				      *running ? "during this test, " : "", finished, of_planned,
				      *others ? "; recording at the same time: " : "", others));
}

static json_int_t baseline_regressions(const json_t *run)
{
	return member_number(json_object_get(run, "baseline"), "regressions", 0);
}

static json_t *baseline_result(const json_t *run)
{
	json_t *changes = json_object_get(json_object_get(run, "baseline"), "changes"), *change;
	json_t *details = json_array();
	size_t i;

	json_array_foreach(changes, i, change)
		if (json_is_true(json_object_get(change, "regression")))
			json_array_append_new(details, json_string(member_text(change, "message")));
	return json_pack("{s:s, s:s, s:s, s:o, s:o}", "name", BASELINE_RESULT, "case", BASELINE_RESULT,
			 "verdict", verdict_name(VERDICT_FAIL), "message",
			 json_sprintf("regressions against the baseline: %lld", baseline_regressions(run)),
			 "details", details);
}

json_t *run_reported_results(const json_t *run)
{
	json_t *results = json_array();

	json_array_extend(results, json_object_get(run, "results"));
	if (!run_is_complete(run))
		json_array_append_new(results, incomplete_result(run));
	else if (baseline_regressions(run) > 0)
		json_array_append_new(results, baseline_result(run));
	return results;
}

enum status run_status(const json_t *run)
{
	json_auto_t *results = run_reported_results(run);
	struct totals totals = results_totals(results);

	if (totals.failures)
		return STATUS_FAILED;
	return totals.of[VERDICT_SKIP] == totals.all ? STATUS_SKIPPED : STATUS_OK;
}

static bool shows_bad_kernel(const json_t *change)
{
	const char *kind = member_text(change, "kind");

	return member_flag(change, "regression") &&
	       (strcmp(kind, "device-lost") == 0 || strcmp(kind, "link-lost") == 0 ||
		strcmp(member_text(change, "new"), verdict_name(VERDICT_XFAIL)) == 0);
}

enum status run_bisect_status(const json_t *run)
{
	json_t *item;
	size_t i;

	json_array_foreach(json_object_get(run, "results"), i, item)
		if (result_verdict(item) == VERDICT_FAIL && !result_was_left_out(item))
			return STATUS_FAILED;
	json_array_foreach(json_object_get(json_object_get(run, "baseline"), "changes"), i, item)
		if (shows_bad_kernel(item))
			return STATUS_FAILED;
	return run_status(run) == STATUS_OK ? STATUS_OK : STATUS_UNTESTABLE;
}
