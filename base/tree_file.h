// SPDX-License-Identifier: GPL-2.0-or-later
/* A file with a flattened device tree: bare, gzipped, or as the only one in a FIT image. */
#pragma once

#include "base/error.h"

/* The tree, which libfdt has found sound, for the caller to free. */
void *tree_file_read(const char *path, struct error *error);
