// SPDX-License-Identifier: GPL-2.0-or-later
/* What the address filters that the cases set should keep of the workload's path. */
#pragma once

#include "harness/check/flow.h"

/* Two of the functions that a step chooses among. */
#define RESUMING_FUNCTION FUNCTIONS
#define PAUSING_FUNCTION (FUNCTIONS + (1 << FUNCTION_SHIFT))

/* Only the called functions. */
block_filter block_is_in_functions;
/* What lies above them: the steps and their table, without the pause between bursts. */
block_filter block_is_after_functions;
/* From each call of the leaf to the end of its step. */
block_filter block_is_after_leaf;
/* From the first call of the function that resumes the trace. */
block_filter block_is_after_resume;
/* From each call of that function up to the next call of the one that pauses it. */
block_filter block_is_between_resume_and_pause;
