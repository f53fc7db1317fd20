// SPDX-License-Identifier: GPL-2.0-or-later
/* Samples of the CPU's cycle counter, each with its branch stack, while the workload runs. */
#pragma once

#include "harness/test/evidence.h"
#include "harness/workload/predictor.h"

struct stack_request {
	const char *file;
	struct workload workload; /* as many of its bursts run as it takes */
	int cpu;
	uint64_t branch_types; /* of PERF_SAMPLE_BRANCH_* */
	unsigned depth;        /* that some stack should reach */
};

/*
 * The file gets each sample's stack as the kernel gave it: a count of 8 bytes, and so many struct
 * perf_branch_entry, the newest first. Returns zero, or the errno with which the kernel refused the event.
 */
int branch_stacks_record(const struct stack_request *request, struct evidence *evidence);
