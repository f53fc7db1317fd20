// SPDX-License-Identifier: GPL-2.0-or-later
/* One run from its shards. */
#pragma once

#include "results/shards.h"

/* With the suspects and the account worked out again. Each result's member "shard" says where it is from. */
json_t *merge_runs(const struct shards *shards);
/* With a copy of the shards' evidence. */
bool merged_run_save(const struct shards *shards, json_t *run, const char *folder, struct error *error);
