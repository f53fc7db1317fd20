// SPDX-License-Identifier: GPL-2.0-or-later
/* The ways in which a test can disturb the machine. A case declares them, and a user can rule each out. */
#pragma once

#include "base/file.h"

enum disturbance {
	DISTURBS_SYSFS = 1 << 0, /* writes to the trace drivers' files, which includes sysfs mode */
	DISTURBS_HOTPLUG = 1 << 1,
	DISTURBS_MODULES = 1 << 2,
	DISTURBS_TRIGGERS = 1 << 3,
	DISTURBS_PCI = 1 << 4,
	DISTURBS_ALLOCATIONS = 1 << 5,
	DISTURBS_ANYTHING = (1 << 6) - 1,
};

/* As --except spells one kind. */
const char *disturbance_name(enum disturbance kind);
/* The names of those in the set, with commas, for the caller to free. */
char *disturbances_text(unsigned kinds);

/* Whether a pattern of --except is about a kind of disturbance, besides any tests that it matches. */
bool pattern_names_a_disturbance(const char *pattern);
/*
 * A disturbance is named like a test, by its kind and what it is done to, as in hotplug.cpu3 or
 * reload.coresight_tmc. `target` may be NULL.
 */
bool disturbance_is_ruled_out(const name_list *patterns, enum disturbance kind, const char *target);
