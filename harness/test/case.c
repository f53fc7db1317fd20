// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/test/case.h"

#include <fnmatch.h>
#include <string.h>

extern const struct test_case *const __start_cases[], *const __stop_cases[];

static int by_phase(const void *left, const void *right)
{
	const struct test_case *const *a = left, *const *b = right;

	return (int)(*a)->phase - (int)(*b)->phase ?: strcmp((*a)->name, (*b)->name);
}

case_list cases_all(void)
{
	case_list cases = { 0 };

	for (const struct test_case *const *entry = __start_cases; entry < __stop_cases; entry++)
		vec_push(&cases, *entry);
	if (cases.count)
		qsort(cases.items, cases.count, sizeof(*cases.items), by_phase);
	return cases;
}

const struct test_case *case_find(const char *name)
{
	for (const struct test_case *const *entry = __start_cases; entry < __stop_cases; entry++)
		if (strcasecmp((*entry)->name, name) == 0)
			return *entry;
	return NULL;
}

void test_list_free(test_list *tests)
{
	vec_for(test, tests) {
		free(test->name);
		free(test->target);
		free(test->part);
		free(test->source_id);
	}
	vec_free(tests);
}

route_list test_peers(const struct test *test)
{
	const struct device *sink = test->route->sink;
	route_list peers = { 0 };

	vec_for(route, test->usable)
		if (sink->kind == KIND_TRBE ? (*route)->sink->kind == KIND_TRBE : (*route)->sink == sink)
			vec_push(&peers, *route);
	return peers;
}

unsigned test_actions(const struct test *test)
{
	const struct test_case *test_case = test->test_case;

	return test_case->actions | (test_case->more_actions ? test_case->more_actions(test) : 0);
}

bool test_is_variant(const struct test *test, const char *variant)
{
	return test->variant && strcmp(test->variant, variant) == 0;
}

unsigned test_needed_disturbances(const struct test *test)
{
	const struct test_case *test_case = test->test_case;

	return test_case->disturbs & ~(test_case->does_without ? test_case->does_without(test) : 0);
}

bool test_is_ruled_out(const struct test *test, const name_list *patterns)
{
	unsigned needed = test_needed_disturbances(test);
	autofree char *cpu = test->cpu < 0 ? NULL : xasprintf("cpu%d", test->cpu);

	for (; needed; needed &= needed - 1)
		if (disturbance_is_ruled_out(patterns, needed & -needed,
					     (needed & -needed) == DISTURBS_HOTPLUG ? cpu : NULL))
			return true;
	return false;
}

bool tests_share_a_part(const struct test *one, const struct test *other)
{
	if (one->route && other->route)
		vec_for(link, &one->route->links)
			if (route_crosses(other->route, (*link)->to))
				return true;
	return one->cpu == other->cpu;
}

bool test_name_matches(const char *pattern, const char *name)
{
	autofree char *with_rest = xasprintf("%s.*", pattern);

	return fnmatch(pattern, name, FNM_CASEFOLD) == 0 || fnmatch(with_rest, name, FNM_CASEFOLD) == 0;
}
