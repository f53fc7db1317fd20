// SPDX-License-Identifier: GPL-2.0-or-later
/* Overwrite mode: half again as much trace as the AUX buffer holds, read once at the end. */
#include <unistd.h>

#include "harness/harness.h"

#define AUX_SIZE (32 << 10)
#define TRBE_AUX_PAGES 16

struct core {
	bool trbe_errata;
};

CASE_FACTS(struct core, FACT(struct core, trbe_errata));

static bool needs_workarounds(const struct test *test)
{
	return test->sink->kind == KIND_TRBE && cpu_has_trbe_errata(test->cpu);
}

static unsigned more_actions(const struct test *test)
{
	return needs_workarounds(test) ? ACTION_ERRATA_SNAPSHOT : 0;
}

static void record(const struct test *test, struct evidence *evidence)
{
	bool is_trbe = test->sink->kind == KIND_TRBE;
	struct trial trial = trial_for(test);

	if (test->sink->kind == KIND_SMB) {
		evidence_not_applicable(evidence, "the SMB driver has no snapshot mode");
		return;
	}
	trial.binding = BIND_CPU;
	trial.filters_to_workload = trial.snapshot = true;
	trial.aux_size = recorder_round_size(is_trbe ? TRBE_AUX_PAGES * getpagesize() : AUX_SIZE);

	unsigned steps = trial_calibrate(&trial, trial.aux_size * 3 / 2, evidence);

	facts_of(evidence)->trbe_errata = needs_workarounds(test);
	for (int tries = 0; tries <= MAX_LENGTHENINGS && (!tries || judge_is_inconclusive(evidence));
	     tries++) {
		trial_fit(&trial, steps + tries * steps / 12, is_trbe ? 1 : STEP_BYTES);
		trial_run(&trial, evidence);
	}
}

static void judge_flags(const struct trial_facts *facts, struct outcome *outcome)
{
	if (!(facts->flags & PERF_AUX_FLAG_OVERWRITE) || facts->flags & PERF_AUX_FLAG_TRUNCATED) {
		outcome_fail(outcome, STAGE_FLAGS,
			     "expected AUX records with OVERWRITE and without TRUNCATED, seen flags %#llx",
			     facts->flags);
	} else if (facts->bytes <= facts->aux_size) {
		outcome_error(outcome, STAGE_SNAPSHOT, "could not make more trace than the buffer holds");
		outcome_inconclusive(outcome);
	}
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct trial_facts *facts = evidence_trial(evidence, MAIN_TRIAL);
	const struct core *core = facts_of(evidence);

	if (judge_trial(evidence, &(struct trace_spec){ .extent = EXTENT_TAIL }, outcome))
		judge_flags(facts, outcome);

	if (!core->trbe_errata)
		return;
	outcome->situations |= SITUATION_TRBE_ERRATA_SNAPSHOT;
	if (outcome->stage == STAGE_DATA && facts && facts->bytes)
		outcome_classify(outcome, (struct symptom){ .kind = SYMPTOM_TRACE_STOPPED });
}

static const struct test_case snapshot = {
	.name = "snapshot",
	.purpose = "overwrite mode gives the right flags and an exact tail",
	.phase = PHASE_PERF,
	.over = &each_sink,
	.effort = 3,
	.more_actions = more_actions,
	.concerns = CONCERNS_SINK,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(snapshot);
