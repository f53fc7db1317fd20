// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The real runner, with a case that does what a script says. The board has one route for each CPU, whose test
 * is named scripted.cpuN.etf0, and the kernel's log is a socket.
 */
#pragma once

#include "harness/run/runner.h"

#define SCRIPT_CPUS 3
#define SCRIPT_STEPS 24

#define SCRIPT_SKIP "every channel is in use"

/* What the judge makes of one attempt. */
enum judgement {
	FINDS_NOTHING,
	FINDS_WRONG_FLOW,
	FINDS_NO_DATA,
	FINDS_OVERFLOW,
	FINDS_FULL_SINK,
	FINDS_OVERFLOW_THEN_WRONG_FLOW,
	FINDS_KNOWN_BUG,
	FINDS_KNOWN_BUG_THEN_WRONG_FLOW,
	FINDS_SINK_UNCHECKED,
	FINDS_SINK_UNKNOWABLE,  /* a check with an unmet need */
	FINDS_NOTHING_HAPPENED, /* a skip by chance */
	RECORDING_SKIPS,
	RECORDING_NEEDS,
	RECORDING_DOES_NOT_APPLY,
	RECORDING_FAILS,
	RECORDING_CRASHES,
	JUDGE_CRASHES,
	FINDINGS,
};

enum logged {
	LOGS_NOTHING,
	LOGS_CHATTER,
	LOGS_DRIVER_WARNING,
	LOGS_OOPS,
	LOGS_OTHERS_BUG,
	LOGS_OVERRUN,
	LOGGED_KINDS,
};

struct step {
	enum judgement finding;
	enum logged logged;
	unsigned lines_before; /* of chatter */

	int signal; /* for the runner */
};

struct script {
	struct step steps[SCRIPT_CPUS][SCRIPT_STEPS]; /* one for each attempt, across the repeats */
	enum logged before_the_tests;
	bool offline[SCRIPT_CPUS], outside_cpuset[SCRIPT_CPUS], left_out[SCRIPT_CPUS];
	unsigned repeats; /* zero for one */
	unsigned jobs;    /* as in struct selection; the routes count as sharing no part */
	unsigned budget;
	struct shard shard;
	long long spent; /* milliseconds of the budget, before the first test */
	bool lenient, named, stop_on_failure;
	char expectations[2048];
};

struct scripted_run {
	int status; /* as a shell has it: 128 and the signal, if one ended it */
	json_t *saved;
	char *folder;
};

struct scripted_run script_run(const struct script *script);
void scripted_run_free(struct scripted_run *run);

/* These give NULL if there is none. */
const json_t *scripted_result(const struct scripted_run *run, int cpu);
const json_t *scripted_account(const struct scripted_run *run, int cpu);
