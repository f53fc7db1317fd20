// SPDX-License-Identifier: GPL-2.0-or-later
/* The drivers all forbid unbinding through sysfs, so unloading a module is the one way to remove a device. */
#include "harness/harness.h"

/* A test's unit is the module's name. */
static const struct subject each_module = { "module", &etm_source, unloading_list_modules_of_any_board,
					    .needs_other_cpus = true };

struct attempt {
	const char *module;
	struct evidence *evidence;
	uint64_t idle_references;
};

/* The unload is not tried, since a driver that allowed it would bring the machine down. */
static void observe_pinned(void *context)
{
	struct attempt *attempt = context;

	observe_text(attempt->evidence, "pinned",
		     module_references(attempt->module) > attempt->idle_references ? "pinned"
										   : "free to unload",
		     "module %s during a session that needs it", attempt->module);
}

static void observe_removal(const struct test *test, struct evidence *evidence)
{
	vec_for(entry, &test->topology->devices) {
		const struct device *device = *entry;
		bool remains = device_has(device, ".") || path_exists("/dev/%s", device->name) ||
			       path_exists(PMU_FOLDER "/" ETM_PMU "/sinks/%s", device->name);

		if (module_drives(test->unit, device))
			observe_text(evidence, "gone", remains ? "still there" : "gone",
				     "%s in sysfs, /dev and perf's sinks after the unload", device->label);
	}
}

/*
 * A tracer or a TRBE whose CPU is offline has to be probed when the CPU comes back. Before Linux 6.2 that
 * tracer's probe fails instead, and the machine would be left without it. So does that of a CPU's debug
 * unit, on every kernel.
 */
static void offline_another_cpu(const struct test *test)
{
	if (kernel_is_before(6, 2) || path_exists("/sys/module/coresight_cpu_debug"))
		return;
	for (int cpu = test->cpu; (cpu = cpus_next(&test->topology->online, cpu)) >= 0;)
		if (cpu_try_offline(test->topology, cpu))
			return;
}

static bool reload_module(const struct test *test, name_list *unloaded, struct evidence *evidence)
{
	if (!module_note_settings(test->topology, test->unit, evidence))
		return false;
	if (strcmp(test->unit, CORE_MODULE) == 0)
		offline_another_cpu(test);
	if (unloading_run(test->unit, unloaded, evidence))
		observe_removal(test, evidence);
	return unloading_undo(test->topology, test->unit, evidence);
}

/* Whatever rules that out is no reason to skip this test, so it goes to evidence of its own. */
static bool may_reload_ctis(const struct test *test)
{
	struct evidence *obstacles = evidence_create(test->test_case);
	bool may = limits_allow(DISTURBS_MODULES, CTI_MODULE) &&
		   unloading_is_safe(test->topology, CTI_MODULE, obstacles);

	evidence_free(obstacles);
	return may;
}

/* After the known bug cti-link-lost, only loading the CTI's own module again joins a device to its CTI. */
static bool rejoin_ctis(const struct test *test, unsigned links_before, name_list *unloaded,
			struct evidence *evidence)
{
	if (ctis_links(test->topology) >= links_before || !may_reload_ctis(test))
		return true;
	if (!module_note_settings(test->topology, CTI_MODULE, evidence))
		return false;
	unloading_run(CTI_MODULE, unloaded, evidence);
	return unloading_undo(test->topology, CTI_MODULE, evidence);
}

static void trace_again(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_brief(test);

	/* With no sink named, so that a default sink that was freed is not kept. */
	trial.sink = NULL;
	if (trial_is_allowed(&trial))
		observe_text(evidence, "traced", trial_run(&trial, evidence)->bytes ? "traced" : "not traced",
			     "a session into the default sink after the reload");
	trial_record_plain(test, evidence);
}

static void record(const struct test *test, struct evidence *evidence)
{
	if (!unloading_is_safe(test->topology, test->unit, evidence) ||
	    !sysfs_is_idle(test->topology, evidence))
		return;

	json_auto_t *before = driver_state_read(test->topology);
	struct attempt attempt = { test->unit, evidence, module_references(test->unit) };

	if (test->route && route_needs_module(test->route, test->unit)) {
		struct trial trial = trial_brief(test);

		trial.after_burst = observe_pinned;
		trial.context = &attempt;
		trial_run(&trial, evidence);
		driver_state_observe(&(struct occasion){ .test = test, .moment = MOMENT_AFTER_SESSIONS },
				     before, evidence);
	}

	autofree char *lost_before = lost_objects_list();
	unsigned cti_links = ctis_links(test->topology);
	name_list unloaded = { 0 };
	const struct occasion afterwards = { test, MOMENT_AFTER_RELOAD, .unloaded = &unloaded };

	if (reload_module(test, &unloaded, evidence)) {
		driver_state_observe(&afterwards, before, evidence);
		if (rejoin_ctis(test, cti_links, &unloaded, evidence) && test->route)
			trace_again(test, evidence);
		/* Last, since until a new session the kernel has stale pointers to what the old devices lost.
		 */
		lost_objects_observe(&afterwards, lost_before, evidence);
	}
	name_list_free(&unloaded);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_observations(evidence, STAGE_RELOAD, outcome);
	/* A board that has no tracer gives the test no route. */
	if (evidence->cpu >= 0)
		judge_plain(evidence, outcome);
}

static unsigned does_without(const struct test *test)
{
	return DISTURBS_HOTPLUG;
}

static const struct test_case reload = {
	.name = "reload",
	.purpose = "a module is pinned while in use, and unloads and loads again with nothing changed",
	.phase = PHASE_RELOAD,
	.disturbs = DISTURBS_MODULES | DISTURBS_HOTPLUG,
	.does_without = does_without,
	.actions = ACTION_RELOAD | ACTION_ON_EVERY_ROUTE,
	.rebinds_devices = true,
	.over = &each_module,
	.effort = 40,
	.concerns = CONCERNS_SOFTWARE,
	.seconds = 300,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(reload);
