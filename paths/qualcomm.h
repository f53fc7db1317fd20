// SPDX-License-Identifier: GPL-2.0-or-later
/* What the bindings and the drivers of Qualcomm's trace devices, and of the dummy source, require of a tree.
 */
#pragma once

#include "paths/topology.h"
#include "paths/tree.h"

/* Once the routes are known, and each node has its device. */
void topology_check_qualcomm_nodes(struct topology *topology, const struct tree *tree);
