// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What the drivers hold while nobody traces: references to modules, runtime PM counts, switches, links in
 * sysfs, and the registers that enable each device. Any session has to leave all of it as it was.
 */
#pragma once

#include "harness/record/observation.h"
#include "harness/record/occasion.h"

/* For the caller to json_decref(). It waits for earlier sessions to be freed. */
json_t *driver_state_read(const struct topology *topology);
/* Waits for the state to come back to `before`, and observes each part. */
void driver_state_observe(const struct occasion *occasion, json_t *before, struct evidence *evidence);

/* Other text may follow the name, as in a backtrace. */
bool module_is_trace_driver(const char *name);
