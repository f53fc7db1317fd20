// SPDX-License-Identifier: GPL-2.0-or-later
/* Which tests a run has: its cases, multiplied by what the machine has and the options allow. */
#pragma once

#include "base/shard.h"
#include "harness/run/policy.h"
#include "harness/source/source.h"

typedef name_list word_list;

struct selection {
	case_list cases;     /* with no patterns either, the default ones */
	word_list patterns;  /* for single tests of any case */
	word_list excepted;  /* patterns too */
	const json_t *rerun; /* if not NULL, only the tests whose names are its keys */
	bool rerun_is_whole; /* no name or pattern narrows it further */
	unsigned budget;     /* in seconds; zero for none */
	struct shard shard;
	bool all;
	bool may_spoil;       /* a known bug may leave the machine broken until the next boot */
	const char *stimulus; /* also asks for the cases of a source that needs one */
	char *steps;          /* the text of --steps */
	unsigned jobs;        /* how many routes may record at once; with zero, no two tests overlap at all */
	struct policy policy;
	struct scope scope; /* not yet opened */
};

struct plan {
	const struct selection *selection;
	struct scope scope;
	struct software_facts software; /* the kernel's release, and the bugs that the user has declared */
	part_list parts;
	case_list cases; /* those chosen, whether or not the machine has tests for them */
	test_list tests;
	name_list reasons; /* those of the tests' skips that are not constant */
	test_list dropped; /* by --except, --rerun and --shard */
	json_t *shard;     /* the member of results.json, which has the whole plan; NULL without --shard */
};

struct plan *plan_create(const struct topology *topology, const struct selection *selection);
void plan_free(struct plan *plan);
/* Whether the pattern may choose tests of the case. One that runs only by name has to be spelt out. */
bool pattern_reaches_case(const char *pattern, const struct test_case *test_case);
/* Whether the pattern covers any of the plan's tests. */
bool plan_has_test(const struct plan *plan, const char *pattern);
/* Whether the part is gone with a driver, and the run would have tested it. */
bool plan_selects_lost_route(const struct plan *plan, const struct machine_part *part);
/* Whether options other than --shard leave out tests that a plain run would have. */
bool selection_is_partial(const struct selection *selection);
/* The first chosen case that tests that kind of source, or NULL. */
const struct test_case *plan_case_for(const struct plan *plan, const struct source *source);
