// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/scope.h"

#include <string.h>

#include "harness/machine/limits.h"

#define BY_CPU "--cpu leaves it out"
#define BY_SINK "--sink leaves it out"

bool scope_is_narrowed(const struct scope *scope)
{
	return scope->cover || scope->cpus || scope->sinks.count || scope->excluded.count;
}

const char *scope_omits_cpu(const struct scope *scope, int cpu)
{
	return cpu < 0 || !scope->cpus || cpus_has(scope->cpus, cpu) ? NULL : BY_CPU;
}

const char *scope_omits_sink(const struct scope *scope, const struct device *sink)
{
	vec_for(device, &scope->excluded)
		if (*device == sink)
			return LEFT_OUT_BY_EXCLUDE;
	vec_for(device, &scope->sinks)
		if (*device == sink)
			return NULL;
	return scope->sinks.count ? BY_SINK : NULL;
}

const char *scope_omits_path(const struct scope *scope, const struct route *route)
{
	vec_for(device, &scope->excluded)
		if (route_crosses(route, *device))
			return LEFT_OUT_BY_EXCLUDE;
	return scope_omits_cpu(scope, route->cpu);
}

const char *scope_omits_lost_route(const struct scope *scope, const struct lost_route *route)
{
	bool to_chosen_sink = !scope->sinks.count;

	vec_for(excluded, &scope->excluded) {
		vec_for(device, &route->devices)
			if (*device == *excluded)
				return LEFT_OUT_BY_EXCLUDE;
		if (strcmp((*excluded)->id, route->sink_id) == 0)
			return LEFT_OUT_BY_EXCLUDE;
	}
	vec_for(sink, &scope->sinks)
		to_chosen_sink |= strcmp((*sink)->id, route->sink_id) == 0;
	return to_chosen_sink ? scope_omits_cpu(scope, route->cpu) : BY_SINK;
}

const char *scope_omits_unit(const struct scope *scope, int cpu)
{
	return scope->sinks.count ? BY_SINK : scope_omits_cpu(scope, cpu);
}

const char *scope_cpu_obstacle(const struct scope *scope, int cpu)
{
	if (cpu < 0)
		return NULL;
	if (!cpus_has(&scope->topology->online, cpu))
		return "the CPU is offline";
	return cpus_has(&scope->allowed, cpu) ? NULL : "the CPU is outside our cpuset";
}

/* A route that will skip covers nothing. One of them stays for each such source, so that it is not forgotten.
 */
static void keep_cover(struct scope *scope)
{
	autofree bool *chosen = xcalloc(scope->usable.count, sizeof(*chosen));
	const struct device *last_source = NULL;
	size_t usable = 0, kept = 0;

	routes_cover(scope->usable.items, scope->usable.count, chosen);
	scope->usable.count = 0;
	vec_for(entry, &scope->selected) {
		const struct route *route = *entry;
		bool blocked = scope_cpu_obstacle(scope, route->cpu);

		if (blocked ? route->source == last_source : !chosen[usable++])
			continue;
		last_source = route->source;
		scope->selected.items[kept++] = route;
		if (!blocked)
			vec_push(&scope->usable, route);
	}
	scope->selected.count = kept;
}

void scope_open(struct scope *scope, const struct topology *topology)
{
	scope->topology = topology;
	vec_for(route, &topology->routes) {
		if (!route->recordable || scope_omits_path(scope, route) ||
		    scope_omits_sink(scope, route->sink))
			continue;
		vec_push(&scope->selected, route);
		if (!scope_cpu_obstacle(scope, route->cpu))
			vec_push(&scope->usable, route);
	}
	if (scope->cover)
		keep_cover(scope);
}

void scope_close(struct scope *scope)
{
	vec_free(&scope->selected);
	vec_free(&scope->usable);
}
