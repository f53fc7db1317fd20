// SPDX-License-Identifier: GPL-2.0-or-later
/* What a lab says about a run, as the object "labels" of results.json. */
#pragma once

#include "results/results.h"

/* Tells one machine from another of the same model. */
#define BOARD_LABEL "board"
/* Names the line of kernels, where the release alone does not. */
#define KERNEL_LABEL "kernel"
/* Its lines are labels for every run on this machine. */
#define LABELS_FILE "/etc/csroute/labels"

/* Takes KEY=VALUE. The error says what is wrong with it, and not where it came from. */
bool labels_add(json_t *labels, const char *text, struct error *error);
/* Adds those of the file whose keys `labels` lacks. A file that does not exist has none. */
bool labels_add_defaults(json_t *labels, const char *path, struct error *error);

/* "" if the run has no such label. */
const char *run_label(const json_t *run, const char *key);
const char *run_model(const json_t *run);
const char *run_kernel(const json_t *run);
