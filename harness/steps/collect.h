// SPDX-License-Identifier: GPL-2.0-or-later
/* The step `trace`: runs the workload under a session that earlier steps have begun, and keeps its trace. */
#pragma once

#include "harness/steps/bench.h"

/* It ends every session of the lane's sink, and adds a trial with that label to the evidence. */
void collect_trace_of(struct bench *bench, const struct state *state, int lane, const char *label);
