// SPDX-License-Identifier: GPL-2.0-or-later
/* The share of a machine that a run's options ask for, and the share of that which we can run on. */
#pragma once

#include "harness/test/case.h"

typedef VEC(const struct device *) device_list;

struct scope {
	const struct cpus *cpus; /* NULL for all */
	device_list sinks;       /* none for all */
	device_list excluded;
	own_test_list own_tests;
	bool cover;
	struct cpus allowed; /* by our cpuset */

	/* Set by scope_open(). */
	const struct topology *topology;
	route_list selected; /* also those of CPUs that we cannot run on */
	route_list usable;
};

void scope_open(struct scope *scope, const struct topology *topology);
void scope_close(struct scope *scope);
/* Whether the options leave out anything. */
bool scope_is_narrowed(const struct scope *scope);

/* Each gives the option that leaves it out, or NULL. A CPU of -1 is never left out. */
const char *scope_omits_cpu(const struct scope *scope, int cpu);
const char *scope_omits_sink(const struct scope *scope, const struct device *sink);
/* The same for the source and the links of a route, whatever its sink. */
const char *scope_omits_path(const struct scope *scope, const struct route *route);
const char *scope_omits_lost_route(const struct scope *scope, const struct lost_route *route);
/* For what has no sink, such as SPE. */
const char *scope_omits_unit(const struct scope *scope, int cpu);

/* Why we cannot run on the CPU, or NULL. */
const char *scope_cpu_obstacle(const struct scope *scope, int cpu);
