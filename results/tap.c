// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * TAP in the kernel's dialect. Its readers agree only on "ok", "not ok" and SKIP, so those alone decide
 * whether a result is green, and the other directives merely refine it. That rules out TAP's own "not ok #
 * TODO" for an expected failure, which Linaro's parser counts as failed.
 */
#include <errno.h>
#include <stdarg.h>
#include <string.h>
#include <termios.h>

#include "base/masking.h"
#include "base/text.h"
#include "results/results.h"

static const char *const directives[VERDICT_COUNT] = {
	[VERDICT_SKIP] = "SKIP",   [VERDICT_ERROR] = "ERROR", [VERDICT_TIMEOUT] = "TIMEOUT",
	[VERDICT_XFAIL] = "XFAIL", [VERDICT_XPASS] = "XPASS",
};

void console_put_text(FILE *out, const char *text)
{
	autofree char *masked = text_masked(text);

	text_put_line(out, console_shows_private() ? text : masked);
}

void console_flush(FILE *out)
{
	fflush(out);

	/* tcdrain() fails on all but a terminal, and must not hide why a write failed. */
	int write_errno = errno;

	tcdrain(fileno(out));
	errno = write_errno;
}

/* Readers of nested TAP strip the "# " and parse what is left. */
static bool would_parse_as_tap(const char *text)
{
	static const char *const openings[] = { "ok", "not ok", "1..", "Bail out!", "TAP version", "#" };

	text += strspn(text, " ");
	for (size_t i = 0; i < ARRAY_SIZE(openings); i++)
		if (text_starts_with(text, openings[i]))
			return true;
	return false;
}

void tap_plan(FILE *out, size_t tests)
{
	fprintf(out, "TAP version 13\n1..%zu%s\n", tests, tests ? "" : " # SKIP nothing to test");
	console_flush(out);
}

void tap_comment(FILE *out, const char *format, ...)
{
	autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = xstrdup(format);
	va_end(arguments);
	fputs(would_parse_as_tap(text) ? "# | " : "# ", out);
	console_put_text(out, text);
	fputc('\n', out);
	console_flush(out);
}

void tap_fact(void *out, const char *label, const char *text)
{
	fprintf(out, "#   %s: ", label);
	console_put_text(out, text);
	fputc('\n', out);
}

void tap_result(FILE *out, size_t number, const json_t *result)
{
	autofree char *name = result_plain_name(result);
	enum verdict verdict = result_verdict(result);
	const char *reason = member_text(result, "reason");

	fprintf(out, "%sok %zu %s", verdict_is_failure(verdict) ? "not " : "", number, name);
	if (directives[verdict])
		fprintf(out, " # %s", directives[verdict]);
	if (directives[verdict] && *reason) {
		fputc(' ', out);
		console_put_text(out, reason);
	}
	fputc('\n', out);
	result_facts(result, tap_fact, out);
	console_flush(out);
}

void tap_suspects(FILE *out, const json_t *run)
{
	json_t *suspect;
	size_t i;

	json_array_foreach(json_object_get(run, "suspects"), i, suspect) {
		tap_comment(out, "Suspect %zu: %s", i + 1, member_text(suspect, "message"));
		suspect_facts(suspect, tap_fact, out);
	}
}

void tap_account(FILE *out, const json_t *run)
{
	size_t parts = json_array_size(json_object_get(run, "account"));

	if (parts)
		tap_comment(out, "Account of the machine's %zu part%s:", parts, parts == 1 ? "" : "s");
	account_facts(run, tap_fact, out);
}

/* Plain trace stayed away, or another CPU's came in its place. */
static bool looks_miswired(const json_t *run, const json_t *results)
{
	json_t *result;
	size_t i;

	json_array_foreach(results, i, result) {
		const char *stage = member_text(result, "stage");

		if (result_verdict(result) == VERDICT_FAIL &&
		    strcmp(member_text(result, "case"), run_route_case(run)) == 0 &&
		    (strcmp(stage, "data") == 0 || strcmp(stage, "id") == 0 ||
		     text_starts_with(member_text(result, "message"), "the trace ends early")))
			return true;
	}
	return false;
}

static void put_routes(FILE *out, const json_t *run, const json_t *results)
{
	size_t i, routes = 0, passed = 0;
	json_t *result;

	json_array_foreach(results, i, result) {
		/* On a board without a tracer, the case's one skip stands for no route. */
		if (strcmp(member_text(result, "case"), run_route_case(run)) != 0 ||
		    (result_verdict(result) == VERDICT_SKIP &&
		     result_skip_kind(result) == SKIP_NOT_APPLICABLE))
			continue;
		routes++;
		passed += result_verdict(result) == VERDICT_PASS;
	}
	if (routes)
		tap_comment(out, "Routes: %zu of %zu passed", passed, routes);
}

static void put_gap(void *out, const char *label, const char *text)
{
	tap_comment(out, "%s: %s", label, text);
}

/* kselftest's line has no column for time-outs; they count as errors. */
static void put_summary(FILE *out, const json_t *run, const json_t *results)
{
	struct totals totals = results_totals(results);

	tap_suspects(out, run);
	if (looks_miswired(run, results))
		tap_comment(out, "A wrong port or CPU in the board's description would fail so too; 'csroute "
				 "discover' "
				 "finds out.");
	tap_account(out, run);
	put_routes(out, run, results);
	gap_facts(run, put_gap, out);
	tap_comment(out, "Totals: pass:%zu fail:%zu xfail:%zu xpass:%zu skip:%zu error:%zu",
		    totals.of[VERDICT_PASS], totals.of[VERDICT_FAIL], totals.of[VERDICT_XFAIL],
		    totals.of[VERDICT_XPASS], totals.of[VERDICT_SKIP],
		    totals.of[VERDICT_ERROR] + totals.of[VERDICT_TIMEOUT]);
}

void tap_summary(FILE *out, const json_t *run)
{
	put_summary(out, run, json_object_get(run, "results"));
}

void tap_write(FILE *out, const json_t *run)
{
	json_auto_t *results = run_reported_results(run);

	tap_plan(out, json_array_size(results));
	run_facts(run, tap_fact, out);
	for (size_t i = 0; i < json_array_size(results); i++)
		tap_result(out, i + 1, json_array_get(results, i));
	put_summary(out, run, results);
}
