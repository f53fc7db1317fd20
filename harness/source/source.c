// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/source.h"

#include <strings.h>

extern const struct source *const __start_sources[], *const __stop_sources[];

static int by_name(const void *left, const void *right)
{
	const struct source *const *a = left, *const *b = right;

	return strcasecmp((*a)->name, (*b)->name);
}

source_list sources_all(void)
{
	source_list sources = { 0 };

	for (const struct source *const *entry = __start_sources; entry < __stop_sources; entry++)
		vec_push(&sources, *entry);
	if (sources.count)
		qsort(sources.items, sources.count, sizeof(*sources.items), by_name);
	return sources;
}

const struct source *source_of(const struct device *device)
{
	for (const struct source *const *entry = __start_sources; entry < __stop_sources; entry++)
		/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the linker fills every entry */
		if ((*entry)->owns && (*entry)->owns(device))
			return *entry;
	return NULL;
}

bool machine_can_trace(const struct topology *topology)
{
	for (const struct source *const *entry = __start_sources; entry < __stop_sources; entry++)
		if ((*entry)->has_pmu && (*entry)->has_pmu(topology))
			return true;
	return false;
}

static void mark_route(const struct route *route, bool *on_route)
{
	on_route[route->sink->index] = true;
	vec_for(link, &route->links)
		on_route[(*link)->to->index] = true;
}

/* The devices that no kind of source owns or sends its trace through. */
static void list_other_devices(const struct topology *topology, part_list *parts)
{
	autofree bool *on_route = xcalloc(topology->devices.count, sizeof(*on_route));

	vec_for(route, &topology->routes)
		mark_route(route, on_route);
	vec_for(route, &topology->cpuless_routes)
		if (source_of(route->source))
			mark_route(route, on_route);
	vec_for(entry, &topology->devices) {
		const struct device *device = *entry;
		bool is_source = device->class == CLASS_SOURCE;

		if (!on_route[device->index] && !source_of(device))
			vec_push(parts,
				 (struct machine_part){
					 .kind = is_source ? "source" : "device",
					 .name = xstrdup(device->id),
					 .cpu = device->cpu,
					 .no_case = is_source ? "csroute has no case for this kind of source"
							      : "no CPU's trace passes through it" });
	}
}

part_list machine_parts(const struct scope *scope)
{
	source_list sources = sources_all();
	part_list parts = { 0 };

	vec_for(source, &sources) {
		size_t first = parts.count;

		(*source)->list_parts(scope, &parts);
		for (; first < parts.count; first++)
			parts.items[first].source = *source;
	}
	list_other_devices(scope->topology, &parts);
	vec_free(&sources);
	return parts;
}

void part_list_free(part_list *parts)
{
	vec_for(part, parts)
		free(part->name);
	vec_free(parts);
}

static void list_machine(const struct scope *scope, test_list *tests)
{
	vec_push(tests, (struct test){ .cpu = -1 });
}

const struct subject whole_machine = { .name = "machine", .list = list_machine };
