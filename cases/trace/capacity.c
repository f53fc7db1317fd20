// SPDX-License-Identifier: GPL-2.0-or-later
/* Finds a sink with less working memory than it claims, which short traces never notice. */
#include "harness/harness.h"

/* Interrupts add trace that cannot be foreseen, so a retry aims lower. */
#define AIM_PERCENT 90
#define RETREAT_PERCENT 7
#define TOLERANCE_PERCENT 8
#define LEAST_PERCENT (AIM_PERCENT - MAX_SHRINK * RETREAT_PERCENT - TOLERANCE_PERCENT)
#define CORRECTIONS 3

static void record(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_for(test);

	trial_span_sink(&trial);

	uint64_t capacity = trial_capacity(&trial);
	uint64_t aim = capacity * (AIM_PERCENT - test->shrink * RETREAT_PERCENT) / 100;

	trial.workload.steps = trial_calibrate(&trial, aim, evidence);
	for (int correction = 0; correction <= CORRECTIONS; correction++) {
		uint64_t bytes = trial_run(&trial, evidence)->bytes;

		if (bytes < aim / 4 || bytes + capacity * TOLERANCE_PERCENT / 100 >= aim)
			break;
		trial.workload.steps = trial.workload.steps * aim / bytes;
	}
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	if (!judge_trial(evidence, &(struct trace_spec){ 0 }, outcome))
		return;

	const struct trial_facts *facts = evidence_trial(evidence, MAIN_TRIAL);
	long long bytes = facts->bytes, capacity = facts->capacity;

	outcome_detail(outcome, "%lld of the sink's %lld bytes", bytes, capacity);
	if (bytes * 100 < capacity * LEAST_PERCENT)
		outcome_error(outcome, STAGE_CAPACITY, "could not make a trace that nearly fills the sink");
}

static const struct test_case capacity = {
	.name = "capacity",
	.purpose = "one unbroken trace that nearly fills the sink arrives whole",
	.phase = PHASE_PERF,
	.over = &each_route,
	.effort = 16,
	.concerns = CONCERNS_ROUTE,
	.seconds = 600,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(capacity);
