// SPDX-License-Identifier: GPL-2.0-or-later
/* From all of a run's results to the parts that are at fault. docs/failures.md has the reasoning. */
#pragma once

#include "paths/topology.h"

/* The "suspects" array of results.json. */
json_t *suspects_find(const struct topology *topology, const json_t *results);
