// SPDX-License-Identifier: GPL-2.0-or-later
/* Follows decoded trace along the predicted path, instruction by instruction. */
#pragma once

#include "harness/decode/etm/etm.h"
#include "harness/workload/predictor.h"

/* Which blocks the trace is to hold. It sees each in order, and has `state`, at first zero, to remember in.
 */
typedef bool block_filter(const struct workload *workload, const struct block *block, unsigned *state);

/* A place on the predicted path. Interrupts split ranges anywhere, so it can be inside a block. */
struct cursor {
	struct predictor predictor;
	block_filter *keeps;
	unsigned filter_state;
	bool open_ended; /* the trace may go on after the path, unjudged */

	struct block block, previous;
	uint32_t used; /* of the block's instructions */
	bool ended;
	uint64_t instructions, decisions; /* passed so far */
	uint64_t found_after;             /* the decisions before the place that cursor_find() last found */
};

/* `keeps` is NULL for the whole path. */
void cursor_start(struct cursor *cursor, const struct workload *workload, block_filter *keeps);
uint64_t cursor_pc(const struct cursor *cursor);
/* False if the path ends first. */
bool cursor_skip(struct cursor *cursor, uint64_t instructions);

/* Moves past a range. False, with what was expected and seen in `mismatch`, if the path differs. */
bool cursor_follow(struct cursor *cursor, const struct element *range, struct error *mismatch);
/* Fills in `mismatch` for a trace that goes on at `address`, where the cursor does not. Returns false. */
bool cursor_stray(const struct cursor *cursor, uint64_t address, struct error *mismatch);

/* Moves past the next place where all the ranges follow each other. False if there is none. */
bool cursor_find(struct cursor *cursor, const struct element *ranges, size_t count);
