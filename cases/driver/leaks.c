// SPDX-License-Identifier: GPL-2.0-or-later
/* It runs late, since kmemleak's scan also finds what the tests before it lost. */
#include "harness/harness.h"

static void exercise_each_sink(const struct test *test, struct evidence *evidence)
{
	autofree bool *done = xcalloc(test->topology->devices.count, sizeof(*done));
	struct test on_route = *test;

	vec_for(route, test->usable) {
		if (done[(*route)->sink->index])
			continue;
		done[(*route)->sink->index] = true;
		on_route.route = *route;
		exercise_sessions(&on_route, evidence);
		exercise_refusals(&on_route, evidence);
	}
}

static void record(const struct test *test, struct evidence *evidence)
{
	json_auto_t *state = driver_state_read(test->topology);
	struct driver_memory memory = driver_memory_read();

	if (!memory.held) {
		evidence_needs(evidence, "it needs the drivers as modules, debugfs and slab_debug=U");
	} else if (sysfs_is_idle(test->topology, evidence)) {
		const struct occasion occasion = { .test = test, .moment = MOMENT_AFTER_SESSIONS };

		exercise_each_sink(test, evidence);
		driver_state_observe(&occasion, state, evidence);
		driver_memory_observe(&occasion, &memory, evidence);
	}
	driver_memory_free(&memory);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_observations(evidence, STAGE_BALANCE, outcome);
	outcome->situations |= SITUATION_SYSFS_MET_PERF;
}

static const struct test_case leaks = {
	.name = "leaks",
	.purpose = "sessions, and starts that fail halfway, free the memory that they took",
	.phase = PHASE_ACCOUNTING,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_SYSFS_SESSION | ACTION_CONFIGURATION | ACTION_ON_EVERY_ROUTE,
	.over = &first_route,
	.effort = 10,
	.concerns = CONCERNS_SOFTWARE,
	.seconds = 600,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(leaks);
