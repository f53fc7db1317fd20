// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/account.h"

#include <string.h>

#include "base/text.h"

struct entry {
	enum part_status status;
	const char *reason;
};

/* What --strict made of a result does not change what was proved. */
static struct entry entry_from_result(const json_t *result)
{
	static const enum part_status of_skip[SKIP_KINDS] = {
		[SKIP_UNTESTED] = PART_UNTESTED,
		[SKIP_UNMET_NEED] = PART_UNMET_NEED,
		[SKIP_NOT_APPLICABLE] = PART_NOT_APPLICABLE,
	};
	enum verdict verdict = result_verdict(result), judged = result_judged(result);

	if (!result)
		return (struct entry){ PART_UNTESTED, "the run stopped before its tests were over" };
	if (verdict == VERDICT_ERROR || verdict == VERDICT_TIMEOUT)
		return (struct entry){ PART_UNTESTED, member_text(result, "message") };
	if (member_flag(result, "left_out") && strcmp(result_skip_reason(result), BUDGET_SKIP) != 0)
		return (struct entry){ PART_LEFT_OUT, result_skip_reason(result) };
	if (judged == VERDICT_SKIP)
		return (struct entry){ member_flag(result, "declared") ? PART_DECLARED
								       : of_skip[result_skip_kind(result)],
				       result_skip_reason(result) };
	if (judged == VERDICT_PASS)
		return (struct entry){ PART_PASSED, NULL };
	if (verdict == VERDICT_XFAIL)
		return (struct entry){ PART_DECLARED, member_text(result, "reason") };
	if (result_is_strict_failure(result))
		return (struct entry){ PART_UNTESTED, member_text(result, "message") };
	return (struct entry){ PART_FAILED, NULL };
}

/* Which of a part's tests speaks for it. A skip of one optional feature does not make a route untested. */
static int precedence(const json_t *result)
{
	static const int of_status[PART_STATUSES] = {
		[PART_UNMET_NEED] = 1, [PART_DECLARED] = 2, [PART_UNTESTED] = 3,
		[PART_PASSED] = 5,     [PART_FAILED] = 7,
	};
	enum verdict verdict = result_verdict(result);

	if (verdict == VERDICT_ERROR || verdict == VERDICT_TIMEOUT)
		return 6;
	return verdict == VERDICT_XFAIL ? 4 : of_status[entry_from_result(result).status];
}

static struct entry entry_without_test(const struct plan *plan, const struct machine_part *part)
{
	const char *obstacle = scope_cpu_obstacle(&plan->scope, part->cpu);

	if (part->missing && part->gap == GAP_LACKS_TRACER &&
	    expect_no_tracer(plan->selection->policy.expectations, part->cpu))
		return (struct entry){ PART_DECLARED, part->missing };
	if (part->missing && plan_selects_lost_route(plan, part))
		return (struct entry){ PART_UNTESTED, part->missing };
	if (!plan_case_for(plan, part->source))
		return (struct entry){ PART_LEFT_OUT, "none of the chosen cases tests it" };
	if (part->missing ?: obstacle)
		return (struct entry){ PART_UNTESTED, part->missing ?: obstacle };
	return (struct entry){ PART_LEFT_OUT, "none of the chosen cases tests it alone" };
}

static const json_t *result_at(const json_t *results, size_t finished, size_t index)
{
	return index < finished ? json_array_get(results, index) : NULL;
}

/* From each part's name to the index of the test that speaks for it. */
static json_t *choose_tests(const struct plan *plan, const json_t *results, size_t finished)
{
	json_t *chosen = json_object();

	for (size_t i = 0; i < plan->tests.count; i++) {
		const char *part = plan->tests.items[i].part;
		json_int_t earlier = part ? member_number(chosen, part, -1) : -1;

		if (part && (earlier < 0 || precedence(result_at(results, finished, i)) >
						    precedence(result_at(results, finished, earlier))))
			json_object_set_new_nocheck(chosen, part, json_integer((json_int_t)i));
	}
	return chosen;
}

json_t *account_create(const struct plan *plan, const json_t *results, size_t finished)
{
	json_auto_t *chosen = choose_tests(plan, results, finished);
	json_t *account = json_array();

	vec_for(part, &plan->parts) {
		if (part->is_guess)
			continue;

		/* A lost route shares the fate of the device that it is lost with. */
		json_int_t index = member_number(
			chosen, plan_selects_lost_route(plan, part) ? part->lost_with : part->name, -1);
		struct entry entry = part->no_case    ? (struct entry){ PART_NO_CASE, part->no_case }
				     : part->left_out ? (struct entry){ PART_LEFT_OUT, part->left_out }
				     : index < 0      ? entry_without_test(plan, part)
						 : entry_from_result(result_at(results, finished, index));

		if (part->missing && index >= 0 && entry.status != PART_LEFT_OUT &&
		    entry.status != PART_NO_CASE)
			entry.reason = part->missing;
		json_array_append_new(account, json_pack("{s:s, s:o, s:s, s:o*}", "kind", part->kind, "name",
							 json_text(part->name), "status",
							 part_status_name(entry.status), "reason",
							 entry.reason ? json_text(entry.reason) : NULL));
	}
	return account;
}
