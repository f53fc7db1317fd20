// SPDX-License-Identifier: GPL-2.0-or-later
/* The tracer's CPU wakes only to switch it, and goes back to sleep while the caller is still at work. */
#include <unistd.h>

#include "harness/harness.h"

#define ROUNDS 100
#define NAP_MICROSECONDS 2000

static void list_one_route(const struct scope *scope, test_list *tests)
{
	first_route.list(scope, tests);
}

static const struct subject one_route = { "machine", &etm_source, list_one_route, .needs_other_cpus = true };

static int other_cpu(const struct test *test)
{
	vec_for(route, test->usable)
		if ((*route)->cpu != test->cpu)
			return (*route)->cpu;
	return -1;
}

static bool applies(const struct test *test)
{
	return route_has_sysfs_mode(test->route) && other_cpu(test) >= 0;
}

static bool move_to(int cpu, struct evidence *evidence)
{
	return process_pin(0, cpu) || evidence_error(evidence, "cannot run on CPU %d: %m", cpu);
}

/* Zero, or the errno of the write that was refused. */
static int switch_on_and_off(const struct device *tracer)
{
	usleep(NAP_MICROSECONDS);
	return device_write(tracer, "enable_source", "1") ?: device_write(tracer, "enable_source", "0");
}

static void record(const struct test *test, struct evidence *evidence)
{
	const struct route *route = test->route;
	int errnum = 0;

	if (!sysfs_is_idle(test->topology, evidence))
		return;

	json_auto_t *before = driver_state_read(test->topology);

	/* Holding the route once notes how to undo all of it. */
	if (!sysfs_hold(route, evidence) || !observe_write(evidence, route->source, "enable_source", "0", 0))
		return;
	for (int round = 0; round < ROUNDS && !errnum && move_to(other_cpu(test), evidence); round++) {
		errnum = switch_on_and_off(route->source);
		/* This wakes the tracer's CPU while the route has no power. */
		usleep(NAP_MICROSECONDS);
		move_to(test->cpu, evidence);
	}
	observe_errno(evidence, 0, errnum, "switching %s from CPU %d", route->source->label, other_cpu(test));
	if (!sysfs_release(evidence))
		return;
	exercise_release_buffer(route->sink);
	driver_state_observe(&(struct occasion){ .test = test, .moment = MOMENT_AFTER_SESSIONS }, before,
			     evidence);
	trial_record_plain(test, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_what_is_left(evidence, STAGE_SYSFS, outcome);
}

static const struct test_case remote_switch = {
	.name = "remote-switch",
	.purpose = "another CPU can switch a tracer on and off while the tracer's own CPU idles",
	.phase = PHASE_SYSFS,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_SYSFS_SESSION | ACTION_REMOTE_SWITCH,
	.over = &one_route,
	.effort = 8,
	.applies = applies,
	.lacking = "it needs two CPUs and a sink with sysfs mode",
	.skips_only_by_name = true,
	.concerns = CONCERNS_SOFTWARE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(remote_switch);
