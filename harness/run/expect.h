// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What a lab knows about its board, from `run --expect FILE`. One declaration a line:
 *
 *	skip       *.cpu3                  the CPU is offline
 *	xfail      wrap.cpu3  stage=flags  TRBE erratum
 *	unchecked  *  stage=kernel-log     we may not read it
 *	no-tracer  1,3,5-7                 SMT siblings
 *	bug        cti-left-enabled        our kernel lacks the fix
 *	require    perf-tool
 *
 * Every function takes NULL for a run without such a file.
 */
#pragma once

#include "harness/test/stage.h"

struct expectations;

/* NULL on an unreadable file or a bad line, which the error names. */
struct expectations *expect_load(const char *path, struct error *error);
void expect_free(struct expectations *expectations);

/* The reason declared for a test that failed at all these stages, or NULL. With no stage, any xfail counts.
 */
const char *expect_failure(const struct expectations *expectations, const char *test,
			   const struct stage_set *failed);
/* Whether a line fits the result's name and reason. If none does, `near_miss` is one with the name, or zero.
 */
bool expect_skip(const struct expectations *expectations, const json_t *result, size_t *near_miss);
bool expect_unchecked(const struct expectations *expectations, const json_t *result, enum stage stage);
/* Whether the test has to run in full, even if it does not apply or the machine lacks what it needs. */
bool expect_requires(const struct expectations *expectations, const char *test);
/* Whether this kernel is declared to have the known bug, whatever its version. */
bool expect_bug(const struct expectations *expectations, const char *name);
bool expect_no_tracer(const struct expectations *expectations, int cpu);

/* A TAP comment for each pattern that matches none of the run's results, unless the run is partial. */
void expect_note_unmatched(FILE *out, const struct expectations *expectations, const json_t *run);

/* Writes the file that would make the run pass --strict. Returns how many failures no line can declare. */
size_t expect_draft(FILE *out, const json_t *run);
