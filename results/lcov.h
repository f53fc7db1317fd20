// SPDX-License-Identifier: GPL-2.0-or-later
/* The lines that ran in any of several driver checks, from the coverage.info of each. */
#pragma once

#include "results/results.h"

#define LCOV_FILE "coverage.info"

/* `files` has under each file's name, and then each line's number, whether the line ran. */
bool lcov_add(json_t *files, const char *path, struct error *error);
bool lcov_save(json_t *files, const char *path, struct error *error);
