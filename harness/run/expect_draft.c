// SPDX-License-Identifier: GPL-2.0-or-later
/* The --expect file for what a run left untested, unchecked or failing. */
#include <string.h>

#include "base/text.h"
#include "harness/run/expect.h"

/* Each is an object whose keys are the lines, which keeps them in order and each only once. */
struct draft {
	json_t *gaps, *failures, *undeclarable;
	json_t *told; /* the reasons that a result gives */
};

/* Takes over `line`. */
static void add(json_t *lines, json_t *line)
{
	json_object_set_new(lines, json_string_value(line), json_true());
	json_decref(line);
}

static void add_skip(struct draft *draft, const char *pattern, const char *reason)
{
	add(draft->gaps, json_sprintf("skip %s \"%s\"", pattern, reason));
}

/* The reason that all tests of each case skip for; false for a case that has none. */
static json_t *reasons_by_case(const json_t *results)
{
	json_t *reasons = json_object(), *result;
	size_t i;

	json_array_foreach(results, i, result) {
		const char *name = member_text(result, "case"), *reason = result_skip_reason(result);
		bool agrees =
			result_judged(result) == VERDICT_SKIP &&
			(!json_object_get(reasons, name) || strcmp(member_text(reasons, name), reason) == 0);

		json_object_set_new(reasons, name, agrees ? json_string(reason) : json_false());
	}
	return reasons;
}

static void draft_skip(struct draft *draft, const json_t *result, const json_t *whole_cases)
{
	autofree char *name = result_plain_name(result);
	const char *case_name = member_text(result, "case");
	/* A line for the whole case would also excuse the next CPU or device that goes missing. */
	bool whole = !member_flag(result, "never_started") && *member_text(whole_cases, case_name) &&
		     text_starts_with(name, case_name);

	/* A CPU without a tracer fails by itself, and has a line of its own. */
	if (result_verdict(result) == VERDICT_FAIL && !*member_text(result, "judged"))
		return;
	if (verdict_is_failure(result_verdict(result)) || member_flag(result, "declared") ||
	    (result_skip_kind(result) == SKIP_UNTESTED && !member_flag(result, "left_out")))
		add_skip(draft, whole ? case_name : name, result_skip_reason(result));
}

static void draft_unchecked(struct draft *draft, const json_t *result)
{
	const json_t *stages = json_object_get(result, "unchecked");

	for (size_t i = 0; i < json_array_size(stages); i++) {
		const char *stage = element_text(stages, i);

		if (stage_find(stage) &&
		    (result_is_strict_failure(result) || member_flag(result, "declared") ||
		     result_unchecked_kind(result, stage) == SKIP_UNTESTED))
			add(draft->gaps,
			    json_sprintf("unchecked %s stage=%s", member_text(result, "case"), stage));
	}
}

static void draft_failure(struct draft *draft, const json_t *result)
{
	const json_t *bugs = json_object_get(result, "returned_bugs");
	json_auto_t *stages = json_pack("[s]", member_text(result, "stage"));

	json_array_extend(stages, json_object_get(result, "also_failed"));

	autofree char *name = result_plain_name(result), *list = list_text(stages, STAGES);
	const char *reason = *member_text(result, "reason") ? member_text(result, "reason")
							    : member_text(result, "message");

	bool is_a_bug = false;

	for (size_t i = 0; i < json_array_size(bugs); i++) {
		add(draft->failures,
		    json_sprintf("bug %s \"this kernel lacks the fix\"", element_text(bugs, i)));
		is_a_bug |= strstr(reason, element_text(bugs, i)) != NULL;
	}
	if (!is_a_bug)
		add(draft->failures, json_sprintf("xfail %s%s%s \"%s\"", name, *list ? " stage=" : "", list,
						  *reason ? reason : "it fails"));
}

static void draft_result(struct draft *draft, const json_t *result, const json_t *whole_cases)
{
	enum verdict judged = result_judged(result);

	json_object_set_new(draft->told, result_skip_reason(result), json_true());
	json_object_set_new(draft->told, member_text(result, "message"), json_true());
	if (judged == VERDICT_SKIP) {
		draft_skip(draft, result, whole_cases);
	} else if (judged == VERDICT_ERROR || judged == VERDICT_TIMEOUT ||
		   strcmp(member_text(result, "case"), BASELINE_RESULT) == 0) {
		autofree char *summary = result_summary(result);

		add(draft->undeclarable, json_sprintf("# %s: %s", member_text(result, "name"), summary));
	} else {
		if (judged == VERDICT_FAIL && !result_is_strict_failure(result))
			draft_failure(draft, result);
		draft_unchecked(draft, result);
	}
}

/* Without --strict, a part that is missing has no test, and only the account tells of it. */
static void draft_part(struct draft *draft, const json_t *part)
{
	const char *kind = member_text(part, "kind"), *status = member_text(part, "status");
	const char *reason = member_text(part, "reason");
	autofree char *name = result_plain_name(part), *test = xasprintf("topology.%s", name);

	if (strcmp(status, part_status_name(PART_UNTESTED)) != 0 &&
	    strcmp(status, part_status_name(PART_DECLARED)) != 0)
		return;
	if (strcmp(kind, "tracer") == 0 && text_starts_with(name, "cpu"))
		add(draft->gaps, json_sprintf("no-tracer %s", name + strlen("cpu")));
	else if (strcmp(kind, "route") != 0 && !json_object_get(draft->told, reason))
		add_skip(draft, strcmp(kind, "device") == 0 ? test : "*", reason);
}

static void put_lines(FILE *out, const char *heading, json_t *lines)
{
	const char *line;
	json_t *unused;

	if (json_object_size(lines))
		fprintf(out, "\n# %s\n", heading);
	json_object_foreach(lines, line, unused) {
		console_put_text(out, line);
		fputc('\n', out);
	}
}

size_t expect_draft(FILE *out, const json_t *run)
{
	json_auto_t *gaps = json_object(), *failures = json_object(), *undeclarable = json_object(),
		    *told = json_object();
	json_auto_t *results = run_reported_results(run), *whole_cases = reasons_by_case(results);
	struct draft draft = { gaps, failures, undeclarable, told };
	json_t *item;
	size_t i;

	json_array_foreach(results, i, item)
		draft_result(&draft, item, whole_cases);
	if (run_is_complete(run))
		json_array_foreach(json_object_get(run, "account"), i, item)
			draft_part(&draft, item);
	fputs("# A draft for 'csroute run --strict --expect'. Keep only the lines that you accept.\n", out);
	put_lines(out, "Not tested or not checked:", gaps);
	put_lines(out,
		  "Failures. Each of these lines excuses a fault of the board or its drivers:", failures);
	put_lines(out, "No line can declare these:", undeclarable);
	return json_object_size(undeclarable);
}
