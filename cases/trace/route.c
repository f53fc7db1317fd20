// SPDX-License-Identifier: GPL-2.0-or-later
/* No filter and no optional feature, so that it works on any tracer. */
#include "harness/harness.h"

static const struct test_case route = {
	.name = "route",
	.purpose = "each route delivers the exact trace of what ran",
	.phase = PHASE_ROUTES,
	.by_default = true,
	.runs_in_parallel = true,
	.over = &each_route,
	.plainness = PLAIN_ONLY,
	.record = trial_record_plain,
	.judge = judge_plain,
};
REGISTER_CASE(route);
