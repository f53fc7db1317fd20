// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/flow.h"

#include <inttypes.h>

#include "base/inner_loop.h"

static void next_block(struct cursor *cursor)
{
	cursor->used = 0;
	do
		cursor->ended = !predictor_next(&cursor->predictor, &cursor->block);
	while (!cursor->ended && cursor->keeps &&
	       !cursor->keeps(&cursor->predictor.workload, &cursor->block, &cursor->filter_state));
}

void cursor_start(struct cursor *cursor, const struct workload *workload, block_filter *keeps)
{
	*cursor = (struct cursor){ .keeps = keeps };
	predictor_start(&cursor->predictor, workload);
	next_block(cursor);
}

uint64_t cursor_pc(const struct cursor *cursor)
{
	return cursor->block.start + (uint64_t)INSTRUCTION_SIZE * cursor->used;
}

static uint32_t left_in_block(const struct cursor *cursor)
{
	return cursor->block.instructions - cursor->used;
}

bool cursor_skip(struct cursor *cursor, uint64_t instructions)
{
	while (instructions && !cursor->ended) {
		uint32_t step = instructions < left_in_block(cursor) ? instructions : left_in_block(cursor);

		instructions -= step;
		cursor->instructions += step;
		cursor->used += step;
		if (!left_in_block(cursor)) {
			cursor->decisions += cursor->block.seeded;
			cursor->previous = cursor->block;
			next_block(cursor);
		}
	}
	return instructions == 0;
}

static uint64_t last_address(const struct block *block)
{
	return block->start + (uint64_t)INSTRUCTION_SIZE * (block->instructions - 1);
}

bool cursor_stray(const struct cursor *cursor, uint64_t address, struct error *mismatch)
{
	static const char *const kinds[] = {
		[BRANCH_NONE] = "system call",
		[BRANCH_DIRECT] = "branch",
		[BRANCH_CONDITIONAL] = "branch",
		[BRANCH_CALL] = "call",
		[BRANCH_INDIRECT_CALL] = "indirect call",
		[BRANCH_INDIRECT] = "table jump",
		[BRANCH_RETURN] = "return",
	};

	if (cursor->ended)
		return error_set(mismatch, "expected the end of the trace, seen more at %#" PRIx64, address);
	if (cursor->used || !cursor->instructions)
		return error_set(mismatch, "expected %#" PRIx64 " next, seen %#" PRIx64, cursor_pc(cursor),
				 address);
	return error_set(mismatch, "after the %s at %#" PRIx64 ", expected %#" PRIx64 ", seen %#" PRIx64,
			 kinds[cursor->previous.branch], last_address(&cursor->previous), cursor_pc(cursor),
			 address);
}

bool cursor_follow(struct cursor *cursor, const struct element *range, struct error *mismatch)
{
	uint64_t address = range->start;

	for (uint32_t left = range->instructions; left;) {
		if (cursor->ended || cursor_pc(cursor) != address)
			return cursor_stray(cursor, address, mismatch);

		uint32_t step = left < left_in_block(cursor) ? left : left_in_block(cursor);
		bool taken = step == left && range->branch != BRANCH_NONE && range->taken;

		if (step == left_in_block(cursor) && taken != cursor->block.taken)
			return error_set(mismatch, "the branch at %#" PRIx64 " was expected %s, seen %s",
					 last_address(&cursor->block), taken ? "not taken" : "taken",
					 taken ? "taken" : "not taken");
		cursor_skip(cursor, step);
		left -= step;
		address += (uint64_t)INSTRUCTION_SIZE * step;
	}
	return true;
}

static bool follows_from_here(struct cursor *cursor, const struct element *ranges, size_t count)
{
	struct cursor attempt = *cursor;
	struct error ignored;

	cursor_skip(&attempt, (ranges[0].start - cursor_pc(cursor)) / INSTRUCTION_SIZE);
	attempt.found_after = attempt.decisions;
	for (size_t i = 0; i < count && !(attempt.ended && attempt.open_ended); i++)
		if (!cursor_follow(&attempt, &ranges[i], &ignored))
			return false;
	*cursor = attempt;
	return true;
}

INNER_LOOP bool cursor_find(struct cursor *cursor, const struct element *ranges, size_t count)
{
	for (; !cursor->ended; cursor_skip(cursor, left_in_block(cursor)))
		if (ranges[0].start >= cursor_pc(cursor) && ranges[0].start <= last_address(&cursor->block) &&
		    follows_from_here(cursor, ranges, count))
			return true;
	return false;
}
