// SPDX-License-Identifier: GPL-2.0-or-later
/* One burst overfills the sink. A TMC then keeps the newest trace; a TRBE interrupts, and goes on after a
 * gap. */
#include "harness/harness.h"

/* Up to 4 KiB can pass before the next synchronisation point. */
#define SMALLEST_SINK (16 << 10)

struct sink_facts {
	bool is_trbe;
};

CASE_FACTS(struct sink_facts, FACT(struct sink_facts, is_trbe));

static void record(const struct test *test, struct evidence *evidence)
{
	bool is_trbe = test->sink->kind == KIND_TRBE;
	struct trial trial = trial_for(test);

	trial_span_sink(&trial);
	trial.wakes_at_half = is_trbe;

	size_t room = trial_capacity(&trial) / (is_trbe ? 2 : 1);

	if (test->sink->kind == KIND_SMB)
		evidence_not_applicable(evidence, "an SMB does not report a wrap");
	else if (room < SMALLEST_SINK)
		evidence_not_applicable(evidence, "the sink is too small to resynchronise in");

	unsigned steps = trial_calibrate(&trial, room * 11 / 8, evidence);

	facts_of(evidence)->is_trbe = is_trbe;
	for (int tries = 0; tries <= MAX_LENGTHENINGS && (!tries || judge_is_inconclusive(evidence));
	     tries++) {
		trial.workload.steps = steps + tries * steps / 11;
		trial_run(&trial, evidence);
	}
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	bool is_trbe = facts_of(evidence)->is_trbe;
	struct trace_summary summary;

	if (!judge_trial(evidence, &(struct trace_spec){ .extent = EXTENT_TAIL, .summary = &summary },
			 outcome))
		return;

	const struct trial_facts *facts = evidence_trial(evidence, MAIN_TRIAL);
	long long flags = facts->flags, bytes = facts->bytes, capacity = facts->capacity;

	if (summary.instructions == summary.predicted_instructions) {
		outcome_error(outcome, STAGE_WRAP, "could not make more trace than the sink holds");
		outcome_inconclusive(outcome);
	} else if (!(flags & (is_trbe ? PERF_AUX_FLAG_COLLISION : PERF_AUX_FLAG_TRUNCATED))) {
		outcome_fail(outcome, STAGE_FLAGS,
			     "only the last %" PRIu64 " of %" PRIu64
			     " instructions arrived, but no AUX record has %s",
			     summary.instructions, summary.predicted_instructions,
			     is_trbe ? "COLLISION" : "TRUNCATED");
	} else if (!is_trbe && bytes < capacity * 9 / 10) {
		outcome_fail(outcome, STAGE_WRAP, "a full sink of %lld bytes gave only %lld", capacity,
			     bytes);
	}
}

static const struct test_case wrap = {
	.name = "wrap",
	.purpose = "an overfull sink gives the right flags and an exact tail",
	.phase = PHASE_PERF,
	.over = &each_sink,
	.effort = 16,
	.concerns = CONCERNS_SINK,
	.seconds = 600,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(wrap);
