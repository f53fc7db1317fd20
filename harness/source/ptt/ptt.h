// SPDX-License-Identifier: GPL-2.0-or-later
/* HiSilicon's PCIe Tune and Trace device. It belongs to no CPU, and writes to memory by itself. */
#pragma once

#include "harness/decode/ptt/ptt.h"
#include "harness/source/source.h"

extern const struct source ptt_source;
/* Each filter, and then each PTT as a whole. */
extern const struct subject each_ptt_filter;

/* NULL for a test of the whole PTT. */
const struct ptt_filter *test_ptt_filter(const struct test *test);
const struct ptt_pmu *test_ptt_pmu(const struct test *test);
