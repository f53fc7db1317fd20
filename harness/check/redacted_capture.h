// SPDX-License-Identifier: GPL-2.0-or-later
/* A trial's perf.data with nothing left in it but the workload's own trace. */
#pragma once

#include "harness/test/evidence.h"

/* For the caller to free. NULL if it is a trace of the kernel or of other programs, or not of our writing. */
char *redacted_capture(const struct evidence *evidence, const struct trial_facts *trial, size_t *size);
