// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * One recording of the workload through cs_etm. It goes into the evidence as a perf.data and its facts, which
 * judge_trial() reads. A refusal by the kernel is evidence too.
 */
#pragma once

#include "harness/capture/perf_writer.h"
#include "harness/test/case.h"
#include "harness/workload/predictor.h"

/* Every test that claims an exact path checks at least 4,096 decisions. */
#define LEAST_STEPS (4096 / DECISIONS_PER_STEP)
/* A step's trace is under 60 bytes even with one atom a packet and long addresses. */
#define STEP_BYTES 128
#define STEP_BYTES_WITH_OPTIONS 512

struct trial {
	const char *label;
	const struct test *test;
	/* Optional, in place of the test's route. One workload each, at once; with BIND_TASK, one that hops.
	 */
	route_list routes;
	const struct device *sink; /* NULL for the kernel's choice */
	struct workload workload;

	enum binding binding;
	bool filters_to_workload; /* an address filter keeps other programs out, if the tracer has one */
	bool stays_enabled;       /* from the first burst to the last */
	bool stops_in_reverse;    /* the event that was enabled last is disabled first */
	bool with_kernel, without_user, without_guest, without_host;
	const char *terms;  /* as perf takes them */
	const char *filter; /* as perf's kernel takes it, with a bare @ for the workload's file */

	/* Optional addresses. With the first, the event starts paused. */
	uint64_t resumes_at, pauses_at;
	size_t aux_size;
	bool snapshot, wakes_at_half;

	/* Optional. Both run while the event is enabled. */
	void (*before_burst)(void *context);
	void (*after_burst)(void *context);
	void *context;
};

/* The plain recording of the test's route, in bursts that fit its sink. */
struct trial trial_for(const struct test *test);
/* Chooses bursts that fit the sink at `step_bytes` a step, and that add up to `steps` or more. */
void trial_fit(struct trial *trial, unsigned steps, unsigned step_bytes);
/* So many bursts in one session, which fit the sink together. */
void trial_fit_session(struct trial *trial, unsigned bursts);
/* For a trial about a full sink: one burst that nothing cuts short, and an AUX buffer as large as the sink.
 */
void trial_span_sink(struct trial *trial);
size_t trial_capacity(const struct trial *trial);
/* Whether the kernel would keep away from every excluded device. If not, running the trial leaves the test
 * out. */
bool trial_is_allowed(const struct trial *trial);

/*
 * Returns its facts. If the label was run before, that recording stays in the evidence as one that precedes
 * this, and is judged with it.
 */
struct trial_facts *trial_run(const struct trial *trial, struct evidence *evidence);
/* A record() for the cases that need no more than trial_for(). */
void trial_record_plain(const struct test *test, struct evidence *evidence);
/* How many steps make about `bytes` of trace, going by short recordings like `trial`, which are judged with
 * it. */
unsigned trial_calibrate(const struct trial *trial, size_t bytes, struct evidence *evidence);

/* For a case that gets its trace some other way. Its capture belongs in the file that the facts name. */
struct trial_facts *trial_describe(const struct trial *trial, struct evidence *evidence);
/* The workload's ELF file, which becomes part of the evidence. */
int trial_image(struct evidence *evidence);
void trial_map_workload(struct perf_writer *writer, const struct perf_origin *origin);
