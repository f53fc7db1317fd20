// SPDX-License-Identifier: GPL-2.0-or-later
#include "paths/lost_routes.h"

#include "paths/build.h"

void lost_routes_from_firmware(struct topology *topology, const struct topology *firmware,
			       struct device *const *registered)
{
	vec_for(route, &firmware->routes) {
		const struct device *tracer = registered[route->source->index];
		struct lost_route lost = { 0 };

		if (!route->recordable || !tracer)
			continue;
		vec_push(&lost.devices, tracer);
		vec_for(link, &route->links) {
			if (registered[(*link)->to->index])
				vec_push(&lost.devices, registered[(*link)->to->index]);
			else if (!lost.lost_with)
				lost.lost_with = xstrdup((*link)->to->bus_id);
		}
		if (!lost.lost_with) {
			vec_free(&lost.devices);
			continue;
		}
		lost.cpu = tracer->cpu;
		lost.sink_id = xstrdup(route->sink->id);
		vec_push(&topology->lost_routes, lost);
	}
}

/* A replicator has two outputs, and a tracer, a funnel or an ETF has one. Sysfs shows only those that lead to
 * a driver. */
static bool has_loose_output(const struct device *device)
{
	return device->class != CLASS_SINK &&
	       device->outputs.count < (device->kind == KIND_REPLICATOR ? 2 : 1);
}

static bool reaches_loose_output(const struct device *device, bool *reached)
{
	bool loose = has_loose_output(device);

	reached[device->index] = true;
	vec_for(link, &device->outputs)
		if (link_carries_trace(link) && !reached[link->to->index])
			loose |= reaches_loose_output(link->to, reached);
	return loose;
}

static void add_guess(struct topology *topology, const struct device *tracer, const char *sink_id,
		      const char *bus_id)
{
	struct lost_route lost = { .cpu = tracer->cpu, .is_guess = true };

	if (topology->lost_routes.count >= MAX_ROUTES)
		return;
	lost.sink_id = xstrdup(sink_id);
	lost.lost_with = xstrdup(bus_id);
	vec_push(&lost.devices, tracer);
	vec_push(&topology->lost_routes, lost);
}

bool lost_routes_guess(struct topology *topology, const char *bus_id)
{
	bool any = false;

	vec_for(tracer, &topology->devices) {
		if (!device_is_tracer(*tracer))
			continue;

		autofree bool *reached = xcalloc(topology->devices.count, sizeof(*reached));
		const struct route *usual = topology_default_route(topology, (*tracer)->cpu);

		/* An ETE with a TRBE usually has no output at all. */
		if ((!(*tracer)->outputs.count && usual) || !reaches_loose_output(*tracer, reached))
			continue;
		any = true;
		add_guess(topology, *tracer, bus_id, bus_id);
		vec_for(sink, &topology->devices)
			if (device_is_sink(*sink) && (*sink)->cpu < 0 && !sink_refusal(*sink) &&
			    !reached[(*sink)->index])
				add_guess(topology, *tracer, (*sink)->id, bus_id);
	}
	return any;
}
