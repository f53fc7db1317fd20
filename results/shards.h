// SPDX-License-Identifier: GPL-2.0-or-later
/* The saved shards of one run or of one driver check. */
#pragma once

#include "base/shard.h"
#include "results/results.h"

struct saved_shard {
	char *name; /* as it was given */
	json_t *run;
};

/* In the order of their numbers. One that is missing is all zero. */
struct shards {
	struct saved_shard *items;
	size_t count;
};

/* A run_visitor whose context is a struct shards. It refuses a run that does not belong with the others. */
bool shards_add(void *shards, const char *name, json_t *run, size_t count, struct error *error);
void shards_free(struct shards *shards);

/* The one with the lowest number that is there. */
const json_t *shards_first(const struct shards *shards);
bool shards_are_complete(const struct shards *shards);
/* The member "shards" of what is merged from them. */
json_t *shards_describe(const struct shards *shards);
