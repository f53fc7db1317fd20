// SPDX-License-Identifier: GPL-2.0-or-later
/* The installed perf records and decodes; we only compare. */
#include "harness/harness.h"

static void record(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_for(test);

	trial.binding = BIND_TASK;
	installed_perf_run(&trial, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_perf_output(evidence, outcome);
}

static const struct test_case perf_tool = {
	.name = "perf-tool",
	.purpose = "the installed perf records each route, and its samples are the predicted ones",
	.phase = PHASE_PERF,
	.over = &each_route,
	.concerns = CONCERNS_SOFTWARE,
	.seconds = 180,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(perf_tool);
