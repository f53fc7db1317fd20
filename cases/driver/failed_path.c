// SPDX-License-Identifier: GPL-2.0-or-later
/* The allocations that failed-allocations leaves out, since their known bug would hide any other leak. */
#include "harness/harness.h"

static void start(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_brief(test);

	trial_run(&trial, evidence);
}

static void record(const struct test *test, struct evidence *evidence)
{
	if (sysfs_is_idle(test->topology, evidence) && fault_injection_prepare(FAIL_IN_PATH, evidence))
		fault_injection_sweep(&(struct occasion){ .test = test, .moment = MOMENT_AFTER_FAILED_PATH },
				      start, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_what_is_left(evidence, STAGE_BALANCE, outcome);
}

static const struct test_case failed_path = {
	.name = "failed-path",
	.purpose = "a path that runs out of memory while it is built gives its devices back",
	.phase = PHASE_BROKEN_PATHS,
	.disturbs = DISTURBS_ALLOCATIONS,
	.actions = ACTION_FAILED_PATH,
	.over = &first_route,
	.concerns = CONCERNS_SOFTWARE,
	.seconds = 600,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(failed_path);
