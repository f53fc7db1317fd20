// SPDX-License-Identifier: GPL-2.0-or-later
/* A list of steps, as docs/races.md describes it. Any of its lines can be left out, and it is still one. */
#pragma once

#include "base/race_marks.h"
#include "harness/test/case.h"

#define MOST_LINES 10000
#define MOST_SINKS 8
#define LANES 2
#define NONE (-1)

enum verb {
	VERB_SELECT,
	VERB_DESELECT,
	VERB_SYSFS_ON,
	VERB_SYSFS_OFF,
	VERB_OPEN,
	VERB_OPEN_CONFIGURED,
	VERB_START,
	VERB_STOP,
	VERB_CLOSE,
	VERB_OPEN_FILE,
	VERB_CLOSE_FILE,
	VERB_RESIZE,
	VERB_SET,
	VERB_CONFIGURE,
	VERB_UNCONFIGURE,
	VERB_OFFLINE,
	/* The rest cannot race. */
	VERB_ONLINE,
	VERB_RESET,
	VERB_IDLE,
	VERB_TRACE,
	VERB_CLEAR,
	VERBS
};

struct verb_form {
	const char *name;
	bool has_cpu, has_sink;
};

extern const struct verb_form verb_forms[VERBS];

/* The two CPUs, called lanes, and the sinks that the steps are about. */
struct cast {
	const struct topology *topology;
	int cpus[LANES]; /* in order; the second is NONE on a machine with one */
	const struct device *tracers[LANES], *sinks[MOST_SINKS];
	int sink_count;
	const struct route *routes[LANES][MOST_SINKS]; /* NULL if there is no usable one */
};

struct step {
	enum verb verb;
	int lane, sink; /* in the cast, or NONE */
};

struct line {
	struct step steps[LANES];
	bool is_race;
	enum place_kind kind;
	unsigned place; /* zero for each unlock in turn */
};

struct step_list {
	struct cast cast;
	VEC(struct line) lines;
	name_list provoked; /* the known bugs that its steps may meet */
};

/* The test's CPU and another, with its sink first and then the others that they reach. */
struct cast cast_for(const struct test *test);

static inline bool verb_can_race(enum verb verb)
{
	return verb < VERB_ONLINE;
}

/* Reads the names that `text` has as CPUs and sinks of the `usable` routes. Free it even on failure. */
bool step_list_read(struct step_list *list, const char *text, const struct topology *topology,
		    const route_list *usable, struct error *error);
void step_list_free(struct step_list *list);

/* Each is for the caller to free. */
char *step_text(const struct cast *cast, const struct step *step);
char *line_text(const struct cast *cast, const struct line *line);
char *step_list_text(const struct step_list *list);
