// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What a test asks of the drivers, beyond a plain perf session. A case declares its actions, and the table of
 * known bugs says which actions meet a bug that spoils later tests.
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
	ACTION_ON_EVERY_ROUTE = 1 << 6, /* the other actions are not confined to the test's own route */
};

struct variant_actions {
	const char *variant;
	unsigned actions;
};

#define VARIANT_ACTIONS(...) ((const struct variant_actions[]){ __VA_ARGS__, { 0 } })
