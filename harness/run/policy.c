// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/policy.h"

#include <string.h>

#include "base/text.h"

static void overrule(json_t *result, enum verdict verdict)
{
	json_object_set_new(result, "judged", json_string(verdict_name(result_judged(result))));
	result_set_verdict(result, verdict);
}

static struct stage_set failed_stages(const json_t *result)
{
	struct stage_set failed = stage_set_from_json(json_object_get(result, "also_failed"));

	if (result_verdict(result) == VERDICT_FAIL)
		failed.has[stage_find(member_text(result, "stage"))] = true;
	return failed;
}

/* Takes over `message`. */
static void fail(json_t *result, enum stage stage, json_t *message)
{
	json_object_set_new(result, "message", message);
	overrule(result, VERDICT_FAIL);
	json_object_set_new(result, "stage", json_string(stage_name(stage)));
	json_object_del(result, "reason");
	json_object_del(result, "known_bug");
}

/* Whether --strict wants a gap of that kind declared. What depends on chance would fail a healthy board. */
static bool matters(const struct policy *policy, const json_t *result, enum skip_kind kind)
{
	return kind == SKIP_UNTESTED || expect_requires(policy->expectations, member_text(result, "name")) ||
	       (kind == SKIP_UNMET_NEED && policy->cases_are_named && !member_flag(result, "by_chance"));
}

static void check_skip(const struct policy *policy, json_t *result)
{
	bool loses_routes = member_flag(result, "loses_routes");
	const char *reason = member_text(result, "reason");
	size_t near_miss;

	if (member_flag(result, "left_out") || !matters(policy, result, result_skip_kind(result)))
		return;
	if (expect_skip(policy->expectations, result, &near_miss)) {
		json_object_set_new(result, "declared", json_true());
		return;
	}
	if (!policy->strict && !loses_routes)
		return;
	if (near_miss)
		result_add_detail(result,
				  "line %zu of the --expect file names this test, but not this reason",
				  near_miss);
	json_object_set_new(result, "skip_reason", json_string(reason));
	if (loses_routes)
		fail(result, STAGE_TOPOLOGY,
		     json_sprintf("routes that this run selects are gone: %s; see 'csroute doctor'", reason));
	else
		fail(result, STAGE_STRICT, json_sprintf("a skip that --expect does not declare: %s", reason));
}

static void check_unchecked(const struct policy *policy, json_t *result)
{
	struct stage_set unchecked = stage_set_from_json(json_object_get(result, "unchecked"));
	autofree char *otherwise = result_summary(result);

	for (int stage = 0; stage < STAGES; stage++) {
		unchecked.has[stage] =
			unchecked.has[stage] &&
			matters(policy, result, result_unchecked_kind(result, stage_name(stage)));
		if (unchecked.has[stage] && expect_unchecked(policy->expectations, result, stage)) {
			json_object_set_new(result, "declared", json_true());
			unchecked.has[stage] = false;
		}
	}

	json_auto_t *undeclared = stage_set_to_json(&unchecked);
	autofree char *names = list_text(undeclared, STAGES);

	if (!*names || !policy->strict)
		return;
	if (*otherwise)
		result_add_detail(result, "otherwise %s: %s", verdict_name(result_verdict(result)),
				  otherwise);
	fail(result, STAGE_STRICT,
	     json_sprintf("a check that could not be made, and that --expect does not declare: %s", names));
}

void policy_apply(const struct policy *policy, json_t *result)
{
	enum verdict verdict = result_verdict(result);
	struct stage_set failed = failed_stages(result);
	const char *reason = expect_failure(policy->expectations, member_text(result, "name"), &failed);

	if (reason && (verdict == VERDICT_FAIL || verdict == VERDICT_PASS)) {
		overrule(result, verdict == VERDICT_FAIL ? VERDICT_XFAIL : VERDICT_XPASS);
		json_object_set_new(result, "reason", json_text(reason));
	}
	if (verdict == VERDICT_SKIP)
		check_skip(policy, result);
	else if (!verdict_is_failure(result_verdict(result)))
		check_unchecked(policy, result);
}

static bool same_member(const json_t *result, const json_t *saved, const char *key)
{
	const json_t *now = json_object_get(result, key), *then = json_object_get(saved, key);

	return now == then || json_equal(now, then);
}

static bool is_same_finding(const json_t *result, const json_t *saved)
{
	enum verdict now = result_verdict(result);

	if (now != result_judged(saved))
		return false;
	return now != VERDICT_FAIL ||
	       (same_member(result, saved, "also_failed") &&
		(same_member(result, saved, "stage") || result_is_strict_failure(saved)));
}

static void copy_member(json_t *result, const json_t *saved, const char *key)
{
	json_object_del(result, key);
	json_object_set(result, key, json_object_get(saved, key));
}

void policy_take_over(json_t *result, const json_t *saved)
{
	static const char *const declared[] = { "reason", "stage", "message", "known_bug", "skip_reason" };
	enum verdict now = result_verdict(result), then = result_verdict(saved);

	if (now == then)
		return;
	if (!is_same_finding(result, saved)) {
		result_add_detail(result, "the board's verdict was %s", verdict_name(then));
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(declared); i++)
		copy_member(result, saved, declared[i]);
	overrule(result, then);
}
