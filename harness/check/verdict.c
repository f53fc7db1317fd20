// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/verdict.h"

void verdict_on_recording(const struct evidence *evidence, struct outcome *outcome)
{
	if (evidence->damage)
		outcome_error(outcome, STAGE_EVIDENCE, "the evidence is damaged: %s", evidence->damage);
	else if (evidence->error)
		outcome_error(outcome, STAGE_SETUP, "%s", evidence->error);
	else if (evidence->skip)
		outcome_skip_as(outcome, evidence->skip_kind, evidence->skip);
	else if (evidence->early_outcome && evidence->trials_judged_early == evidence->trials.count)
		*outcome = *evidence->early_outcome;
	else
		evidence->test_case->judge(evidence, outcome);
	vec_for(detail, &evidence->saved_details)
		outcome_detail(outcome, "%s", *detail);
	if (evidence->redacted)
		outcome_detail(outcome,
			       "this is the console's copy of the evidence, whose trace ends where it "
			       "left the workload's path");
}
