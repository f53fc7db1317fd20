// SPDX-License-Identifier: GPL-2.0-or-later
/* What the step that panics the machine leaves on the disk, for the tests that run after the restart. */
#pragma once

#include "harness/test/evidence.h"

#define PANIC_NOTE "/var/lib/csroute/panic.json"

/* A sink that was capturing, and the workload that it had been given. */
struct noted_sink {
	char *id;
	int cpu;
	long long pid, seed, version, steps, pace;
	long long trace_id, config, capacity;
	bool overfilled;
};

/* The process that was running on a CPU. */
struct noted_task {
	int cpu;
	long long pid; /* zero if another may have taken its place */
};

struct panic_note {
	char *boot, *kernel; /* the kernel's ID of that boot, and its release and build */
	int cpu;             /* the one that panicked */
	VEC(struct noted_sink) sinks;
	VEC(struct noted_task) tasks;
	char *no_report; /* why the CPU debug driver was not asked for one, or NULL */
};

/* With nothing filled in but this boot and this kernel. */
struct panic_note panic_note_start(void);
void panic_note_release(struct panic_note *note);
bool panic_note_is_of_this_kernel(const struct panic_note *note);

/* False after abandoning the evidence. Undoing voids the note, as no panic has followed it. */
bool panic_note_save(const struct panic_note *note, struct evidence *evidence);
/* False unless an earlier boot has left one. A damaged one abandons the evidence. Release it either way. */
bool panic_note_load(struct panic_note *note, struct evidence *evidence);
