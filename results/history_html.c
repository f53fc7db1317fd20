// SPDX-License-Identifier: GPL-2.0-or-later
/* A history as one page. Each test has a strip, in which runs with the same verdict are one rectangle. */
#include <string.h>

#include "results/history_view.h"
#include "results/html.h"

#define TESTS_SHOWN_OPEN 40
#define ROWS_OF_A_FINDING_OPEN 6
#define STRIP_HEIGHT 16
/* Of the bar for each retry after an overflow. */
#define RETRY_HEIGHT 4

/* The runs along a strip. */
struct axis {
	const json_t *runs;
	const json_t *chosen; /* indices; NULL for all */
};

static size_t axis_length(struct axis axis)
{
	return json_array_size(axis.chosen ?: axis.runs);
}

static size_t axis_index(struct axis axis, size_t place)
{
	return axis.chosen ? (size_t)json_integer_value(json_array_get(axis.chosen, place)) : place;
}

static const json_t *axis_run(struct axis axis, size_t place)
{
	return json_array_get(axis.runs, axis_index(axis, place));
}

static struct axis axis_of(const json_t *report, const json_t *test)
{
	return (struct axis){ json_object_get(report, "runs"),
			      json_array_get(json_object_get(report, "timelines"),
					     member_number(test, "timeline", -1)) };
}

static const char *class_of(char letter)
{
	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
		if (verdict_letter(verdict) == letter)
			return verdict_name(verdict);
	return "absent";
}

static void open_strip(FILE *out, struct axis axis)
{
	markup(out, "<svg class=\"strip\" viewBox=\"0 0 %zu %d\" preserveAspectRatio=\"none\">",
	       axis_length(axis), STRIP_HEIGHT);
}

static void put_span(FILE *out, struct axis axis, size_t first, size_t count, const char *class,
		     const char *what)
{
	markup(out,
	       "<rect class=\"%s\" x=\"%zu\" width=\"%zu\" height=\"%d\"><title>%s: %s%s%s</title></rect>",
	       class, first, count, STRIP_HEIGHT, what, member_text(axis_run(axis, first), "name"),
	       count > 1 ? " to " : "",
	       count > 1 ? member_text(axis_run(axis, first + count - 1), "name") : "");
}

static void put_letters(FILE *out, struct axis axis, const char *letters)
{
	for (size_t first = 0, count; letters[first]; first += count) {
		count = strspn(letters + first, (char[]){ letters[first], '\0' });
		put_span(out, axis, first, count, class_of(letters[first]), class_of(letters[first]));
	}
}

static void put_strip(FILE *out, struct axis axis, const json_t *test)
{
	size_t i, place = 0;
	json_t *pair;

	open_strip(out, axis);
	put_letters(out, axis, member_text(test, "verdicts"));
	json_array_foreach(json_object_get(test, "overflows"), i, pair) {
		double wanted = json_real_value(json_array_get(pair, 1)) * RETRY_HEIGHT;
		int height = wanted < STRIP_HEIGHT - 1 ? (int)wanted + 1 : STRIP_HEIGHT;

		while (axis_index(axis, place) < (size_t)json_integer_value(json_array_get(pair, 0)))
			place++;
		markup(out, "<rect class=\"overflow\" x=\"%zu\" y=\"%d\" width=\"1\" height=\"%d\"></rect>",
		       place, STRIP_HEIGHT - height, height);
	}
	fputs("</svg>", out);
}

/* The shade changes with the kernel, so that a failure's start can be read off against it. */
static void put_kernels(FILE *out, struct axis axis)
{
	size_t total = axis_length(axis);
	bool dark = false;

	fputs("<tr class=\"kernels\"><th>kernel</th><td>", out);
	open_strip(out, axis);
	for (size_t first = 0, end; first < total; first = end, dark = !dark) {
		const char *kernel = member_text(axis_run(axis, first), "kernel");

		for (end = first + 1;
		     end < total && strcmp(member_text(axis_run(axis, end), "kernel"), kernel) == 0;)
			end++;
		put_span(out, axis, first, end - first, dark ? "dark" : "light", kernel);
	}
	fputs("</svg></td></tr>\n", out);
}

static void put_tests(FILE *out, const json_t *report, const json_t *tests, const char *message_key,
		      size_t most_open)
{
	size_t count = json_array_size(tests), i;
	const char *noun = history_is_of_fleet(report) ? "row" : "test";
	json_t *test;

	fprintf(out, "<details%s><summary>%zu %s%s</summary>\n<table class=\"history\">\n",
		count <= most_open ? " open=\"open\"" : "", count, noun, count == 1 ? "" : "s");
	if (!history_is_of_fleet(report))
		put_kernels(out, axis_of(report, json_array_get(tests, 0)));
	json_array_foreach(tests, i, test) {
		autofree char *label = history_test_label(test);

		markup(out, "<tr><th scope=\"row\">%s</th><td>", label);
		put_strip(out, axis_of(report, test), test);
		if (message_key)
			markup(out, "<p>%s</p>", member_text(test, message_key));
		fputs("</td></tr>\n", out);
	}
	fputs("</table>\n</details>\n", out);
}

/* Takes over the section's tests. */
static void put_section(FILE *out, const json_t *report, struct history_section section)
{
	if (json_array_size(section.tests)) {
		markup(out, "<h2>%s</h2>\n", section.title);
		put_tests(out, report, section.tests, section.message_key, TESTS_SHOWN_OPEN);
	}
	json_decref(section.tests);
}

static void put_square(FILE *out, const json_t *report, const json_t *square)
{
	struct axis axis = { json_object_get(report, "runs"), json_object_get(square, "runs") };
	const json_t *run = square_newest_run(report, square);
	autofree char *text = square_text(report, square), *letters = xcalloc(axis_length(axis) + 1, 1);
	autofree char *date = xasprintf("%.10s", member_text(run, "started"));
	enum verdict verdict = result_verdict(square);

	for (size_t i = 0; i < axis_length(axis); i++)
		letters[i] = verdict_letter(member_number(axis_run(axis, i), "failures", 0) ? VERDICT_FAIL
											    : VERDICT_PASS);
	markup(out, "<td class=\"%s\" title=\"%s, with %s\"><span>%s %s</span> <time>%s</time>",
	       square_is_only_flaky(report, square) ? "flaky" : verdict_name(verdict),
	       member_text(run, "name"), member_text(run, "kernel"), verdict_sign(verdict), text, date);
	open_strip(out, axis);
	put_letters(out, axis, letters);
	fputs("</svg></td>", out);
}

static void put_matrix(FILE *out, const json_t *report)
{
	json_auto_t *columns = history_columns(report), *rows = history_rows(report);
	const char *board, *model = NULL;
	json_t *row;

	fputs("<div class=\"wide\"><table class=\"matrix\">\n", out);
	json_object_foreach(rows, board, row) {
		const char *own_model = member_text(json_object_iter_value(json_object_iter(row)), "model");

		if (!model || strcmp(model, own_model) != 0) {
			markup(out, "<tr class=\"kind\"><th>%s</th>",
			       strcmp(own_model, board) == 0 ? "" : own_model);
			for (size_t i = 0; i < json_array_size(columns); i++)
				markup(out, "<th scope=\"col\">kernel %s</th>", element_text(columns, i));
			fputs("</tr>\n", out);
		}
		model = own_model;
		markup(out, "<tr><th scope=\"row\">%s</th>", board);
		for (size_t i = 0; i < json_array_size(columns); i++) {
			const json_t *square = json_object_get(row, element_text(columns, i));

			if (square)
				put_square(out, report, square);
			else
				fputs("<td></td>", out);
		}
		fputs("</tr>\n", out);
	}
	fputs("</table></div>\n", out);
}

static void put_overview(FILE *out, const json_t *report, const finding_list *findings)
{
	fputs("<div class=\"overview\">\n", out);
	put_matrix(out, report);
	fputs("<div class=\"findings\">\n", out);
	vec_for(finding, findings)
		markup(out,
		       "<section class=\"card %s\"><h3><a "
		       "href=\"#finding-%zu\">%s</a></h3><p>%s</p></section>\n",
		       finding->is_flaky ? "suspect" : "cause", (size_t)(finding - findings->items) + 1,
		       finding->title, finding->message);
	fputs("</div></div>\n", out);
}

static void put_legend(FILE *out, const json_t *report)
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
	const json_t *runs = json_object_get(report, "runs");
	const char *key = history_is_of_fleet(report) ? "started" : "name";

	markup(out, "<p class=\"legend\"><span>From %s on the left to %s on the right.</span>",
	       member_text(json_array_get(runs, 0), key),
	       member_text(json_array_get(runs, json_array_size(runs) - 1), key));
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

		markup(out,
		       "<tr><td class=\"%s\">%zu "
		       "failed</td><td>%s</td><td>%s</td><td>%s</td><td>%s%s</td></tr>\n",
		       failures ? "fail" : "pass", failures, member_text(run, "started"),
		       member_text(run, *member_text(run, "board") ? "board" : "model"),
		       member_text(run, "kernel"), member_text(run, "name"),
		       member_flag(run, "complete") ? "" : " (incomplete)");
	}
	fputs("</table></details>\n", out);
}

static char *headline_of(const json_t *report, struct totals squares)
{
	const json_t *first = json_array_get(json_object_get(report, "matrix"), 0);

	if (squares.all > 1 && squares.failures)
		return xasprintf("%zu of %zu pairs of a board and a kernel %s", squares.failures, squares.all,
				 squares.failures == 1 ? "fails" : "fail");
	if (squares.failures)
		return xstrdup(member_number(square_newest_run(report, first), "failures", 0)
				       ? "The newest run failed"
				       : "A test is still failing");
	if (squares.of[VERDICT_SKIP])
		return xstrdup(squares.all > 1 ? "One of the newest runs tested nothing"
					       : "The newest run tested nothing");
	return xstrdup(squares.all > 1 ? "Nothing failed in the newest run of any board and kernel"
				       : "Nothing failed in the newest run");
}

/* A fleet's summary counts a test once for each board and kernel, which would not agree with the findings. */
static char *subtitle_of(const json_t *report)
{
	const json_t *runs = json_object_get(report, "runs");

	if (!history_is_of_fleet(report))
		return history_summary(report);
	return xasprintf("%zu runs, from %.10s to %.10s", json_array_size(runs),
			 member_text(json_array_get(runs, 0), "started"),
			 member_text(json_array_get(runs, json_array_size(runs) - 1), "started"));
}

void history_write_html(FILE *out, const json_t *report)
{
	struct totals squares = results_totals(json_object_get(report, "matrix"));
	autofree char *headline = headline_of(report, squares), *summary = subtitle_of(report);
	finding_list findings = history_findings(report);

	html_open(out, "history");
	markup(out, "<header class=\"%s\"><h1>%s</h1>\n<p>%s</p></header>\n",
	       squares.failures           ? "fail"
	       : squares.of[VERDICT_SKIP] ? "skip"
					  : "pass",
	       headline, summary);
	put_overview(out, report, &findings);
	put_legend(out, report);
	vec_for(finding, &findings) {
		markup(out, "<h2 id=\"finding-%zu\">%s</h2>\n", (size_t)(finding - findings.items) + 1,
		       finding->title);
		put_tests(out, report, finding->tests, "message", ROWS_OF_A_FINDING_OPEN);
	}
	history_findings_free(&findings);
	for (int index = 0; index < HISTORY_SECTIONS; index++)
		put_section(out, report, history_section(report, index));
	/* A fleet has tens of thousands of rows that never failed. */
	if (!history_is_of_fleet(report))
		put_section(out, report,
			    (struct history_section){ "Every test",
						      json_incref(json_object_get(report, "tests")), NULL });
	put_runs(out, json_object_get(report, "runs"));
	fputs("</body>\n</html>\n", out);
}
