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

void cpuless_list_tests(const struct source *source, const struct scope *scope, test_list *tests)
{
	vec_for(route, &scope->topology->cpuless_routes)
		if (source->owns(route->source) && route->recordable && !left_out(scope, route))
			vec_push(tests, (struct test){ .cpu = -1,
						       .sink = route->sink,
						       .route = route,
						       .target = route_name(route),
						       .part = route_name(route),
						       .source_id = xstrdup(route->source->id) });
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
