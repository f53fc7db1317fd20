// SPDX-License-Identifier: GPL-2.0-or-later
/* AUX pause and resume: another event of a trace event's group switches the tracer when it overflows. */
#pragma once

#include "harness/record/recorder.h"

/* False only if the kernel has refused an event that starts paused. */
bool aux_pause_is_offered(void);
/*
 * Adds a hardware breakpoint to the recorder's group, which pauses or resumes the trace just before the
 * instruction at `address` runs. Returns its descriptor, or -1 and errno.
 */
int aux_pause_add_breakpoint(const struct recorder *recorder, const struct recorder_setup *setup,
			     uint64_t address, enum aux_action action);
