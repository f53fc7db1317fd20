// SPDX-License-Identifier: GPL-2.0-or-later
/* What each step must answer, and the state that it leaves the drivers in. Nothing here touches the machine.
 */
#pragma once

#include "harness/steps/hazard.h"
#include "harness/steps/step_list.h"

/* An answer is zero or an errno. This one stands for any errno. */
#define ANY_REFUSAL (-1)
#define MOST_ENDINGS 3

enum user {
	USER_NONE,
	USER_SYSFS,
	USER_PERF,
};

enum presence {
	ABSENT,
	PRESENT,
	EITHER,
};

/* What the machine has beside its graph. */
struct traits {
	bool has_configuration;
	bool can_go_offline[LANES];
	bool tracer_has_cti[LANES];
	bool sink_has_cti[MOST_SINKS], sink_has_catu[MOST_SINKS], is_tmc[MOST_SINKS];
};

/* All that decides a later answer. It has no padding, so that memcmp() can compare two. */
struct lane_state {
	int user, sink; /* of its tracer */
	int event_sink; /* NONE unless a perf event is open */
	int owner;      /* which of the two threads opened it */
	int is_configured, is_dead, is_offline;
};

struct state {
	struct {
		struct lane_state lanes[LANES];
		int is_selected[MOST_SINKS], is_being_read[MOST_SINKS];
		int is_configured; /* sysfs mode is */
	} firm;

	/* A race may leave these open, and they then take the value that promises less. */
	enum presence buffers[MOST_SINKS]; /* a TMC's, for sysfs mode */
	bool has_old_trace[MOST_SINKS];    /* an SMB keeps it until it is read */
	bool has_odd_settings[LANES];      /* a configuration may have stayed in the tracer's files */
	bool is_inexact[LANES];            /* its session cannot give the exact trace */
	bool had_company[LANES];           /* the other lane has traced during its session */
};

/* One way in which a line may end. */
struct finish {
	int answers[LANES];
	struct state state;
};

struct forecast {
	struct finish endings[MOST_ENDINGS];
	int count;
	unsigned hazards;
};

struct state state_at_rest(void);
struct forecast forecast_line(const struct cast *cast, const struct traits *traits, const struct state *state,
			      const struct line *line);
/* NULL if the line may not end with these answers. */
const struct finish *forecast_find(const struct forecast *forecast, const int answers[LANES]);

/* The lane whose CPU takes the step at `index` in the line. */
int lane_to_run_on(const struct cast *cast, const struct state *state, const struct line *line, int index);
/* Who has it as their sink. */
enum user user_of_sink(const struct state *state, int sink);
bool sink_is_a_link(const struct cast *cast, const struct state *state, int sink);
