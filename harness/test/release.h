// SPDX-License-Identifier: GPL-2.0-or-later
/* The version of a kernel or of perf, as far as it says which upstream release it is built from. */
#pragma once

#include <stdbool.h>

struct release {
	unsigned major, minor, patch;
	bool has_patch;
	bool is_candidate; /* -rcN, which comes before the release of that number */
};

/* Reads "6.12.117+deb13-arm64" or "7.4-rc2". False if `text` is NULL or does not start with two numbers. */
bool release_parse(const char *text, struct release *release);
bool release_is_in_series(const struct release *release, const char *series);
/*
 * Whether it has a change that came with `first`. One that came with "7.3" is in every later release. One
 * that came with "6.12.53" was backported, so it is only known to be in later 6.12 releases.
 */
bool release_includes(const struct release *release, const char *first);
