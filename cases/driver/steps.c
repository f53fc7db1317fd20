// SPDX-License-Identifier: GPL-2.0-or-later
/* Plays the file of --steps, such as the steps.txt of a test of `races` or `sequences` that failed. */
#include "harness/harness.h"

static void list_machine(const struct scope *scope, test_list *tests)
{
	if (scope->usable.count)
		vec_push(tests, (struct test){ .cpu = -1, .route = scope->usable.items[0] });
}

static const struct subject any_route = { "machine", &etm_source, list_machine, .needs_other_cpus = true };

static void record(const struct test *test, struct evidence *evidence)
{
	if (test->steps)
		steps_record_text(test->steps, test, evidence);
	else
		evidence_needs(evidence, "it needs --steps FILE");
}

static const struct test_case steps = {
	.name = "steps",
	.purpose = "the steps in the file of --steps get the right answers and trace",
	.phase = PHASE_STEPS,
	.only_by_name = true,
	.plays_steps = true,
	.disturbs = DISTURBS_SYSFS | DISTURBS_HOTPLUG,
	.does_without = steps_do_without,
	.actions = STEPS_ACTIONS,
	.over = &any_route,
	.concerns = CONCERNS_SOFTWARE,
	.seconds = 300,
	.facts = &steps_facts_table,
	.record = record,
	.judge = judge_steps,
};
REGISTER_CASE(steps);
