// SPDX-License-Identifier: GPL-2.0-or-later
/* The Branch Record Buffer Extension, which gives a sample of a CPU's PMU the last branches that led to it.
 */
#pragma once

#include "harness/source/source.h"

extern const struct subject each_brbe_cpu;

/* How many records that CPU's buffer holds; zero if the kernel knows of none. */
unsigned brbe_depth(int cpu);
/* Whether maxcpus= kept that CPU offline while ACPI's driver probed the PMU. */
bool brbe_came_late(int cpu);
