// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * How two racing threads mark their progress. A mark is `mov xzr, #MARK`, which does nothing on a real CPU.
 * The virtual board sees it, and holds the first thread inside a driver while the second takes its step.
 */
#pragma once

enum race_mark {
	MARK_FIRST_BEGINS = 0xc5a0, /* x0 is the number of the place to hold it at, from 1, and x1 its kind */
	MARK_FIRST_ENDS,            /* x0 becomes 1 if it was held */
	MARK_SECOND_BEGINS,
	MARK_SECOND_ENDS,
};

enum place_kind {
	PLACE_UNLOCK, /* the first of a driver's instructions after any lock has been released */
	PLACE_BRANCH, /* the first after any branch */
};

#define MARK_OPCODE(mark) (0xd280001fU | (unsigned)(mark) << 5)
