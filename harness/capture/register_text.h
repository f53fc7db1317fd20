// SPDX-License-Identifier: GPL-2.0-or-later
/* The lines of a --registers file, as grep, head, a debugger or a person writes them. */
#pragma once

#include <stdbool.h>

/* Puts spaces over comments, notes in brackets and quotes. Lines keep their numbers. False, with the line, if
 * a comment is never closed. */
bool register_text_clean(char *text, unsigned *open_line);

/* Whether an ETM, PTM or ETE has a register of that name, in any letter case and with any number. */
bool register_name_exists(const char *name);
