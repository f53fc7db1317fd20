// SPDX-License-Identifier: GPL-2.0-or-later
/* The one way to take a CPU offline, and to keep the CPUs out of their idle states. */
#pragma once

#include "harness/test/case.h"

/*
 * Undoing brings it back, and gives it back to each cpuset of cgroup v1, which the kernel does not do. False
 * after abandoning the evidence.
 */
bool cpu_take_offline(const struct topology *topology, int cpu, struct evidence *evidence);
/* Whether the user's limits allow it. */
bool cpu_may_go_offline(const struct topology *topology, int cpu);
/* cpu_take_offline() for a test that can do without. False if the CPU stays online, for whatever reason. */
bool cpu_try_offline(const struct topology *topology, int cpu);
/* Brings back the CPU that went offline last, and no earlier change. Zero, or the kernel's errno. */
int cpu_bring_back(int cpu, struct evidence *evidence);

/* Until the descriptor is closed. -1 and errno on failure, which is ENOENT on a kernel without idle states.
 */
int cpus_keep_awake(void);
