// SPDX-License-Identifier: GPL-2.0-or-later
/* A reference that is not given back does no harm to the next trace, but pins a module or keeps a clock
 * running. */
#include "harness/harness.h"

static void record(const struct test *test, struct evidence *evidence)
{
	if (!sysfs_is_idle(test->topology, evidence))
		return;

	json_auto_t *before = driver_state_read(test->topology);

	if (test_is_variant(test, "sessions"))
		exercise_sessions(test, evidence);
	else
		exercise_refusals(test, evidence);
	driver_state_observe(test->topology, before, "afterwards", evidence);
	trial_record_plain(test, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	/* A route that is broken anyway explains more than what it left behind. */
	judge_plain(evidence, outcome);
	judge_observations(evidence, STAGE_BALANCE, outcome);
	if (evidence_is_variant(evidence, "refusals"))
		outcome->situations |= SITUATION_SYSFS_MET_PERF;
}

static const struct test_case balance = {
	.name = "balance",
	.purpose = "sessions, and starts that fail halfway, leave no reference and nothing enabled",
	.phase = PHASE_ACCOUNTING,
	.disturbs = DISTURBS_SYSFS,
	.over = &each_sink,
	.variants = VARIANTS("sessions", "refusals"),
	.concerns = CONCERNS_SOFTWARE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(balance);
