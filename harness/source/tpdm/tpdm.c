// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/tpdm/tpdm.h"

#include <string.h>

#include "harness/source/cpuless.h"

static const struct source tpdm_source;

static bool owns(const struct device *device)
{
	return device->kind == KIND_TPDM;
}

bool tpdm_route_starts_with_itnoc(const struct route *route)
{
	vec_for(link, &route->links)
		if ((*link)->to->kind == KIND_ITNOC || (*link)->to == route_aggregator(route))
			return (*link)->to->kind == KIND_ITNOC;
	return false;
}

static bool has_error(const struct topology *topology, const struct route *route)
{
	vec_for(finding, &topology->findings) {
		const struct device *device = finding->severity == SEVERITY_ERROR && finding->device
						      ? topology_find(topology, finding->device)
						      : NULL;

		if (device && route_crosses(route, device))
			return true;
	}
	return false;
}

static bool is_usable(const struct scope *scope, const struct route *route)
{
	return route->recordable && cpuless_is_selected(scope, route);
}

bool tpdm_route_can_assist(const struct scope *scope, const struct route *route)
{
	return owns(route->source) && is_usable(scope, route) && !tpdm_route_starts_with_itnoc(route) &&
	       !has_error(scope->topology, route);
}

/* An STM or a dummy source serves only if no TPDM does, since those may be set to send a flood. */
static const struct route *find_companion(const struct scope *scope, const struct route *ours)
{
	const struct route *other_kind = NULL;

	vec_for(route, &scope->topology->cpuless_routes) {
		if (route->sink != ours->sink || !is_usable(scope, route))
			continue;
		if (route_aggregator(route) != route_aggregator(ours) && tpdm_route_can_assist(scope, route))
			return route;
		if (route->source->kind == KIND_STM || route->source->kind == KIND_DUMMY)
			other_kind = other_kind ?: route;
	}
	return other_kind;
}

static void list_routes(const struct scope *scope, test_list *tests)
{
	size_t first = tests->count;

	cpuless_list_tests(&tpdm_source, scope, tests);
	for (; first < tests->count; first++)
		tests->items[first].unit = find_companion(scope, tests->items[first].route);
}

/* It tests a device and not the route, so it does not speak for that in the account. */
static struct test test_of_device(const struct route *route, const struct device *device, const void *unit)
{
	struct test test = cpuless_test(route, xstrdup(device->id));

	free(test.part);
	test.part = NULL;
	test.unit = unit;
	return test;
}

static void list_devices(const struct scope *scope, enum device_kind kind, test_list *tests)
{
	vec_for(device, &scope->topology->devices) {
		if ((*device)->kind != kind)
			continue;
		vec_for(route, &scope->topology->cpuless_routes) {
			if (route_crosses(route, *device) && tpdm_route_can_assist(scope, route)) {
				vec_push(tests, test_of_device(route, *device, *device));
				break;
			}
		}
	}
}

static void list_tpdms(const struct scope *scope, test_list *tests)
{
	list_devices(scope, KIND_TPDM, tests);
}

static void list_tpdas(const struct scope *scope, test_list *tests)
{
	list_devices(scope, KIND_TPDA, tests);
}

/* The last route is to the farthest sink, so a CTCU too has to count the two users of one ID. */
static void list_shared_aggregators(const struct scope *scope, test_list *tests)
{
	vec_for(device, &scope->topology->devices) {
		const struct route *first = NULL, *second = NULL;

		if ((*device)->kind != KIND_TPDA && (*device)->kind != KIND_TNOC)
			continue;
		vec_for(route, &scope->topology->cpuless_routes) {
			if (route_aggregator(route) != *device || !tpdm_route_can_assist(scope, route))
				continue;
			if (!first || route->source == first->source)
				first = route;
			else if (!second && route->sink == first->sink)
				second = route;
		}
		if (second)
			vec_push(tests, test_of_device(first, *device, second));
	}
}

const struct subject each_tpdm_route = { "TPDM route", &tpdm_source, list_routes, false };
const struct subject each_tpdm = { "TPDM", &tpdm_source, list_tpdms, false };
const struct subject each_tpda = { "TPDA", &tpdm_source, list_tpdas, false };
const struct subject each_shared_aggregator = { "aggregator", &tpdm_source, list_shared_aggregators, false };

static void list_parts(const struct scope *scope, part_list *parts)
{
	cpuless_list_parts(&tpdm_source, "tpdm", scope, parts);
	for (enum device_kind kind = KIND_TPDM; kind <= KIND_ITNOC; kind++)
		cpuless_list_absent(kind, scope, parts);
	/* The links and buffers that no CPU's route needs, and another source's does. */
	for (enum device_kind kind = KIND_FUNNEL; kind <= KIND_SMB; kind++)
		cpuless_list_absent(kind, scope, parts);
}

/* Nothing judges what a TPDM's data holds, so a pass proves only that the links are not dead. */
static bool pass_clears(enum stage stage, bool is_sink)
{
	return stage == STAGE_DATA && !is_sink;
}

static const struct source tpdm_source = {
	.name = "TPDM",
	.owns = owns,
	.list_parts = list_parts,
	.pass_clears = pass_clears,
};
REGISTER_SOURCE(tpdm_source);
