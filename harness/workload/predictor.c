// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/workload/predictor.h"

#include "base/inner_loop.h"

#define SEEDED true
#define FIXED false

uint64_t workload_address(const struct workload *workload, unsigned offset)
{
	return (uint64_t)WORKLOAD_BASE + PROGRAM_OFFSET(workload->pace) + offset;
}

void predictor_start(struct predictor *predictor, const struct workload *workload)
{
	*predictor = (struct predictor){
		.workload = *workload,
		.state = workload->seed,
		.pc = workload_address(workload, BURST),
	};
}

static void run_straight(struct predictor *predictor, uint32_t instructions)
{
	predictor->straight += instructions;
	predictor->pc += INSTRUCTION_SIZE * (uint64_t)instructions;
}

/* Runs the instruction that ends a block. Returns the address after it, where a call comes back to. */
static uint64_t branch(struct predictor *predictor, enum branch_kind kind, bool taken, uint64_t target,
		       bool seeded)
{
	run_straight(predictor, 1);

	uint64_t after = predictor->pc;

	predictor->pc = taken ? target : after;
	predictor->queue[predictor->queued++] = (struct block){
		.start = after - INSTRUCTION_SIZE * (uint64_t)predictor->straight,
		.next = predictor->pc,
		.instructions = predictor->straight,
		.branch = kind,
		.taken = taken,
		.seeded = seeded,
	};
	predictor->straight = 0;
	return after;
}

/* Jumps over `length` instructions if the state's `bit` is clear. Returns whether they run. */
static bool guard(struct predictor *predictor, unsigned bit, unsigned length)
{
	bool runs = predictor->state >> bit & 1;

	run_straight(predictor, PADDING(predictor->workload.pace));
	branch(predictor, BRANCH_CONDITIONAL, !runs, predictor->pc + INSTRUCTION_SIZE * (1 + length), SEEDED);
	return runs;
}

static void call(struct predictor *predictor, enum branch_kind kind, unsigned offset, unsigned length)
{
	uint64_t target = workload_address(&predictor->workload, offset);
	uint64_t back = branch(predictor, kind, true, target, kind == BRANCH_INDIRECT_CALL);

	run_straight(predictor, length);
	branch(predictor, BRANCH_RETURN, true, back, FIXED);
}

static void begin_burst(struct predictor *predictor)
{
	branch(predictor, BRANCH_CONDITIONAL, false, 0, FIXED);
	run_straight(predictor, 2);
	branch(predictor, BRANCH_DIRECT, true, workload_address(&predictor->workload, STEP), FIXED);
}

static void end_burst(struct predictor *predictor)
{
	branch(predictor, BRANCH_DIRECT, true, workload_address(&predictor->workload, 0), FIXED);
	run_straight(predictor, 3);
	branch(predictor, BRANCH_NONE, false, 0, FIXED);
}

static INNER_LOOP OUT_OF_LINE void queue_step(struct predictor *predictor)
{
	const struct workload *workload = &predictor->workload;
	uint64_t state = predictor->state = predictor->state * MULTIPLIER + INCREMENT;
	unsigned function = state >> FUNCTION_BIT & 3, entry = state >> TABLE_BIT & 7;

	run_straight(predictor, 1);
	for (unsigned skip = 0; skip < SKIPS; skip++)
		if (guard(predictor, 63 - skip, 1 + skip % 4))
			run_straight(predictor, 1 + skip % 4);
	if (guard(predictor, LEAF_BIT, 1))
		call(predictor, BRANCH_CALL, LEAF, 2);

	run_straight(predictor, PADDING(workload->pace) + 2);
	call(predictor, BRANCH_INDIRECT_CALL, FUNCTIONS + (function << FUNCTION_SHIFT), function + 1);

	run_straight(predictor, PADDING(workload->pace) + 2);
	uint64_t target = workload_address(workload, TABLE + (entry << TABLE_SHIFT));
	uint64_t join = branch(predictor, BRANCH_INDIRECT, true, target, SEEDED);
	run_straight(predictor, entry);
	branch(predictor, BRANCH_DIRECT, true, join, FIXED);

	run_straight(predictor, 1);
	predictor->step++;
	branch(predictor, BRANCH_CONDITIONAL, predictor->step < workload->steps,
	       workload_address(workload, STEP), FIXED);
}

bool predictor_next(struct predictor *predictor, struct block *block)
{
	if (predictor->delivered == predictor->queued) {
		if (predictor->burst == predictor->workload.bursts)
			return false;
		predictor->delivered = predictor->queued = 0;
		if (predictor->step == 0)
			begin_burst(predictor);
		queue_step(predictor);
		if (predictor->step == predictor->workload.steps) {
			end_burst(predictor);
			predictor->step = 0;
			predictor->burst++;
		}
	}
	*block = predictor->queue[predictor->delivered++];
	return true;
}

uint64_t workload_loop_branch(const struct workload *workload)
{
	struct predictor predictor;

	predictor_start(&predictor, &(struct workload){ .steps = 1, .pace = workload->pace });
	begin_burst(&predictor);
	queue_step(&predictor);
	return predictor.pc - INSTRUCTION_SIZE;
}

struct workload_totals workload_totals(const struct workload *workload)
{
	struct workload_totals totals = { 0 };
	struct predictor predictor;
	struct block block;

	for (predictor_start(&predictor, workload); predictor_next(&predictor, &block);) {
		totals.instructions += block.instructions;
		totals.taken_branches += block.taken;
		totals.returns += block.branch == BRANCH_RETURN;
		totals.indirect_branches += block.branch == BRANCH_INDIRECT ||
					    block.branch == BRANCH_INDIRECT_CALL ||
					    block.branch == BRANCH_RETURN;
		if (block.start >= workload_address(workload, LEAF))
			totals.walk_instructions += block.instructions;
	}
	return totals;
}
