// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/observation_check.h"

#include "harness/check/judge.h"

char *observation_describe(const struct observation *observation)
{
	return xasprintf("%s: expected '%s', seen '%s'", observation->what, observation->expected,
			 observation->seen);
}

bool judge_observations(const struct evidence *evidence, enum stage stage, struct outcome *outcome)
{
	if (!evidence->observations.count)
		return outcome_error(outcome, STAGE_EVIDENCE, "the evidence holds no observation");
	vec_for(one, &evidence->observations) {
		autofree char *message = observation_is_right(one) ? NULL : observation_describe(one);

		if (message)
			return outcome_saw(outcome, (struct symptom){ .kind = SYMPTOM_WRONG_ANSWERS }, stage,
					   "%s", message);
	}
	return true;
}

void judge_what_is_left(const struct evidence *evidence, enum stage stage, struct outcome *outcome)
{
	bool all_right = true;

	vec_for(one, &evidence->observations)
		all_right &= observation_is_right(one);
	if (all_right || evidence_trial(evidence, MAIN_TRIAL))
		judge_plain(evidence, outcome);
	judge_observations(evidence, stage, outcome);
}
