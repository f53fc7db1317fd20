// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What the user has ruled out, and what the running case has declared. Everything in this folder that touches
 * a device, a CPU or a module asks here first. Without limits_set(), nothing is ruled out.
 */
#pragma once

#include "harness/test/case.h"

#define LEFT_OUT_BY_EXCLUDE "--exclude leaves it out"

struct limits {
	const struct topology *topology; /* its devices say whether they are excluded */
	name_list excepted;              /* the patterns of --except */
	const struct cpus *cpus;         /* of --cpu; NULL for all */
};

/* What `limits` points to has to outlive the run. */
void limits_set(const struct limits *limits);
/* The same limits as options of `csroute run`, each after a space, for the caller to free. */
char *limits_as_options(bool with_cpus);
/* The member "limits" of results.json, which --rerun takes over. */
json_t *limits_to_json(void);
/* From now on, this process may disturb the machine only in these ways. */
void limits_declare(unsigned disturbances);

/*
 * Marks the device as excluded. The kernel enables a CTI or a CATU together with each device that it serves,
 * so excluding such a helper excludes those devices too.
 */
void limits_exclude(const struct topology *topology, struct device *device);

bool limits_allow(enum disturbance kind, const char *target);
/* The same, but abandons the evidence with the reason if the answer is no. */
bool limits_require(enum disturbance kind, const char *target, struct evidence *evidence);

/* Whether --cpu lets us disturb it. A CPU of -1 is none, and so is allowed. */
bool limits_allow_cpu(int cpu);
bool limits_allow_route(const struct route *route);
/*
 * A perf session powers up every device on its path before it starts. With a `cpu` of -1 it builds a path
 * from each CPU, and with a `sink` of NULL it takes the default one.
 */
bool limits_allow_session(const struct topology *topology, int cpu, const struct device *sink);
