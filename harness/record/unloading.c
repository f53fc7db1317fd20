// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/unloading.h"

#include <string.h>

#include "harness/machine/devices.h"
#include "harness/machine/modules.h"
#include "harness/machine/undo.h"
#include "harness/record/observation.h"
#include "harness/source/cti/cti.h"
#include "harness/source/etm/etm.h"

#define SPE_MODULE "arm_spe_pmu"
#define PTT_MODULE "hisi_ptt"

bool route_needs_module(const struct route *route, const char *module)
{
	bool needs = module_drives(module, route->source) || module_drives(module, route->sink);

	vec_for(link, &route->links)
		needs |= module_drives(module, (*link)->to);
	return needs || (sink_has_catu(route->sink) && strcmp(module, "coresight_catu") == 0);
}

static void add_module(const struct scope *scope, const char *module, test_list *tests)
{
	const struct route *chosen = scope->usable.count ? scope->usable.items[0] : NULL;

	vec_for(test, tests)
		if (strcmp(test->unit, module) == 0)
			return;
	vec_for(route, &scope->usable)
		if (chosen && route_needs_module(*route, module) && !route_needs_module(chosen, module))
			chosen = *route;

	struct test test = chosen ? test_on_route(chosen, xstrdup(module))
				  : (struct test){ .cpu = -1, .target = xstrdup(module) };

	test.unit = module;
	vec_push(tests, test);
}

static void list_modules(const struct scope *scope, test_list *tests)
{
	vec_for(device, &scope->topology->devices)
		if (module_of(*device))
			add_module(scope, module_of(*device), tests);
	if (scope->topology->spe.count)
		add_module(scope, SPE_MODULE, tests);
	if (scope->topology->ptt.count)
		add_module(scope, PTT_MODULE, tests);
	add_module(scope, CORE_MODULE, tests);
}

void unloading_list_modules(const struct scope *scope, test_list *tests)
{
	if (scope->usable.count)
		list_modules(scope, tests);
}

void unloading_list_modules_of_any_board(const struct scope *scope, test_list *tests)
{
	if (scope->usable.count || topology_needs_no_tracer(scope->topology))
		list_modules(scope, tests);
}

bool unloading_is_safe(const struct topology *topology, const char *module, struct evidence *evidence)
{
	if (!module_can_come_back(topology, module, evidence))
		return false;
	/* Its claim tag would stay set, and no route that needs it could start before the next boot. */
	if ((strcmp(module, CTI_MODULE) == 0 || strcmp(module, CORE_MODULE) == 0) && ctis_enabled(topology))
		return evidence_needs(evidence,
				      "a CTI is enabled, by its user or by the known bug cti-left-enabled");
	return true;
}

bool unloading_run(const char *module, name_list *unloaded, struct evidence *evidence)
{
	name_list holders = folder_list("/sys/module/%s/holders", module);
	bool done = true;

	vec_for(holder, &holders)
		done = done && (!path_exists("/sys/module/%s", *holder) ||
				unloading_run(*holder, unloaded, evidence));
	name_list_free(&holders);
	vec_push(unloaded, xstrdup(module));
	return done &&
	       observe_errno(evidence, 0, module_unload(module, evidence), "unloading %s while idle", module);
}

bool unloading_undo(const struct topology *topology, const char *module, struct evidence *evidence)
{
	struct error error;
	bool is_back = undo_all(&error) && topology_refresh(topology, "/sys", &error);

	return observe_text(evidence, "as before", is_back ? "as before" : error.text,
			    "the devices and their links after loading %s again", module);
}
