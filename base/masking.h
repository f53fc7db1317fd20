// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Text that others may read must not show where the kernel or somebody's program lies, or what the kernel's
 * memory holds. Masking puts '?' for the digits of such numbers. docs/console.md gives the rules.
 */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* A copy, for the caller to free. */
char *text_masked(const char *text);
/* A new value in which every string is masked. */
json_t *json_masked(const json_t *json);

/* For --show-private, which holds for all that this process prints. */
void console_show_private(void);
bool console_shows_private(void);
