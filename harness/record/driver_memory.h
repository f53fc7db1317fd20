// SPDX-License-Identifier: GPL-2.0-or-later
/* The memory that each function of the trace drivers has allocated, so that a case can see what is not freed.
 */
#pragma once

#include "harness/record/observation.h"
#include "harness/record/occasion.h"

/* Each maps a function to a count, and is NULL if this kernel cannot tell. */
struct driver_memory {
	json_t *held; /* kmalloc() objects and vmalloc areas; needs slab_debug=U */
	json_t *lost; /* objects that kmemleak has found no pointer to */
};

struct driver_memory driver_memory_read(void);
/* Observes that no count has grown since `before`. With kmemleak it scans, which takes some seconds. */
void driver_memory_observe(const struct occasion *occasion, const struct driver_memory *before,
			   struct evidence *evidence);
void driver_memory_free(struct driver_memory *memory);

/* What kmemleak has found so far, for the caller to free. NULL if the kernel has no kmemleak. */
char *lost_objects_list(void);
/*
 * Scans, and observes what has been lost since `listed_before`. A backtrace that leads into one of the
 * occasion's unloaded modules names the wrong code by now, so its object counts for UNLOADED_CODE.
 */
void lost_objects_observe(const struct occasion *occasion, char *listed_before, struct evidence *evidence);
