// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What the drivers answered when a case asked them something, beside the right answer. A case that makes
 * observations has observations_table as its facts, and judge_observations() finds the first that is wrong.
 */
#pragma once

#include "harness/test/case.h"

struct observation {
	char *what, *expected, *seen;
};

struct observations {
	VEC(struct observation) list;
};

extern const struct fact_table observations_table;

/* `what` reads as the subject of a sentence. These return whether the answer is right. */
bool observe_text(struct evidence *evidence, const char *expected, const char *seen, const char *what, ...)
	PRINTF(4);
bool observe_number(struct evidence *evidence, uint64_t expected, uint64_t seen, const char *what, ...)
	PRINTF(4);
/* `seen` is zero for a call that succeeded, and else its errno. */
bool observe_errno(struct evidence *evidence, int expected, int seen, const char *what, ...) PRINTF(4);
