// SPDX-License-Identifier: GPL-2.0-or-later
/* A CPU's external debug unit, whose driver logs a sample of the program counter at a panic. */
#pragma once

#include "harness/source/source.h"

#define CPU_DEBUG_SWITCH "/sys/kernel/debug/coresight_cpu_debug/enable"

/* Those whose unit the firmware describes, with a driver or without. */
extern const struct subject each_debugged_cpu;

/* The folder of the CPU's unit in sysfs, for the caller to free; or NULL. */
char *cpu_debug_folder(int cpu);
/* Whether any CPU has one. */
bool cpu_debug_is_described(void);
