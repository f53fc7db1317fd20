// SPDX-License-Identifier: GPL-2.0-or-later
/* The driver's integration_test makes a TPDM send test data, which its documentation offers as the test of a
 * path. */
#include <errno.h>

#include "harness/harness.h"

/* Another source keeps the sink running, which would otherwise stop with our route and prove nothing. */
static void show_that_it_closes(const struct sender *sender, const struct route *companion,
				struct evidence *evidence)
{
	bool is_held = companion && route_open(companion, evidence) == 0;

	sender_close(sender);
	observe_write(evidence, sender->route->source, "integration_test", "1", EINVAL);
	if (!is_held)
		return;
	sender_read(sender, ARRIVAL_CLOSED, "after its route was closed");
	route_close(companion, evidence);
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct sender sender;

	if (!sysfs_is_idle(test->topology, evidence) || !sender_open(&sender, test->route, evidence))
		return;
	sender_prove(&sender, "after a write to integration_test");
	show_that_it_closes(&sender, test->unit, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	bool has[ARRIVAL_ALONE + 1] = { 0 };

	vec_for(reading, &arrival_facts_of(evidence)->readings)
		has[reading->arrival] = true;
	judge_arrivals(evidence, outcome);
	if (outcome_is_open(outcome) && !has[ARRIVAL_DUE])
		outcome_error(outcome, STAGE_EVIDENCE, "the evidence holds no reading of the test data");
	if (outcome_is_open(outcome) && !has[ARRIVAL_CLOSED])
		outcome_unchecked_as(outcome, SKIP_NOT_APPLICABLE, STAGE_CLOSE);
}

static const struct test_case tpdm = {
	.name = "tpdm",
	.purpose = "a TPDM's test data arrives under its aggregator's trace ID, and nothing once the route "
		   "is closed",
	.phase = PHASE_SYSFS,
	.by_default = true,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_SYSFS_SESSION,
	.over = &each_tpdm_route,
	.lacking = "no TPDM reaches a sink",
	.skips_only_by_name = true,
	.plainness = PLAIN_ONLY,
	.facts = &arrival_facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(tpdm);
