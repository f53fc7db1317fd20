// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/kept_blocks.h"

bool block_is_in_functions(const struct workload *workload, const struct block *block, unsigned *state)
{
	return block->start >= workload_address(workload, LEAF) &&
	       block->start < workload_address(workload, FUNCTIONS_END);
}

bool block_is_after_functions(const struct workload *workload, const struct block *block, unsigned *state)
{
	return block->start >= workload_address(workload, FUNCTIONS_END);
}

bool block_is_after_leaf(const struct workload *workload, const struct block *block, unsigned *state)
{
	bool kept = *state |= block->start == workload_address(workload, LEAF);

	/* Of the conditional branches, only those that end a step or a run are not the seed's. */
	if (block->branch == BRANCH_CONDITIONAL && !block->seeded)
		*state = 0;
	return kept;
}

bool block_is_after_resume(const struct workload *workload, const struct block *block, unsigned *state)
{
	return *state |= block->start == workload_address(workload, RESUMING_FUNCTION);
}

bool block_is_between_resume_and_pause(const struct workload *workload, const struct block *block,
				       unsigned *state)
{
	if (block->start == workload_address(workload, PAUSING_FUNCTION))
		*state = 0;
	return block_is_after_resume(workload, block, state);
}
