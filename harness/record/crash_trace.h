// SPDX-License-Identifier: GPL-2.0-or-later
/* Trace that a TMC's driver saves in reserved memory at a panic, and offers in /dev after the restart. */
#pragma once

#include "harness/machine/panic_note.h"
#include "harness/test/case.h"

#define NO_CRASH_TRACE "the kernel saves no trace at a panic"

/* By the firmware's word, so that no mistake of the driver can hide it. */
bool sink_has_crash_memory(const struct device *sink);
/* Only a kernel from before the feature may. */
bool kernel_lacks_crash_trace(const struct device *sink);

/*
 * Runs a workload into each such sink that can capture beside the others, leaves them capturing, and adds
 * them to the note. False after abandoning the evidence, or after a wrong observation.
 */
bool crash_trace_start(const struct test *test, struct panic_note *note, struct evidence *evidence);

bool crash_trace_is_offered(const struct device *sink);
/* Makes what the test's sink has saved the main trial. */
void crash_trace_collect(const struct test *test, const struct noted_sink *noted, struct evidence *evidence);
