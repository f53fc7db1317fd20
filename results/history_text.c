// SPDX-License-Identifier: GPL-2.0-or-later
/* The sections of a history, and its text. */
#include <string.h>

#include "base/text.h"
#include "results/history.h"

#define RUNS_SHOWN 60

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
	struct history_section section = { sections[index].title, json_array(),
					   trend == TRENDS ? "drift" : "message" };
	json_t *test;
	size_t i;

	json_array_foreach(json_object_get(report, "tests"), i, test)
		if (trend == TRENDS ? *member_text(test, "drift")
				    : !strcmp(member_text(test, "trend"), trend_name(trend)))
			json_array_append(section.tests, test);
	return section;
}

char *history_test_label(const json_t *test)
{
	const char *name = member_text(test, "name"), *board = member_text(test, "board");

	return *board ? xasprintf("%s (%s)", name, board) : xstrdup(name);
}

char *history_summary(const json_t *report)
{
	const json_t *tests = json_object_get(report, "tests");
	size_t runs = json_array_size(json_object_get(report, "runs")), total = json_array_size(tests);
	json_auto_t *counts = json_array();

	for (enum trend trend = 0; trend < TRENDS; trend++) {
		size_t count = 0;

		for (size_t i = 0; i < total; i++)
			count += strcmp(member_text(json_array_get(tests, i), "trend"), trend_name(trend)) ==
				 0;
		if (count)
			json_array_append_new(counts, json_sprintf("%zu %s", count, trend_name(trend)));
	}

	autofree char *list = list_text(counts, TRENDS);

	return xasprintf("%zu run%s of %zu test%s%s%s", runs, runs == 1 ? "" : "s", total,
			 total == 1 ? "" : "s", total ? ": " : "", list);
}

static void put_line(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	text_put_line(out, text);
	fputs(after, out);
}

static void put_legend(FILE *out, size_t runs)
{
	if (runs > RUNS_SHOWN)
		fprintf(out, "Every test in the last %d runs, oldest first (", RUNS_SHOWN);
	else
		fputs("Every test, oldest run first (", out);
	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
		fprintf(out, "%c %s, ", verdict_letter(verdict), verdict_name(verdict));
	fprintf(out, "%c not run):\n", NOT_RUN_LETTER);
}

void history_write_text(FILE *out, const json_t *report)
{
	size_t runs = json_array_size(json_object_get(report, "runs")), i;
	autofree char *summary = history_summary(report);
	json_t *test;

	put_legend(out, runs);
	json_array_foreach(json_object_get(report, "tests"), i, test) {
		autofree char *label = history_test_label(test);

		put_line(out, "  ",
			 member_text(test, "verdicts") + (runs > RUNS_SHOWN ? runs - RUNS_SHOWN : 0), "");
		put_line(out, "  ", label, "\n");
	}
	for (int index = 0; index < HISTORY_SECTIONS; index++) {
		struct history_section section = history_section(report, index);

		if (json_array_size(section.tests))
			fprintf(out, "\n%s:\n", section.title);
		json_array_foreach(section.tests, i, test) {
			autofree char *label = history_test_label(test);

			put_line(out, "  ", label, "");
			put_line(out, ": ", member_text(test, section.message_key), "\n");
		}
		json_decref(section.tests);
	}
	fprintf(out, "\n%s\n", summary);
}
