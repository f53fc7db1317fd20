// SPDX-License-Identifier: GPL-2.0-or-later
/* A saved run for other readers than TAP's. Each report comes to the same verdict as run_status(). */
#pragma once

#include "results/results.h"

void junit_write(FILE *out, const json_t *run);
void lava_write(FILE *out, const json_t *run);
void html_write(FILE *out, const json_t *run);
/* With a `build_id` of NULL, it also describes the kernel as a checkout and a build. */
void kcidb_write(FILE *out, const json_t *run, const char *origin, const char *build_id);

/* One result for LAVA, flushed. */
void lava_signal(FILE *out, const json_t *result);
