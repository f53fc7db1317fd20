// SPDX-License-Identifier: GPL-2.0-or-later
/* The machine as a whole: who may trace on it now, and how a report names it. */
#pragma once

#include <jansson.h>

#include "paths/topology.h"

/* Waits until no other csroute is tracing, saying so if one is. The lock lasts until exit. */
void machine_lock(void);
/* For a forked test, which would hold the lock for ever if it stuck in a driver. */
void machine_leave_lock_to_parent(void);

/* The "system" member of results.json. */
json_t *machine_describe(const struct topology *topology);
