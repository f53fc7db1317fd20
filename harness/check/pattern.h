// SPDX-License-Identifier: GPL-2.0-or-later
/* What the bytes of a damaged trace have in common. */
#pragma once

#include "harness/capture/capture.h"
#include "harness/test/outcome.h"

#define PATTERN_DETAIL "pattern: "

/* Adds a detail that starts with PATTERN_DETAIL if all bytes are the same or a data bit is stuck. */
void describe_damage(const struct capture *capture, struct outcome *outcome);
/*
 * The index of the first fragment that ends in bytes which were never written, as many as it would lack if
 * the driver had copied it to the place of that CPU's fragment before. Zero if there is none.
 */
size_t first_unwritten_fragment(const struct capture *capture);
