// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/observation_check.h"

#include <string.h>

#include "harness/test/observation.h"

#define MISMATCHES_SHOWN 8
#define MISMATCH "%s: expected '%s', seen '%s'"

bool judge_observations(const struct evidence *evidence, enum stage stage, struct outcome *outcome)
{
	const struct observations *observations = evidence->facts;
	size_t wrong = 0;

	if (!observations->list.count)
		return outcome_error(outcome, STAGE_EVIDENCE, "the evidence holds no observation");
	vec_for(one, &observations->list) {
		if (strcmp(one->expected, one->seen) == 0)
			continue;
		if (!wrong++)
			outcome_fail(outcome, stage, MISMATCH, one->what, one->expected, one->seen);
		else if (wrong <= MISMATCHES_SHOWN)
			outcome_detail(outcome, MISMATCH, one->what, one->expected, one->seen);
	}
	return !wrong;
}

bool judge_leak_observations(const struct evidence *evidence, enum stage stage, enum known_bug bug,
			     bool (*is_sign_of_bug)(const char *what), struct outcome *outcome)
{
	const struct observations *observations = evidence->facts;
	const struct observation *sign = NULL;

	vec_for(one, &observations->list) {
		if (strcmp(one->expected, one->seen) == 0)
			continue;
		if (!is_sign_of_bug(one->what))
			return judge_observations(evidence, stage, outcome);
		sign = sign ?: one;
	}
	if (!sign)
		return judge_observations(evidence, stage, outcome);
	outcome_known_bug(outcome, bug, stage, MISMATCH, sign->what, sign->expected, sign->seen);
	outcome->provoked_line = "new suspected memory leaks";
	return true;
}

void allow_refusal_warning(struct outcome *outcome)
{
	if (!outcome_is_open(outcome))
		return;
	outcome->bug_if_warned = BUG_ETF_IGNORES_PERF_USER;
	outcome->warning_line = "Invalid claim tag state: 2";
}
