// SPDX-License-Identifier: GPL-2.0-or-later
/* Each test across many runs. */
#pragma once

#include "results/results.h"

#define HISTORY_FORMAT 1

struct history;

struct history *history_create(void);
void history_free(struct history *history);
/* Keeps a few bytes for each result, and not the run. */
void history_add(struct history *history, const char *name, const json_t *run);
/* The document of `csroute history --format json`, with the runs in the order in which they started. */
json_t *history_report(struct history *history);

/* What that document says of a test, from the most urgent to the least. */
enum trend {
	TREND_FAILING,
	TREND_FLAKY,
	TREND_MISSING,
	TREND_FIXED,
	TREND_PASSING,
	TREND_UNTESTED,
	TRENDS,
};

const char *trend_name(enum trend trend);
/* A test's "verdicts" has one of these for each run, or NOT_RUN_LETTER. */
char verdict_letter(enum verdict verdict);
#define NOT_RUN_LETTER '-'

void history_write_text(FILE *out, const json_t *report);
void history_write_html(FILE *out, const json_t *report);
