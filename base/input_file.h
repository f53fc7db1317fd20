// SPDX-License-Identifier: GPL-2.0-or-later
/* A file that the user named as a command's input. */
#pragma once

#include "base/error.h"

/* file_read() that also takes a gzipped file. The limit holds after decompression, and errno is then EFBIG.
 */
char *input_read(const char *path, size_t limit, size_t *size, struct error *error);

/*
 * For a reader that cannot make sense of a file. If it is of a kind that users have at hand, sets an error
 * that says what it is and what to do, and returns true.
 */
bool input_is_other_kind(const char *path, const void *bytes, size_t size, struct error *error);
