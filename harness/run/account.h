// SPDX-License-Identifier: GPL-2.0-or-later
/* The account that ends a run: each part of the machine, whether it was tested, and why not. */
#pragma once

#include "harness/run/plan.h"

/* The "account" member of results.json. `results` are those of the plan's first `finished` tests. */
json_t *account_create(const struct plan *plan, const json_t *results, size_t finished);

/*
 * The same in two steps, of which the second needs no machine. In the outline, a part has its status already
 * or a list of "tests", which are places in the plan. `results` has a null for each that was not reached.
 */
json_t *account_outline(const struct plan *plan);
json_t *account_settle(const json_t *outline, const json_t *results);
