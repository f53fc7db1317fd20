// SPDX-License-Identifier: GPL-2.0-or-later
/* The machine as the steps use it: what they have open, and the system calls behind each. */
#pragma once

#include "harness/record/recorder.h"
#include "harness/steps/statement.h"

struct bench {
	const struct test *test;
	const struct cast *cast;
	struct evidence *evidence;
	struct traits traits;

	struct recorder *events[LANES];
	struct perf_event_attr attrs[LANES];
	int files[MOST_SINKS];
	bool is_enlarged[MOST_SINKS];
	uint8_t trace_ids[LANES]; /* of each lane's last session */
	char *configuration;      /* its terms for perf, or NULL */
	struct perf_writer *waste;
	int keeps_awake;
};

/* Notes how to undo all that any step can do. False after abandoning the evidence; close it either way. */
bool bench_open(struct bench *bench, const struct test *test, const struct cast *cast,
		struct evidence *evidence);
void bench_close(struct bench *bench);

/* Zero, or the errno of the refusal. Two threads may each take one step that can race. */
int bench_take(struct bench *bench, const struct step *step);
/* Call it after each line, with the state that the line has led to. */
void bench_settle(struct bench *bench, const struct state *state);
/* Has a sink give up the buffer or the trace that sysfs mode has left in it. */
void bench_empty_sink(struct bench *bench, int sink);

/* The test as it would be on one of the cast's routes. */
struct test bench_test_on(const struct bench *bench, int lane, int sink);
