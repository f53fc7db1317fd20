// SPDX-License-Identifier: GPL-2.0-or-later
/* The last event to stop empties a shared sink. In `concurrent` that is the last to have started; here, the
 * first. */
#include "harness/harness.h"

/* Each CPU's TRBE is its own. */
static bool applies(const struct test *test)
{
	return test->sink;
}

static void record(const struct test *test, struct evidence *evidence)
{
	route_list routes = test_peers(test);
	struct trial trial = trial_for(test);

	trial.routes = (route_list){ routes.items, 2, 2 };
	trial.binding = BIND_CPU;
	trial.filters_to_workload = trial.stops_in_reverse = true;
	trial_fit(&trial, LEAST_STEPS, STEP_BYTES * trial.routes.count);
	trial_run(&trial, evidence);
	vec_free(&routes);
}

static const struct test_case stop_order = {
	.name = "stop-order",
	.purpose = "two CPUs that share a sink may stop in another order than they started",
	.phase = PHASE_PERF,
	.over = &each_shared_sink,
	.applies = applies,
	.lacking = "no two CPUs share a sink",
	.concerns = CONCERNS_SINK,
	.record = record,
	.judge = judge_plain,
};
REGISTER_CASE(stop_order);
