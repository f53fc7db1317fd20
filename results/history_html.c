// SPDX-License-Identifier: GPL-2.0-or-later
/* A history as one page. Each test has a strip, in which runs with the same verdict are one rectangle. */
#include <string.h>

#include "results/history.h"
#include "results/html.h"

#define TESTS_SHOWN_OPEN 40
#define STRIP_HEIGHT 16
/* Of the bar for each retry after an overflow. */
#define RETRY_HEIGHT 4

static const char *class_of(char letter)
{
	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
		if (verdict_letter(verdict) == letter)
			return verdict_name(verdict);
	return "absent";
}

static void open_strip(FILE *out, const json_t *runs)
{
	markup(out, "<svg class=\"strip\" viewBox=\"0 0 %zu %d\" preserveAspectRatio=\"none\">",
	       json_array_size(runs), STRIP_HEIGHT);
}

static void put_span(FILE *out, const json_t *runs, size_t first, size_t count, const char *class,
		     const char *what)
{
	markup(out,
	       "<rect class=\"%s\" x=\"%zu\" width=\"%zu\" height=\"%d\"><title>%s: %s%s%s</title></rect>",
	       class, first, count, STRIP_HEIGHT, what, member_text(json_array_get(runs, first), "name"),
	       count > 1 ? " to " : "",
	       count > 1 ? member_text(json_array_get(runs, first + count - 1), "name") : "");
}

static void put_strip(FILE *out, const json_t *runs, const json_t *test)
{
	const char *verdicts = member_text(test, "verdicts");
	json_t *pair;
	size_t i;

	open_strip(out, runs);
	for (size_t first = 0, count; verdicts[first]; first += count) {
		count = strspn(verdicts + first, (char[]){ verdicts[first], '\0' });
		put_span(out, runs, first, count, class_of(verdicts[first]), class_of(verdicts[first]));
	}
	json_array_foreach(json_object_get(test, "overflows"), i, pair) {
		double wanted = json_real_value(json_array_get(pair, 1)) * RETRY_HEIGHT;
		int height = wanted < STRIP_HEIGHT - 1 ? (int)wanted + 1 : STRIP_HEIGHT;

		markup(out, "<rect class=\"overflow\" x=\"%d\" y=\"%d\" width=\"1\" height=\"%d\"></rect>",
		       (int)json_integer_value(json_array_get(pair, 0)), STRIP_HEIGHT - height, height);
	}
	fputs("</svg>", out);
}

static const char *kernel_of(const json_t *runs, size_t index)
{
	return member_text(json_array_get(runs, index), "kernel");
}

/* The shade changes with the kernel, so that a failure's start can be read off against it. */
static void put_kernels(FILE *out, const json_t *runs)
{
	size_t total = json_array_size(runs);
	bool dark = false;

	fputs("<tr class=\"kernels\"><th>kernel</th><td>", out);
	open_strip(out, runs);
	for (size_t first = 0, end; first < total; first = end, dark = !dark) {
		for (end = first + 1;
		     end < total && strcmp(kernel_of(runs, end), kernel_of(runs, first)) == 0;)
			end++;
		put_span(out, runs, first, end - first, dark ? "dark" : "light", kernel_of(runs, first));
	}
	fputs("</svg></td></tr>\n", out);
}

static void put_tests(FILE *out, const json_t *runs, const json_t *tests, const char *message_key)
{
	json_t *test;
	size_t i;

	fputs("<table class=\"history\">\n", out);
	put_kernels(out, runs);
	json_array_foreach(tests, i, test) {
		autofree char *label = history_test_label(test);

		markup(out, "<tr><th scope=\"row\">%s</th><td>", label);
		put_strip(out, runs, test);
		if (message_key)
			markup(out, "<p>%s</p>", member_text(test, message_key));
		fputs("</td></tr>\n", out);
	}
	fputs("</table>\n", out);
}

static void put_section(FILE *out, const json_t *runs, struct history_section section)
{
	size_t count = json_array_size(section.tests);

	if (!count)
		return;
	markup(out, "<h2>%s</h2>\n", section.title);
	fprintf(out, "<details%s><summary>%zu test%s</summary>\n",
		count <= TESTS_SHOWN_OPEN ? " open=\"open\"" : "", count, count == 1 ? "" : "s");
	put_tests(out, runs, section.tests, section.message_key);
	fputs("</details>\n", out);
}

static void put_legend(FILE *out, const json_t *runs)
{
	static const char *const keys[][2] = {
		{ "pass", "pass" },
		{ "fail", "fail" },
		{ "error", "error or timeout" },
		{ "xfail", "xfail" },
		{ "skip", "skip" },
		{ "absent", "not run" },
		{ "overflow", "retries after an overflow, as a bar" },
	};
	const json_t *oldest = json_array_get(runs, 0),
		     *newest = json_array_get(runs, json_array_size(runs) - 1);

	markup(out, "<p class=\"legend\"><span>From %s on the left to %s on the right.</span>",
	       member_text(oldest, "name"), member_text(newest, "name"));
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		markup(out,
		       "<span><svg class=\"strip key\"><rect class=\"%s\" width=\"12\" "
		       "height=\"12\"></rect></svg> %s</span>",
		       keys[i][0], keys[i][1]);
	fputs("</p>\n", out);
}

static void put_runs(FILE *out, const json_t *runs)
{
	json_t *run;
	size_t i;

	fputs("<h2>Runs</h2>\n<details><summary>Every run, oldest first</summary><table class=\"list\">\n",
	      out);
	json_array_foreach(runs, i, run) {
		size_t failures = member_number(run, "failures", 0);

		markup(out, "<tr><td class=\"%s\">%zu failed</td><td>%s</td><td>%s</td><td>%s%s</td></tr>\n",
		       failures ? "fail" : "pass", failures, member_text(run, "started"),
		       member_text(run, "kernel"), member_text(run, "name"),
		       json_is_true(json_object_get(run, "complete")) ? "" : " (incomplete)");
	}
	fputs("</table></details>\n", out);
}

void history_write_html(FILE *out, const json_t *report)
{
	const json_t *runs = json_object_get(report, "runs");
	bool failed = member_number(json_array_get(runs, json_array_size(runs) - 1), "failures", 0);
	autofree char *summary = history_summary(report);

	html_open(out, "history");
	markup(out, "<header class=\"%s\"><h1>%s</h1>\n<p>%s</p></header>\n", failed ? "fail" : "pass",
	       failed ? "The newest run failed" : "Nothing failed in the newest run", summary);
	put_legend(out, runs);
	for (int index = 0; index < HISTORY_SECTIONS; index++) {
		struct history_section section = history_section(report, index);

		put_section(out, runs, section);
		json_decref(section.tests);
	}
	put_section(out, runs,
		    (struct history_section){ "Every test", json_object_get(report, "tests"), NULL });
	put_runs(out, runs);
	fputs("</body>\n</html>\n", out);
}
