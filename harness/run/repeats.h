// SPDX-License-Identifier: GPL-2.0-or-later
/* From a test to its one result: retries after flagged loss, the repeats of --repeat, and the saved evidence.
 */
#pragma once

#include "harness/run/policy.h"
#include "harness/run/rounds.h"

struct repeat_options {
	const struct policy *policy;
	const char *folder; /* of the run */
	unsigned repeats;
	bool keeps_all, embeds;
};

/* NULL if a signal came before there was anything to report. */
json_t *repeats_run(struct rounds *rounds, const struct test *test, const struct repeat_options *options);
/* The result of a test that the plan skips. */
json_t *repeats_skip(const struct run_state *state, const struct test *test, const struct policy *policy);
