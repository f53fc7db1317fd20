// SPDX-License-Identifier: GPL-2.0-or-later
/* The summary of a driver check, from those of its shards. */
#pragma once

#include "results/shards.h"

/* All of summary.json but "boots". `gaps` has a line for each thing that the boards' merged runs lack. */
json_t *check_summary_merge(const struct shards *checks, const json_t *gaps);
/* Its summary.txt, for the caller to free. */
char *check_summary_text(const json_t *summary);
