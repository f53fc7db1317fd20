// SPDX-License-Identifier: GPL-2.0-or-later
/* Makes two calls at once: one in the caller's thread, and one in a second thread on another CPU. */
#pragma once

#include <stdbool.h>

#include "base/race_marks.h"

struct race {
	void (*call)(void *context, int index);
	void *context;
	int second_cpu;
	/* Where the virtual board holds the first call. On silicon, a later place delays the second call. */
	enum place_kind kind;
	unsigned place;
};

struct racer;

/* The second thread, which owns the perf events that it opens. NULL and errno on failure. */
struct racer *racer_start(void);
void racer_end(struct racer *racer);

/* Returns whether the first call was held. */
bool race_run(struct racer *racer, const struct race *race);
