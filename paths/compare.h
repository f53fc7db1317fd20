// SPDX-License-Identifier: GPL-2.0-or-later
/* What firmware describes, against what the kernel registered. */
#pragma once

#include "paths/topology.h"

/*
 * Completes a topology whose devices and links came from the sysfs at `root`: takes from the device tree
 * what sysfs does not show, finds the routes, and reports on the graph and on the devices that are absent.
 */
bool topology_finish_sysfs(struct topology *topology, const char *root, bool shows_links,
			   struct error *error);

/* For firmware that cannot be read, such as ACPI: reports the trace devices on the buses that have no driver.
 */
void topology_report_unbound(struct topology *topology, const char *root);

/* The same words serve a live machine and its tables. */
void topology_report_acpi_cti(struct topology *topology, const char *path);

/* Where the kernel has no cs_etm PMU although the machine is an Arm one, says which, and why that may be. */
void topology_explain_missing_pmu(struct topology *topology, const char *root);

bool topology_traces_every_online_cpu(const struct topology *topology);

struct absentee {
	const char *bus_id;
	const char *description; /* a firmware node, or a name on a bus */
	const char *driver;      /* NULL if unknown */
	enum severity severity;
	int cpu;
	bool on_route;
	enum device_kind kind;
	bool carries_trace; /* it is a link or a buffer on a recordable route of any source */
};

/* Tells a probe that is deferred from one that never ran or failed. */
void topology_report_absent(struct topology *topology, const char *root, const struct absentee *absentees,
			    size_t count);
