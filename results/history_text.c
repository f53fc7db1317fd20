// SPDX-License-Identifier: GPL-2.0-or-later
/* A history as text. */
#include <string.h>
#include <sys/param.h>

#include "base/text.h"
#include "results/history_view.h"

#define RUNS_SHOWN 60
#define ROWS_OF_A_FINDING 3
#define COLUMN_WIDTH 24

static void put_line(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	text_put_line(out, text);
	fputs(after, out);
}

static void put_padded(FILE *out, const char *text, size_t width)
{
	put_line(out, "  ", text, "");
	fprintf(out, "%*s", (int)(width - MIN(width, strlen(text))), "");
}

static void put_matrix(FILE *out, const json_t *report)
{
	json_auto_t *columns = history_columns(report), *rows = history_rows(report);
	size_t width = 0, count = json_array_size(columns);
	const char *board;
	json_t *row;

	json_object_foreach(rows, board, row)
		width = MAX(width, strlen(board));
	fputs("The newest run of each board with each line of kernels:\n", out);
	put_padded(out, "", width);
	for (size_t i = 0; i < count; i++)
		put_padded(out, element_text(columns, i), i + 1 < count ? COLUMN_WIDTH : 0);
	json_object_foreach(rows, board, row) {
		fputc('\n', out);
		put_padded(out, board, width);
		for (size_t i = 0; i < count; i++) {
			const json_t *square = json_object_get(row, element_text(columns, i));
			autofree char *state = square ? square_text(report, square) : NULL;
			autofree char *text =
				square ? xasprintf("%.10s %s",
						   member_text(square_newest_run(report, square), "started"),
						   state)
				       : xstrdup("-");

			put_padded(out, text, i + 1 < count ? COLUMN_WIDTH : 0);
		}
	}
	fputc('\n', out);
}

static void put_letters(FILE *out, const json_t *test)
{
	const char *letters = member_text(test, "verdicts");
	autofree char *label = history_test_label(test);

	put_line(out, "  ", letters + strlen(letters) - MIN(strlen(letters), RUNS_SHOWN), "");
	put_line(out, "  ", label, "");
}

static void put_every_test(FILE *out, const json_t *report)
{
	json_t *test;
	size_t i;

	if (json_array_size(json_object_get(report, "runs")) > RUNS_SHOWN)
		fprintf(out, "Every test in the last %d runs, oldest first (", RUNS_SHOWN);
	else
		fputs("Every test, oldest run first (", out);
	for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
		fprintf(out, "%c %s, ", verdict_letter(verdict), verdict_name(verdict));
	fprintf(out, "%c not run):\n", NOT_RUN_LETTER);
	json_array_foreach(json_object_get(report, "tests"), i, test) {
		put_letters(out, test);
		fputc('\n', out);
	}
}

static void put_findings(FILE *out, const json_t *report)
{
	finding_list findings = history_findings(report);

	vec_for(finding, &findings) {
		size_t count = json_array_size(finding->tests);

		put_line(out, "\n", finding->title, "\n");
		put_line(out, "  ", finding->message, "\n");
		for (size_t i = 0; i < MIN(count, ROWS_OF_A_FINDING); i++) {
			put_letters(out, json_array_get(finding->tests, i));
			put_line(out, ": ", member_text(json_array_get(finding->tests, i), "message"), "\n");
		}
		if (count > ROWS_OF_A_FINDING)
			fprintf(out, "  and %zu more\n", count - ROWS_OF_A_FINDING);
	}
	history_findings_free(&findings);
}

static void put_section(FILE *out, struct history_section section)
{
	json_t *test;
	size_t i;

	if (json_array_size(section.tests))
		fprintf(out, "\n%s:\n", section.title);
	json_array_foreach(section.tests, i, test) {
		autofree char *label = history_test_label(test);

		put_line(out, "  ", label, "");
		put_line(out, ": ", member_text(test, section.message_key), "\n");
	}
	json_decref(section.tests);
}

void history_write_text(FILE *out, const json_t *report)
{
	autofree char *summary = history_summary(report);

	(history_is_of_fleet(report) ? put_matrix : put_every_test)(out, report);
	put_findings(out, report);
	for (int index = 0; index < HISTORY_SECTIONS; index++)
		put_section(out, history_section(report, index));
	fprintf(out, "\n%s\n", summary);
}
