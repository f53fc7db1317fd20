// SPDX-License-Identifier: GPL-2.0-or-later
/* A cpuset of cgroup v1 loses a CPU that goes offline, and the kernel does not give it back. */
#pragma once

#include "harness/test/evidence.h"

/*
 * Has undo_all() give the CPU back to every such cpuset, so call it before the CPU goes. False, with the test
 * skipped or in error, if one could not be restored.
 */
bool cpusets_note(int cpu, struct evidence *evidence);
