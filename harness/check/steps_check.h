// SPDX-License-Identifier: GPL-2.0-or-later
/* The facts and the judge of the cases that play a list of steps. */
#pragma once

#include "harness/test/evidence.h"
#include "harness/test/outcome.h"

/* The label of each step `trace` is this and a number. */
#define STEP_TRIAL "trace-"

struct steps_facts {
	long long taken, passed_over, races, holds, traces;
};

extern const struct fact_table steps_facts_table;

struct steps_facts *steps_facts_of(const struct evidence *evidence);
void judge_steps(const struct evidence *evidence, struct outcome *outcome);
