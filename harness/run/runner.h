// SPDX-License-Identifier: GPL-2.0-or-later
/* Takes a plan through to TAP on stdout and results.json. */
#pragma once

#include "harness/run/plan.h"

struct run_options {
	const char *folder; /* NULL for a new dated one */
	const char *command;
	uint64_t seed;
	unsigned repeats;
	unsigned seconds; /* zero for each case's own time-out */
	long long began;  /* by milliseconds_now(), for the budget */
	bool keep, bisect, lava, embed, stop_on_failure;
	uint64_t embed_kib; /* of the console, for evidence */
	int kernel_log;     /* from kernel_log_open() */
	bool marks_log;     /* writes each test's name to /dev/kmsg */
	const json_t *baseline;
	json_t *labels;
};

/* Returns the exit status. On SIGINT, SIGTERM or SIGHUP it cleans up and then dies by that signal. */
enum status run_plan(const struct plan *plan, const struct run_options *options);
