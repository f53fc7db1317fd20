// SPDX-License-Identifier: GPL-2.0-or-later
/* What a run did not test or check, counted for its closing lines. */
#include <string.h>

#include "results/results.h"

#define NAMES_SHOWN 6

/* Under each reason, `groups` has how often each name came. */
static void count(json_t *groups, const char *reason, const char *name)
{
	if (!json_object_get(groups, reason))
		json_object_set_new(groups, reason, json_object());

	json_t *names = json_object_get(groups, reason);

	json_object_set_new(names, name, json_integer(member_number(names, name, 0) + 1));
}

/* "2 tests (needs root): hotplug, leaks" */
static void tell(json_t *groups, const char *label, const char *noun, fact_visitor *visit, void *context)
{
	const char *reason, *name;
	json_t *counts, *number;

	json_object_foreach(groups, reason, counts) {
		json_auto_t *names = json_array();
		json_int_t total = 0;

		json_object_foreach(counts, name, number) {
			json_array_append_new(names, json_string(name));
			total += json_integer_value(number);
		}

		autofree char *list = list_text(names, NAMES_SHOWN);
		autofree char *text =
			xasprintf("%lld %s%s (%s): %s", total, noun, total == 1 ? "" : "s", reason, list);

		visit(context, label, text);
	}
}

static void tell_parts(const json_t *account, fact_visitor *visit, void *context)
{
	json_auto_t *groups = json_object();
	json_t *part;
	size_t i;

	json_array_foreach(account, i, part) {
		autofree char *name =
			xasprintf("%s %s", member_text(part, "kind"), member_text(part, "name"));

		if (strcmp(member_text(part, "status"), part_status_name(PART_UNTESTED)) == 0)
			count(groups, member_text(part, "reason"), name);
	}
	tell(groups, "Not tested", "part", visit, context);
}

static void tell_tests(const json_t *results, enum skip_kind kind, fact_visitor *visit, void *context)
{
	static const struct {
		const char *skipped, *unchecked;
	} labels[SKIP_KINDS] = {
		[SKIP_UNTESTED] = { "Not tested", "Not checked" },
		[SKIP_UNMET_NEED] = { "Unmet need", "Unmet need" },
		[SKIP_NOT_APPLICABLE] = { "Not applicable", "Not applicable" },
	};
	json_auto_t *skipped = json_object(), *unchecked = json_object();
	json_t *result;
	size_t i;

	json_array_foreach(results, i, result) {
		const json_t *stages = json_object_get(result, "unchecked");
		const char *name = member_text(result, "case");

		if (result_judged(result) == VERDICT_SKIP && !result_was_left_out(result) &&
		    result_skip_kind(result) == kind)
			count(skipped,
			      kind == SKIP_NOT_APPLICABLE ? "the hardware has nothing to test"
							  : result_skip_reason(result),
			      name);
		for (size_t k = 0; k < json_array_size(stages); k++) {
			autofree char *reason =
				xasprintf("no check of the stage %s", element_text(stages, k));

			if (result_unchecked_kind(result, element_text(stages, k)) == kind)
				count(unchecked, reason, name);
		}
	}
	tell(skipped, labels[kind].skipped, "test", visit, context);
	tell(unchecked, labels[kind].unchecked, "test", visit, context);
}

static void tell_left_out(const json_t *results, fact_visitor *visit, void *context)
{
	json_auto_t *groups = json_object();
	json_t *result;
	size_t i;

	json_array_foreach(results, i, result)
		if (result_was_left_out(result))
			count(groups, result_skip_reason(result), member_text(result, "case"));
	tell(groups, "Left out", "test", visit, context);
}

void gap_facts(const json_t *run, fact_visitor *visit, void *context)
{
	tell_parts(json_object_get(run, "account"), visit, context);
	for (int kind = 0; kind < SKIP_KINDS; kind++)
		tell_tests(json_object_get(run, "results"), kind, visit, context);
	tell_left_out(json_object_get(run, "results"), visit, context);
}
