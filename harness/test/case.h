// SPDX-License-Identifier: GPL-2.0-or-later
/* A case, and one test of it. docs/adding-a-case.md shows how they are used. */
#pragma once

#include "harness/test/action.h"
#include "harness/test/disturbance.h"
#include "harness/test/evidence.h"
#include "harness/test/outcome.h"
#include "harness/test/own_test.h"
#include "paths/topology.h"

struct test;
struct scope;

typedef VEC(const struct test_case *) case_list;
typedef VEC(const struct route *) route_list;
typedef VEC(struct test) test_list;

/* What a case gets one test for, such as each route. The files in harness/source/ define the subjects. */
struct subject {
	const char *name;
	const struct source *source; /* NULL for the machine as a whole */
	/* Adds a test for each, with no more filled in than what it is about. */
	void (*list)(const struct scope *scope, test_list *tests);
	bool needs_other_cpus; /* so the command that repeats a test names no CPU */
};

/* Which part of a route is at fault when the case fails although plain trace gets through. */
enum concern {
	CONCERNS_ROUTE,
	CONCERNS_SOURCE,
	CONCERNS_SINK,
	CONCERNS_SOFTWARE,
};

/* Plain trace has no filter or option. The suspects start from the cases that record it. */
enum plainness {
	PLAIN_NOT,
	PLAIN_WITH_MORE_CHECKS, /* bad trace here means the same as in a plain case */
	PLAIN_ONLY,
};

/*
 * The order of a run, from what disturbs the machine least to what disturbs it most. Within a phase, the
 * cases run in the order of their names.
 */
enum phase {
	PHASE_AFTER_PANIC,     /* reads what an earlier boot left, before any test can spoil it */
	PHASE_TOPOLOGY,        /* reads the graph, and records nothing */
	PHASE_ROUTES,          /* plain trace through every route */
	PHASE_QUICK,           /* the rest of a default run's CoreSight tests */
	PHASE_PERF,            /* other perf sessions */
	PHASE_SYSFS,           /* sessions that are started through sysfs */
	PHASE_DEVICES,         /* each device's own files and settings */
	PHASE_REFUSALS,        /* sessions that the driver must refuse */
	PHASE_ACCOUNTING,      /* what many sessions leave behind in the kernel */
	PHASE_HOTPLUG,         /* takes CPUs offline */
	PHASE_STEPS,           /* races and sequences of all of that */
	PHASE_FAULT_INJECTION, /* makes the drivers' allocations fail */
	PHASE_RELOAD,          /* unloads the drivers */
	PHASE_OWN_TESTS,       /* the user's, which may do anything */
	PHASE_OTHER_PMUS,      /* SPE and PTT, which no CoreSight driver can spoil */
	PHASE_BROKEN_PATHS,    /* makes allocations fail while a path is half built */
	PHASE_RECHECK,         /* shows that the machine still traces after all of that */
	PHASE_PANIC,           /* ends the run, and all else on the machine */
};

#define VARIANTS(...) ((const char *const[]){ __VA_ARGS__, NULL })

struct test_case {
	const char *name, *purpose;
	enum phase phase;
	bool by_default;
	/* Optional: the boards on which it runs by default even so. */
	bool (*is_default_on)(const struct topology *topology);
	bool needs_option; /* its tests are the user's own, so --all alone gives it none */
	bool only_by_name; /* neither --all nor a wildcard chooses it */
	bool plays_steps;  /* --steps chooses it */
	bool needs_root;   /* which a case that disturbs anything does anyway */
	unsigned disturbs; /* a set of enum disturbance; the machine refuses the case any other */
	/* Optional: those of them that this test can do without, so that it stays if the user rules them out.
	 */
	unsigned (*does_without)(const struct test *test);
	bool rebinds_devices;  /* so kernel names may change, and the runner reads the topology again */
	bool runs_in_parallel; /* it changes nothing and uses only its route, so other tests may run beside it
				*/
	bool reports_gaps;     /* what the machine lacks becomes tests of this case */
	const struct subject *over;
	const char *const *variants;
	/* Optional: leaves out the tests that make no sense on this graph. */
	bool (*applies)(const struct test *test);
	/* Optional: a reason to skip, taken from the machine as it is before any test has changed it. */
	const char *(*unmet_need)(const struct test *test);
	unsigned actions; /* a set of enum action, which all of its tests take */
	/* Optional: the further actions of one test. */
	unsigned (*more_actions)(const struct test *test);
	const char *lacking;     /* why the case does not apply, when that leaves no test */
	bool skips_only_by_name; /* --all then adds no such skip, since most machines lack the hardware */
	enum concern concerns;
	enum plainness plainness;
	const char *plain_variant; /* optional: the only one of which `plainness` holds */
	unsigned seconds;          /* the time-out; zero for the usual one */
	unsigned effort; /* roughly how many usual tests one of these takes as long as; zero for one */
	const struct fact_table *facts; /* optional: the `facts_table` that CASE_FACTS() defines */

	void (*record)(const struct test *test, struct evidence *evidence);
	/* Must depend on nothing but the evidence. The outcome starts as a pass. */
	void (*judge)(const struct evidence *evidence, struct outcome *outcome);
};

#define REGISTER_CASE(record)                                                                                \
	static const struct test_case *const record##_entry __attribute__((used, section("cases"))) =        \
		&(record)

/* In running order, for the caller to vec_free(). */
case_list cases_all(void);
/* In any letter case. */
const struct test_case *case_find(const char *name);

/* How many times a test is recorded again in shorter bursts, after a sink flagged a loss. */
#define MAX_SHRINK 3

struct test {
	/* What it is about. */
	int cpu;                   /* -1 if none */
	const struct device *sink; /* NULL if none */
	const struct route *route; /* NULL for a whole machine; the first, if it has several */
	const void *unit;          /* of a source that has no route; that source's header gives the type */
	const char *variant;       /* NULL if the case has none */
	char *target;              /* its name between the case and the variant, as in "cpu3.20010000-etf" */
	char *part;      /* the name in the run's account of what it tests; NULL if of no one part */
	char *source_id; /* of the device or PMU whose trace it records; NULL if of several */
	const struct own_test *own; /* NULL unless it is one of the user's */

	/* Filled in by the plan. */
	const struct test_case *test_case;
	char *name;
	const struct topology *topology;
	const route_list *usable; /* the routes that the options allow and whose CPUs we can run on */
	const char *stimulus;     /* the user's command that gives its source something to trace, or NULL */
	const char *steps;        /* the text of --steps, for a case that plays them; or NULL */
	bool may_spoil;   /* so it may change a setting that the driver will not take back before a reboot */
	const char *skip; /* why it will not run */
	enum skip_kind skip_kind;
	bool loses_routes; /* the skip stands for routes that the run selects, and that the kernel lacks */
	bool left_out;     /* the skip follows from the options, and not from the machine */
	const char *held_back_by; /* the known bug that is the reason for the skip, or NULL */
	bool needs_own_boot;      /* it would run, but for an earlier test that meets that bug */
	bool spoils_devices;      /* it meets a known bug after which a device stays enabled or broken */

	/* Of this attempt. */
	uint64_t seed;
	unsigned pace, shrink;
	unsigned seconds; /* the time-out; a subject may set it, in place of the case's */
};

void test_list_free(test_list *tests);

/* The usable routes to the same sink, or all those to a CPU's own sink. The caller calls vec_free(). */
route_list test_peers(const struct test *test);
unsigned test_actions(const struct test *test);
bool test_is_variant(const struct test *test, const char *variant);
/* Those of its case's that the test cannot do without. */
unsigned test_needed_disturbances(const struct test *test);
/* Whether these patterns of --except rule out a disturbance that the test cannot do without. */
bool test_is_ruled_out(const struct test *test, const name_list *patterns);
/* Whether their routes have a CPU or a device in common. */
bool tests_share_a_part(const struct test *one, const struct test *other);
/* A shell pattern, in any letter case, for all of the name or for all that comes before one of its dots. */
bool test_name_matches(const char *pattern, const char *name);
