// SPDX-License-Identifier: GPL-2.0-or-later
/* The folder of `csroute-vboard --check-drivers`, read as one run in which each name starts with its board's.
 */
#pragma once

#include "results/results.h"

#define CHECK_SUMMARY_FILE "summary.json"
#define CHECK_SUMMARY_TEXT_FILE "summary.txt"
#define BREACHES_FILE "breaches.json"
/* The result that stands for the check's own verdict. */
#define CHECK_RESULT "driver-check"

bool is_driver_check(const char *folder);
/* The caller owns the reference. */
json_t *driver_check_load(const char *folder, struct error *error);
