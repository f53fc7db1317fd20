// SPDX-License-Identifier: GPL-2.0-or-later
/* A shard's share of a plan. Every shard works out the same split by itself. */
#pragma once

#include "harness/run/plan.h"

/* In the member "shard_of", for a test that each shard runs. */
#define EVERY_SHARD 0

/* Moves the other shards' tests to `dropped`, and sets the plan's `shard`. */
void share_keep_own(struct plan *plan);
