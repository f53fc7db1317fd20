// SPDX-License-Identifier: GPL-2.0-or-later
/* From a test's evidence to the judge's outcome, the same on the board and in `csroute check`. */
#pragma once

#include "harness/test/case.h"

/* Asks the case's judge, unless record() gave up. It may decode, so it belongs in a process of its own. */
void verdict_on_recording(const struct evidence *evidence, struct outcome *outcome);
