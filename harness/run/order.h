// SPDX-License-Identifier: GPL-2.0-or-later
/* Other orders for a plan's tests than that of their cases. */
#pragma once

#include "harness/source/scope.h"

/* Puts side by side the tests that can record at the same time. */
void order_for_rounds(test_list *tests, const struct topology *topology);
/* Puts first the tests that show most that is new, for a run that may not have time for all. */
void order_for_coverage(test_list *tests);
/* The lowest rank first. Tests of the same rank keep their order. */
void order_by_rank(test_list *tests, const size_t *ranks);
