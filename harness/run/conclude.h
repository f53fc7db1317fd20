// SPDX-License-Identifier: GPL-2.0-or-later
/* From a judge's outcome to the test's result, the same on the board and in `csroute check`. */
#pragma once

#include "harness/test/case.h"

/* Adds the kernel's log, the known bugs and the clean-up to `outcome`, and returns the test's result. */
json_t *verdict_conclude(const struct evidence *evidence, struct outcome *outcome);
/* The same for evidence that has nothing but a log and belongs to no case. It adds to `result`. */
void verdict_conclude_into(json_t *result, const struct evidence *evidence, struct outcome *outcome);
