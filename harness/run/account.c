// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/account.h"

#include <string.h>

#include "base/text.h"
#include "harness/run/share.h"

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
		return (struct entry){ PART_PASSED, result_proves_no_data(result)
							    ? "its path opens, which is all that was shown"
							    : NULL };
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

static json_t *line_of(const char *kind, const char *name, struct entry entry)
{
	return json_pack("{s:s, s:o, s:s, s:o*}", "kind", kind, "name", json_text(name), "status",
			 part_status_name(entry.status), "reason",
			 entry.reason ? json_text(entry.reason) : NULL);
}

/* From each part's name to the places of its tests. */
static json_t *tests_by_part(const struct plan *plan)
{
	json_t *places = json_object();

	for (size_t i = 0; i < plan->tests.count; i++) {
		const char *part = plan->tests.items[i].part;

		if (part && !json_object_get(places, part))
			json_object_set_new_nocheck(places, part, json_array());
		if (part)
			json_array_append_new(json_object_get(places, part), json_integer((json_int_t)i));
	}
	return places;
}

json_t *account_outline(const struct plan *plan)
{
	json_auto_t *places = tests_by_part(plan);
	json_t *outline = json_array();

	vec_for(part, &plan->parts) {
		if (part->is_guess)
			continue;

		/* A lost route shares the fate of the device that it is lost with. */
		json_t *tests = json_object_get(places, plan_selects_lost_route(plan, part) ? part->lost_with
											    : part->name);

		if (tests && !part->no_case && !part->left_out) {
			json_array_append_new(outline,
					      json_pack("{s:s, s:o, s:O, s:o*}", "kind", part->kind, "name",
							json_text(part->name), "tests", tests, "missing",
							part->missing ? json_text(part->missing) : NULL));
			continue;
		}

		struct entry entry = part->no_case    ? (struct entry){ PART_NO_CASE, part->no_case }
				     : part->left_out ? (struct entry){ PART_LEFT_OUT, part->left_out }
						      : entry_without_test(plan, part);

		json_array_append_new(outline, line_of(part->kind, part->name, entry));
	}
	return outline;
}

static const json_t *result_speaking_for(const json_t *part, const json_t *results)
{
	const json_t *chosen = NULL, *place;
	size_t i;

	json_array_foreach(json_object_get(part, "tests"), i, place) {
		const json_t *result = json_array_get(results, json_integer_value(place));

		result = json_is_object(result) ? result : NULL;
		if (i == 0 || precedence(result) > precedence(chosen))
			chosen = result;
	}
	return chosen;
}

json_t *account_settle(const json_t *outline, const json_t *results)
{
	json_t *account = json_array(), *part;
	size_t i;

	json_array_foreach(outline, i, part) {
		struct entry entry = entry_from_result(result_speaking_for(part, results));

		if (*member_text(part, "missing") && entry.status != PART_LEFT_OUT)
			entry.reason = member_text(part, "missing");
		json_array_append_new(account, json_object_get(part, "tests")
						       ? line_of(member_text(part, "kind"),
								 member_text(part, "name"), entry)
						       : json_incref(part));
	}
	return account;
}

/* A shard's results at their places in the whole plan. */
static json_t *among_other_shards(const json_t *shard, const json_t *own)
{
	json_auto_t *elsewhere = json_pack("{s:s, s:b, s:s}", "verdict", verdict_name(VERDICT_SKIP),
					   "left_out", true, "reason", "another shard tests it");
	json_t *results = json_array(), *number;
	size_t i, next = 0;

	json_array_foreach(json_object_get(shard, "shard_of"), i, number) {
		bool is_own = json_integer_value(number) == EVERY_SHARD ||
			      json_equal(number, json_object_get(shard, "index"));

		json_array_append(results, is_own ? json_array_get(own, next++) ?: json_null() : elsewhere);
	}
	return results;
}

json_t *account_create(const struct plan *plan, const json_t *results, size_t finished)
{
	json_auto_t *own = json_array();

	for (size_t i = 0; i < finished; i++)
		json_array_append(own, json_array_get(results, i));

	json_auto_t *outline =
		plan->shard ? json_incref(json_object_get(plan->shard, "parts")) : account_outline(plan);
	json_auto_t *placed = plan->shard ? among_other_shards(plan->shard, own) : json_incref(own);

	return account_settle(outline, placed);
}
