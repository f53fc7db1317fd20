// SPDX-License-Identifier: GPL-2.0-or-later
/* One attempt at a test: record and judge in a process of its own, undo its changes, read the kernel's log.
 */
#pragma once

#include <time.h>

#include "harness/run/cpu_watch.h"
#include "harness/run/handover.h"
#include "harness/run/kernel_log.h"
#include "harness/test/case.h"

#define DRIVERS_STUCK "the kernel has oopsed, and the drivers no longer answer; reboot the machine"

/* What lasts from one attempt to the next, through a whole run. */
struct run_state {
	uint64_t seed;
	const struct software_facts *software;
	struct kernel_log log;
	long long quiet_from; /* when the kernel will have had its say on the last recording */
	struct error
		not_undone; /* the last change that would not come back; later tests are not blamed for it */
	bool drivers_are_stuck; /* whoever writes to them would wait for ever */
};

struct attempt {
	struct test test; /* with the pace and shrink to use */
	unsigned repeat;  /* from zero */
	unsigned seconds;
	struct timespec deadline;
};

/* Fills in the judge's outcome, and returns the evidence with the kernel's log. NULL if a signal came first.
 */
struct evidence *attempt_run(struct run_state *state, struct attempt *attempt, struct outcome *outcome);
/* Evidence that says no more than which test it is. */
struct evidence *attempt_blank_evidence(const struct run_state *state, const struct attempt *attempt);

/*
 * The rest are the steps of attempt_run(), for attempts that overlap. A worker is the process that records
 * and judges. All zero is one that has not started.
 */
struct worker {
	struct handover *handover;
	pid_t pid;
	unsigned attempts;
	bool stays;     /* it waits for another attempt after this one */
	cpu_watch cpus; /* of the attempt under way */
	struct error error;
};

/*
 * Gives the attempt to the worker, whose process starts now unless it is left from an earlier attempt. The
 * process moves to `judging_cpus` once it has recorded, unless that is NULL.
 */
void attempt_start(const struct run_state *state, struct attempt *attempt, struct worker *worker,
		   const struct cpus *judging_cpus);
/*
 * NULL while the attempt goes on. The evidence lacks the kernel's log. Only a worker that stays and has seen
 * a pass keeps its process.
 */
struct evidence *attempt_collect(const struct run_state *state, const struct attempt *attempt,
				 struct worker *worker, struct outcome *outcome);
/* Ends the process, if there is one. */
void worker_dismiss(struct worker *worker);
/* Gives the machine those of the evidence's log lines that are somebody else's bug beside a good test. */
void attempt_sort_log(struct run_state *state, struct evidence *evidence, const struct outcome *outcome);
/* The kernel frees a session's route from a work queue, so its last log lines come after the recording. */
void attempt_note_recording_over(struct run_state *state);
void attempt_await_late_log(const struct run_state *state);
