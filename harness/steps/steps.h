// SPDX-License-Identifier: GPL-2.0-or-later
/* What a case needs of this folder. It has the facts `steps_facts_table`, and judges with judge_steps(). */
#pragma once

#include "harness/test/case.h"

#define STEPS_ACTIONS (ACTION_SYSFS_SESSION | ACTION_CONFIGURATION | ACTION_ON_EVERY_ROUTE)

/* Each is the whole of a record(). */
void steps_record_text(const char *text, const struct test *test, struct evidence *evidence);
void steps_record_sequence(const struct test *test, struct evidence *evidence);
void steps_record_races(const struct test *test, struct evidence *evidence);

/* For `does_without`: the steps that need hotplug are passed over if the user rules it out. */
unsigned steps_do_without(const struct test *test);
