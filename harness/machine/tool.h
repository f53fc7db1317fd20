// SPDX-License-Identifier: GPL-2.0-or-later
/* Another program's run as evidence. */
#pragma once

#include "harness/test/evidence.h"

#define TOOL_NOT_FOUND (-1)

/*
 * Runs `argv` from PATH on our CPUs, with no shell. Its output becomes the file NAME.txt, and its exit status
 * and complaints one of the evidence's tools. Returns the status, which is 128 and more for a signal.
 */
int tool_run(struct evidence *evidence, const char *name, const char *const *argv);
/* What it printed, NUL-terminated, for the caller to free; NULL if it failed. Nothing goes into the evidence.
 */
char *tool_output(const char *const *argv, size_t *size);
