// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/silent/silent.h"

#include "harness/source/cpuless.h"
#include "harness/source/tpdm/tpdm.h"

static const struct source silent_source;

static bool owns(const struct device *device)
{
	return device->kind == KIND_STATIC_TPDM || device->kind == KIND_DUMMY || device->kind == KIND_REMOTE;
}

static bool is_dummy_sink(const struct device *device)
{
	return device->kind == KIND_DUMMY && device->class == CLASS_SINK;
}

static bool opens_elsewhere(const struct scope *scope, const struct device *source)
{
	vec_for(route, &scope->topology->cpuless_routes)
		if (route->source == source &&
		    (source->kind == KIND_TPDM ? tpdm_route_can_assist(scope, route) : route->recordable))
			return true;
	return false;
}

/* Nothing may be draining that sink, so a TPDM is preferred: it sends least. */
static const struct route *route_into(const struct scope *scope, const struct device *sink)
{
	const struct route *best = NULL;

	vec_for(route, &scope->topology->cpuless_routes) {
		enum device_kind kind = route->source->kind;

		if (route->sink == sink &&
		    (kind == KIND_TPDM || (!best && (kind == KIND_STM || kind == KIND_DUMMY))) &&
		    cpuless_is_selected(scope, route) && opens_elsewhere(scope, route->source))
			best = route;
		if (best && best->source->kind == KIND_TPDM)
			break;
	}
	return best;
}

static void list_routes(const struct scope *scope, test_list *tests)
{
	cpuless_list_tests(&silent_source, scope, tests);
	vec_for(device, &scope->topology->devices) {
		const struct route *route = is_dummy_sink(*device) ? route_into(scope, *device) : NULL;

		if (!route)
			continue;

		struct test test = cpuless_test(route, xstrdup((*device)->id));

		free(test.part);
		test.part = xstrdup((*device)->id);
		vec_push(tests, test);
	}
}

const struct subject each_silent_route = { "silent route", &silent_source, list_routes, false };

static void list_parts(const struct scope *scope, part_list *parts)
{
	const struct scope whole = { .topology = scope->topology };

	cpuless_list_parts(&silent_source, "path", scope, parts);
	vec_for(device, &scope->topology->devices)
		if (is_dummy_sink(*device))
			vec_push(parts,
				 (struct machine_part){
					 .kind = "sink",
					 .name = xstrdup((*device)->id),
					 .cpu = -1,
					 .no_case = route_into(&whole, *device)
							    ? NULL
							    : "no TPDM, STM or dummy source reaches it",
					 .left_out = scope_omits_sink(scope, *device) });
}

static const struct source silent_source = { .name = "silent", .owns = owns, .list_parts = list_parts };
REGISTER_SOURCE(silent_source);
