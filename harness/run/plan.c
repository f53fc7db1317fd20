// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/plan.h"

#include <ctype.h>
#include <string.h>

#include "harness/machine/checkers.h"
#include "harness/machine/kernel_version.h"
#include "harness/machine/lockdep.h"
#include "harness/run/order.h"
#include "harness/run/share.h"
#include "harness/run/spoilers.h"
#include "harness/test/known_bug.h"

static bool names_tests(const struct selection *selection)
{
	return selection->cases.count || selection->patterns.count;
}

bool selection_is_partial(const struct selection *selection)
{
	return names_tests(selection) || selection->excepted.count || selection->rerun || selection->budget ||
	       scope_is_narrowed(&selection->scope);
}

static bool any_matches(const word_list *patterns, const char *name)
{
	vec_for(pattern, patterns)
		if (test_name_matches(*pattern, name))
			return true;
	return false;
}

bool pattern_reaches_case(const char *pattern, const struct test_case *test_case)
{
	size_t length = strlen(test_case->name);

	return !test_case->only_by_name ||
	       (strncasecmp(pattern, test_case->name, length) == 0 && strchr(".", pattern[length]));
}

static bool any_chooses(const word_list *patterns, const struct test *test)
{
	vec_for(pattern, patterns)
		if (pattern_reaches_case(*pattern, test->test_case) &&
		    test_name_matches(*pattern, test->name))
			return true;
	return false;
}

/* Whether the pattern covers a test that a case would have for the part: CASE.cpuN.SINK, or CASE.SINK. */
static bool would_cover(const char *pattern, const struct machine_part *part)
{
	const char *sink = strchr(part->name, '.');
	case_list cases = cases_all();
	bool covers = false;

	vec_for(test_case, &cases) {
		if ((*test_case)->over->source != part->source)
			continue;

		autofree char *of_route = xasprintf("%s.%s", (*test_case)->name, part->name);
		autofree char *of_sink = xasprintf("%s%s", (*test_case)->name, sink ?: "");

		/* The sinks of a CPU whose tracer is gone are unknown. */
		covers |= test_name_matches(pattern, of_route) || test_name_matches(pattern, of_sink) ||
			  (!sink && test_name_matches(of_route, pattern));
	}
	vec_free(&cases);
	return covers;
}

bool plan_selects_lost_route(const struct plan *plan, const struct machine_part *part)
{
	if (!part->lost_with || part->left_out)
		return false;
	vec_for(pattern, &plan->selection->patterns)
		if (would_cover(*pattern, part))
			return true;
	return plan_case_for(plan, part->source);
}

bool plan_has_test(const struct plan *plan, const char *pattern)
{
	const test_list *lists[] = { &plan->tests, &plan->dropped };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		vec_for(test, lists[i])
			if (test_name_matches(pattern, test->name))
				return true;
	vec_for(part, &plan->parts)
		if (part->lost_with && !part->left_out && would_cover(pattern, part))
			return true;
	return false;
}

static bool has_case(const case_list *cases, const struct test_case *wanted)
{
	vec_for(test_case, cases)
		if (*test_case == wanted)
			return true;
	return false;
}

static const char *stimulus_for(const struct selection *selection, const struct test_case *test_case)
{
	const struct source *source = test_case->over->source;

	return source && source->stimulus_option ? selection->stimulus : NULL;
}

/* Giving a test of one's own asks for it, unless some of those given are picked by name. */
static bool gives_tests_to(const struct selection *selection, const struct test_case *test_case)
{
	bool gives = false;

	vec_for(own, &selection->scope.own_tests) {
		autofree char *name = xasprintf("%s.%s", test_case->name, own->name);

		if (own->subject == test_case->over && any_matches(&selection->patterns, name))
			return false;
		gives |= own->subject == test_case->over;
	}
	return gives;
}

static bool is_asked_for(const struct selection *selection, const struct test_case *test_case)
{
	if (gives_tests_to(selection, test_case))
		return true;
	return names_tests(selection)
		       ? has_case(&selection->cases, test_case)
		       : (selection->all && !test_case->only_by_name) || stimulus_for(selection, test_case);
}

static bool is_default(const struct test_case *test_case, const struct topology *topology)
{
	return test_case->by_default || (test_case->is_default_on && test_case->is_default_on(topology));
}

const struct test_case *plan_case_for(const struct plan *plan, const struct source *source)
{
	vec_for(test_case, &plan->cases)
		if ((*test_case)->over->source == source)
			return *test_case;
	return NULL;
}

static char *name_of(const struct test *test)
{
	char *name = xasprintf("%s%s%s%s%s", test->test_case->name, test->target ? "." : "",
			       test->target ?: "", test->variant ? "." : "", test->variant ?: "");

	/* The name is also a folder's. */
	for (char *at = name; *at; at++)
		if (!isalnum((unsigned char)*at) && !strchr("_.-", *at))
			*at = '_';
	return name;
}

/* The list gets its own copy of each string. */
static void add(test_list *tests, const struct scope *scope, struct test test)
{
	test.topology = scope->topology;
	test.usable = &scope->usable;
	test.name = name_of(&test);
	test.target = NULL;
	test.part = test.part ? xstrdup(test.part) : NULL;
	test.source_id = test.source_id ? xstrdup(test.source_id) : NULL;
	vec_push(tests, test);
}

/* Adds each variant that applies, for each of the case's subjects. */
static void multiply(const struct test_case *test_case, const struct scope *scope, const char *stimulus,
		     test_list *tests)
{
	test_list subjects = { 0 };

	test_case->over->list(scope, &subjects);
	vec_for(test, &subjects) {
		test->test_case = test_case;
		test->topology = scope->topology;
		test->usable = &scope->usable;
		test->stimulus = stimulus;
		test->skip = scope_cpu_obstacle(scope, test->cpu);
		for (size_t i = 0; test_case->variants ? test_case->variants[i] != NULL : i == 0; i++) {
			test->variant = test_case->variants ? test_case->variants[i] : test->variant;
			if (!test_case->applies || test_case->applies(test))
				add(tests, scope, *test);
		}
	}
	test_list_free(&subjects);
}

static bool only_options_leave_it_out(const struct plan *plan, const struct test_case *test_case)
{
	struct scope whole = { .allowed = plan->scope.allowed };
	test_list tests = { 0 };

	if (!scope_is_narrowed(&plan->scope))
		return false;
	scope_open(&whole, plan->scope.topology);
	multiply(test_case, &whole, NULL, &tests);

	bool has_tests = tests.count;

	test_list_free(&tests);
	scope_close(&whole);
	return has_tests;
}

static bool is_gap(const struct machine_part *part)
{
	return part->missing && !part->left_out && !part->no_case;
}

static const struct machine_part *gap_in_source(const struct plan *plan, const struct source *source)
{
	vec_for(part, &plan->parts)
		if (is_gap(part) && part->gap == GAP_SKIPS_CASES && part->source == source)
			return part;
	return NULL;
}

/* A lost device or an offline CPU can also leave a case without tests. */
static enum skip_kind kind_of_lack(const struct plan *plan, const struct source *source)
{
	vec_for(part, &plan->parts)
		if (part->source == source &&
		    (is_gap(part) || (!part->left_out && scope_cpu_obstacle(&plan->scope, part->cpu))))
			return SKIP_UNTESTED;
	if (!machine_can_trace(plan->scope.topology))
		return SKIP_UNTESTED;
	/* A source without a PMU of its own is a CoreSight device, and may be the one that has no driver. */
	return source && !source->has_pmu && topology_lacks_a_device(plan->scope.topology)
		       ? SKIP_UNMET_NEED
		       : SKIP_NOT_APPLICABLE;
}

static const char *what_is_lacking(const struct plan *plan, const struct test_case *test_case)
{
	const struct source *source = test_case->over->source;
	const char *absence = source && source->absence ? source->absence(plan->scope.topology) : NULL;

	return absence ?: test_case->lacking ?: "no recordable route";
}

static void add_case(struct plan *plan, const struct test_case *test_case)
{
	const struct selection *selection = plan->selection;
	const struct machine_part *gap = gap_in_source(plan, test_case->over->source);
	struct test skip = { .test_case = test_case, .cpu = -1 };
	size_t before = plan->tests.count;

	multiply(test_case, &plan->scope, stimulus_for(selection, test_case), &plan->tests);
	if (gap && selection->policy.strict) {
		skip.skip = gap->missing;
		skip.part = gap->name;
	} else if (plan->tests.count == before && is_asked_for(selection, test_case) &&
		   (names_tests(selection) || !test_case->skips_only_by_name)) {
		/* A case that was asked for answers, if only to say that the board has nothing for it. */
		skip.skip = what_is_lacking(plan, test_case);
		skip.skip_kind = kind_of_lack(plan, test_case->over->source);
		skip.left_out = only_options_leave_it_out(plan, test_case);
	}
	if (skip.skip)
		add(&plan->tests, &plan->scope, skip);
}

static void add_matching_tests(struct plan *plan, const struct test_case *test_case)
{
	test_list all = { 0 }, others = { 0 };

	multiply(test_case, &plan->scope, stimulus_for(plan->selection, test_case), &all);
	vec_for(test, &all) {
		test_list *list = any_chooses(&plan->selection->patterns, test) ? &plan->tests : &others;

		vec_push(list, *test);
	}
	vec_free(&all);
	test_list_free(&others);
}

/* The names of the parts that have taken routes of this run with them, as keys. */
static json_t *find_costly_parts(const struct plan *plan)
{
	json_t *names = json_object();

	vec_for(part, &plan->parts)
		if (part->lost_with && !json_object_get(names, part->lost_with) &&
		    plan_selects_lost_route(plan, part))
			json_object_set_new_nocheck(names, part->lost_with, json_true());
	return names;
}

/* What is missing has no test that could skip, so it gets one of its own for --expect to declare. */
static void add_gaps(struct plan *plan, const struct test_case *reporter)
{
	const struct policy *policy = &plan->selection->policy;
	const json_t *rerun = plan->selection->rerun;
	bool has_reporter =
		has_case(&plan->cases, reporter) && !any_matches(&plan->selection->excepted, reporter->name);
	bool checks_topology = has_reporter && (!rerun || json_object_get(rerun, reporter->name));
	json_auto_t *costly = find_costly_parts(plan);

	vec_for(part, &plan->parts) {
		if (!is_gap(part) || part->gap == GAP_SKIPS_CASES || part->gap == GAP_IS_LOST_ROUTE)
			continue;

		autofree char *name = name_of(&(struct test){ .test_case = reporter, .target = part->name });
		bool lacks_tracer = part->gap == GAP_LACKS_TRACER;
		bool is_still_lost = json_object_get(rerun, name) &&
				     (part->gap == GAP_IS_TOPOLOGY_ERROR || part->lost_with);
		bool loses_routes =
			!checks_topology && (json_object_get(costly, part->name) || is_still_lost);
		bool concerns_run = has_reporter ? part->gap != GAP_IS_TOPOLOGY_ERROR
						 : plan_case_for(plan, part->source) ||
							   any_matches(&plan->selection->patterns, name);

		if (!(loses_routes || (policy->strict && concerns_run)) ||
		    (lacks_tracer && expect_no_tracer(policy->expectations, part->cpu)))
			continue;
		add(&plan->tests, &plan->scope,
		    (struct test){ .test_case = reporter,
				   .cpu = part->cpu,
				   .target = part->name,
				   .part = part->name,
				   .skip = lacks_tracer ? NULL : part->missing,
				   .loses_routes = loses_routes });
	}
}

static bool names_cpu(const struct plan *plan, const struct source *source, int cpu)
{
	vec_for(test, &plan->tests)
		if (test->cpu == cpu && test->test_case->over->source == source)
			return true;
	return false;
}

/* A test of a sink takes whichever CPUs it can have, and would not tell of the rest. */
static void add_unavailable_cpus(struct plan *plan)
{
	vec_for(part, &plan->parts) {
		const char *obstacle = scope_cpu_obstacle(&plan->scope, part->cpu);
		const struct test_case *test_case = plan_case_for(plan, part->source);

		if (!obstacle || !test_case || part->no_case || part->left_out || part->missing ||
		    names_cpu(plan, part->source, part->cpu))
			continue;

		autofree char *target = xasprintf("cpu%d", part->cpu);

		add(&plan->tests, &plan->scope,
		    (struct test){
			    .test_case = test_case, .cpu = part->cpu, .target = target, .skip = obstacle });
	}
}

static const char *reason_to_drop(const struct selection *selection, const struct test *test)
{
	/* It stands for routes that the run has selected, so only leaving those out is rid of it. */
	if (test->loses_routes)
		return NULL;
	if (any_matches(&selection->excepted, test->name) || test_is_ruled_out(test, &selection->excepted))
		return "--except leaves it out";
	return selection->rerun && !json_object_get(selection->rerun, test->name) ? "--rerun leaves it out"
										  : NULL;
}

/* A part that loses all its tests is left out of the account too. */
static void drop_unwanted_tests(struct plan *plan)
{
	json_auto_t *last_dropped = json_object();
	test_list kept = { 0 };

	vec_for(test, &plan->tests) {
		bool drops = reason_to_drop(plan->selection, test);

		if (drops && test->part)
			json_object_set_new_nocheck(last_dropped, test->part,
						    json_integer((json_int_t)plan->dropped.count));
		vec_push(drops ? &plan->dropped : &kept, *test);
	}
	vec_free(&plan->tests);
	plan->tests = kept;
	vec_for(test, &kept)
		if (test->part)
			json_object_del(last_dropped, test->part);
	vec_for(part, &plan->parts) {
		json_int_t index = member_number(last_dropped, part->name, -1);

		if (index >= 0 && plan->dropped.items)
			part->left_out = reason_to_drop(plan->selection, &plan->dropped.items[index]);
	}
}

static void skip_unmet_needs(struct plan *plan)
{
	vec_for(test, &plan->tests) {
		test->may_spoil = plan->selection->may_spoil;
		if (!test->skip && test->test_case->unmet_need &&
		    (test->skip = test->test_case->unmet_need(test)))
			test->skip_kind = SKIP_UNMET_NEED;
	}
}

static void heed_known_bugs(struct plan *plan)
{
	const struct spoiler_rules rules = { .software = &plan->software,
					     .has_lockdep = kernel_has_lockdep(),
					     .fatal_reports = checkers_fatal_reports(),
					     .may_spoil = plan->selection->may_spoil };

	plan->software.kernel = kernel_release();
	for (const struct known_bug *bug = known_bugs; bug->name; bug++)
		if (expect_bug(plan->selection->policy.expectations, bug->name))
			vec_push(&plan->software.declared_bugs, xstrdup(bug->name));
	plan_around_spoilers(&plan->tests, &rules, &plan->reasons);
}

struct plan *plan_create(const struct topology *topology, const struct selection *selection)
{
	struct plan *plan = xcalloc(1, sizeof(*plan));
	case_list cases = cases_all();

	plan->selection = selection;
	plan->scope = selection->scope;
	scope_open(&plan->scope, topology);
	plan->parts = machine_parts(&plan->scope);
	vec_for(test_case, &cases)
		if (is_asked_for(selection, *test_case) ||
		    (!names_tests(selection) && is_default(*test_case, topology)))
			vec_push(&plan->cases, *test_case);
	vec_for(test_case, &cases) {
		if (has_case(&plan->cases, *test_case))
			add_case(plan, *test_case);
		else if (selection->patterns.count)
			add_matching_tests(plan, *test_case);
		if ((*test_case)->reports_gaps)
			add_gaps(plan, *test_case);
	}
	vec_for(test, &plan->tests)
		test->steps = test->test_case->plays_steps ? selection->steps : NULL;
	if (selection->policy.strict)
		add_unavailable_cpus(plan);
	drop_unwanted_tests(plan);
	if (selection->jobs > 1)
		order_for_rounds(&plan->tests, topology);
	if (selection->budget)
		order_for_coverage(&plan->tests);
	skip_unmet_needs(plan);
	heed_known_bugs(plan);
	if (selection->shard.count)
		share_keep_own(plan);
	vec_free(&cases);
	return plan;
}

void plan_free(struct plan *plan)
{
	test_list_free(&plan->tests);
	test_list_free(&plan->dropped);
	vec_free(&plan->cases);
	part_list_free(&plan->parts);
	scope_close(&plan->scope);
	name_list_free(&plan->reasons);
	free(plan->software.kernel);
	name_list_free(&plan->software.declared_bugs);
	json_decref(plan->shard);
	free(plan);
}
