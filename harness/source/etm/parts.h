// SPDX-License-Identifier: GPL-2.0-or-later
/* The CPUs' routes as parts of the machine, and what is missing from them. */
#pragma once

#include "harness/source/source.h"

/* "cpu3.20010000-etf", for the caller to free. */
char *etm_route_name(int cpu, const struct device *sink);
void etm_list_parts(const struct scope *scope, part_list *parts);
