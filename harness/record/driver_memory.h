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

/*
 * What kmemleak finds after modules were unloaded. Its backtraces then point into code that is gone, and will
 * point into other code once modules are loaded again. So the three steps come before, between and after.
 */
struct unload_losses {
	json_t *before, *unloaded; /* as `lost` above; NULL if the kernel has no kmemleak */
	char *symbols;             /* the trace drivers' lines of /proc/kallsyms */
};

struct unload_losses unload_losses_begin(void);
void unload_losses_scan(struct unload_losses *losses, struct evidence *evidence);
/* Also frees them. */
void unload_losses_observe(const struct occasion *occasion, struct unload_losses *losses,
			   struct evidence *evidence);
