// SPDX-License-Identifier: GPL-2.0-or-later
#include "paths/topology.h"

#include <ctype.h>
#include <string.h>

#include "paths/build.h"
#include "paths/findings.h"

const char *const device_class_names[] = {
	[CLASS_SOURCE] = "source",
	[CLASS_LINK] = "link",
	[CLASS_SINK] = "sink",
	[CLASS_LINKSINK] = "linksink",
	[CLASS_HELPER] = "helper",
	[CLASS_UNKNOWN] = "unknown",
	NULL,
};

const char *const device_kind_names[] = {
	[KIND_OTHER] = "other",
	[KIND_ETM] = "etm",
	[KIND_ETE] = "ete",
	[KIND_FUNNEL] = "funnel",
	[KIND_REPLICATOR] = "replicator",
	[KIND_ETF] = "etf",
	[KIND_ETB] = "etb",
	[KIND_ETR] = "etr",
	[KIND_SMB] = "smb",
	[KIND_TRBE] = "trbe",
	[KIND_TPIU] = "tpiu",
	[KIND_STM] = "stm",
	[KIND_CTI] = "cti",
	[KIND_CATU] = "catu",
	[KIND_TPDM] = "tpdm",
	[KIND_STATIC_TPDM] = "static-tpdm",
	[KIND_TPDA] = "tpda",
	[KIND_TNOC] = "tnoc",
	[KIND_ITNOC] = "itnoc",
	[KIND_CTCU] = "ctcu",
	[KIND_REMOTE] = "remote-etm",
	[KIND_DUMMY] = "dummy",
	NULL,
};

/* An id becomes part of test and folder names, so nothing but letters, digits, _ and - stays. */
char *id_from_parent(const char *parent)
{
	char *id = xstrdup(parent);

	for (char *at = id; *at; at++)
		if (!isalnum((unsigned char)*at) && *at != '_')
			*at = '-';
	return id;
}

struct device *topology_add_device(struct topology *topology, const char *name, const char *parent,
				   enum device_class class, enum device_kind kind, int cpu)
{
	struct device *device = xcalloc(1, sizeof(*device));

	*device = (struct device){
		.name = xstrdup(name),
		.id = id_from_parent(cpu < 0 && parent && *parent ? parent : name),
		.bus_id = parent ? id_from_parent(parent) : NULL,
		.class = class,
		.kind = kind,
		.cpu = cpu,
		.index = topology->devices.count,
		.offered = true,
	};
	vec_push(&topology->devices, device);
	return device;
}

struct link *topology_add_link(struct topology *topology, struct device *from, int out, struct device *to,
			       int in)
{
	vec_push(&topology->links,
		 (struct link){
			 .from = from, .to = to, .out = out, .in = in, .order = topology->links.count });
	return &topology->links.items[topology->links.count - 1];
}

static int by_id(const void *left, const void *right)
{
	const struct device *a = *(struct device *const *)left, *b = *(struct device *const *)right;

	return strcmp(a->id, b->id) ?: COMPARE(a->index, b->index);
}

bool topology_close_devices(struct topology *topology, const char *origin, struct error *error)
{
	size_t count = topology->devices.count;

	if (count > MAX_DEVICES)
		return error_set(error, "%s: more than the limit of 16,384 trace devices", origin);

	autofree struct device **sorted = xcalloc(count, sizeof(*sorted));

	for (size_t i = 0; i < count; i++)
		sorted[i] = topology->devices.items[i];
	qsort(sorted, count, sizeof(*sorted), by_id);
	for (size_t i = 0, first = 0; i < count; i++) {
		struct device *device = sorted[i];

		if (i > first && strcmp(device->id, sorted[first]->id) == 0) {
			free(device->id);
			device->id = xasprintf("%s-%zu", sorted[first]->id, i - first + 1);
		} else {
			first = i;
		}
		device->label = strcmp(device->name, device->id) == 0
					? xstrdup(device->name)
					: xasprintf("%s (%s)", device->name, device->id);
	}
	return true;
}

struct device *topology_find(const struct topology *topology, const char *name_or_id)
{
	vec_for(device, &topology->devices)
		if (strcasecmp((*device)->name, name_or_id) == 0 ||
		    strcasecmp((*device)->id, name_or_id) == 0)
			return *device;
	return NULL;
}

void topology_free(struct topology *topology)
{
	if (!topology)
		return;
	vec_for(device, &topology->devices) {
		free((*device)->name);
		free((*device)->id);
		free((*device)->label);
		free((*device)->bus_id);
		free((*device)->firmware_node);
		free(*device);
	}
	vec_for(link, &topology->links)
		free(link->only_source);
	vec_for(route, &topology->cpuless_routes)
		vec_free(&route->links);
	vec_for(route, &topology->routes)
		vec_free(&route->links);
	vec_for(finding, &topology->findings) {
		free((char *)finding->code);
		free(finding->device);
		free(finding->message);
		free(finding->cause);
		free(finding->advice);
	}
	vec_for(pmu, &topology->spe)
		free(pmu->name);
	vec_for(pmu, &topology->ptt) {
		vec_for(filter, &pmu->filters)
			free(filter->address);
		vec_free(&pmu->filters);
		free(pmu->name);
	}
	vec_free(&topology->devices);
	vec_free(&topology->links);
	vec_free(&topology->routes);
	vec_free(&topology->cpuless_routes);
	vec_for(route, &topology->lost_routes) {
		free(route->sink_id);
		free(route->lost_with);
		vec_free(&route->devices);
	}
	vec_free(&topology->lost_routes);
	vec_free(&topology->findings);
	vec_free(&topology->spe);
	vec_free(&topology->ptt);
	free(topology);
}

bool topology_needs_no_coresight(const struct topology *topology)
{
	return !topology->devices.count &&
	       (topology->spe.count || topology->ptt.count ||
		(!topology->described.coresight && topology_has_finding(topology, FINDING_NO_SPE)));
}

bool topology_needs_no_tracer(const struct topology *topology)
{
	return topology_has_finding(topology, FINDING_NO_CPU_TRACER);
}
