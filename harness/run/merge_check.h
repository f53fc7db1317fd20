// SPDX-License-Identifier: GPL-2.0-or-later
/* One driver check's folder from those of its shards. */
#pragma once

#include "results/shards.h"

/* Prints the summary, and returns the status that the whole check would have had. STATUS_USAGE has an error.
 */
enum status merge_checks(const struct shards *checks, const char *folder, struct error *error);
