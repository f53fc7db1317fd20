// SPDX-License-Identifier: GPL-2.0-or-later
/* The enable counts of clocks, which show a driver whose suspend does not undo its resume. */
#pragma once

#include "paths/topology.h"

struct clock_user {
	const struct device *device;
	char role[32]; /* the device's own name for the clock, such as "atclk" */
};

struct clock {
	char name[128], count[128];
	VEC(struct clock_user) users;
};

typedef VEC(struct clock) clock_list;

/* The clocks that only trace devices use. Without debugfs there are none. */
clock_list clocks_read(const struct topology *topology);
void clocks_free(clock_list *clocks);
