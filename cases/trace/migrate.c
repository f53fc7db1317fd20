// SPDX-License-Identifier: GPL-2.0-or-later
/* One event follows one thread, which runs each burst on the next CPU. */
#include "harness/harness.h"

/* Every hop costs a TRBE with errata a page of its buffer. */
#define MOST_CPUS 32
#define LAPS 2

static void record(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_for(test);

	trial.binding = BIND_TASK;
	trial.sink = test->sink;
	trial.routes = test_peers(test);
	if (trial.routes.count > MOST_CPUS)
		trial.routes.count = MOST_CPUS;
	while (trial.routes.count > 1 &&
	       !route_gets_thread_trace_id(test->topology, trial.routes.items[trial.routes.count - 1]))
		trial.routes.count--;

	unsigned hops = LAPS * trial.routes.count;

	trial_fit(&trial, (LEAST_STEPS + hops - 1) / hops, STEP_BYTES);
	trial.workload.bursts *= hops;
	trial_run(&trial, evidence);
	vec_free(&trial.routes);
}

static const struct test_case migrate = {
	.name = "migrate",
	.purpose = "a thread that hops across CPUs is followed exactly",
	.phase = PHASE_QUICK,
	.by_default = true,
	.over = &each_shared_sink,
	.lacking = "no two CPUs to hop between",
	.record = record,
	.judge = judge_plain,
};
REGISTER_CASE(migrate);
