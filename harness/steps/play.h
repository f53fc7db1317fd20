// SPDX-License-Identifier: GPL-2.0-or-later
/* Takes a list's steps on the machine, and observes whatever differs from the statement. */
#pragma once

#include "harness/steps/statement.h"

/* Fills in the lines of a list that has only its cast. It is to keep clear of the hazards in `avoided`. */
typedef void step_list_writer(struct step_list *list, const struct traits *traits, unsigned avoided,
			      uint64_t seed);

/* `write` is NULL for a list that has its lines. */
void step_list_play(struct step_list *list, step_list_writer *write, const struct test *test,
		    struct evidence *evidence);
