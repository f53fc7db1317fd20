// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/etm/parts.h"

#include <string.h>

#define ROUTE_IS_LOST "a device on the route has no driver"

static void list_route_parts(const struct scope *scope, part_list *parts)
{
	size_t next_selected = 0;

	vec_for(route, &scope->topology->routes) {
		bool selected = next_selected < scope->selected.count &&
				scope->selected.items[next_selected] == route;

		/* Of a sink that perf should offer and does not. */
		bool lost = !route->sink->offered && route->sink->kind >= KIND_ETF &&
			    route->sink->kind <= KIND_TRBE;

		next_selected += selected;
		vec_push(parts, (struct machine_part){
					.kind = "route",
					.name = etm_route_name(route->cpu, route->sink),
					.cpu = route->cpu,
					.no_case = lost ? NULL : route->reason,
.missing = lost ? route->reason : NULL,
.gap = GAP_IS_LOST_ROUTE,
.lost_with = lost ? route->sink->name : NULL,
					.left_out = scope_omits_path(scope, route) ?:
							    scope_omits_sink(scope, route->sink) ?:
							    selected || lost ? NULL : "--cover leaves it out",
				});
	}
}

static void list_lost_routes(const struct scope *scope, part_list *parts)
{
	vec_for(route, &scope->topology->lost_routes)
		vec_push(parts,
			 (struct machine_part){ .kind = "route",
						.name = xasprintf("cpu%d.%s", route->cpu, route->sink_id),
						.cpu = route->cpu,
						.left_out = scope_omits_lost_route(scope, route),
						.missing = ROUTE_IS_LOST,
						.gap = GAP_IS_LOST_ROUTE,
						.lost_with = route->lost_with,
						.is_guess = route->is_guess });
}

/* As against one that firmware does not describe, as for an SMT sibling. */
static bool a_tracer_lacks_its_driver(const struct topology *topology)
{
	vec_for(finding, &topology->findings)
		if (finding->severity == SEVERITY_ERROR && finding->absence != ABSENT_FROM_ROUTES &&
		    (strcmp(finding->code, "no-driver") == 0 || strcmp(finding->code, "deferred-probe") == 0))
			return true;
	return false;
}

static void list_cpus_without_tracer(const struct scope *scope, part_list *parts)
{
	const struct topology *topology = scope->topology;
	bool lacks_driver = a_tracer_lacks_its_driver(topology);
	struct cpus traced = { 0 };

	if (topology_needs_no_tracer(topology))
		return;
	if (!lacks_driver &&
	    (topology_needs_no_coresight(topology) || !(topology->has_pmu || topology->firmware_only)))
		return;
	vec_for(device, &topology->devices)
		if ((*device)->class == CLASS_SOURCE && (*device)->cpu >= 0)
			cpus_add(&traced, (*device)->cpu);
	for (int cpu = -1; (cpu = cpus_next(&topology->present, cpu)) >= 0;) {
		if (cpus_has(&traced, cpu))
			continue;

		struct machine_part part = { .kind = "tracer",
					     .name = xasprintf("cpu%d", cpu),
					     .cpu = cpu,
					     .left_out = scope_omits_cpu(scope, cpu),
					     .missing = "the CPU has no tracer",
					     .gap = GAP_LACKS_TRACER };

		if (cpus_has(&topology->online, cpu) && lacks_driver)
			part.lost_with = part.name;
		vec_push(parts, part);
	}
}

/* A missing device is left out only if all the routes that are lost with it are. */
static const char *left_out_with_its_routes(const part_list *parts, const char *device,
					    const char *without_routes)
{
	const char *left_out = without_routes;

	vec_for(part, parts)
		if (part->lost_with && strcmp(part->lost_with, device) == 0 && !(left_out = part->left_out))
			break;
	return left_out;
}

/* A device that is gone takes its routes with it, which leaves no test to skip. Only a finding tells of it.
 */
static void list_absent_devices(const struct scope *scope, part_list *parts)
{
	vec_for(finding, &scope->topology->findings) {
		struct machine_part part = {
			.kind = "device",
			.cpu = finding->cpu,
			.gap = finding->severity == SEVERITY_ERROR ? GAP_IS_TOPOLOGY_ERROR : GAP_SKIPS,
		};

		/* Some chips send an ETE's trace to the bus, and have no TRBE. */
		if (strcmp(finding->code, "no-trbe") == 0 && scope->topology->describes_trbe) {
			part.name = xasprintf("cpu%d.trbe", finding->cpu);
			part.lost_with =
				topology_default_route(scope->topology, finding->cpu) ? NULL : part.name;
			part.missing = "the ETE has no TRBE";
		} else if (strcmp(finding->code, "cpu-without-sink") == 0) {
			part.name = xasprintf("cpu%d.sink", finding->cpu);
			part.missing = "the CPU reaches no sink";
		} else if (finding->absence == ABSENT_FROM_ROUTES) {
			part.name = xstrdup(finding->device);
			part.missing = "the kernel cannot record through the device";
		} else if (finding->absence == ABSENT_BESIDE_ROUTES) {
			part.name = xstrdup(finding->device);
			part.no_case = finding->absent_kind == KIND_REMOTE
					       ? "Linux does not drive another processor's tracer"
					       : "it has no driver, and no route needs it";
		} else {
			continue;
		}
		part.left_out =
			left_out_with_its_routes(parts, part.name, scope_omits_unit(scope, finding->cpu));
		vec_push(parts, part);
	}
}

void etm_list_parts(const struct scope *scope, part_list *parts)
{
	list_route_parts(scope, parts);
	list_lost_routes(scope, parts);
	list_cpus_without_tracer(scope, parts);
	list_absent_devices(scope, parts);
}
