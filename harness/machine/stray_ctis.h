// SPDX-License-Identifier: GPL-2.0-or-later
/* Switching off the CTIs that a refused session has left enabled, as on Linux 6.12. */
#pragma once

#include "paths/topology.h"

/* What the kernel logs, and then corrects, for each enable that we take back without its runtime PM count. */
#define STRAY_CTI_WARNING "Runtime PM usage count underflow"

bool stray_ctis_release(const struct topology *topology, struct error *error);
