// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Works out how a board is really wired. Trace arrives only if each funnel input and replicator output on its
 * real way is open, and the drivers open those of the described way. So other routes are held open beside the
 * one in doubt, and closed again one at a time, to see which of them its trace depends on.
 */
#pragma once

#include "harness/test/case.h"
#include "paths/rewire.h"

/* One recording through `route`. */
struct probe {
	const struct route *route;
	route_list beside;    /* into the same sink, only to open their ports */
	route_list held;      /* the same, into other sinks */
	struct cpus suspects; /* the CPUs that its tracer may trace; each runs a workload of its own */
};

/* What a probe gives in place of the CPU whose exact path came under the tracer's ID. */
#define NOTHING_ARRIVED (-1)
#define WRONG_PATH_ARRIVED (-2)
/* Of a source that belongs to no CPU. */
#define ITS_DATA_ARRIVED (-3)
#define CANNOT_STIMULATE (-4)

struct prober {
	struct cpus usable;
	/* Whether the device has registers that open and close its ports. */
	bool (*switches_ports)(void *context, const struct device *device);
	/* False if the recording could not be made. */
	bool (*run)(void *context, const struct probe *probe, int *cpu, struct error *error);
	void *context;
};

struct unresolved {
	const struct device *tracer;
	char *message;
};

struct wiring {
	correction_list corrections;
	VEC(struct unresolved) unresolved;
	size_t routes, probes;
	size_t silent_routes; /* not followed, since nothing can make their sources send */
};

struct wiring wiring_discover(const struct topology *topology, const struct prober *prober);
void wiring_free(struct wiring *wiring);
