// SPDX-License-Identifier: GPL-2.0-or-later
/* The event is on one CPU. On a thread alone, the kernel would drop that CPU without a word. */
#include <errno.h>

#include "harness/harness.h"

#define UNREACHABLE_TRIAL "unreachable"

static void record(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_for(test);

	trial.label = UNREACHABLE_TRIAL;
	trial.sink = test->sink;
	trial_run(&trial, evidence);
	trial_record_plain(test, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct trial_facts *facts = evidence_trial(evidence, UNREACHABLE_TRIAL);
	const struct refusal *refusal = facts ? facts->refusal : NULL;

	/* A refusal proves nothing unless the CPU's own route is accepted. */
	if (!judge_trial(evidence, &(struct trace_spec){ 0 }, outcome))
		return;
	if (!facts)
		outcome_error(outcome, STAGE_EVIDENCE,
			      "the evidence is damaged: it lacks the trial " UNREACHABLE_TRIAL);
	else if (!refusal)
		outcome_fail(outcome, STAGE_REFUSAL,
			     "expected a refusal, but the kernel accepted %s and delivered %lld bytes",
			     evidence->sink ?: "the sink", facts->bytes);
	else if (refusal->errnum != ENOMEM && refusal->errnum != EINVAL && refusal->errnum != ENODEV)
		outcome_fail(outcome, STAGE_REFUSAL, "expected ENOMEM at the step map, seen \"%s\" at %s",
			     strerror((int)refusal->errnum), refused_step_names[refusal->step]);
}

static const struct test_case unreachable = {
	.name = "unreachable",
	.purpose = "a sink that the CPU cannot reach is refused cleanly",
	.phase = PHASE_PERF,
	.over = &each_unreachable_sink,
	.lacking = "every CPU reaches every sink",
	.concerns = CONCERNS_SOFTWARE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(unreachable);
