// SPDX-License-Identifier: GPL-2.0-or-later
/* Short sessions of every sort on one route, for the cases that ask what the drivers are left holding. */
#pragma once

#include "harness/record/observation.h"
#include "harness/record/occasion.h"
#include "harness/record/trial.h"

/* One short burst on the test's route, under a label that no judge looks at. */
struct trial trial_brief(const struct test *test);

/* A TMC keeps the buffer of a sysfs session until its file has been opened and closed, and an SMB its trace
 * until that is read. */
void exercise_release_buffer(const struct device *sink);

/* Sessions that work: through perf on a CPU, on a thread and with a configuration, and through sysfs. */
void exercise_sessions(const struct test *test, struct evidence *evidence);
/*
 * Sessions that the drivers must refuse, some when part of the path is enabled already. Observes each
 * refusal. No device that has a helper refuses here: its helper is enabled by then, so the next three test
 * that apart.
 */
void exercise_refusals(const struct test *test, struct evidence *evidence);
/* The tracer refuses, when the sink and every link are enabled. */
void exercise_source_refusals(const struct test *test, struct evidence *evidence);
/* Sysfs mode asks for the sink during a perf session. */
void exercise_sink_in_use(const struct test *test, struct evidence *evidence);
/* Sessions through each TMC on the route that has a helper, while it is being read. */
void exercise_helped_readers(const struct test *test, struct evidence *evidence);
bool exercise_has_helped_reader(const struct test *test);

/* These observe, and return whether it is safe to record again. A CATU that stayed on writes to freed pages.
 */
bool exercise_catu_is_idle(const struct occasion *occasion, struct evidence *evidence);
bool exercise_sysfs_still_starts(const struct occasion *occasion, struct evidence *evidence);
