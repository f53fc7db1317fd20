// SPDX-License-Identifier: GPL-2.0-or-later
/* Prints a run among its own TAP, as comments from which `csroute extract` rebuilds its folder. */
#pragma once

#include "results/results.h"

/* The subfolder of a test's evidence that holds what anybody may see of it. */
#define CONSOLE_COPY "console"

struct embedder;

/* Prints what `run` has before its first test. `limit` is how many bytes of the console evidence may take. */
struct embedder *embed_begin(FILE *out, const json_t *run, const char *folder, size_t limit);

/* All of these do nothing for NULL. */
void embed_running(struct embedder *embedder, const json_t *names);
/* With a failure's CONSOLE_COPY, or under --show-private with its evidence, if all of that fits. */
void embed_result(struct embedder *embedder, size_t index, const json_t *result);
void embed_end(struct embedder *embedder, const json_t *run);
void embed_close(struct embedder *embedder);
