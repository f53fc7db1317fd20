// SPDX-License-Identifier: GPL-2.0-or-later
/* A PMU's event terms. Their bit positions differ between kernels, so they are read from format/. */
#pragma once

#include <linux/perf_event.h>
#include <stdint.h>

#include "base/error.h"
#include "harness/capture/perf_attr.h"

#define PMU_FOLDER "/sys/bus/event_source/devices"
#define ETM_PMU "cs_etm"

/* Sets the type and the configuration from terms as perf takes them: "cycacc,sinkid=0x1234". */
bool pmu_configure(const char *pmu, const char *terms, struct perf_event_attr *attr, struct error *error);
/* The same for terms that may lie in config3 or config4, such as cc_threshold. */
bool pmu_configure_all(const char *pmu, const char *terms, struct perf_event_attr *attr,
		       struct attr_extras *extras, struct error *error);

/* Both give zero for a term that the PMU lacks. */
uint64_t pmu_term_value(const char *pmu, const char *term, const struct perf_event_attr *attr);
uint64_t pmu_term_maximum(const char *pmu, const char *term);
