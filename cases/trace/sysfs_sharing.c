// SPDX-License-Identifier: GPL-2.0-or-later
/* A second source joins a sink that sysfs mode has running. An ETR is given another size in between. */
#include "harness/harness.h"

struct attempt {
	const struct device *sink;
	struct evidence *evidence;
	bool larger;
};

static bool applies(const struct test *test)
{
	return test->sink;
}

/* The buffer in use has to stay until the last source stops. */
static void resize(void *context)
{
	struct attempt *attempt = context;

	attempt->larger = !attempt->larger;
	device_set(attempt->sink, "buffer_size", attempt->larger ? "0x200000" : "0x100000",
		   attempt->evidence);
}

static void record(const struct test *test, struct evidence *evidence)
{
	route_list routes = test_peers(test);
	struct attempt attempt = { test->sink, evidence, false };
	struct sysfs_plan plan = { .between_sources = test->sink->kind == KIND_ETR ? resize : NULL };
	struct trial trial = trial_for(test);

	trial.routes = (route_list){ routes.items, 2, 2 };
	trial.binding = BIND_CPU;
	trial.context = &attempt;
	trial_fit(&trial, LEAST_STEPS, STEP_BYTES * trial.routes.count);
	if (sysfs_prepare(test, evidence) && sysfs_reset_tracer(routes.items[1]->source, evidence) &&
	    sysfs_keep_to_workload(routes.items[0]->source, evidence) &&
	    sysfs_keep_to_workload(routes.items[1]->source, evidence))
		sysfs_trial_follow(&trial, &plan, evidence);
	vec_free(&routes);
}

static const struct test_case sysfs_sharing = {
	.name = "sysfs-sharing",
	.purpose = "two sources share a sink through sysfs, and each has its exact trace",
	.phase = PHASE_SYSFS,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_SYSFS_SESSION,
	.over = &each_shared_sink,
	.applies = applies,
	.lacking = "no two CPUs share a sink",
	.concerns = CONCERNS_SINK,
	.record = record,
	.judge = judge_plain,
};
REGISTER_CASE(sysfs_sharing);
