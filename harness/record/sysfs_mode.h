// SPDX-License-Identifier: GPL-2.0-or-later
/* Tracing without perf, through enable_sink and enable_source. Every change goes through undo.h. */
#pragma once

#include "harness/record/trial.h"

/* ns_exlevel_vinst has a bit for each exception level that is not to be traced. */
#define WITHOUT_EL1_AND_EL2 "0x6"

bool route_has_sysfs_mode(const struct route *route);
/* What the sink's file in /dev holds, for the caller to free; or NULL and errno. `read_size` may be zero. */
char *sysfs_read_sink(const struct device *sink, size_t read_size, size_t *size);

/* The rest return false after abandoning the evidence. */

/* Whether nobody else uses sysfs mode, which would send our trace to their sink. */
bool sysfs_is_idle(const struct topology *topology, struct evidence *evidence);
/* Traces user space on the route, with plain settings, until the changes are undone. */
bool sysfs_hold(const struct route *route, struct evidence *evidence);
/* The same with the settings that the caller has given the tracer. */
bool sysfs_hold_as_set(const struct route *route, struct evidence *evidence);
bool sysfs_release(struct evidence *evidence);

/* An enabled configuration, such as autofdo, would shape every session of sysfs mode. */
bool sysfs_disable_configurations(struct evidence *evidence);
/*
 * Clears the tracer's filters and options, on a kernel where that is safe. Undoing clears them again, and the
 * user's come back when the run ends.
 */
bool sysfs_make_plain(const struct device *tracer, struct evidence *evidence);
/* The same for a test that goes on to set filters, and so has to skip where they cannot be cleared. */
bool sysfs_reset_tracer(const struct device *tracer, struct evidence *evidence);
/* Keeps other programs out of the trace of a tracer that was reset. */
bool sysfs_keep_to_workload(const struct device *tracer, struct evidence *evidence);
/* For a test that finds sysfs mode idle: resets its tracer, and enables its sink. */
bool sysfs_prepare(const struct test *test, struct evidence *evidence);

/* All zero reads the sink once, when its sources are disabled. The hooks get the trial's context. */
struct sysfs_plan {
	size_t read_size; /* of each read(); zero for all that the sink holds */
	bool reads_while_running;
	bool is_running; /* the caller has enabled the source, and has noted how to undo that */
	bool wraps;      /* so an ETR keeps a buffer that is too small */
	void (*between_sources)(void *context);
	void (*during_workload)(void *context);
	void (*after_read)(void *context);
};

bool sysfs_trial_follow(const struct trial *trial, const struct sysfs_plan *plan, struct evidence *evidence);
/* Like trial_run() for a route whose sink is enabled already, reading the trace back through /dev. */
bool sysfs_trial_run(const struct trial *trial, struct evidence *evidence);
/*
 * An SMB keeps what sysfs mode traced until it is read, and would hand it to the next session. Other sinks
 * start afresh. `folder` is where the sink's device file lies.
 */
bool sysfs_discard_trace(const struct device *sink, const char *folder, struct evidence *evidence);
