// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs last, after whatever the other cases did to the drivers. */
#include "harness/harness.h"

static const struct test_case recheck = {
	.name = "recheck",
	.purpose = "the first route still works, so no sink was left stuck",
	.phase = PHASE_RECHECK,
	.by_default = true,
	.over = &first_route,
	.plainness = PLAIN_ONLY,
	.record = trial_record_plain,
	.judge = judge_plain,
};
REGISTER_CASE(recheck);
