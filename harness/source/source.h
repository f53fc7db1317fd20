// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A kind of trace source, as a table of operations. Nothing above this folder asks which kind it has in hand,
 * so a new kind is one folder here, which registers itself.
 */
#pragma once

#include "harness/capture/capture.h"
#include "harness/source/scope.h"

/* One thing that the machine has, or should have. The account at the end of a run has a line for each. */
struct machine_part {
	const char *kind; /* such as "route" */
	char *name;
	int cpu; /* -1 if it belongs to none */

	/* At most one of these counts, in this order. Each is a reason. */
	const char *no_case;  /* csroute cannot test such a thing */
	const char *left_out; /* by an option */
	const char *missing;  /* it should work, and there is nothing to run a test on */

	/* How --strict learns of what is missing. */
	enum {
		GAP_SKIPS_CASES,  /* the source's own cases skip, with the reason */
		GAP_SKIPS,        /* a test named after the part skips */
		GAP_LACKS_TRACER, /* a test named after the part fails, unless the CPU is declared to have
				     none */
		GAP_IS_TOPOLOGY_ERROR, /* as GAP_SKIPS, unless the run checks the whole topology anyway */
		GAP_IS_LOST_ROUTE,     /* the part that it is lost with tells of it */
	} gap;

	/* Of what a driver has taken with it: the part whose test then fails, with or without --strict. */
	const char *lost_with;
	bool is_guess; /* it may never have existed, so the account leaves it out */

	const struct source *source; /* set by machine_parts(); NULL for a device that no kind owns */
};

typedef VEC(struct machine_part) part_list;

/* What `csroute record` was asked for; -1, NULL or zero where it was not. */
struct event_request {
	int cpu;
	const char *sink, *address, *terms;
	uint64_t period;
	struct cpus allowed;
};

/* The event that serves such a request. */
struct event_choice {
	const char *pmu;
	char *terms; /* in perf's syntax, for the caller to free */
	int cpu;     /* for the command */
	const struct route *route;
	uint64_t period; /* zero for the usual one */

	bool follows_no_task; /* then the next two say where it is opened, and with what buffer */
	int event_cpu;
	size_t aux_size;
};

struct source {
	const char *name; /* for people */
	/* Optional: the devices in the graph that it accounts for. Its routes start at those of them that are
	 * sources. */
	bool (*owns)(const struct device *device);
	void (*list_parts)(const struct scope *scope, part_list *parts);
	/*
	 * Optional: whether a pass of its own clears a link, or the sink, of another kind's failure at that
	 * stage. Without it a pass clears every part.
	 */
	bool (*pass_clears)(enum stage stage, bool is_sink);

	/* Optional: why a healthy machine has nothing of this kind, or NULL. Its cases then skip with that.
	 */
	const char *(*absence)(const struct topology *topology);

	/* The rest is for a source that has cases. */
	enum capture_kind capture_kind;
	size_t auxtrace_info_words;  /* of one that has no route, as every perf from 6.1 on reads them */
	const char *stimulus_option; /* if it needs a command from the user to have something to trace */
	bool (*has_pmu)(const struct topology *topology);
	bool (*choose_event)(const struct topology *topology, const struct event_request *request,
			     struct event_choice *choice, struct error *error);
	/* If it has no route: the unit that a failed result blames, as an id and in words. The caller frees
	 * both. */
	bool (*blame)(const json_t *result, char **id, char **description);
};

#define REGISTER_SOURCE(record)                                                                              \
	static const struct source *const record##_entry __attribute__((used, section("sources"))) = &(record)

typedef VEC(const struct source *) source_list;

/* By name, for the caller to vec_free(). */
source_list sources_all(void);
/* NULL if no kind owns it. */
const struct source *source_of(const struct device *device);

/* Whether the kernel has a PMU for any kind of source. */
bool machine_can_trace(const struct topology *topology);
/* Of every source. */
part_list machine_parts(const struct scope *scope);
void part_list_free(part_list *parts);

/* One test for the whole machine. */
extern const struct subject whole_machine;
