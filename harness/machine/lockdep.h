// SPDX-License-Identifier: GPL-2.0-or-later
/* lockdep turns itself off after its first report, so a report that is known must not come early. */
#pragma once

#include "harness/test/evidence.h"

bool kernel_has_lockdep(void);

/*
 * A copy of the workload with a name in the file system. perf looks up an address filter's path under its
 * context's mutex, and lockdep reports that for a path through /proc, which is all that a memfd has.
 */
struct named_workload {
	char *path; /* NULL if there is no copy */
	int fd;
};

bool named_workload_create(struct named_workload *copy, struct evidence *evidence);
void named_workload_remove(struct named_workload *copy);
