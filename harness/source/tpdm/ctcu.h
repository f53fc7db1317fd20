// SPDX-License-Identifier: GPL-2.0-or-later
/* Qualcomm's CTCU, which lets into each of its ETRs only the trace IDs of that ETR's sessions. */
#pragma once

#include "harness/source/source.h"

/* routes[s][e] leads from TPDM s to ETR e. The two TPDMs have different trace IDs. */
struct crossed_routes {
	const struct route *routes[2][2];
};

/* Each CTCU that has such routes. A test's route is routes[0][0], and its unit is routes[1][1]. */
extern const struct subject each_ctcu;

struct crossed_routes ctcu_routes(const struct test *test);
