// SPDX-License-Identifier: GPL-2.0-or-later
/* The probes of wiring.h that use sysfs mode. */
#pragma once

#include "harness/diagnose/wiring.h"

/* Opens the ports of a route, with a source that sends as little as it can, until sysfs_release(). */
bool route_hold_open(const struct route *route, struct evidence *evidence);
/* As `run` in struct prober, for a source that belongs to no CPU. */
bool cpuless_probe_run(const struct topology *topology, uint64_t seed, const struct probe *probe, int *result,
		       struct error *error);
