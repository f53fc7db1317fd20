// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Besides one sample for each taken branch there are samples where the trace begins and ends, which is at
 * every interrupt. Their number cannot be predicted, but each has to lie on the path.
 */
#include "harness/check/sample_check.h"

#include <inttypes.h>

#include "base/inner_loop.h"

void sample_check_start(struct sample_check *check, const struct workload *workload, uint64_t period)
{
	*check = (struct sample_check){ .period = period };
	cursor_start(&check->branches, workload, NULL);
	cursor_start(&check->instructions, workload, NULL);
}

/* perf calls every indirect jump a return. */
static uint32_t expected_flags(enum branch_kind kind)
{
	static const uint32_t flags[] = {
		[BRANCH_CONDITIONAL] = SAMPLE_CONDITIONAL, [BRANCH_CALL] = SAMPLE_CALL,
		[BRANCH_INDIRECT_CALL] = SAMPLE_CALL,      [BRANCH_INDIRECT] = SAMPLE_RETURN,
		[BRANCH_RETURN] = SAMPLE_RETURN,
	};

	return SAMPLE_BRANCH | flags[kind];
}

static uint64_t block_end(const struct block *block)
{
	return block->start + (uint64_t)INSTRUCTION_SIZE * block->instructions;
}

/* Moves to the block that holds `ip`, or else to the first that should have given a sample. */
static bool run_to(struct cursor *cursor, uint64_t ip)
{
	while (!cursor->ended) {
		if (ip >= cursor_pc(cursor) && ip < block_end(&cursor->block))
			return true;
		if (cursor->block.taken)
			break;
		cursor_skip(cursor, cursor->block.instructions - cursor->used);
	}
	return false;
}

static bool missing_branch(struct sample_check *check, const char *seen)
{
	const struct block *block = &check->branches.block;

	if (check->branches.ended)
		return error_set(&check->mismatch, "expected no more branch samples, seen %s", seen);
	return error_set(&check->mismatch,
			 "branch sample %" PRIu64 ": expected %#" PRIx64 " -> %#" PRIx64
			 " with flags %#x, seen %s",
			 check->branch_samples + 1, block_end(block) - INSTRUCTION_SIZE, block->next,
			 expected_flags(block->branch), seen);
}

static bool branch_fits(struct cursor *cursor, const struct sample *sample)
{
	if (sample->flags & SAMPLE_TRACE_BEGIN)
		return !cursor->ended && sample->addr == cursor_pc(cursor);
	if (!run_to(cursor, sample->ip))
		return false;

	const struct block *block = &cursor->block;
	bool is_taken_branch = block->taken && sample->ip + INSTRUCTION_SIZE == block_end(block);
	bool interrupted =
		!sample->addr || sample->flags & (SAMPLE_INTERRUPT | SAMPLE_SYSCALL) || !sample->flags;

	if (sample->addr && sample->addr != (is_taken_branch ? block->next : sample->ip + INSTRUCTION_SIZE))
		return false;
	if (!interrupted && (!is_taken_branch || sample->flags != expected_flags(block->branch)))
		return false;
	return cursor_skip(cursor, (sample->ip - cursor_pc(cursor)) / INSTRUCTION_SIZE + 1);
}

static bool take_branch(struct sample_check *check, const struct sample *sample)
{
	if (branch_fits(&check->branches, sample)) {
		check->branch_samples++;
		return true;
	}

	autofree char *seen = xasprintf("%#" PRIx64 " -> %#" PRIx64 " with flags %#x", sample->ip,
					sample->addr, sample->flags);

	return missing_branch(check, seen);
}

static bool take_instruction(struct sample_check *check, const struct sample *sample)
{
	struct cursor *cursor = &check->instructions;
	uint64_t number = ++check->instruction_samples;

	cursor_skip(cursor, check->period - 1);
	if (cursor->ended)
		return error_set(&check->mismatch, "expected %" PRIu64 " instruction samples, seen more",
				 number - 1);
	if (cursor_pc(cursor) != sample->ip)
		return error_set(&check->mismatch,
				 "instruction sample %" PRIu64 ": expected %#" PRIx64 ", seen %#" PRIx64,
				 number, cursor_pc(cursor), sample->ip);
	return cursor_skip(cursor, 1);
}

INNER_LOOP void sample_check_take(void *context, const struct sample *sample)
{
	struct sample_check *check = context;

	if (!check->failed)
		check->failed =
			!(sample->is_branch ? take_branch(check, sample) : take_instruction(check, sample));
}

bool sample_check_finish(struct sample_check *check)
{
	if (check->failed)
		return false;
	run_to(&check->branches, 0);
	if (!check->branches.ended)
		return missing_branch(check, "no more");
	if (check->period && cursor_skip(&check->instructions, check->period))
		return error_set(&check->mismatch, "the instruction samples end early, after %" PRIu64,
				 check->instruction_samples);
	return true;
}
