// SPDX-License-Identifier: GPL-2.0-or-later
/* The sink holds more trace than the AUX buffer takes. The driver has to keep the newest, and mark the break.
 */
#include "harness/harness.h"

/* Less would leave too short a tail after the next synchronisation point. */
#define AUX_SIZE (16 << 10)
/* A TMC's DEVID gives the width of its memory, and 5 there means 256 bits. */
#define MEMORY_WIDTH(devid) ((devid) >> 8 & 7)
#define WIDTH_256_BITS 5

struct small_aux_facts {
	long long alignment; /* of the sink's read pointer */
};

CASE_FACTS(struct small_aux_facts, FACT(struct small_aux_facts, alignment));

static bool applies(const struct test *test)
{
	enum device_kind kind = test->sink->kind;

	return kind == KIND_ETF || kind == KIND_ETB || kind == KIND_ETR || kind == KIND_SMB;
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct small_aux_facts *facts = facts_of(evidence);
	struct trial trial = trial_for(test);
	bool wide = MEMORY_WIDTH(device_optional_number(test->sink, "mgmt/devid")) == WIDTH_256_BITS;

	facts->alignment = wide ? 2 * FRAME_SIZE : FRAME_SIZE;
	trial_span_sink(&trial);
	trial.aux_size = recorder_round_size(AUX_SIZE);
	if (trial_capacity(&trial) < 2 * trial.aux_size)
		evidence_not_applicable(evidence, "the sink is no larger than the smallest AUX buffer");
	trial.workload.steps = trial_calibrate(&trial, trial.aux_size * (12 + test->shrink) / 8, evidence);
	trial_run(&trial, evidence);
}

static bool sink_is_smb(const struct evidence *evidence)
{
	return text_starts_with(evidence->sink ?: "", "ultra_smb");
}

static void judge_break(const struct evidence *evidence, const struct recording *recording,
			struct outcome *outcome)
{
	long long alignment = facts_of(evidence)->alignment;
	const struct trial_facts *trial = recording->facts;

	if (!(trial->flags & PERF_AUX_FLAG_TRUNCATED))
		outcome_fail(outcome, STAGE_FLAGS,
			     "the oldest trace is missing, but no AUX record has TRUNCATED");
	/* perf keeps one byte of the buffer free. */
	else if (trial->bytes != trial->aux_size - alignment)
		outcome_fail(outcome, STAGE_WRAP, "expected %lld bytes in an AUX buffer of %lld, seen %lld",
			     trial->aux_size - alignment, trial->aux_size, trial->bytes);
	/* The SMB's driver has no barrier packet. */
	else if (!sink_is_smb(evidence) && !frame_is_barrier(recording->capture->fragments.items[0].bytes))
		outcome_fail(outcome, STAGE_WRAP,
			     "the trace that was kept does not start with a barrier packet");
}

/* Nothing decodes then, since the trace starts inside a frame. */
static bool splits_frame(const struct evidence *evidence, struct outcome *outcome)
{
	const struct trial_facts *trial = evidence_trial(evidence, MAIN_TRIAL);

	return trial && trial->flags & PERF_AUX_FLAG_TRUNCATED && trial->bytes % FRAME_SIZE &&
	       !outcome_saw(outcome, (struct symptom){ SYMPTOM_SPLIT_FRAME, trial->aux_size - trial->bytes },
			    STAGE_WRAP, "%lld bytes are not a whole number of frames", trial->bytes);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	struct trace_summary summary;
	struct recording recording;

	if (splits_frame(evidence, outcome) ||
	    !judge_trial(evidence, &(struct trace_spec){ .extent = EXTENT_TAIL, .summary = &summary },
			 outcome))
		return;
	if (summary.instructions == summary.predicted_instructions) {
		outcome_error(outcome, STAGE_WRAP, "could not make more trace than the AUX buffer takes");
		return;
	}
	if (recording_open(&recording, evidence, MAIN_TRIAL, outcome))
		judge_break(evidence, &recording, outcome);
	recording_close(&recording);
}

static const struct test_case small_aux = {
	.name = "small-aux",
	.purpose = "an AUX buffer smaller than the sink gets the newest trace, behind a barrier packet",
	.phase = PHASE_PERF,
	.over = &each_sink,
	.applies = applies,
	.lacking = "no sink is copied to the AUX buffer",
	.concerns = CONCERNS_SINK,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(small_aux);
