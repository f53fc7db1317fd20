// SPDX-License-Identifier: GPL-2.0-or-later
/* A known process in a loop on every CPU, for a panic to find there. They end with the caller. */
#pragma once

#include <stdatomic.h>

#include "harness/machine/panic_note.h"

struct spinners {
	int gate;
	unsigned count;
	atomic_uint *running;
};

/*
 * Moves the caller to the first CPU, and gives each other CPU a process that waits. The note gets all of
 * them. Both return false after abandoning the evidence.
 */
bool spinners_create(struct spinners *spinners, struct panic_note *note, struct evidence *evidence);
/* Returns when each is in its loop. Nothing else gets a CPU from then on. */
bool spinners_release(struct spinners *spinners, struct evidence *evidence);
