// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/cpuless.h"

static char *route_name(const struct route *route)
{
	return xasprintf("%s.%s", route->source->id, route->sink->id);
}

static const char *left_out(const struct scope *scope, const struct route *route)
{
	return scope_omits_path(scope, route) ?: scope_omits_sink(scope, route->sink);
}

bool cpuless_is_selected(const struct scope *scope, const struct route *route)
{
	return !left_out(scope, route);
}

struct test cpuless_test(const struct route *route, char *target)
{
	return (struct test){ .cpu = -1,
			      .sink = route->sink,
			      .route = route,
			      .target = target,
			      .part = route_name(route),
			      .source_id = xstrdup(route->source->id) };
}

void cpuless_list_tests(const struct source *source, const struct scope *scope, test_list *tests)
{
	route_list routes = { 0 };

	vec_for(route, &scope->topology->cpuless_routes)
		if (source->owns(route->source) && route->recordable && !left_out(scope, route))
			vec_push(&routes, route);

	autofree bool *covers = xcalloc(routes.count, sizeof(*covers));

	if (scope->cover)
		routes_cover(routes.items, routes.count, covers);
	for (size_t i = 0; i < routes.count; i++)
		if (covers[i] || !scope->cover)
			vec_push(tests, cpuless_test(routes.items[i], route_name(routes.items[i])));
	vec_free(&routes);
}

void cpuless_list_absent(enum device_kind kind, const struct scope *scope, part_list *parts)
{
	vec_for(finding, &scope->topology->findings)
		if (finding->absence == ABSENT_FROM_CPULESS_ROUTES && finding->absent_kind == kind)
			vec_push(parts,
				 (struct machine_part){ .kind = "device",
							.name = xstrdup(finding->device),
							.cpu = -1,
							.left_out = scope_omits_unit(scope, -1),
							.missing = "the kernel has no driver for the device",
							.gap = GAP_SKIPS });
}

static bool has_route(const struct topology *topology, const struct device *source)
{
	vec_for(route, &topology->cpuless_routes)
		if (route->source == source)
			return true;
	return false;
}

void cpuless_list_parts(const struct source *source, const char *kind, const struct scope *scope,
			part_list *parts)
{
	vec_for(route, &scope->topology->cpuless_routes)
		if (source->owns(route->source))
			vec_push(parts, (struct machine_part){ .kind = kind,
							       .name = route_name(route),
							       .cpu = -1,
							       .no_case = route->reason,
							       .left_out = left_out(scope, route) });
	vec_for(device, &scope->topology->devices)
		if ((*device)->class == CLASS_SOURCE && source->owns(*device) &&
		    !has_route(scope->topology, *device))
			vec_push(parts, (struct machine_part){ .kind = "source",
							       .name = xstrdup((*device)->id),
							       .cpu = -1,
							       .no_case = "it reaches no sink" });
}
