// SPDX-License-Identifier: GPL-2.0-or-later
/* The judge of a script's exit status. */
#pragma once

#include "harness/test/evidence.h"
#include "harness/test/outcome.h"

/* The name of its run among the evidence's tools, and the status of one that ran out of time. */
#define SCRIPT_OUTPUT "output"
#define SCRIPT_HUNG (-2)

/* `skipping` has the statuses that mean a skip, and ends with zero. */
void judge_script(const struct evidence *evidence, const int *skipping, struct outcome *outcome);
bool script_hung(const struct evidence *evidence);
