// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/tpdm/ctcu.h"

#include "harness/machine/limits.h"
#include "harness/source/cpuless.h"
#include "harness/source/tpdm/tpdm.h"

static const struct source ctcu_source;

static bool owns(const struct device *device)
{
	return device->kind == KIND_CTCU;
}

static bool filters(const struct device *ctcu, const struct device *sink)
{
	vec_for(link, &sink->outputs)
		if (link->to == ctcu)
			return true;
	return false;
}

static const struct route *route_between(const struct topology *topology, const struct device *source,
					 const struct device *sink)
{
	vec_for(route, &topology->cpuless_routes)
		if (route->source == source && route->sink == sink && route->recordable)
			return route;
	return NULL;
}

static struct crossed_routes cross(const struct topology *topology, const struct route *one,
				   const struct route *other)
{
	return (struct crossed_routes){ { { one, route_between(topology, one->source, other->sink) },
					  { route_between(topology, other->source, one->sink), other } } };
}

struct crossed_routes ctcu_routes(const struct test *test)
{
	return cross(test->topology, test->route, test->unit);
}

static bool can_cross(const struct scope *scope, const struct route *one, const struct route *other)
{
	if (one->sink == other->sink || route_aggregator(one) == route_aggregator(other))
		return false;

	struct crossed_routes crossed = cross(scope->topology, one, other);

	return crossed.routes[0][1] && tpdm_route_can_assist(scope, crossed.routes[0][1]) &&
	       crossed.routes[1][0] && tpdm_route_can_assist(scope, crossed.routes[1][0]);
}

static void list_tests_of(const struct device *ctcu, const struct scope *scope, test_list *tests)
{
	const struct route *first = NULL;

	vec_for(route, &scope->topology->cpuless_routes) {
		if (!filters(ctcu, route->sink) || !tpdm_route_can_assist(scope, route))
			continue;
		first = first ?: route;
		if (!can_cross(scope, first, route))
			continue;
		/* With no sink of its own, so that the command which repeats it has both. */
		vec_push(tests, (struct test){ .cpu = -1,
					       .route = first,
					       .unit = route,
					       .target = xstrdup(ctcu->id),
					       .part = xstrdup(ctcu->id),
					       .source_id = xstrdup(ctcu->id) });
		return;
	}
}

static void list_ctcus(const struct scope *scope, test_list *tests)
{
	vec_for(device, &scope->topology->devices)
		if (owns(*device))
			list_tests_of(*device, scope, tests);
}

const struct subject each_ctcu = { "CTCU", &ctcu_source, list_ctcus, false };

static bool can_be_tested(const struct topology *topology, const struct device *ctcu)
{
	test_list tests = { 0 };

	list_tests_of(ctcu, &(struct scope){ .topology = topology }, &tests);

	bool can = tests.count;

	test_list_free(&tests);
	return can;
}

static void list_parts(const struct scope *scope, part_list *parts)
{
	vec_for(device, &scope->topology->devices)
		if (owns(*device))
			vec_push(parts,
				 (struct machine_part){
					 .kind = "ctcu",
					 .name = xstrdup((*device)->id),
					 .cpu = -1,
					 .no_case = can_be_tested(scope->topology, *device)
							    ? NULL
							    : "no two TPDMs with different trace IDs reach "
							      "two of its ETRs",
					 .left_out = (*device)->excluded ? LEFT_OUT_BY_EXCLUDE : NULL });
	cpuless_list_absent(KIND_CTCU, scope, parts);
}

/* Trace that fails to come may be lost anywhere, and the case tpdm places that. */
static bool blame(const json_t *result, char **id, char **description)
{
	if (stage_find(member_text(result, "stage")) != STAGE_FILTER)
		return false;
	*id = xstrdup(member_text(result, "source"));
	*description = xasprintf("the CTCU %s", *id);
	return true;
}

static const struct source ctcu_source = {
	.name = "CTCU", .owns = owns, .list_parts = list_parts, .blame = blame
};
REGISTER_SOURCE(ctcu_source);
