// SPDX-License-Identifier: GPL-2.0-or-later
/* Judges what harness/test/observation.h noted. */
#pragma once

#include "harness/test/evidence.h"
#include "harness/test/outcome.h"

/* Fails at `stage` on the first wrong answer, and lists a few more as details. Evidence with none is damaged.
 */
bool judge_observations(const struct evidence *evidence, enum stage stage, struct outcome *outcome);
/* The same, but a known leak and kmemleak's line about it are excused if its signs are all that is wrong. */
bool judge_leak_observations(const struct evidence *evidence, enum stage stage, enum known_bug bug,
			     bool (*is_sign_of_bug)(const char *what), struct outcome *outcome);
/* For a test that made exercise_refusals(), once all else is judged: excuses the line that one of them logs.
 */
void allow_refusal_warning(struct outcome *outcome);
