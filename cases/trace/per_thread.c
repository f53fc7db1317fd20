// SPDX-License-Identifier: GPL-2.0-or-later
/* As perf's --per-thread: the event is on the thread alone, and the kernel builds a route for every CPU. */
#include "harness/harness.h"

static void record(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_for(test);

	trial.binding = BIND_TASK;
	trial_run(&trial, evidence);
}

static const struct test_case per_thread = {
	.name = "per-thread",
	.purpose = "an event on a thread alone is exact",
	.phase = PHASE_PERF,
	.over = &each_route,
	.record = record,
	.judge = judge_plain,
};
REGISTER_CASE(per_thread);
