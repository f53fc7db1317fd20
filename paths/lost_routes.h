// SPDX-License-Identifier: GPL-2.0-or-later
/* Which routes a machine has lost with the devices that its kernel lacks. */
#pragma once

#include "paths/topology.h"

/* `registered` has, for each of firmware's devices, the kernel's or NULL. */
void lost_routes_from_firmware(struct topology *topology, const struct topology *firmware,
			       struct device *const *registered);
/*
 * The same where firmware cannot be read, for one funnel, replicator or sink that has no driver. False if no
 * CPU's trace can have passed through it.
 */
bool lost_routes_guess(struct topology *topology, const char *bus_id);
