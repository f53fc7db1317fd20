// SPDX-License-Identifier: GPL-2.0-or-later
/* The one step that applies the table of known bugs to what a judge and the kernel's log showed. */
#pragma once

#include "harness/test/evidence.h"
#include "harness/test/known_bug.h"
#include "harness/test/outcome.h"

/* Whether the user has said that this machine has the bug, whatever its release. */
bool bug_is_declared(const struct known_bug *bug, const struct software_facts *software);

/*
 * Turns the judge's symptoms and the kernel's log into a verdict. It is xfail only if unfixed bugs explain
 * all that is wrong. Returns the members that name those bugs, for the result.
 */
json_t *excuse_known_bugs(const struct evidence *evidence, struct outcome *outcome);
