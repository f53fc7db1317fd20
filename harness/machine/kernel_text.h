// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel's code as it runs, which differs from its image since it patches itself. The pages that a
 * decoder asks for are kept, and go into the evidence.
 */
#pragma once

#include <stdint.h>

#include "harness/test/evidence.h"

struct kernel_text;

/* NULL if /proc/kcore cannot be read. */
struct kernel_text *kernel_text_live(void);
struct kernel_text *kernel_text_saved(const struct evidence *evidence);
void kernel_text_save(const struct kernel_text *text, struct evidence *evidence);
void kernel_text_free(struct kernel_text *text);

/* Takes a struct kernel_text, and returns how many of the bytes it has. */
uint32_t kernel_text_read(void *text, uint64_t address, uint8_t *bytes, uint32_t size);

/* Zero if the kernel has no such symbol or hides its addresses. */
uint64_t kernel_symbol(const char *name);
