// SPDX-License-Identifier: GPL-2.0-or-later
/* What the history_*.c files share. Everything refers to everything else by its index. */
#pragma once

#include <time.h>

#include "results/history.h"

/* Runs that are this far apart belong to different rounds of a lab's testing. */
#define ROUND_SECONDS ((time_t)12 * 3600)

/* Distinct names, numbered as they come. */
struct names {
	json_t *list, *index_of;
};

unsigned names_add(struct names *names, const char *name);

/* One result. */
struct cell {
	unsigned run, test;
	unsigned char verdict;
	bool mixed; /* some of its repeats failed and some did not */
	bool unplanned;
	float overflows; /* for each repeat */
	json_t *summary; /* of a failure or an xfail */
};

typedef VEC(struct cell) cell_list;
typedef VEC(unsigned) run_list;

struct past_run {
	json_t *json; /* its element of the report's "runs" */
	unsigned board, line;
	time_t time; /* zero unless every run has a date */
	enum status status;
	bool has_named_line; /* by a label, so no other line continues it */
	cell_list cells;     /* until the rows take them over */
};

struct board {
	unsigned model;
	bool is_labelled; /* or else it stands for every board of its model */
};

/* The runs of one board with one line of kernels: a square of the matrix. */
struct square {
	unsigned board, line;
	run_list runs;
	size_t failing, flaky; /* tests whose newest result is a failure */
};

/* A square, and those that went before it until the board's kernel was upgraded. */
struct track {
	unsigned board, line, square; /* the newest */
	run_list runs;
};

/* What a row comes to. A skip says nothing either way, and an xfail is a failure once the test has passed. */
struct course {
	size_t passes, failures;
	size_t spells, spell_length; /* a spell is failures with no pass between them; the length is the last
					one's */
	const struct cell *last, *first_of_spell, *last_failure;
	const struct cell *pass_before_spell, *pass_after_spell;
	const struct cell
		*xfail_before; /* the last before the first failure, of a test that had never passed */
	bool mixed;
};

/* One test on one track. Two boards share names such as metadata.cpu2, and nothing else. */
struct row {
	unsigned test, track;
	cell_list cells;
	struct course course;
	enum trend trend;
	int cause; /* -1 if it has none */
};

struct history {
	struct names tests, board_names, models, lines;
	VEC(struct board) boards;
	VEC(struct past_run) runs;
	VEC(struct square) squares; /* in the order of the matrix */
	VEC(struct track) tracks;   /* those of one board follow each other */
	VEC(struct row) rows;
};

static inline const char *name_at(const struct names *names, unsigned index)
{
	return element_text(names->list, index);
}

static inline const char *run_text(const struct history *history, unsigned run, const char *key)
{
	return member_text(history->runs.items[run].json, key);
}

static inline unsigned newest_of(const run_list *runs)
{
	return runs->items[runs->count - 1];
}

/* "6.12" or "6.12-rt" for a release, for the caller to free. */
char *kernel_line_of(const char *release);
/* Sorts the runs, and makes the squares, the tracks and the rows. */
void history_arrange(struct history *history);

/* Sets the row's course and trend from its own results. */
void row_follow(const struct history *history, struct row *row);
/* The row as an element of the report's "tests", but for what says where it belongs. */
json_t *row_describe(const struct history *history, const struct row *row);

/* The report's "causes". It sets the rows' causes, and makes flaky what the other rows show to be chance. */
json_t *history_find_causes(struct history *history);
