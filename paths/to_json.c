// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/text.h"
#include "paths/build.h"

/* For members that are left out, and not null, when there is nothing to say. */
static json_t *optional_text(const char *text)
{
	return text ? json_text(text) : NULL;
}

static json_t *optional_cpu(int cpu)
{
	return cpu >= 0 ? json_integer(cpu) : NULL;
}

static json_t *cpus_to_json(const struct cpus *cpus)
{
	autofree char *list = cpus_format(cpus);

	return json_string(list);
}

static json_t *device_to_json(const struct device *device, json_t *name)
{
	return json_pack("{sO ss ss so ss so* so* so*}", "name", name, "class",
			 device_class_names[device->class], "id", device->id, "firmware_node",
			 json_text(device->firmware_node), "kind", device_kind_names[device->kind], "cpu",
			 optional_cpu(device->cpu), "offered",
			 device_is_sink(device) ? json_boolean(device->offered) : NULL, "kind_is_guess",
			 device->kind_is_guess ? json_true() : NULL);
}

static json_t *route_to_json(const struct route *route, json_t *const *names, bool is_default)
{
	json_t *via = json_array();

	for (size_t i = 1; i < route->links.count; i++)
		json_array_append(via, names[route->links.items[i]->from->index]);
	return json_pack("{so* sO so sO ss sb so* ss*}", "cpu", optional_cpu(route->cpu), "source",
			 names[route->source->index], "via", via, "sink", names[route->sink->index],
			 "sink_id", route->sink->id, "recordable", route->recordable, "default",
			 route->cpu < 0 ? NULL : json_boolean(is_default), "reason", route->reason);
}

static json_t *findings_to_json(const struct topology *topology)
{
	json_t *findings = json_array();

	vec_for(finding, &topology->findings)
		json_array_append_new(
			findings,
			json_pack("{ss so so so* so so so}", "severity", severity_names[finding->severity],
				  "code", json_text(finding->code), "device", json_text(finding->device),
				  "cpu", optional_cpu(finding->cpu), "message", json_text(finding->message),
				  "cause", json_text(finding->cause), "advice", json_text(finding->advice)));
	return findings;
}

static json_t *spe_to_json(const struct topology *topology)
{
	json_t *pmus = json_array();

	vec_for(pmu, &topology->spe)
		json_array_append_new(pmus,
				      json_pack("{so so sI so}", "name", json_text(pmu->name), "cpus",
						cpus_to_json(&pmu->cpus), "min_interval",
						(json_int_t)pmu->min_interval, "midr", json_hex(pmu->midr)));
	return pmus;
}

static json_t *ptt_to_json(const struct topology *topology)
{
	json_t *pmus = json_array();

	vec_for(pmu, &topology->ptt) {
		json_t *filters = json_array();

		vec_for(filter, &pmu->filters)
			json_array_append_new(filters,
					      json_pack("{so so sb}", "address", json_text(filter->address),
							"value", json_hex(filter->value), "root_port",
							filter->root_port));
		json_array_append_new(pmus, json_pack("{so so* so}", "name", json_text(pmu->name), "cpu",
						      optional_cpu(pmu->cpu), "filters", filters));
	}
	return pmus;
}

json_t *topology_to_json(const struct topology *topology)
{
	/* Each name is made once and shared: a large machine's routes repeat it thousands of times. */
	autofree json_t **names = xcalloc(topology->devices.count, sizeof(*names));
	json_t *devices = json_array(), *links = json_array(), *routes = json_array(),
	       *cpuless_routes = json_array();
	const struct route *default_route = NULL;

	vec_for(device, &topology->devices) {
		json_auto_t *name = names[(*device)->index] = json_text((*device)->name);

		json_array_append_new(devices, device_to_json(*device, name));
	}
	vec_for(link, &topology->links)
		json_array_append_new(links,
				      json_pack("{sO si sO si so*}", "from", names[link->from->index], "out",
						link->out, "to", names[link->to->index], "in", link->in,
						"only_source", optional_text(link->only_source)));
	vec_for(route, &topology->routes) {
		if (route == topology->routes.items || route[-1].cpu != route->cpu)
			default_route = topology_default_route(topology, route->cpu);
		json_array_append_new(routes, route_to_json(route, names, route == default_route));
	}
	vec_for(route, &topology->cpuless_routes)
		json_array_append_new(cpuless_routes, route_to_json(route, names, false));
	return json_pack("{si ss sb s{so so} so so so so so so so}", "format", 1, "origin",
			 topology->from_acpi       ? "acpi"
			 : topology->firmware_only ? "device-tree"
						   : "sysfs",
			 "pmu", topology->has_pmu, "cpus", "present", cpus_to_json(&topology->present),
			 "online", cpus_to_json(&topology->online), "devices", devices, "links", links,
			 "routes", routes, "cpuless_routes", cpuless_routes, "spe", spe_to_json(topology),
			 "ptt", ptt_to_json(topology), "findings", findings_to_json(topology));
}
