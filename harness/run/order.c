// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/order.h"

#include <string.h>

struct ranked {
	size_t rank, place;
	struct test test;
};

static int by_rank(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	return a->place < b->place ? -1 : 1;
}

/* Tests of the same rank keep their order. */
static void sort_by(const size_t *ranks, struct test *tests, size_t count)
{
	autofree struct ranked *ranked = xcalloc(count, sizeof(*ranked));

	for (size_t i = 0; i < count; i++)
		ranked[i] = (struct ranked){ ranks[i], i, tests[i] };
	qsort(ranked, count, sizeof(*ranked), by_rank);
	for (size_t i = 0; i < count; i++)
		tests[i] = ranked[i].test;
}

/* The rounds in which one device is in use. */
struct bookings {
	VEC(bool) taken;
	size_t first_free;
};

static bool is_taken(const struct bookings *device, size_t round)
{
	return round < device->taken.count && device->taken.items[round];
}

static void book(struct bookings *device, size_t round)
{
	while (device->taken.count <= round)
		vec_push(&device->taken, false);
	device->taken.items[round] = true;
	while (is_taken(device, device->first_free))
		device->first_free++;
}

/* Step 0 is the source. */
static size_t device_at(const struct route *route, size_t step)
{
	return step ? route->links.items[step - 1]->to->index : route->source->index;
}

static size_t book_first_free_round(struct bookings *devices, const struct route *route)
{
	size_t round = 0;

	for (size_t step = 0; step <= route->links.count;) {
		const struct bookings *device = &devices[device_at(route, step++)];

		if (is_taken(device, round)) {
			round = device->first_free > round ? device->first_free : round + 1;
			step = 0;
		}
	}
	for (size_t step = 0; step <= route->links.count; step++)
		book(&devices[device_at(route, step)], round);
	return round;
}

static void spread(struct test *tests, size_t count, const struct topology *topology)
{
	autofree struct bookings *devices = xcalloc(topology->devices.count, sizeof(*devices));
	autofree size_t *rounds = xcalloc(count, sizeof(*rounds));

	for (size_t i = 0; i < count; i++)
		if (tests[i].route && !tests[i].skip)
			rounds[i] = book_first_free_round(devices, tests[i].route);
	sort_by(rounds, tests, count);
	for (size_t i = 0; i < topology->devices.count; i++)
		vec_free(&devices[i].taken);
}

/* Where the tests of the same case end. */
static size_t end_of_case(const test_list *tests, size_t first)
{
	size_t end = first;

	while (end < tests->count && tests->items[end].test_case == tests->items[first].test_case)
		end++;
	return end;
}

void order_for_rounds(test_list *tests, const struct topology *topology)
{
	for (size_t first = 0, end; first < tests->count; first = end) {
		end = end_of_case(tests, first);
		if (tests->items[first].test_case->runs_in_parallel)
			spread(tests->items + first, end - first, topology);
	}
}

enum {
	RANK_COVER, /* the machine as a whole, and the fewest routes that cross every link */
	RANK_OTHER_ROUTES,
	RANK_FIRST_OF_A_CASE, /* then the second test of each case, and so on */
};

static void rank_routes(const struct test *tests, size_t count, size_t *ranks)
{
	autofree bool *chosen = xcalloc(count, sizeof(*chosen));
	route_list routes = { 0 };

	for (size_t i = 0; i < count; i++)
		if (tests[i].route && !tests[i].skip)
			vec_push(&routes, tests[i].route);
	routes_cover(routes.items, routes.count, chosen);
	vec_free(&routes);
	for (size_t i = 0, next = 0; i < count; i++)
		if (tests[i].route && !tests[i].skip)
			ranks[i] = chosen[next++] ? RANK_COVER : RANK_OTHER_ROUTES;
}

void order_for_coverage(test_list *tests)
{
	autofree size_t *ranks = xcalloc(tests->count, sizeof(*ranks));

	for (size_t first = 0, end; first < tests->count; first = end) {
		const struct test_case *test_case = tests->items[first].test_case;

		end = end_of_case(tests, first);
		if (test_case->plainness == PLAIN_ONLY && test_case->runs_in_parallel)
			rank_routes(tests->items + first, end - first, ranks + first);
		else if (!test_case->reports_gaps)
			for (size_t i = first; i < end; i++)
				ranks[i] = RANK_FIRST_OF_A_CASE + i - first;
	}
	sort_by(ranks, tests->items, tests->count);
}

void order_by_rank(test_list *tests, const size_t *ranks)
{
	sort_by(ranks, tests->items, tests->count);
}
