// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Starts tests before their turn, so that the board is never idle. While one trace is judged, the next is
 * already recorded, and routes that share no part record at the same time, in a "round". Only the first
 * attempt of a repeat is made so. Whatever has to be repeated runs alone.
 */
#pragma once

#include "harness/run/attempt.h"

struct rounds;

struct rounds_setup {
	struct run_state *state;
	const test_list *tests;
	unsigned repeats;
	unsigned seconds;   /* zero for each case's own time-out */
	unsigned jobs;      /* the most tests in a round; with zero, nothing starts before its turn */
	bool reports_first; /* a round starts only when every earlier result has been reported */

	bool (*may_start)(void *context, const struct test *test);
	/* Called before anything records, with the names of the tests that will. */
	void (*announce)(void *context, const json_t *names);
	void *context;
};

/* A finished attempt. */
struct finished_attempt {
	struct attempt attempt;
	struct evidence *evidence; /* the caller's to free; NULL if a signal came first */
	struct outcome outcome;
	bool log_is_unclear; /* the kernel warned, and it may have been about any test of the round */
};

struct rounds *rounds_open(const struct rounds_setup *setup);
/* Ends what is still under way. */
void rounds_close(struct rounds *rounds);

/* The first attempt of that repeat. Call it for the tests and their repeats in order. */
struct finished_attempt rounds_take(struct rounds *rounds, const struct test *test, unsigned repeat);
/* Makes the attempt once nothing else runs. */
struct finished_attempt rounds_run_alone(struct rounds *rounds, struct attempt attempt);

bool rounds_has_started(const struct rounds *rounds, const struct test *test);
/* Whether the test that was announced last may still be recording. */
bool rounds_is_recording(const struct rounds *rounds);
