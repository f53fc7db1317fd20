// SPDX-License-Identifier: GPL-2.0-or-later
/* A recording that the installed perf makes and decodes. It inherits our pinning, as it would taskset's. */
#pragma once

#include "harness/record/trial.h"

/* Like trial_run() for an event on the thread alone. What perf printed goes into the evidence too. */
void installed_perf_run(const struct trial *trial, struct evidence *evidence);
/* Notes its version. If the answer is no, it abandons the evidence with the reason. */
bool installed_perf_can_decode(struct evidence *evidence);
