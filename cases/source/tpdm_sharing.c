// SPDX-License-Identifier: GPL-2.0-or-later
/* The TPDMs behind one TPDA or TNOC share its trace ID and all that lies beyond it, so the drivers count
 * users. */
#include "harness/harness.h"

#define TPDM_MODULE "coresight_tpdm"

static void take_turns(const struct route *one, const struct route *other, struct evidence *evidence)
{
	uint64_t idle_references = module_references(TPDM_MODULE);
	struct sender first, second;

	if (!sender_open(&first, one, evidence) || !sender_open(&second, other, evidence))
		return;
	if (path_exists("/sys/module/" TPDM_MODULE "/refcnt"))
		observe_text(evidence, "pinned",
			     module_references(TPDM_MODULE) > idle_references ? "pinned" : "free to unload",
			     "module " TPDM_MODULE " while a TPDM is enabled");
	sender_prove(&first, "while a second TPDM was enabled");
	sender_close(&first);
	sender_prove(&second, "after the first TPDM was disabled");
	if (!sender_open(&first, one, evidence))
		return;
	sender_close(&second);
	sender_prove(&first, "after it was enabled again, and the second TPDM disabled");
	sender_close(&first);
}

static void record(const struct test *test, struct evidence *evidence)
{
	if (!sysfs_is_idle(test->topology, evidence))
		return;

	json_auto_t *before = driver_state_read(test->topology);

	take_turns(test->route, test->unit, evidence);
	if (sysfs_release(evidence))
		driver_state_observe(&(struct occasion){ .test = test, .moment = MOMENT_AFTER_SESSIONS },
				     before, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct arrival_facts *facts = arrival_facts_of(evidence);

	judge_arrivals(evidence, outcome);
	vec_for(sender, &facts->senders)
		if (outcome_is_open(outcome) && sender->trace_id != facts->senders.items->trace_id)
			outcome_fail(outcome, STAGE_ID,
				     "%s has the trace ID %#llx, and %s behind the same aggregator %#llx",
				     facts->senders.items->name, facts->senders.items->trace_id, sender->name,
				     sender->trace_id);
}

static const struct test_case tpdm_sharing = {
	.name = "tpdm-sharing",
	.purpose = "of two TPDMs behind one aggregator, each goes on when the other stops, and nothing stays "
		   "enabled",
	.phase = PHASE_ACCOUNTING,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_SYSFS_SESSION,
	.over = &each_shared_aggregator,
	.lacking = "no TPDA or TNOC serves two TPDMs",
	.skips_only_by_name = true,
	.concerns = CONCERNS_SOFTWARE,
	.facts = &arrival_facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(tpdm_sharing);
