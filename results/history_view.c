// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/history_view.h"

#include <string.h>

#define NAMES_SHOWN 4

bool history_is_of_fleet(const json_t *report)
{
	return json_array_size(json_object_get(report, "timelines")) > 1;
}

static enum trend trend_of(const json_t *test)
{
	enum trend trend = 0;

	while (trend < TREND_UNTESTED && strcmp(member_text(test, "trend"), trend_name(trend)) != 0)
		trend++;
	return trend;
}

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

char *history_summary(const json_t *report)
{
	const json_t *tests = json_object_get(report, "tests");
	size_t runs = json_array_size(json_object_get(report, "runs")), total = json_array_size(tests);
	size_t of_trend[TRENDS] = { 0 };
	json_auto_t *counts = json_array();

	for (size_t i = 0; i < total; i++)
		of_trend[trend_of(json_array_get(tests, i))]++;
	for (enum trend trend = 0; trend < TRENDS; trend++)
		if (of_trend[trend])
			json_array_append_new(counts,
					      json_sprintf("%zu %s", of_trend[trend], trend_name(trend)));

	autofree char *list = list_text(counts, TRENDS);

	return xasprintf("%zu run%s of %zu test%s%s%s", runs, plural(runs), total, plural(total),
			 total ? ": " : "", list);
}

char *history_test_label(const json_t *test)
{
	const char *name = member_text(test, "name"), *board = member_text(test, "board");
	const char *line = member_text(test, "kernel_line");

	return *board || *line ? xasprintf("%s (%s%s%s)", name, board, *board && *line ? ", " : "", line)
			       : xstrdup(name);
}

static int by_version(const void *left, const void *right)
{
	return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

json_t *history_columns(const json_t *report)
{
	json_auto_t *squares = index_by(json_object_get(report, "matrix"), "kernel_line");
	autofree const char **names = xcalloc(json_object_size(squares), sizeof(*names));
	json_t *columns = json_array(), *square;
	const char *name;
	size_t count = 0;

	json_object_foreach(squares, name, square)
		names[count++] = name;
	qsort(names, count, sizeof(*names), by_version);
	for (size_t i = 0; i < count; i++)
		json_array_append_new(columns, json_string(names[i]));
	return columns;
}

json_t *history_rows(const json_t *report)
{
	json_t *rows = json_object(), *square;
	size_t i;

	json_array_foreach(json_object_get(report, "matrix"), i, square) {
		const char *board = member_text(square, "board");

		if (!json_object_get(rows, board))
			json_object_set_new(rows, board, json_object());
		json_object_set(json_object_get(rows, board), member_text(square, "kernel_line"), square);
	}
	return rows;
}

const json_t *square_newest_run(const json_t *report, const json_t *square)
{
	const json_t *runs = json_object_get(square, "runs");

	return json_array_get(json_object_get(report, "runs"),
			      json_integer_value(json_array_get(runs, json_array_size(runs) - 1)));
}

bool square_is_only_flaky(const json_t *report, const json_t *square)
{
	json_int_t flaky = member_number(square, "flaky", 0);

	return flaky && !member_number(square, "failing", 0) &&
	       flaky == member_number(square_newest_run(report, square), "failures", 0);
}

char *square_text(const json_t *report, const json_t *square)
{
	const json_t *run = square_newest_run(report, square);
	json_int_t failures = member_number(run, "failures", 0),
		   failing = member_number(square, "failing", 0);

	if (!member_flag(run, "complete"))
		return xstrdup("incomplete");
	if (failures)
		return xasprintf("%lld %s", failures,
				 square_is_only_flaky(report, square) ? "flaky" : "failed");
	if (failing)
		return xasprintf("%lld still failing", failing);
	return xstrdup(result_verdict(square) == VERDICT_PASS ? "pass" : "nothing ran");
}

static struct history_finding finding_of_cause(const json_t *cause)
{
	const char *model = member_text(cause, "model"), *follows = member_text(cause, "follows");
	autofree char *tests = list_text(json_object_get(cause, "tests"), NAMES_SHOWN);

	return (struct history_finding){
		.title = xasprintf("Follows the %s %s%s%s: %s",
				   strcmp(follows, "model") == 0 ? "kind of board" : follows,
				   member_text(cause, "value"), *model ? " on " : "", model, tests),
		.message = xstrdup(member_text(cause, "message")),
		.tests = json_array(),
	};
}

/* " on juno-07 alone", if the rows differ in that member and the flaky ones do not. For the caller to free.
 */
static char *only_where(const json_t *all, const json_t *flaky, const char *key, const char *preposition)
{
	json_auto_t *everywhere = index_by(all, key), *there = index_by(flaky, key);

	if (json_object_size(there) > 1 || json_object_size(everywhere) == 1)
		return xstrdup("");
	return xasprintf(", only %s %s", preposition, member_text(json_array_get(flaky, 0), key));
}

static void add_flaky_test(finding_list *findings, const char *name, const json_t *rows)
{
	json_auto_t *flaky = json_array();
	json_int_t failures = 0, results = 0;
	json_t *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		if (trend_of(row) == TREND_FLAKY)
			json_array_append(flaky, row);
		failures += trend_of(row) == TREND_FLAKY ? member_number(row, "failures", 0) : 0;
		if (trend_of(row) != TREND_FAILING)
			results += member_number(row, "failures", 0) + member_number(row, "passes", 0);
	}
	if (!json_array_size(flaky))
		return;

	autofree char *board = only_where(rows, flaky, "board", "on");
	autofree char *line = only_where(rows, flaky, "kernel_line", "with the kernel");
	autofree char *share = results > failures ? xasprintf(" of %lld", results) : xstrdup("");

	vec_push(findings, (struct history_finding){ xasprintf("Flaky: %s", name),
						     xasprintf("It failed in %lld%s run%s%s%s.", failures,
							       share, plural(results), board, line),
						     json_incref(flaky), true });
}

finding_list history_findings(const json_t *report)
{
	json_auto_t *rows_of_name = json_object();
	finding_list findings = { 0 };
	const char *name;
	json_t *item;
	size_t i;

	json_array_foreach(json_object_get(report, "causes"), i, item)
		vec_push(&findings, finding_of_cause(item));
	json_array_foreach(history_is_of_fleet(report) ? json_object_get(report, "tests") : NULL, i, item) {
		size_t cause = member_number(item, "cause", -1);

		if (cause < findings.count)
			json_array_append(findings.items[cause].tests, item);
		if (!json_object_get(rows_of_name, member_text(item, "name")))
			json_object_set_new(rows_of_name, member_text(item, "name"), json_array());
		json_array_append(json_object_get(rows_of_name, member_text(item, "name")), item);
	}
	json_object_foreach(rows_of_name, name, item)
		add_flaky_test(&findings, name, item);
	return findings;
}

void history_findings_free(finding_list *findings)
{
	vec_for(finding, findings) {
		free(finding->title);
		free(finding->message);
		json_decref(finding->tests);
	}
	vec_free(findings);
}

struct history_section history_section(const json_t *report, int index)
{
	static const struct {
		const char *title;
		enum trend trend; /* TRENDS for any, if it drifts */
	} sections[HISTORY_SECTIONS] = {
		{ "Failing", TREND_FAILING },
		{ "Flaky", TREND_FLAKY },
		{ "Drifting toward overflow", TRENDS },
		{ "No longer tested", TREND_MISSING },
		{ "Fixed", TREND_FIXED },
	};
	enum trend trend = sections[index].trend;
	bool is_fleet = history_is_of_fleet(report);
	struct history_section section = { is_fleet && trend == TREND_FAILING
						   ? "Failing, with no common cause"
						   : sections[index].title,
					   json_array(), trend == TRENDS ? "drift" : "message" };
	json_t *test;
	size_t i;

	json_array_foreach(is_fleet &&trend == TREND_FLAKY ? NULL : json_object_get(report, "tests"), i, test)
		if (trend == TRENDS ? *member_text(test, "drift")
				    : trend_of(test) == trend && !json_object_get(test, "cause"))
			json_array_append(section.tests, test);
	return section;
}
