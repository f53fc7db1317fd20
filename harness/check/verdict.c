// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/verdict.h"

#include "harness/check/log_check.h"

void verdict_on_recording(const struct evidence *evidence, struct outcome *outcome)
{
	if (evidence->damage)
		outcome_error(outcome, STAGE_EVIDENCE, "the evidence is damaged: %s", evidence->damage);
	else if (evidence->error)
		outcome_error(outcome, STAGE_SETUP, "%s", evidence->error);
	else if (evidence->skip)
		outcome_skip_as(outcome, evidence->skip_kind, evidence->skip);
	else
		evidence->test_case->judge(evidence, outcome);
}

json_t *verdict_conclude(const struct evidence *evidence, struct outcome *outcome)
{
	json_t *result = evidence_identity(evidence);

	if (!evidence->damage)
		check_log(&evidence->kernel_log, outcome);
	if (evidence->not_restored)
		outcome_add_failure(outcome, VERDICT_ERROR, STAGE_CLEAN_UP, evidence->not_restored);
	outcome_report(outcome, result);
	if (!evidence->damage)
		log_report(&evidence->kernel_log, result);
	return result;
}
