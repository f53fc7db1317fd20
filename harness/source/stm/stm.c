// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/stm/stm.h"

extern const struct source stm_source;

static char *route_name(const struct route *route)
{
	return xasprintf("%s.%s", route->source->id, route->sink->id);
}

static const char *left_out(const struct scope *scope, const struct route *route)
{
	return scope_omits_path(scope, route) ?: scope_omits_sink(scope, route->sink);
}

static void list_routes(const struct scope *scope, test_list *tests)
{
	vec_for(route, &scope->topology->software_routes)
		if (route->recordable && !left_out(scope, route))
			vec_push(tests, (struct test){ .cpu = -1,
						       .sink = route->sink,
						       .route = route,
						       .target = route_name(route),
						       .part = route_name(route),
						       .source_id = xstrdup(route->source->id) });
}

const struct subject each_stm_route = { "STM route", &stm_source, list_routes, false };

static bool has_route(const struct topology *topology, const struct device *source)
{
	vec_for(route, &topology->software_routes)
		if (route->source == source)
			return true;
	return false;
}

static void list_parts(const struct scope *scope, part_list *parts)
{
	vec_for(route, &scope->topology->software_routes)
		vec_push(parts, (struct machine_part){ .kind = "stm",
						       .name = route_name(route),
						       .cpu = -1,
						       .no_case = route->reason,
						       .left_out = left_out(scope, route) });
	vec_for(device, &scope->topology->devices)
		if ((*device)->class == CLASS_SOURCE && (*device)->cpu < 0 &&
		    !has_route(scope->topology, *device))
			vec_push(parts,
				 (struct machine_part){
					 .kind = "source",
					 .name = xstrdup((*device)->id),
					 .cpu = -1,
					 .no_case = (*device)->kind == KIND_STM
							    ? "the STM reaches no sink"
							    : "csroute has no case for this kind of source",
				 });
}

const struct source stm_source = { .name = "STM", .list_parts = list_parts };
