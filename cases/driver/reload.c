// SPDX-License-Identifier: GPL-2.0-or-later
/* The drivers all forbid unbinding through sysfs, so unloading a module is the one way to remove a device. */
#include "harness/harness.h"

#define SPE_MODULE "arm_spe_pmu"

static bool route_needs(const struct route *route, const char *module)
{
	bool needs = module_drives(module, route->source) || module_drives(module, route->sink);

	vec_for(link, &route->links)
		needs |= module_drives(module, (*link)->to);
	return needs || (sink_has_catu(route->sink) && strcmp(module, "coresight_catu") == 0);
}

static void add_module(const struct scope *scope, const char *module, test_list *tests)
{
	const struct route *chosen = scope->usable.items[0];

	vec_for(test, tests)
		if (strcmp(test->unit, module) == 0)
			return;
	vec_for(route, &scope->usable)
		if (route_needs(*route, module) && !route_needs(chosen, module))
			chosen = *route;

	struct test test = test_on_route(chosen, xstrdup(module));

	test.unit = module;
	vec_push(tests, test);
}

static void list_modules(const struct scope *scope, test_list *tests)
{
	if (!scope->usable.count)
		return;
	vec_for(device, &scope->topology->devices)
		if (module_of(*device))
			add_module(scope, module_of(*device), tests);
	if (scope->topology->spe.count)
		add_module(scope, SPE_MODULE, tests);
	add_module(scope, CORE_MODULE, tests);
}

/* A test's unit is the module's name. */
static const struct subject each_module = { "module", &etm_source, list_modules, .needs_other_cpus = true };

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

/* Those that depend on it go first. */
static bool unload(const char *module, name_list *unloaded, struct evidence *evidence)
{
	name_list holders = folder_list("/sys/module/%s/holders", module);
	bool done = true;

	vec_for(holder, &holders)
		done = done &&
		       (!path_exists("/sys/module/%s", *holder) || unload(*holder, unloaded, evidence));
	name_list_free(&holders);
	vec_push(unloaded, xstrdup(module));
	return done &&
	       observe_errno(evidence, 0, module_unload(module, evidence), "unloading %s while idle", module);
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
 * tracer's probe fails instead, and the machine would be left without it.
 */
static void offline_another_cpu(const struct test *test)
{
	for (int cpu = test->cpu;
	     !kernel_is_before(6, 2) && (cpu = cpus_next(&test->topology->online, cpu)) >= 0;)
		if (cpu_try_offline(test->topology, cpu))
			return;
}

static bool reload_module(const struct test *test, name_list *unloaded, struct evidence *evidence)
{
	struct error error;

	if (!module_note_settings(test->topology, test->unit, evidence))
		return false;
	if (strcmp(test->unit, CORE_MODULE) == 0)
		offline_another_cpu(test);
	if (unload(test->unit, unloaded, evidence))
		observe_removal(test, evidence);

	bool is_back = undo_all(&error) && topology_refresh(test->topology, "/sys", &error);

	return observe_text(evidence, "as before", is_back ? "as before" : error.text,
			    "the devices and their links after loading %s again", (const char *)test->unit);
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

static bool can_reload(const struct test *test, struct evidence *evidence)
{
	const char *module = test->unit;

	if (!module_can_come_back(test->topology, module, evidence))
		return false;
	/* Its claim tag would stay set, and no route that needs it could start before the next boot. */
	if ((strcmp(module, CTI_MODULE) == 0 || strcmp(module, CORE_MODULE) == 0) &&
	    ctis_enabled(test->topology))
		return evidence_needs(evidence,
				      "a CTI is enabled, by its user or by the known bug cti-left-enabled");
	return true;
}

static void record(const struct test *test, struct evidence *evidence)
{
	if (!can_reload(test, evidence) || !sysfs_is_idle(test->topology, evidence))
		return;

	json_auto_t *before = driver_state_read(test->topology);
	struct attempt attempt = { test->unit, evidence, module_references(test->unit) };
	struct trial trial = trial_brief(test);

	trial.after_burst = observe_pinned;
	trial.context = &attempt;
	if (route_needs(test->route, test->unit)) {
		trial_run(&trial, evidence);
		driver_state_observe(&(struct occasion){ .test = test, .moment = MOMENT_AFTER_SESSIONS },
				     before, evidence);
	}

	autofree char *lost_before = lost_objects_list();
	name_list unloaded = { 0 };
	const struct occasion afterwards = { test, MOMENT_AFTER_RELOAD, &unloaded };

	if (reload_module(test, &unloaded, evidence)) {
		driver_state_observe(&afterwards, before, evidence);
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
	.concerns = CONCERNS_SOFTWARE,
	.seconds = 300,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(reload);
