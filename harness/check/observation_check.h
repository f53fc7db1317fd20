// SPDX-License-Identifier: GPL-2.0-or-later
/* Judges what harness/test/observation.h noted. */
#pragma once

#include "harness/test/evidence.h"
#include "harness/test/outcome.h"

/*
 * Returns whether every answer is right. Wrong ones are a symptom at `stage`, so the judge may go on.
 * Evidence with no observation is damaged.
 */
bool judge_observations(const struct evidence *evidence, enum stage stage, struct outcome *outcome);
/*
 * For a test that ends with plain trace unless an answer has shown that the route is stuck. It judges the
 * trace first, since a route that is broken anyway explains more than what it left behind.
 */
void judge_what_is_left(const struct evidence *evidence, enum stage stage, struct outcome *outcome);
/* A sentence with both answers, for the caller to free. */
char *observation_describe(const struct observation *observation);
