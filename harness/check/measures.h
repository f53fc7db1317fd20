// SPDX-License-Identifier: GPL-2.0-or-later
/* Lengths in cycles that a trace shows, such as the distances between its timestamps. */
#pragma once

#include <stdint.h>

#include "base/alloc.h"

typedef VEC(uint64_t) measure_list;

/*
 * The length that three quarters of them do not exceed, or zero if there are none. Interrupts and the like
 * cut some short, and a stall draws a few out. It sorts the list.
 */
uint64_t measures_usual(measure_list *measures);
