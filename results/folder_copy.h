// SPDX-License-Identifier: GPL-2.0-or-later
#pragma once

#include "base/error.h"

/* Copies a file, or a folder with all that is in it, and keeps each mode. It follows no link, and skips them.
 */
bool folder_copy(const char *from, const char *to, struct error *error);
bool folder_is_empty(const char *folder);
