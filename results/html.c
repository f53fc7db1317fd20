// SPDX-License-Identifier: GPL-2.0-or-later
/* One page that needs no network and runs no script. */
#include "results/html.h"

#include <stdint.h>
#include <string.h>

#include "results/report.h"

#define FAILURES_SHOWN_OPEN 6

extern const char report_style[];
__asm__(".pushsection .rodata\n"
	"report_style: .incbin \"results/report.css\"\n"
	".byte 0\n"
	".popsection");

const char *verdict_sign(enum verdict verdict)
{
	static const char *const signs[VERDICT_COUNT] = {
		[VERDICT_PASS] = "✓",    [VERDICT_FAIL] = "✗",    [VERDICT_SKIP] = "–",
		[VERDICT_ERROR] = "!",   [VERDICT_TIMEOUT] = "T", [VERDICT_XFAIL] = "(✗)",
		[VERDICT_XPASS] = "(✓)",
	};

	return signs[verdict];
}

/* In a driver check, it lies in the folder of a boot. */
static bool is_plain_folder_name(const char *text)
{
	size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-");

	return length && *text != '.' &&
	       (!text[length] || (text[length] == '/' && is_plain_folder_name(text + length + 1)));
}

static void put_fact(void *out, const char *label, const char *text)
{
	static const char *const verbatim[] = { "repeat", "with perf", "kernel", "detail", "command" };

	for (size_t i = 0; i < ARRAY_SIZE(verbatim); i++) {
		if (strcmp(label, verbatim[i]) == 0) {
			markup(out, "<div><dt>%s</dt><dd><code>%s</code></dd></div>\n", label, text);
			return;
		}
	}
	if (strcmp(label, "evidence") == 0 && is_plain_folder_name(text))
		markup(out, "<div><dt>%s</dt><dd><a href=\"./%s/\">%s</a></dd></div>\n", label, text, text);
	else
		markup(out, "<div><dt>%s</dt><dd>%s</dd></div>\n", label, text);
}

static enum verdict overall_verdict(const json_t *run)
{
	enum status status = run_status(run);

	return status == STATUS_OK ? VERDICT_PASS : status == STATUS_SKIPPED ? VERDICT_SKIP : VERDICT_FAIL;
}

void html_open(FILE *out, const char *title)
{
	markup(out,
	       "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\"/>\n"
	       "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\"/>\n"
	       "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
	       "'unsafe-inline'\"/>\n"
	       "<title>csroute: %s</title>\n",
	       title);
	fprintf(out, "<style>\n%s</style>\n</head>\n<body>\n", report_style);
}

static void put_opening(FILE *out, const json_t *run, const json_t *results)
{
	static const char *const headlines[] = {
		[VERDICT_PASS] = "Passed", [VERDICT_FAIL] = "Failed", [VERDICT_SKIP] = "Nothing was tested"
	};
	enum verdict overall = overall_verdict(run);
	const char *headline = run_is_complete(run) ? headlines[overall] : "Failed: the run is incomplete";
	struct totals totals = results_totals(results);

	html_open(out, headline);
	markup(out, "<header class=\"%s\"><h1>%s %s</h1>\n<p>%zu test%s", verdict_name(overall),
	       verdict_sign(overall), headline, totals.all, totals.all == 1 ? "" : "s");
	for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
		if (totals.of[verdict])
			markup(out, " · <b>%zu</b> %s", totals.of[verdict], verdict_name(verdict));
	markup(out, "%s</p></header>\n<dl class=\"run\">\n",
	       run_is_partial(run) ? " · options left some tests out" : "");
	run_facts(run, put_fact, out);
	fputs("</dl>\n", out);
}

static void put_suspects(FILE *out, const json_t *suspects)
{
	json_t *suspect;
	size_t i;

	json_array_foreach(suspects, i, suspect) {
		if (i == 0)
			fputs("<h2>Suspects</h2>\n", out);
		markup(out,
		       "<section class=\"card suspect\" id=\"suspect-%zu\"><h3><b class=\"tag\">S%zu</b> "
		       "%s</h3><dl>\n",
		       i + 1, i + 1, member_text(suspect, "message"));
		suspect_facts(suspect, put_fact, out);
		fputs("</dl></section>\n", out);
	}
}

static void put_failures(FILE *out, const json_t *results)
{
	size_t i, shown = 0;
	json_t *result;

	json_array_foreach(results, i, result) {
		enum verdict verdict = result_verdict(result);
		const char *stage = member_text(result, "stage");

		if (!verdict_is_failure(verdict) && verdict != VERDICT_XFAIL)
			continue;
		if (shown++ == 0)
			fputs("<h2>Failures</h2>\n", out);
		fprintf(out, "<details class=\"card failure\"%s>",
			shown <= FAILURES_SHOWN_OPEN ? " open=\"open\"" : "");
		markup(out,
		       "<summary><span class=\"%s\">%s %s%s%s</span> <b>%s</b> %s</summary><dl "
		       "id=\"result-%zu\">\n",
		       verdict_name(verdict), verdict_sign(verdict), verdict_name(verdict),
		       *stage ? " at " : "", stage, member_text(result, "name"),
		       member_text(result, "reason"), i + 1);
		result_facts(result, put_fact, out);
		fputs("</dl></details>\n", out);
	}
}

static void put_baseline(FILE *out, const json_t *baseline)
{
	json_t *change;
	size_t i;

	if (!json_is_object(baseline))
		return;
	markup(out,
	       "<h2>Against the baseline</h2>\n<p>Regressions: %d. Fixes: %d. Unchanged: %d.</p>\n<table "
	       "class=\"list\">\n",
	       (int)member_number(baseline, "regressions", 0), (int)member_number(baseline, "fixes", 0),
	       (int)member_number(baseline, "unchanged", 0));
	json_array_foreach(json_object_get(baseline, "changes"), i, change) {
		bool regression = json_is_true(json_object_get(change, "regression"));

		markup(out, "<tr><td class=\"%s\">%s%s</td><td>%s</td></tr>\n", regression ? "fail" : "skip",
		       regression ? "✗ " : "", member_text(change, "kind"), member_text(change, "message"));
	}
	fputs("</table>\n", out);
}

static void put_findings(FILE *out, const json_t *findings)
{
	json_t *finding;
	size_t i;

	if (!json_array_size(findings))
		return;
	fputs("<h2>Findings about the machine</h2>\n<table class=\"list\">\n", out);
	json_array_foreach(findings, i, finding) {
		const char *severity = member_text(finding, "severity");

		markup(out, "<tr><td class=\"%s\">%s</td><td>%s</td><td>%s<p>%s</p><p>%s</p></td></tr>\n",
		       strcmp(severity, "error") == 0 ? "fail" : "skip", severity,
		       member_text(finding, "code"), member_text(finding, "message"),
		       member_text(finding, "cause"), member_text(finding, "advice"));
	}
	fputs("</table>\n", out);
}

static void put_other_sources(FILE *out, const json_t *topology)
{
	json_t *spe = json_object_get(topology, "spe"), *ptt = json_object_get(topology, "ptt"), *pmu,
	       *filter;
	size_t i, j;

	if (!json_array_size(spe) && !json_array_size(ptt))
		return;
	fputs("<h2>Other trace sources</h2>\n<table class=\"list\">\n", out);
	json_array_foreach(spe, i, pmu)
		markup(out, "<tr><td>SPE</td><td>%s</td><td>CPUs %s</td></tr>\n", member_text(pmu, "name"),
		       member_text(pmu, "cpus"));
	json_array_foreach(ptt, i, pmu) {
		markup(out, "<tr><td>PTT</td><td>%s</td><td>", member_text(pmu, "name"));
		json_array_foreach(json_object_get(pmu, "filters"), j, filter)
			markup(out, "%s%s%s", j ? ", " : "", member_text(filter, "address"),
			       json_is_true(json_object_get(filter, "root_port")) ? " (root port)" : "");
		fputs("</td></tr>\n", out);
	}
	fputs("</table>\n", out);
}

static void put_account(FILE *out, const json_t *run)
{
	if (!json_array_size(json_object_get(run, "account")))
		return;
	fputs("<h2>Account of the machine</h2>\n<section class=\"card\"><dl>\n", out);
	account_facts(run, put_fact, out);
	fputs("</dl></section>\n", out);
}

static void put_gap(void *out, const char *label, const char *text)
{
	markup(out, "<tr><td class=\"skip\">%s</td><td>%s</td></tr>\n", label, text);
}

static void put_gaps(FILE *out, const json_t *run)
{
	autofree char *rows = NULL;
	size_t size;
	FILE *memory = open_memstream(&rows, &size);

	gap_facts(run, put_gap, memory);
	fclose(memory);
	if (size)
		fprintf(out, "<h2>What was not tested</h2>\n<table class=\"list\" id=\"gaps\">\n%s</table>\n",
			rows);
}

static void put_all_results(FILE *out, const json_t *results, bool open)
{
	json_t *result;
	size_t i;

	fprintf(out,
		"<h2>All results</h2>\n<details%s><summary>Every test, in order</summary><table class=\"list "
		"all\">\n",
		open ? " open=\"open\"" : "");
	json_array_foreach(results, i, result) {
		enum verdict verdict = result_verdict(result);
		autofree char *summary = result_summary(result);
		autofree char *unchecked = list_text(json_object_get(result, "unchecked"), SIZE_MAX);

		markup(out, "<tr><td class=\"%s\">%s %s</td><td>%s</td><td>%s<p>%s%s</p></td></tr>\n",
		       verdict_name(verdict), verdict_sign(verdict), verdict_name(verdict),
		       member_text(result, "name"), summary, *unchecked ? "unchecked: " : "", unchecked);
	}
	fputs("</table></details>\n", out);
}

void html_write(FILE *out, const json_t *run)
{
	json_auto_t *results = run_reported_results(run);

	put_opening(out, run, results);
	put_suspects(out, json_object_get(run, "suspects"));
	html_drawing(out, run);
	put_other_sources(out, json_object_get(run, "topology"));
	put_gaps(out, run);
	put_account(out, run);
	html_grid(out, run);
	put_failures(out, results);
	put_baseline(out, json_object_get(run, "baseline"));
	put_findings(out, json_object_get(json_object_get(run, "topology"), "findings"));
	/* When everything skipped, the reasons are the news. */
	put_all_results(out, results, overall_verdict(run) == VERDICT_SKIP);
	fputs("</body>\n</html>\n", out);
}
