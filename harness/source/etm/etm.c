// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/etm/etm.h"

#include <inttypes.h>
#include <string.h>

#include "harness/machine/devices.h"
#include "harness/machine/pmu.h"
#include "harness/source/etm/parts.h"

char *etm_route_name(int cpu, const struct device *sink)
{
	return xasprintf("cpu%d.%s", cpu, sink->id);
}

struct test test_on_route(const struct route *route, char *target)
{
	return (struct test){ .cpu = route->cpu,
			      .sink = route->sink,
			      .route = route,
			      .target = target,
			      .part = etm_route_name(route->cpu, route->sink),
			      .source_id = xstrdup(route->source->id) };
}

static void list_routes(const struct scope *scope, test_list *tests)
{
	vec_for(route, &scope->selected)
		vec_push(tests, test_on_route(*route, etm_route_name((*route)->cpu, (*route)->sink)));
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
				struct test test = test_on_route(route, etm_route_name(route->cpu, *sink));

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

	vec_push(tests, test_on_route(route, etm_route_name(route->cpu, route->sink)));
}

static void list_first_route_or_machine(const struct scope *scope, test_list *tests)
{
	if (topology_needs_no_tracer(scope->topology))
		vec_push(tests, (struct test){ .cpu = -1 });
	else
		list_first_route(scope, tests);
}

const struct subject first_route_or_machine = { "machine", &etm_source, list_first_route_or_machine, false };
const struct subject each_route = { "route", &etm_source, list_routes, false };
const struct subject each_cpu = { "cpu", &etm_source, list_cpus, false };
const struct subject each_sink = { "sink", &etm_source, list_sinks, .needs_other_cpus = true };
const struct subject each_shared_sink = { "sink", &etm_source, list_shared_sinks, .needs_other_cpus = true };
const struct subject each_unreachable_sink = { "sink", &etm_source, list_unreachable_sinks, false };
const struct subject first_route = { "machine", &etm_source, list_first_route, false };

/* Recording into an ETR tests its CATU. */
static bool owns(const struct device *device)
{
	return (device->class == CLASS_SOURCE && device->cpu >= 0) || device->kind == KIND_CATU;
}

static const char *absence(const struct topology *topology)
{
	return topology_needs_no_tracer(topology) ? "firmware describes no tracer of a CPU" : NULL;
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
	.owns = owns,
	.list_parts = etm_list_parts,
	.absence = absence,
	.capture_kind = CAPTURE_ETM,
	.has_pmu = has_pmu,
	.choose_event = choose_event,
};
REGISTER_SOURCE(etm_source);
