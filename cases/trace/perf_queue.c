// SPDX-License-Identifier: GPL-2.0-or-later
/* Aims at the known bug perf-full-queue, which other workloads meet only by chance. */
#include "harness/harness.h"

/* A step is 20 of perf's packets, so each burst ends just after its queue of 1,023 has filled. */
#define BURST_STEPS 51
#define BURSTS 16

static void record(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_for(test);

	trial.binding = BIND_TASK;
	trial.workload.steps = BURST_STEPS;
	trial.workload.bursts = BURSTS;
	if (trial_capacity(&trial) < (size_t)BURST_STEPS * STEP_BYTES)
		evidence_not_applicable(evidence, "the sink is too small to fill perf's queue");
	installed_perf_run(&trial, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	if (!judge_perf_output(evidence, outcome))
		outcome_skip_by_chance(outcome, "no fragment ended as perf's queue filled");
}

static const struct test_case perf_queue = {
	.name = "perf-queue",
	.purpose = "the installed perf decodes to the end of a fragment that fills its packet queue",
	.phase = PHASE_PERF,
	.over = &first_route,
	.concerns = CONCERNS_SOFTWARE,
	.seconds = 180,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(perf_queue);
