// SPDX-License-Identifier: GPL-2.0-or-later
/* Every loop-free way from a source to a sink, found in the kernel's own depth-first order.
 */
#include <string.h>

#include "paths/build.h"

/* Bounds time and memory where routes are few but very long, or where loops hide them. */
#define MAX_STEPS 50000000

struct stop {
	bool on_path;
	const struct device *taken_by; /* the last source with a recordable route to here */
};

struct walk {
	struct topology *topology;
	struct device *source;
	struct stop *stops;
	const struct link **path;
	bool counting; /* the first pass stores nothing, so that a refusal is quick */
	size_t routes, steps, hops;
};

const char *sink_refusal(const struct device *sink)
{
	if (sink->kind == KIND_TPIU)
		return "a TPIU sends trace off the chip";
	if (sink->kind == KIND_DUMMY)
		return "the kernel does not drive this sink";
	return sink->offered ? NULL : "perf does not offer this sink";
}

const struct device *route_aggregator(const struct route *route)
{
	vec_for(link, &route->links)
		if ((*link)->to->kind == KIND_TPDA || (*link)->to->kind == KIND_TNOC)
			return (*link)->to;
	return NULL;
}

bool route_lacks_trace_id(const struct route *route)
{
	bool lacks = kind_is_tpdm(route->source->kind) && !route_aggregator(route);

	/* A device that we do not know may be an aggregator. */
	vec_for(link, &route->links)
		lacks &= (*link)->to->kind != KIND_OTHER;
	return lacks;
}

static bool is_reserved_for_another(const struct link *link, const struct device *source)
{
	return link->only_source &&
	       (!source->firmware_node || strcmp(link->only_source, source->firmware_node) != 0);
}

static const char *route_refusal(const struct walk *walk, const struct route *route)
{
	const char *refusal = sink_refusal(route->sink);

	if (route->source->kind == KIND_REMOTE)
		return "Linux does not drive another processor's tracer";
	if (route_lacks_trace_id(route))
		return "no TPDA or TNOC gives the data a trace ID";
	if (refusal)
		return refusal;
	vec_for(link, &route->links)
		if (is_reserved_for_another(*link, route->source))
			return "firmware reserves a link for another source";
	if (walk->stops[route->sink->index].taken_by == route->source)
		return "the kernel takes another way to this sink";
	return route->source->reaches_loop ? "the kernel's search for this sink would never leave a loop"
					   : NULL;
}

static void arrive(struct walk *walk, struct device *sink, size_t depth)
{
	walk->routes++;
	walk->hops += depth;
	if (walk->counting)
		return;

	struct route route = {
		.cpu = walk->source->cpu,
		.source = walk->source,
		.sink = sink,
		.links = { xcalloc(depth, sizeof(*walk->path)), depth, depth },
	};

	memcpy(route.links.items, walk->path, depth * sizeof(*walk->path));
	route.reason = route_refusal(walk, &route);
	route.recordable = !route.reason;
	if (route.recordable)
		walk->stops[sink->index].taken_by = walk->source;
	if (route.cpu < 0)
		vec_push(&walk->topology->cpuless_routes, route);
	else
		vec_push(&walk->topology->routes, route);
}

static bool within_limits(const struct walk *walk)
{
	return walk->routes <= MAX_ROUTES && walk->steps <= MAX_STEPS;
}

static void descend(struct walk *walk, struct device *device, size_t depth)
{
	if (device_is_sink(device))
		arrive(walk, device, depth);
	walk->stops[device->index].on_path = true;
	vec_for(link, &device->outputs) {
		walk->steps++;
		if (!within_limits(walk))
			break;
		/* Each TPDM behind a funnel may have an output of its own, and the others are no way for it.
		 */
		if (!link_carries_trace(link) ||
		    (walk->source->cpu < 0 && is_reserved_for_another(link, walk->source)))
			continue;
		if (walk->stops[link->to->index].on_path) {
			walk->source->reaches_loop = true;
			continue;
		}
		walk->path[depth] = link;
		descend(walk, link->to, depth + 1);
	}
	walk->stops[device->index].on_path = false;
}

static void walk_every_cpu(struct walk *walk)
{
	struct {
		struct device *tracer, *trbe;
	} *cpus = xcalloc(MAX_CPUS, sizeof(*cpus));

	vec_for(entry, &walk->topology->devices) {
		struct device *device = *entry;

		if (device_is_tracer(device) && !cpus[device->cpu].tracer)
			cpus[device->cpu].tracer = device;
		else if (device->kind == KIND_TRBE && device->cpu >= 0)
			cpus[device->cpu].trbe = device;
	}
	walk->routes = walk->steps = walk->hops = 0;
	for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
		walk->source = cpus[cpu].tracer;
		if (!walk->source)
			continue;
		walk->source->reaches_loop = false;
		if (cpus[cpu].trbe)
			arrive(walk, cpus[cpu].trbe, 0);
		descend(walk, walk->source, 0);
	}
	free(cpus);
}

static void walk_every_source(struct walk *walk)
{
	walk_every_cpu(walk);
	vec_for(device, &walk->topology->devices) {
		walk->source = *device;
		if (walk->source->class != CLASS_SOURCE || walk->source->cpu >= 0)
			continue;
		walk->source->reaches_loop = false;
		descend(walk, walk->source, 0);
	}
}

static int by_device_and_order(const void *left, const void *right)
{
	const struct link *a = left, *b = right;

	return COMPARE(a->from->index, b->from->index) ?: COMPARE(a->order, b->order) ?: COMPARE(a->out, b->out);
}

static int by_cpu_and_distance(const void *left, const void *right)
{
	const struct route *a = left, *b = right;
	int order = COMPARE(a->cpu, b->cpu) ?: COMPARE(a->links.count, b->links.count);

	/* The links are sorted by now, so their addresses give the order of the search. */
	for (size_t i = 0; !order && i < a->links.count; i++)
		order = COMPARE(a->links.items[i], b->links.items[i]);
	return order;
}

bool topology_find_routes(struct topology *topology, const char *origin, struct error *error)
{
	autofree struct stop *stops = xcalloc(topology->devices.count, sizeof(*stops));
	autofree const struct link **path = xcalloc(topology->devices.count, sizeof(*path));
	struct walk walk = { .topology = topology, .stops = stops, .path = path, .counting = true };

	if (topology->links.count)
		qsort(topology->links.items, topology->links.count, sizeof(struct link), by_device_and_order);
	vec_for(link, &topology->links)
		if (!link->from->outputs.count++)
			link->from->outputs.items = link;

	walk_every_source(&walk);
	if (walk.routes > MAX_ROUTES)
		return error_set(error, "%s: more than the limit of 1,000,000 routes", origin);
	if (walk.steps > MAX_STEPS || walk.hops > MAX_STEPS)
		return error_set(error,
				 "%s: following the routes takes more than the limit of 50,000,000 steps",
				 origin);
	walk.counting = false;
	walk_every_source(&walk);
	if (topology->routes.count)
		qsort(topology->routes.items, topology->routes.count, sizeof(struct route),
		      by_cpu_and_distance);
	return true;
}

bool route_crosses(const struct route *route, const struct device *device)
{
	vec_for(link, &route->links)
		if ((*link)->to == device)
			return true;
	return route->source == device || route->sink == device;
}

static void mark_if_recordable(const struct route *route, bool *marks)
{
	if (!route->recordable)
		return;
	marks[route->source->index] = marks[route->sink->index] = true;
	vec_for(link, &route->links)
		marks[(*link)->to->index] = true;
}

bool *topology_mark_recordable(const struct topology *topology)
{
	bool *marks = xcalloc(topology->devices.count, sizeof(*marks));

	vec_for(route, &topology->routes)
		mark_if_recordable(route, marks);
	return marks;
}

bool *topology_mark_any_route(const struct topology *topology)
{
	bool *marks = topology_mark_recordable(topology);

	vec_for(route, &topology->cpuless_routes)
		mark_if_recordable(route, marks);
	return marks;
}

static bool has_recordable_route(const struct topology *topology, int cpu, const struct device *sink)
{
	vec_for(route, &topology->routes)
		if (route->cpu == cpu && route->sink == sink && route->recordable)
			return true;
	return false;
}

bool topology_search_would_loop(const struct topology *topology, int cpu, const struct device *sink)
{
	vec_for(device, &topology->devices)
		if ((*device)->reaches_loop && device_is_tracer(*device) &&
		    (cpu < 0 || cpu == (*device)->cpu) &&
		    !has_recordable_route(topology, (*device)->cpu, sink))
			return true;
	return false;
}

static int sink_rank(const struct device *sink)
{
	return sink->kind == KIND_TRBE ? 3 : sink->kind == KIND_ETR ? 2 : 1;
}

const struct route *topology_default_route(const struct topology *topology, int cpu)
{
	const struct route *routes = topology->routes.items, *best = NULL;
	size_t first = 0;

	for (size_t end = topology->routes.count; first < end;) {
		size_t middle = first + (end - first) / 2;

		if (routes[middle].cpu < cpu)
			first = middle + 1;
		else
			end = middle;
	}
	/* The kernel ranks a sink by its shortest way, and then records through the first way it finds. */
	for (size_t i = first; i < topology->routes.count && routes[i].cpu == cpu; i++)
		if (!sink_refusal(routes[i].sink) &&
		    (!best || sink_rank(routes[i].sink) > sink_rank(best->sink)))
			best = &routes[i];
	for (size_t i = first; best && i < topology->routes.count && routes[i].cpu == cpu; i++)
		if (routes[i].sink == best->sink && routes[i].recordable)
			return &routes[i];
	return NULL;
}
