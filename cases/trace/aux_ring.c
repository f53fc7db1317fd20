// SPDX-License-Identifier: GPL-2.0-or-later
/* perf's head counts on for ever, and a driver that copies trace has to fold it into the AUX buffer. */
#include "harness/harness.h"

#define AUX_SIZE (8 << 10)
/* In halves of the buffer. Calibration is rough, so the aim is well beyond the one lap that has to come. */
#define AIM 5

static bool applies(const struct test *test)
{
	return test->sink->kind != KIND_TRBE;
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_for(test);

	trial.aux_size = recorder_round_size(AUX_SIZE);
	trial_fit(&trial, trial_calibrate(&trial, trial.aux_size * AIM / 2, evidence), STEP_BYTES);
	trial_run(&trial, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct trial_facts *facts = evidence_trial(evidence, MAIN_TRIAL);

	if (judge_trial(evidence, &(struct trace_spec){ 0 }, outcome) && facts->bytes <= facts->aux_size)
		outcome_error(outcome, STAGE_WRAP, "could not make more trace than the AUX buffer holds");
}

static const struct test_case aux_ring = {
	.name = "aux-ring",
	.purpose = "trace stays exact while it goes round and round a small AUX buffer",
	.phase = PHASE_PERF,
	.over = &each_sink,
	.applies = applies,
	.lacking = "no sink is copied to the AUX buffer",
	.skips_only_by_name = true,
	.concerns = CONCERNS_SINK,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(aux_ring);
