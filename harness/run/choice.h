// SPDX-License-Identifier: GPL-2.0-or-later
/* From the words on the command line, and from --rerun, to a selection of tests. */
#pragma once

#include "harness/run/plan.h"

/* Takes a case's name, a test's name, or a pattern for either. The word has to outlive the selection. */
bool choice_add_word(struct selection *selection, char *word, struct error *error);
/* The file of --steps, which chooses the case that plays it. */
bool choice_add_steps(struct selection *selection, const char *path, struct error *error);
/*
 * Narrows the selection to what failed in `run`, and what that run did not get to. Call it after the last
 * word. The caller owns the names, which have to outlive the selection.
 */
json_t *choice_add_rerun(struct selection *selection, const json_t *run);
/* False if a pattern matches no test of this machine, or a test to be run again is gone. */
bool choice_check(const struct plan *plan, struct error *error);
