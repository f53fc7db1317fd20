// SPDX-License-Identifier: GPL-2.0-or-later
/* While two ETRs record, the replicator before them sends everything to both. Only the CTCU keeps them apart.
 */
#include "harness/harness.h"

static bool record_both(const struct route *one, const struct route *other, const char *moment,
			struct evidence *evidence)
{
	struct sender senders[2];

	if (!sender_open(&senders[0], one, evidence) || !sender_open(&senders[1], other, evidence))
		return false;
	/* The first round pushes out what an earlier session has left on the way. */
	for (int round = 0; round < 2; round++) {
		for (size_t i = 0; i < ARRAY_SIZE(senders); i++)
			sender_stimulate(&senders[i]);
		for (size_t i = 0; i < ARRAY_SIZE(senders); i++) {
			if (round)
				sender_read(&senders[i], ARRIVAL_ALONE, moment);
			else
				sink_drain(senders[i].route->sink);
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(senders); i++)
		sender_close(&senders[i]);
	return true;
}

/* When the TPDMs change places, an ID that was not taken out of a filter gets through. */
static void record(const struct test *test, struct evidence *evidence)
{
	struct crossed_routes crossed = ctcu_routes(test);

	if (sysfs_is_idle(test->topology, evidence) &&
	    record_both(crossed.routes[0][0], crossed.routes[1][1], "while both ETRs recorded", evidence))
		record_both(crossed.routes[0][1], crossed.routes[1][0], "after the TPDMs had changed ETRs",
			    evidence);
}

static const struct test_case ctcu = {
	.name = "ctcu",
	.purpose = "a CTCU lets into each of two ETRs exactly the trace ID of that ETR's session",
	.phase = PHASE_SYSFS,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_SYSFS_SESSION,
	.over = &each_ctcu,
	.lacking = "no CTCU has two ETRs that TPDMs reach",
	.skips_only_by_name = true,
	.facts = &arrival_facts_table,
	.record = record,
	.judge = judge_arrivals,
};
REGISTER_CASE(ctcu);
