// SPDX-License-Identifier: GPL-2.0-or-later
/* What the readers of sysfs, device trees and JSON share to put a topology together. */
#pragma once

#include "paths/topology.h"

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Copies the strings. `parent`, the kernel's name for the parent device, gives the id and may be NULL. */
struct device *topology_add_device(struct topology *topology, const char *name, const char *parent,
				   enum device_class class, enum device_kind kind, int cpu);
struct link *topology_add_link(struct topology *topology, struct device *from, int out, struct device *to,
			       int in);

/* Makes the ids unique and sets the labels, once every device is there. `origin` opens the error. */
bool topology_close_devices(struct topology *topology, const char *origin, struct error *error);
/* Sets each device's outputs and lists the routes, once every link is there. */
bool topology_find_routes(struct topology *topology, const char *origin, struct error *error);

/* The id that a device would have under this parent, for the caller to free. */
char *id_from_parent(const char *parent);

static inline bool device_is_sink(const struct device *device)
{
	return device->class == CLASS_SINK || device->class == CLASS_LINKSINK;
}

static inline bool device_is_tracer(const struct device *device)
{
	return device->class == CLASS_SOURCE && device->cpu >= 0;
}

/* A sink's own outputs lead to helpers, and trace never flows into a source. */
static inline bool link_carries_trace(const struct link *link)
{
	return link->from->class != CLASS_SINK && link->from->class != CLASS_HELPER &&
	       link->to->class != CLASS_HELPER && link->to->class != CLASS_SOURCE;
}

/* Why perf cannot record into this sink, or NULL if it can. */
const char *sink_refusal(const struct device *sink);

/* For each device, whether a recordable route from a CPU crosses it. For the caller to free. */
bool *topology_mark_recordable(const struct topology *topology);
/* The same for the routes from any source. */
bool *topology_mark_any_route(const struct topology *topology);
/* Whether the route is a TPDM's, and nothing on it can give the data a trace ID. */
bool route_lacks_trace_id(const struct route *route);

/* For a topology from firmware, once it has its routes. */
void topology_find_port_clashes(struct topology *topology);

/* Reads the SPE and PTT PMUs below `root`, and whether cs_etm is there. */
void topology_read_pmus(struct topology *topology, const char *root);

/* topology_from_dtb() without the findings that follow from the graph or from one node alone. */
struct topology *firmware_read(const char *path, struct error *error);
