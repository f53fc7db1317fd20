// SPDX-License-Identifier: GPL-2.0-or-later
/* A submission to KernelCI's database, in version 5.3 of its schema. */
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "base/random.h"
#include "base/text.h"
#include "results/labels.h"
#include "results/report.h"

/* In characters, which are never more than bytes. */
#define LONGEST_EXCERPT 16384
#define SUITE "csroute"

/* As in JUnit, an expected failure is neither green nor red. */
static const char *const statuses[VERDICT_COUNT] = {
	[VERDICT_PASS] = "PASS",   [VERDICT_FAIL] = "FAIL",     [VERDICT_SKIP] = "SKIP",
	[VERDICT_ERROR] = "ERROR", [VERDICT_TIMEOUT] = "ERROR", [VERDICT_XFAIL] = "SKIP",
	[VERDICT_XPASS] = "PASS",
};

/* The database takes a second submission of an id as an update, so the same input has to give the same id. */
static json_t *id_of(const char *origin, const json_t *what)
{
	autofree char *text = json_dumps(what, JSON_SORT_KEYS | JSON_COMPACT);
	uint64_t hash = 0;

	for (const char *at = text; *at; at++)
		hash = random_next(&(uint64_t){ hash ^ (unsigned char)*at });
	return json_sprintf("%s:" SUITE "-%016" PRIx64, origin, hash);
}

/* A path's parts are not empty. */
static json_t *path_of(const json_t *result)
{
	autofree char *name = result_plain_name(result);

	for (char *at = name; *at; at++)
		if (*at == '.' && (at == name || !at[1] || at[1] == '.'))
			*at = '_';
	return json_sprintf(SUITE ".%s", name);
}

static void put_fact(void *out, const char *label, const char *text)
{
	fprintf(out, "%s: %s\n", label, text);
}

static json_t *optional_text(const char *text)
{
	return *text ? json_text(text) : NULL;
}

static json_t *excerpt_of(const json_t *result)
{
	autofree char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	result_facts(result, put_fact, out);
	fclose(out);
	if (size >= LONGEST_EXCERPT - 2)
		text[LONGEST_EXCERPT - 2] = '\0';
	return optional_text(text);
}

static json_t *start_of(const json_t *run)
{
	const char *end = strptime(member_text(run, "started"), "%Y-%m-%dT%H:%M:%SZ", &(struct tm){ 0 });

	return end && !*end ? json_string(member_text(run, "started")) : NULL;
}

static json_t *test_of(const json_t *suite, const json_t *result, size_t number)
{
	autofree char *summary = result_summary(result);
	const json_t *milliseconds = json_object_get(result, "milliseconds");

	return json_pack("{s:o, s:O, s:O, s:O, s:o, s:s, s:o*, s:o*, s:o*, s:{s:s}}", "id",
			 json_sprintf("%s-%zu", member_text(suite, "id"), number), "build_id",
			 json_object_get(suite, "build_id"), "origin", json_object_get(suite, "origin"),
			 "environment", json_object_get(suite, "environment"), "path", path_of(result),
			 "status", statuses[result_verdict(result)], "comment", optional_text(summary),
			 "log_excerpt", excerpt_of(result), "duration",
			 json_is_number(milliseconds) ? json_real(json_number_value(milliseconds) / 1000)
						      : NULL,
			 "misc", "verdict", verdict_name(result_verdict(result)));
}

static const char *status_of_run(const json_t *run, const json_t *results)
{
	enum status status = run_status(run);

	if (status != STATUS_FAILED)
		return statuses[status == STATUS_OK ? VERDICT_PASS : VERDICT_SKIP];
	return statuses[results_totals(results).of[VERDICT_FAIL] ? VERDICT_FAIL : VERDICT_ERROR];
}

static json_t *suspects_of(const json_t *run)
{
	json_auto_t *messages = json_array();
	json_t *suspect;
	size_t i;

	json_array_foreach(json_object_get(run, "suspects"), i, suspect)
		json_array_append_new(messages, json_sprintf("suspect: %s", member_text(suspect, "message")));

	autofree char *list = list_text(messages, SIZE_MAX);

	return optional_text(list);
}

static json_t *environment_of(const json_t *run)
{
	json_t *labels = json_object_get(run, "labels");

	return json_pack("{s:o*, s:{s:b, s:O*}}", "comment", optional_text(run_model(run)), "misc", "virtual",
			 member_flag(json_object_get(run, "system"), "virtual"), "labels", labels);
}

/* All that a run knows of its kernel is what uname says. Returns the build's id. */
static json_t *add_build(json_t *submission, const json_t *run, const char *origin)
{
	const char *build = member_text(json_object_get(run, "system"), "kernel_build");
	json_auto_t *kernel = json_pack("[s, s]", run_kernel(run), build);
	json_t *id = id_of(origin, kernel);

	json_object_set_new(submission, "checkouts",
			    json_pack("[{s:O, s:s, s:o, s:b}]", "id", id, "origin", origin, "comment",
				      json_sprintf("Linux %s", run_kernel(run)), "valid", true));
	json_object_set_new(submission, "builds",
			    json_pack("[{s:O, s:O, s:s, s:s, s:s, s:o*}]", "id", id, "checkout_id", id,
				      "origin", origin, "architecture", "arm64", "status", "PASS", "comment",
				      optional_text(build)));
	return id;
}

void kcidb_write(FILE *out, const json_t *run, const char *origin, const char *build_id)
{
	json_auto_t *results = run_reported_results(run);
	json_auto_t *submission = json_pack("{s:{s:i, s:i}}", "version", "major", 5, "minor", 3);
	json_t *suite = json_pack(
		"{s:o, s:o, s:s, s:o, s:s, s:s, s:o*, s:o*}", "id", id_of(origin, run), "build_id",
		build_id ? json_text(build_id) : add_build(submission, run, origin), "origin", origin,
		"environment", environment_of(run), "path", SUITE, "status", status_of_run(run, results),
		"start_time", start_of(run), "comment", suspects_of(run));
	json_t *tests = json_pack("[o]", suite), *result;
	size_t i;

	json_array_foreach(results, i, result)
		json_array_append_new(tests, test_of(suite, result, i + 1));
	json_object_set_new(submission, "tests", tests);
	json_put(out, submission, JSON_INDENT(1) | JSON_REAL_PRECISION(15));
	fputc('\n', out);
}
