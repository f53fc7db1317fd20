// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * All that a user can set in one device's files, as the list of writes that would set it again:
 *
 *	reset=1;mode=0x8000000;syncfreq=0x9;addr_idx=0;addr_range=0x1000 0x2000 0;addr_idx=0x0;
 */
#pragma once

#include "paths/topology.h"

/* Some of a tracer's files exist once for each unit, such as each counter. A write to `index` chooses the
 * unit. */
struct tracer_bank {
	const char *index, *count;
	int first, per_count, spare; /* the units are first..count * per_count - spare - 1 */
	const char *files[3];
};

/* Ends with one that has no index. */
extern const struct tracer_bank tracer_banks[];

/* `folder` is the device's in sysfs. For the caller to free; empty if the device has no settings. */
char *settings_read(const char *folder);
/* Writes nothing if the device still has these settings. */
bool settings_restore(const char *folder, const char *settings, struct error *error);

/* Before Linux 6.3, writing a tracer's `reset` changes its trace ID, and perf goes on expecting the old one.
 */
bool tracer_reset_is_safe(void);
