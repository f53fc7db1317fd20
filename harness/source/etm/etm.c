// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/etm/etm.h"

#include <inttypes.h>
#include <string.h>

#include "harness/machine/devices.h"
#include "harness/machine/pmu.h"

static char *route_name(int cpu, const struct device *sink)
{
	return xasprintf("cpu%d.%s", cpu, sink->id);
}

struct test test_on_route(const struct route *route, char *target)
{
	return (struct test){ .cpu = route->cpu,
			      .sink = route->sink,
			      .route = route,
			      .target = target,
			      .part = route_name(route->cpu, route->sink),
			      .source_id = xstrdup(route->source->id) };
}

static void list_routes(const struct scope *scope, test_list *tests)
{
	vec_for(route, &scope->selected)
		vec_push(tests, test_on_route(*route, route_name((*route)->cpu, (*route)->sink)));
}

static void list_cpus(const struct scope *scope, test_list *tests)
{
	const route_list *routes = &scope->selected;

	for (size_t first = 0, end; first < routes->count; first = end) {
		int cpu = routes->items[first]->cpu;
		const struct route *usual = topology_default_route(scope->topology, cpu),
				   *chosen = routes->items[first];

		/* Without the default, take the farthest sink, which tends to be the largest. */
		for (end = first + 1; end < routes->count && routes->items[end]->cpu == cpu; end++)
			if (chosen != usual)
				chosen = routes->items[end];
		vec_push(tests, test_on_route(chosen, xasprintf("cpu%d", cpu)));
	}
}

static void list_sinks(const struct scope *scope, test_list *tests)
{
	autofree bool *seen = xcalloc(scope->topology->devices.count, sizeof(*seen));

	vec_for(route, &scope->usable) {
		if (!seen[(*route)->sink->index])
			vec_push(tests, test_on_route(*route, xstrdup((*route)->sink->id)));
		seen[(*route)->sink->index] = true;
	}
}

static void list_shared_sinks(const struct scope *scope, test_list *tests)
{
	size_t own_slot = scope->topology->devices.count;
	autofree size_t *users = xcalloc(own_slot + 1, sizeof(*users));
	autofree const struct route **first = xcalloc(own_slot + 1, sizeof(*first));

	vec_for(route, &scope->usable) {
		const struct device *sink = (*route)->sink->kind == KIND_TRBE ? NULL : (*route)->sink;
		size_t slot = sink ? sink->index : own_slot;

		first[slot] = first[slot] ?: *route;
		if (++users[slot] == 2)
			vec_push(tests, (struct test){ .cpu = -1,
						       .sink = sink,
						       .route = first[slot],
						       .variant = sink ? NULL : "trbe",
						       .target = sink ? xstrdup(sink->id) : NULL });
	}
}

static void list_unreachable_sinks(const struct scope *scope, test_list *tests)
{
	vec_for(sink, &scope->topology->devices) {
		struct cpus reaching = { 0 };
		bool recordable = false;

		vec_for(route, &scope->topology->routes) {
			if (route->sink == *sink)
				cpus_add(&reaching, route->cpu);
			recordable |= route->sink == *sink && route->recordable;
		}
		if (!recordable || scope_omits_sink(scope, *sink))
			continue;
		vec_for(route, &scope->topology->routes) {
			if (!cpus_has(&reaching, route->cpu) && route->recordable &&
			    !scope_omits_path(scope, route) && !scope_cpu_obstacle(scope, route->cpu)) {
				struct test test = test_on_route(route, route_name(route->cpu, *sink));

				test.sink = *sink;
				vec_push(tests, test);
				break;
			}
		}
	}
}

static void list_first_route(const struct scope *scope, test_list *tests)
{
	if (!scope->usable.count)
		return;

	const struct route *route = scope->usable.items[0];

	vec_push(tests, test_on_route(route, route_name(route->cpu, route->sink)));
}

const struct subject each_route = { "route", &etm_source, list_routes, false };
const struct subject each_cpu = { "cpu", &etm_source, list_cpus, false };
const struct subject each_sink = { "sink", &etm_source, list_sinks, .needs_other_cpus = true };
const struct subject each_shared_sink = { "sink", &etm_source, list_shared_sinks, .needs_other_cpus = true };
const struct subject each_unreachable_sink = { "sink", &etm_source, list_unreachable_sinks, false };
const struct subject first_route = { "machine", &etm_source, list_first_route, false };

static void list_route_parts(const struct scope *scope, part_list *parts)
{
	size_t next_selected = 0;

	vec_for(route, &scope->topology->routes) {
		bool selected = next_selected < scope->selected.count &&
				scope->selected.items[next_selected] == route;

		next_selected += selected;
		vec_push(parts, (struct machine_part){
					.kind = "route",
					.name = route_name(route->cpu, route->sink),
					.cpu = route->cpu,
					.no_case = route->reason,
					.left_out = scope_omits_path(scope, route) ?:
							    scope_omits_sink(scope, route->sink) ?:
							    selected ? NULL : "--cover leaves it out",
				});
	}
}

static void list_cpus_without_tracer(const struct scope *scope, part_list *parts)
{
	const struct topology *topology = scope->topology;
	struct cpus traced = { 0 };

	if (topology_needs_no_coresight(topology))
		return;
	vec_for(device, &topology->devices)
		if ((*device)->class == CLASS_SOURCE && (*device)->cpu >= 0)
			cpus_add(&traced, (*device)->cpu);
	for (int cpu = -1; (topology->has_pmu || topology->firmware_only) &&
			   (cpu = cpus_next(&topology->present, cpu)) >= 0;)
		if (!cpus_has(&traced, cpu))
			vec_push(parts, (struct machine_part){ .kind = "tracer",
							       .name = xasprintf("cpu%d", cpu),
							       .cpu = cpu,
							       .left_out = scope_omits_cpu(scope, cpu),
							       .missing = "the CPU has no tracer",
							       .gap = GAP_LACKS_TRACER });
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

		if (strcmp(finding->code, "no-trbe") == 0) {
			part.name = xasprintf("cpu%d.trbe", finding->cpu);
			part.missing = "the ETE has no TRBE";
		} else if (strcmp(finding->code, "cpu-without-sink") == 0) {
			part.name = xasprintf("cpu%d.sink", finding->cpu);
			part.missing = "the CPU reaches no sink";
		} else if (finding->absence == ABSENT_FROM_ROUTES) {
			part.name = xstrdup(finding->device);
			part.missing = "the kernel cannot record through the device";
		} else if (finding->absence == ABSENT_BESIDE_ROUTES) {
			part.name = xstrdup(finding->device);
			part.no_case = "it has no driver, and no route needs it";
		} else {
			continue;
		}
		part.left_out = scope_omits_unit(scope, finding->cpu);
		vec_push(parts, part);
	}
}

static void list_devices_off_routes(const struct scope *scope, part_list *parts)
{
	autofree bool *on_route = xcalloc(scope->topology->devices.count, sizeof(*on_route));

	vec_for(route, &scope->topology->routes) {
		on_route[route->sink->index] = true;
		vec_for(link, &route->links)
			on_route[(*link)->to->index] = true;
	}
	vec_for(route, &scope->topology->software_routes)
		vec_for(link, &route->links)
			on_route[(*link)->to->index] = true;
	vec_for(entry, &scope->topology->devices) {
		const struct device *device = *entry;

		/* Recording into an ETR tests its CATU, and cti.c accounts for the CTIs. */
		if (!on_route[device->index] && device->class != CLASS_SOURCE && device->kind != KIND_CATU &&
		    device->kind != KIND_CTI)
			vec_push(parts,
				 (struct machine_part){ .kind = "device",
							.name = xstrdup(device->id),
							.cpu = device->cpu,
							.no_case = "no CPU's trace passes through it" });
	}
}

static void list_parts(const struct scope *scope, part_list *parts)
{
	list_route_parts(scope, parts);
	list_cpus_without_tracer(scope, parts);
	list_absent_devices(scope, parts);
	list_devices_off_routes(scope, parts);
}

static bool has_pmu(const struct topology *topology)
{
	return topology->has_pmu;
}

static bool choose_event(const struct topology *topology, const struct event_request *request,
			 struct event_choice *choice, struct error *error)
{
	const struct device *sink = request->sink ? topology_find(topology, request->sink) : NULL;
	uint64_t hash;

	if (request->sink && !sink)
		return error_set(error, "--sink '%s': no such device; see 'csroute paths'", request->sink);
	vec_for(route, &topology->routes) {
		if (!route->recordable ||
		    (request->cpu < 0 ? !cpus_has(&request->allowed, route->cpu)
				      : route->cpu != request->cpu) ||
		    (sink ? route->sink != sink : route != topology_default_route(topology, route->cpu)))
			continue;
		if (!sink_hash(route->sink, &hash, error))
			return false;

		bool lacks_ids = kernel_may_trace_no_thread_ids() || !tracer_has_thread_ids(route->source) ||
				 !in_first_pid_namespace();

		*choice = (struct event_choice){
			.pmu = ETM_PMU,
			.terms = xasprintf("sinkid=%#" PRIx64 ",%s", hash, lacks_ids ? "" : "contextid"),
			.cpu = route->cpu,
			.route = route,
		};
		return true;
	}
	return error_set(error, "no recordable route leads from that CPU to %s; see 'csroute paths'",
			 sink ? sink->label : "a sink");
}

const struct source etm_source = {
	.name = "CoreSight",
	.list_parts = list_parts,
	.capture_kind = CAPTURE_ETM,
	.has_pmu = has_pmu,
	.choose_event = choose_event,
};
