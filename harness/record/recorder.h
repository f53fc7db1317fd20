// SPDX-License-Identifier: GPL-2.0-or-later
/* One perf event with an AUX buffer, whatever its PMU. Draining copies what it has to a perf.data. */
#pragma once

#include "harness/capture/perf_writer.h"
#include "harness/test/evidence.h"

struct recorder_setup {
	struct perf_event_attr attr; /* through perf_writer_prepare() */
	struct attr_extras extras;
	pid_t pid;             /* -1 for whatever runs on `cpu` */
	int cpu;               /* -1 to follow `pid` */
	size_t aux_size;       /* rounded up to a power of two, and to two pages */
	size_t least_aux_size; /* if not zero, the locked-memory limit may halve the size down to this */
	size_t data_pages;     /* zero for a few */
	bool wakes_at_half;    /* otherwise when full; a TRBE stops there */
	size_t wakeup_bytes;   /* if not zero, in place of half or full */
	bool snapshot;
	const char *filter;
};

/* The payload of PERF_RECORD_AUX_OUTPUT_HW_ID. */
struct hardware_id {
	int cpu;
	uint8_t trace_id;
	bool names_sink;
	uint32_t sink_hash;
};

struct recorder {
	int fd;
	uint64_t id;
	struct attr_extras extras; /* for the file that it drains into */
	size_t aux_size;
	pid_t tid; /* whose trace the file says it is; the setup's pid, or zero for each record's own */

	/* Of all drains so far. */
	uint64_t bytes, flags, lost_records;
	uint64_t aux_peak; /* the most that the buffer held */
	VEC(struct hardware_id) hardware_ids;

	struct perf_event_mmap_page *control;
	uint8_t *aux;
	bool snapshot;
	int switch_errno;
};

/* The event starts disabled. NULL if refused, and then `*refusal` is a new one that says why. */
struct recorder *recorder_open(const struct recorder_setup *setup, struct refusal **refusal);
/* The same, for a caller that needs only the errno. That is zero if the event opens. */
struct recorder *recorder_try(const struct recorder_setup *setup, int *errnum);
/* A new refusal if the kernel has ever refused to enable or disable the event, else NULL. */
struct refusal *recorder_switch_refusal(const struct recorder *recorder);
void recorder_enable(struct recorder *recorder);
void recorder_disable(struct recorder *recorder);
/* In snapshot mode, only once and only when disabled. Returns the flags of the AUX records it saw. */
uint64_t recorder_drain(struct recorder *recorder, struct perf_writer *writer);
void recorder_close(struct recorder *recorder);

struct refusal *refusal_create(enum refused_step step, int errnum);

size_t recorder_round_size(size_t aux_size);
/* Zero if the kernel does not say. */
uint64_t cpu_midr(int cpu);
/* Whether errata make the TRBE's driver shorten the buffer on that core. */
bool cpu_has_trbe_errata(int cpu);
