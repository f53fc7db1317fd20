// SPDX-License-Identifier: GPL-2.0-or-later
/* A PTT event as the hisi_ptt driver wants it, and the command that makes traffic for it. */
#pragma once

#include "harness/decode/ptt/ptt.h"
#include "harness/record/pmu_recording.h"
#include "harness/source/ptt/ptt.h"

/* One type at a time, as outbound tracing requires. */
struct ptt_stream {
	enum stage stage; /* which also names its recording */
	enum tlp_class class;
	bool outbound;
};

#define PTT_STREAMS 6
extern const struct ptt_stream ptt_streams[PTT_STREAMS];

/* In perf's syntax, for the caller to free. */
char *ptt_terms(const struct ptt_filter *filter, const struct ptt_stream *stream, bool long_entries);
/* For no task, and with no exclude bit, since the driver refuses both. */
struct recorder_setup ptt_setup(const struct ptt_pmu *pmu);

/* The first and last ID that `filter` stands for. False for a root port with no device below it. */
bool ptt_filter_ids(const char *sysfs, const struct ptt_filter *filter, uint16_t *first, uint16_t *last);

/* Runs `command` in a shell with CSROUTE_PTT_DEVICE set and its output on `log`. Returns the shell's status.
 */
int ptt_stimulate(const char *command, const struct ptt_filter *filter, int log);
