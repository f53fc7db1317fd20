// SPDX-License-Identifier: GPL-2.0-or-later
/* What the text and the page of a history both show, picked from its document. Each result is the caller's.
 */
#pragma once

#include "results/history.h"

/* Whether it follows the tests on more than one board or line of kernels. */
bool history_is_of_fleet(const json_t *report);
/* "6 runs of 12 tests: 1 failing, 11 passing" */
char *history_summary(const json_t *report);
/* Its name, and its board and line of kernels if the runs are of several. */
char *history_test_label(const json_t *test);

/* The matrix's lines of kernels, in order. */
json_t *history_columns(const json_t *report);
/* For each board, in order, an object that has its squares under their lines of kernels. */
json_t *history_rows(const json_t *report);
const json_t *square_newest_run(const json_t *report, const json_t *square);
/* "pass", "2 failed" or "1 flaky" */
char *square_text(const json_t *report, const json_t *square);
bool square_is_only_flaky(const json_t *report, const json_t *square);

/* Something that a lab has to look at, with the rows that show it. */
struct history_finding {
	char *title, *message;
	json_t *tests;
	bool is_flaky;
};

typedef VEC(struct history_finding) finding_list;

/* Each cause, and then each flaky test of a fleet. */
finding_list history_findings(const json_t *report);
void history_findings_free(finding_list *findings);

/* One heading, with the rows that stand under it and under no finding. */
struct history_section {
	const char *title;
	json_t *tests;
	const char *message_key; /* the member of each test that says why it is there */
};

#define HISTORY_SECTIONS 5

struct history_section history_section(const json_t *report, int index);
