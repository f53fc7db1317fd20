// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What a test asks of the drivers, beyond a plain perf session. A case declares its actions, and the table of
 * known bugs says which actions meet a bug that spoils later tests, or that makes the kernel warn.
 */
#pragma once

enum action {
	ACTION_SYSFS_SESSION = 1 << 0,
	ACTION_CONFIGURATION = 1 << 1, /* a perf session with a configuration, such as autofdo */
	ACTION_SINK_IN_USE = 1 << 2,   /* a session that is refused since another has its sink */
	ACTION_NO_BUFFER =
		1 << 3, /* a sysfs session whose sink is being read, or cannot allocate its buffer */
	ACTION_FAILED_PATH = 1 << 4, /* an allocation that fails while a path is built */
	ACTION_RELOAD = 1 << 5,
	ACTION_ERRATA_SNAPSHOT = 1 << 6, /* overwrite mode on a TRBE that needs the errata workarounds */
	ACTION_STM_MESSAGES = 1 << 7,
	ACTION_SOURCE_REFUSES = 1 << 8,  /* when the rest of its path is enabled already */
	ACTION_REMOTE_SWITCH = 1 << 9,   /* sysfs mode disables a tracer over and over while its CPU idles */
	ACTION_DEVICE_FILES = 1 << 10,   /* reads the files of its devices and of their helpers */
	ACTION_ON_EVERY_ROUTE = 1 << 11, /* the other actions are not confined to the test's own route */
	ACTION_LATE_BRANCH_STACK =
		1 << 12, /* samples the BRBE of a CPU that came online after ACPI's PMU probed */
	ACTION_LARGE_BUFFER = 1 << 13, /* asks an ETR for more contiguous memory than there is */
	ACTION_MIXED_SESSIONS =
		1 << 14, /* one process starts a session on a CPU just after one on a thread */
};
