// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/steps_check.h"

#include <string.h>

#include "base/text.h"
#include "harness/check/judge.h"
#include "harness/check/observation_check.h"

const struct fact_table steps_facts_table = FACT_TABLE(
	struct steps_facts, FACT(struct steps_facts, taken), FACT(struct steps_facts, passed_over),
	FACT(struct steps_facts, races), FACT(struct steps_facts, holds), FACT(struct steps_facts, traces));

struct steps_facts *steps_facts_of(const struct evidence *evidence)
{
	return evidence_own_facts(evidence, &steps_facts_table);
}

/* What the kernel logs after a wrong answer may be part of the same known bug. */
static unsigned situations_of(const struct evidence *evidence)
{
	unsigned situations = SITUATION_SYSFS_MET_PERF;

	vec_for(answer, &evidence->observations) {
		if (observation_is_right(answer) || answer->key.moment != MOMENT_AMONG_STEPS ||
		    !answer->key.subject)
			continue;
		if (strcmp(answer->key.subject, AFTER_ETF_WITHOUT_BUFFER) == 0)
			situations |= SITUATION_FREED_BUFFER_READ;
		if (strcmp(answer->key.subject, AFTER_START_RACES_READER) == 0)
			situations |= SITUATION_STARTED_UNDER_READER;
	}
	return situations;
}

void judge_steps(const struct evidence *evidence, struct outcome *outcome)
{
	const struct steps_facts *facts = steps_facts_of(evidence);

	outcome->situations |= situations_of(evidence);
	outcome_detail(
		outcome,
		"%lld steps taken and %lld passed over; %lld races, of which %lld were held; %lld traces",
		facts->taken, facts->passed_over, facts->races, facts->holds, facts->traces);
	/* The workload starts under a session that is running already. */
	vec_for(trial, &evidence->trials)
		if (text_starts_with((*trial)->label, STEP_TRIAL) && outcome_is_open(outcome) &&
		    !judge_trial(evidence,
				 &(struct trace_spec){ .label = (*trial)->label, .extent = EXTENT_PROGRAM },
				 outcome))
			outcome_detail(outcome, "seen in %s, which the step 'trace' recorded",
				       (*trial)->file);
	if (outcome_is_open(outcome))
		judge_what_is_left(evidence, STAGE_STEPS, outcome);
	if (outcome->verdict == VERDICT_PASS && !outcome->sighting_count && !facts->taken)
		outcome_skip(outcome, "every step was passed over");
}
