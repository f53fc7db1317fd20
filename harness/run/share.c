// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/share.h"

#include <string.h>

#include "base/text.h"
#include "harness/run/account.h"

static unsigned effort_of(const struct test *test)
{
	return test->test_case->effort ?: 1;
}

/*
 * The longest go first, and tests that are alike follow each other, so that each shard gets its part of every
 * kind. That evens out what `effort` cannot know, such as a sink that is slow on this board. Nothing here
 * depends on the order in which devices were probed, or on what skips.
 */
static int by_turn(const void *left, const void *right)
{
	const struct test *a = *(const struct test *const *)left, *b = *(const struct test *const *)right;

	return (int)effort_of(b) - (int)effort_of(a)            ?:
	       strcmp(a->test_case->name, b->test_case->name)   ?:
	       strcmp(a->variant ?: "", b->variant ?: "")       ?:
	       strcmp(a->sink ? a->sink->id : "", b->sink ? b->sink->id : "") ?:
									       strcmp(a->name, b->name);
}

/* For each test, its shard. */
static unsigned *deal(const test_list *tests, unsigned shards)
{
	autofree const struct test **turns = xcalloc(tests->count, sizeof(const struct test *));
	autofree size_t *loads = xcalloc(shards, sizeof(*loads));
	unsigned *shard_of = xcalloc(tests->count, sizeof(*shard_of));

	for (size_t i = 0; i < tests->count; i++)
		turns[i] = &tests->items[i];
	qsort(turns, tests->count, sizeof(const struct test *), by_turn);
	/* What one of these finds depends on those before it, so they stay together. */
	vec_for(test, tests) {
		if (test->spoils_devices) {
			loads[shards - 1] += effort_of(test);
			shard_of[test - tests->items] = shards;
		}
	}
	for (size_t i = 0; i < tests->count; i++) {
		unsigned idlest = 0;

		/* It shows that the tests before it left the machine whole. */
		if (turns[i]->test_case->phase == PHASE_RECHECK || turns[i]->spoils_devices)
			continue;
		/* On every board, these go to the first. Only so can a check see one that skips on all. */
		for (unsigned shard = 1; shard < shards && !turns[i]->own; shard++)
			idlest = loads[shard] < loads[idlest] ? shard : idlest;
		loads[idlest] += effort_of(turns[i]);
		shard_of[turns[i] - tests->items] = idlest + 1;
	}
	return shard_of;
}

void share_keep_own(struct plan *plan)
{
	const struct selection *selection = plan->selection;
	autofree unsigned *shard_of = deal(&plan->tests, selection->shard.count);
	json_t *names = json_array(), *numbers = json_array();
	test_list own = { 0 };

	plan->shard = json_pack("{s:i, s:i, s:b, s:b, s:o, s:o, s:o}", "index", selection->shard.index,
				"count", selection->shard.count, "partial", selection_is_partial(selection),
				"strict", selection->policy.strict, "tests", names, "shard_of", numbers,
				"parts", account_outline(plan));
	for (size_t i = 0; i < plan->tests.count; i++) {
		bool is_own = shard_of[i] == EVERY_SHARD || shard_of[i] == selection->shard.index;

		json_array_append_new(names, json_text(plan->tests.items[i].name));
		json_array_append_new(numbers, json_integer(shard_of[i]));
		vec_push(is_own ? &own : &plan->dropped, plan->tests.items[i]);
	}
	vec_free(&plan->tests);
	plan->tests = own;
}
