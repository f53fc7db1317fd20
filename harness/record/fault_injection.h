// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes slab allocations fail, one at a time: those that this thread makes beneath the CoreSight core. */
#pragma once

#include "harness/record/occasion.h"

/* "Path" stands for coresight_build_path() and what it calls. */
enum failing_allocations {
	FAIL_OUTSIDE_PATH,
	FAIL_IN_PATH,
};

bool fault_injection_is_offered(void);
/* Sets the kernel's failslab up through undo.h. False after abandoning the evidence. */
bool fault_injection_prepare(enum failing_allocations which, struct evidence *evidence);
/*
 * Calls `start` once for each allocation that it makes, and fails that one. Then observes that the drivers'
 * state and memory are as they were, and records plain trace unless the route is stuck.
 */
void fault_injection_sweep(const struct occasion *occasion,
			   void (*start)(const struct test *, struct evidence *), struct evidence *evidence);
