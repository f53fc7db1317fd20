// SPDX-License-Identifier: GPL-2.0-or-later
/* The documented choice is the CPU's TRBE, else an ETR, else the nearest buffer. */
#include "harness/harness.h"

struct advice {
	name_list no_common_sink; /* the finding's message and advice */
};

CASE_FACTS(struct advice, FACT(struct advice, no_common_sink, .optional = true));

/* The kernel's choice may be a route that the options rule out. */
static bool applies(const struct test *test)
{
	return test->route == topology_default_route(test->topology, test->cpu);
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct advice *advice = facts_of(evidence);
	struct trial trial = trial_for(test);

	trial.sink = NULL;
	trial_run(&trial, evidence);
	vec_for(finding, &test->topology->findings)
		if (strcmp(finding->code, "no-common-sink") == 0 && !advice->no_common_sink.count) {
			vec_push(&advice->no_common_sink, xstrdup(finding->message));
			vec_push(&advice->no_common_sink, xstrdup(finding->advice));
		}
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const name_list *note = &facts_of(evidence)->no_common_sink;

	judge_plain(evidence, outcome);
	if (note->count == 2)
		outcome_detail(outcome, "%s. %s", note->items[0], note->items[1]);
}

static const struct test_case default_sink = {
	.name = "default-sink",
	.purpose = "with no sink named, the kernel picks the documented one",
	.phase = PHASE_QUICK,
	.by_default = true,
	.over = &each_cpu,
	.applies = applies,
	.lacking = "no route to a default sink",
	.concerns = CONCERNS_SOFTWARE,
	.plainness = PLAIN_WITH_MORE_CHECKS,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(default_sink);
