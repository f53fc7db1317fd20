// SPDX-License-Identifier: GPL-2.0-or-later
/* The one place where --expect and --strict change a verdict. */
#pragma once

#include "harness/run/expect.h"

struct policy {
	const struct expectations *expectations; /* may be NULL */
	bool strict;
	bool cases_are_named; /* so the user expects the machine to have what they need */
};

/*
 * Turns a declared fail into xfail, and a pass that was declared to fail into xpass. If strict, an undeclared
 * skip or unmade check of a kind that matters becomes a fail at STAGE_STRICT, which blames no part of a
 * route. A skip that stands for lost routes fails in any run. A result that changes keeps its judge's verdict
 * as "judged".
 */
void policy_apply(const struct policy *policy, json_t *result);
/* For a result that was judged again: takes over what the run's policy made of the same finding. */
void policy_take_over(json_t *result, const json_t *saved);
