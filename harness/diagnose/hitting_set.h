// SPDX-License-Identifier: GPL-2.0-or-later
/* The fewest parts such that every failure involves one of them. */
#pragma once

#include <stdbool.h>

#include "base/alloc.h"

typedef VEC(size_t) index_list;

/*
 * involved[f] lists the parts of failure f, as numbers below `parts`; a failure with none is passed over.
 * The caller calls vec_free(). On a very tangled input, the answer is the best one found within a budget.
 */
index_list hitting_set(const index_list *involved, size_t failures, size_t parts);
