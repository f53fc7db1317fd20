// SPDX-License-Identifier: GPL-2.0-or-later
/* The Statistical Profiling Extension: a unit in each CPU, which writes to memory by itself. */
#pragma once

#include "harness/source/source.h"

extern const struct source spe_source;
extern const struct subject each_spe_cpu;

static inline const struct spe_pmu *test_spe_pmu(const struct test *test)
{
	return test->unit;
}
