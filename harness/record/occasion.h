// SPDX-License-Identifier: GPL-2.0-or-later
/* When an observation is made, and what the test had done by then to the devices that it is about. */
#pragma once

#include "harness/test/case.h"

struct occasion {
	const struct test *test;
	enum moment moment;
	const name_list *unloaded; /* optional: the modules that have been unloaded and loaded again */
	unsigned further_reloads;  /* of those modules, after the first */
};

/* Such as "after the reload". */
const char *occasion_words(const struct occasion *occasion);
/* `clock` is NULL, or the device's name for the clock that was observed. */
void occasion_add_device(const struct occasion *occasion, const struct device *device, const char *clock,
			 struct observation_key *key);
