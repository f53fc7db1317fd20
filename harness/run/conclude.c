// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/conclude.h"

#include "harness/check/log_check.h"
#include "harness/run/excuse.h"

static void note_quiet_checkers(const struct evidence *evidence, struct outcome *outcome)
{
	vec_for(name, &evidence->software.quiet_checkers)
		if (outcome->verdict != VERDICT_SKIP && stage_find(*name))
			outcome_unchecked_as(outcome, SKIP_UNMET_NEED, stage_find(*name));
}

void verdict_conclude_into(json_t *result, const struct evidence *evidence, struct outcome *outcome)
{
	json_auto_t *bugs = evidence->damage ? json_object() : excuse_known_bugs(evidence, outcome);

	note_quiet_checkers(evidence, outcome);
	if (evidence->not_restored) {
		outcome_add_failure(outcome, VERDICT_ERROR, STAGE_CLEAN_UP, evidence->not_restored);
		json_object_del(bugs, "known_bug");
	}
	outcome_report(outcome, result);
	json_object_update(result, bugs);
	if (!evidence->damage)
		log_report(&evidence->kernel_log, result);
}

json_t *verdict_conclude(const struct evidence *evidence, struct outcome *outcome)
{
	json_t *result = evidence_identity(evidence);

	verdict_conclude_into(result, evidence, outcome);
	return result;
}
