// SPDX-License-Identifier: GPL-2.0-or-later
/* Bytes that have no file of their own to map. They go through a nameless one, and so stay off the heap. */
#pragma once

#include <stdio.h>

#include "harness/capture/capture.h"

/* In $TMPDIR, or else in /tmp. */
FILE *spool_create(struct error *error);
/* Closes `spool`, and maps what was written. */
bool spool_map(FILE *spool, struct mapped_file *file, struct error *error);

/*
 * file_map() that also takes a pipe, /dev/crash_tmc_*, and "-" for standard input. Unless `magic` is NULL, a
 * pipe that does not begin with it is read no further, so that a wrong one cannot fill the disk.
 */
bool input_map(const char *path, const char *magic, struct mapped_file *file, struct error *error);
