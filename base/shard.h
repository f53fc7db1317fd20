// SPDX-License-Identifier: GPL-2.0-or-later
/* One of several equal shares of some work. */
#pragma once

#include "base/error.h"

#define MAX_SHARDS 1024

struct shard {
	unsigned index; /* from 1 */
	unsigned count; /* zero if the work is not split */
};

/* The value of --shard, as in 2/4. */
bool shard_parse(struct shard *shard, const char *text, struct error *error);
