// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * What the drivers answered when a case asked them something, beside the right answer. The evidence holds the
 * list, and judge_observations() finds those that are wrong.
 */
#pragma once

#include "harness/test/facts.h"
#include "paths/topology.h"

struct evidence;

enum observation_kind {
	OBSERVED_OTHER, /* no signature can match it */
	OBSERVED_CLOCK_COUNT,
	OBSERVED_MODULE_REFERENCES,
	OBSERVED_RUNTIME_USAGE,
	OBSERVED_LINK_COUNT,
	OBSERVED_CONNECTION_FILES,
	OBSERVED_HELPER_ENABLED,
	OBSERVED_HELD_MEMORY, /* allocations that nobody freed */
	OBSERVED_LOST_MEMORY, /* allocations that kmemleak finds no pointer to */
	OBSERVED_START,       /* whether a session starts that has nothing in its way */
	OBSERVED_CHANNEL_REACHES,
	OBSERVED_STEP_ANSWER,
	OBSERVED_CAPTURE,            /* whether a sink captures, is stopped or is disabled */
	OBSERVED_START_WITHOUT_ROOM, /* whether an event starts whose AUX buffer has no room for a record */
	OBSERVED_TRIGGER_FILTER,
	OBSERVED_PERMITTED_EVENT, /* whether a user gets an event that perf_event_paranoid allows */
	OBSERVED_SINK_ON_OFFER,   /* whether perf lists a sink that it cannot use */
};

enum moment {
	MOMENT_OTHER,
	MOMENT_AFTER_READING, /* of the device's files */
	MOMENT_AFTER_SESSIONS,
	MOMENT_AFTER_REFUSAL,
	MOMENT_AFTER_NO_BUFFER, /* after a sysfs session whose sink could get no buffer */
	MOMENT_AFTER_FAILED_ALLOCATIONS,
	MOMENT_AFTER_FAILED_PATH,
	MOMENT_AFTER_RELOAD,
	MOMENT_AMONG_STEPS,
};

/* The subject of lost memory whose backtrace leads into a module that has been unloaded. */
#define UNLOADED_CODE "unloaded_code"

/* The subjects of an answer among steps, which say what the steps had provoked. */
#define AFTER_ETF_WITHOUT_BUFFER "perf keeps sysfs mode from an ETF that has no buffer"
#define AFTER_STOP_WHILE_READ "a session ends while its TMC is being read"
#define AFTER_LINK_AS_SINK "a session asks for an ETF that is another's link"
#define AFTER_START_RACES_READER "sysfs mode starts while its ETR's file is opened or closed"
#define AFTER_START_RACES_STOP "a perf event starts while the last one of its sink stops"

#define SINK_IS_CAPTURING "capturing"
#define SINK_IS_STOPPED "stopped"
#define SINK_IS_DISABLED "disabled"

/* One of the devices that an answer is about. */
struct observed_device {
	char *id, *module;
	enum device_kind kind;
	bool is_sink; /* a dummy may be a source or a sink */
	/* On the test's route, from 1 for the source, or else 0. A helper has the sum of those that it helps.
	 */
	long long place;
	bool reloaded;
	char *clock; /* in a clock's count: the device's own name for the clock, such as "atclk" */
};

typedef VEC(struct observed_device) observed_device_list;

/* What code may match. It never looks at an observation's words. */
struct observation_key {
	enum observation_kind kind;
	enum moment moment;
	char *subject;                /* the id of a device, or the name of a clock, a module or a function */
	observed_device_list devices; /* of a wrong answer */
};

struct observation {
	char *what, *expected, *seen; /* `what` is for people */
	long long errnum;             /* what was seen, if that was an errno */
	struct observation_key key;
	bool lacks_devices; /* it was saved before observations had keys */
};

typedef VEC(struct observation) observation_list;

extern const struct fact_table observation_table;

/* `what` reads as the subject of a sentence. These return whether the answer is right. */
bool observe_text(struct evidence *evidence, const char *expected, const char *seen, const char *what, ...)
	PRINTF(4);
bool observe_number(struct evidence *evidence, uint64_t expected, uint64_t seen, const char *what, ...)
	PRINTF(4);
/* `seen` is zero for a call that succeeded, and else its errno. */
bool observe_errno(struct evidence *evidence, int expected, int seen, const char *what, ...) PRINTF(4);
/* Gives the last observation its key, and returns that for the devices to be added. */
struct observation_key *observation_set_key(struct evidence *evidence, enum observation_kind kind,
					    const char *subject, enum moment moment);

bool observation_is_right(const struct observation *observation);

/* For evidence that was saved before observations had keys: works them out from that version's words. */
void observations_migrate(observation_list *observations, const char *case_name);
