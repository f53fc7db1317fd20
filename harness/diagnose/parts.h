// SPDX-License-Identifier: GPL-2.0-or-later
/* The things on a route that can be at fault, numbered so that sets of them are arrays. */
#pragma once

#include "harness/diagnose/hitting_set.h"
#include "harness/test/case.h"

size_t parts_count(const struct topology *topology);
/* From source to sink, for the caller to vec_free(). An ETF as a sink is another part than as a FIFO. */
index_list parts_of_route(const struct topology *topology, const struct route *route, enum concern concern);

/* The "devices", "ids", "links" and "message" of a suspect made of these parts. */
json_t *parts_describe(const struct topology *topology, const index_list *parts);
