// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Reduces ETMv4 or ETE trace to what is known to be one program's own. Even healthy user-only trace holds the
 * randomised address of the kernel's vectors, and damaged trace may hold it under any disguise, so a byte
 * stays only if a rule here vouches for it. Every byte keeps its place, and so offsets and counts still hold.
 */
#pragma once

#include "harness/capture/capture.h"

/* What is known of one tracer's share of a fragment. */
struct vouched_trace {
	const struct tracer *tracer;
	uint64_t code_start, code_size; /* the program; the size is a power of two, and aligns the start */
	uint32_t pid;
	uint64_t last_offset;   /* in the file, of the packet with which it left its known path */
	bool keeps_atom_counts; /* outside the program too; only for undamaged trace, whose atoms are atoms */
};

/*
 * Writes the reduced fragment to `copy`. The trace of any tracer that is not listed becomes filler. False if
 * some other program in user space was traced too.
 */
bool etm_redact(const struct fragment *fragment, const struct vouched_trace *traces, size_t count,
		uint8_t *copy);
