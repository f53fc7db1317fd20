// SPDX-License-Identifier: GPL-2.0-or-later
/* The result model. A run and its results are the JSON objects of results.json. */
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "base/error.h"

enum verdict {
	VERDICT_PASS,
	VERDICT_FAIL,  /* the board is wrong */
	VERDICT_SKIP,  /* enum skip_kind says why */
	VERDICT_ERROR, /* we could not test */
	VERDICT_TIMEOUT,
	VERDICT_XFAIL,
	VERDICT_XPASS,
};

/* Why a test, or one check of a test, was not made. The gravest comes first. */
enum skip_kind {
	SKIP_UNTESTED,   /* it should have been made; --strict fails it */
	SKIP_UNMET_NEED, /* the machine lacks a program, a kernel option or a condition such as an idle CPU */
	SKIP_NOT_APPLICABLE, /* this hardware has nothing for it, and no broken driver could make it seem so
			      */
	SKIP_KINDS,
};

/* Ends with NULL. */
extern const char *const skip_kind_names[];

#define VERDICT_COUNT (VERDICT_XPASS + 1)
#define RESULTS_FORMAT 1
#define RESULTS_FILE "results.json"
/* The names of results that belong to no test. */
#define MACHINE_LOG_RESULT "kernel-log"
#define INCOMPLETE_RESULT "incomplete"
#define BASELINE_RESULT "baseline"
#define BUDGET_SKIP "--budget left no time for it"
/* The stage of a fail that --strict made of something untested. */
#define STRICT_STAGE_NAME "strict"

const char *verdict_name(enum verdict verdict);
/* A missing or unknown verdict reads as VERDICT_ERROR. */
enum verdict result_verdict(const json_t *result);
bool verdict_is_failure(enum verdict verdict);
void result_set_verdict(json_t *result, enum verdict verdict);
/* The verdict before --expect and --strict had their say. */
enum verdict result_judged(const json_t *result);
/* Why it skipped, also if the policy then failed it. */
const char *result_skip_reason(const json_t *result);
/* Whether the run's options or its --budget kept it from running. */
bool result_was_left_out(const json_t *result);
/* Both give SKIP_UNTESTED where the result names no kind. */
enum skip_kind result_skip_kind(const json_t *result);
enum skip_kind result_unchecked_kind(const json_t *result, const char *stage);
/* Whether it failed only because --strict found something untested. */
bool result_is_strict_failure(const json_t *result);
/* Whether the test opened a path and could not check that data crosses it. */
bool result_proves_no_data(const json_t *result);
/* Whether it failed beside other tests, and not when it was repeated alone. */
bool result_failed_only_in_parallel(const json_t *result);
void result_add_detail(json_t *result, const char *format, ...) PRINTF(2);
/* The name with '_' for whatever lies outside [A-Za-z0-9_.-], for the caller to free. */
char *result_plain_name(const json_t *result);
/* A new array of the CPUs whose routes the verdict speaks for. Of a test with several, only those known to
 * fail. */
json_t *result_cpus(const json_t *result);
/* Its reason, stage and message on one line, for the caller to free. */
char *result_summary(const json_t *result);

/* A saved run may have been edited, so a member that is missing or of another type reads as "" or `absent`.
 */
const char *member_text(const json_t *object, const char *key);
const char *element_text(const json_t *array, size_t index);
bool member_flag(const json_t *object, const char *key);
json_int_t member_number(const json_t *object, const char *key, json_int_t absent);
/* A new object that holds the elements of `array` under their member `key`. */
json_t *index_by(const json_t *array, const char *key);
/* The strings of `array`, at most `limit` of them and then a count of the rest, for the caller to free. */
char *list_text(const json_t *array, size_t limit);
/* "tmc_etr0 (20070000-etr)" and "etm0 out:0 -> funnel1 in:2", for the caller to free. */
char *device_label(const char *name, const char *id);
char *link_label(const json_t *link);

/* Calls `visit` for each thing that a reader should be told about a run, result or suspect, in order. */
typedef void fact_visitor(void *context, const char *label, const char *text);
void run_facts(const json_t *run, fact_visitor *visit, void *context);
void result_facts(const json_t *result, fact_visitor *visit, void *context);
void suspect_facts(const json_t *suspect, fact_visitor *visit, void *context);

/*
 * Reads and validates one run. `path` is a results.json, its folder, a console's log with one run, or LOG:N
 * for the Nth of several. The caller owns the reference.
 */
json_t *run_load(const char *path, struct error *error);
/* The same, which also takes the folder of a driver check. */
json_t *run_or_check_load(const char *path, struct error *error);
/* That for each of the `count` runs that `path` holds. `name` is what it would take for this one. */
typedef bool run_visitor(void *context, const char *name, json_t *run, size_t count, struct error *error);
bool runs_load(const char *path, run_visitor *visit, void *context, struct error *error);
/* STATUS_OK, STATUS_FAILED (also when incomplete, or worse than its baseline) or STATUS_SKIPPED. */
enum status run_status(const json_t *run);
/* For git bisect, which must not take a test that could not run for a good or a bad kernel. */
enum status run_bisect_status(const json_t *run);
bool run_is_complete(const json_t *run);
/* The names of the tests that were recording when it was saved, as a new array; and the inverse. */
json_t *run_running(const json_t *run);
void run_set_running(json_t *run, const json_t *names);
/* Whether options left tests out. */
bool run_is_partial(const json_t *run);
/* Such a run has the check's summary as its member "driver_check". */
bool run_is_driver_check(const json_t *run);
/* Its member "shard"; NULL unless it is one. */
const json_t *run_shard(const json_t *run);
/*
 * A new array of the results, and one failure more if the run is incomplete or worse than its baseline, so
 * that a reader who only counts results comes to the same verdict as run_status().
 */
json_t *run_reported_results(const json_t *run);

/* The name of the case that has one plain test for each route. */
const char *run_route_case(const json_t *run);

/* What became of one part of the machine, in a run's "account". */
enum part_status {
	PART_PASSED,
	PART_FAILED,
	PART_DECLARED, /* it failed or was not tested, and --expect or the table of known bugs says so */
	PART_UNTESTED,
	PART_UNMET_NEED, /* as in enum skip_kind */
	PART_NOT_APPLICABLE,
	PART_LEFT_OUT, /* by the options */
	PART_NO_CASE,
	PART_STATUSES,
};

const char *part_status_name(enum part_status status);
/* Tells the parts that have each status, and the reasons. */
void account_facts(const json_t *run, fact_visitor *visit, void *context);

/* Counts what was not tested or not checked, in one fact for each kind and reason. */
void gap_facts(const json_t *run, fact_visitor *visit, void *context);

struct totals {
	size_t of[VERDICT_COUNT], failures, all;
};

struct totals results_totals(const json_t *results);

/* Keeps FOLDER/results.json whole and on disk while a run goes on. */
struct journal;

/* Saves `header`'s members (system, topology, seed...) with no result yet. Refuses to overwrite a run. */
struct journal *journal_create(const char *folder, const json_t *header, struct error *error);
/* Adds `result` unless NULL, notes the names of the tests that record now (NULL for none), and saves. */
bool journal_update(struct journal *journal, json_t *result, const json_t *running, struct error *error);
/* Adds `trailer`'s members (suspects...), marks the run complete and saves. */
bool journal_complete(struct journal *journal, const json_t *trailer, struct error *error);
/* The same for a run that stops early, and stays incomplete. */
bool journal_abandon(struct journal *journal, const json_t *trailer, struct error *error);
/* All of that at once, for a run that is over. */
bool run_save(const json_t *run, const char *folder, struct error *error);
/* The run so far; borrowed. */
json_t *journal_run(struct journal *journal);
void journal_close(struct journal *journal);

/* text_put_line() that also masks what is private, unless the user asked to see it. */
void console_put_text(FILE *out, const char *text);
/* fflush() that also waits for a serial line, which would lose its queue if the next test locked the bus. */
void console_flush(FILE *out);

/* TAP, flushed as it goes. */
void tap_plan(FILE *out, size_t tests); /* also the version line */
void tap_comment(FILE *out, const char *format, ...) PRINTF(2);
void tap_result(FILE *out, size_t number, const json_t *result);
/* A fact_visitor whose context is the FILE. */
void tap_fact(void *out, const char *label, const char *text);
void tap_suspects(FILE *out, const json_t *run);
void tap_account(FILE *out, const json_t *run);
/* The suspects, the account and the totals. */
void tap_summary(FILE *out, const json_t *run);
/* All of a saved run. */
void tap_write(FILE *out, const json_t *run);
