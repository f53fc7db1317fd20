// SPDX-License-Identifier: GPL-2.0-or-later
/* The reasoning of discover, against boards that are wired at random. */
#include "harness/diagnose/wiring.h"

#include "base/random.h"
#include "tests/unit/boards.h"

#define MOST_LINKS 64
#define MOST_CPUS 16

struct real_board {
	struct topology *described;
	int in[MOST_LINKS], out[MOST_LINKS], cpu[MOST_CPUS];
	const struct link *dead;
	unsigned drops_one_in; /* of the probes; zero for none */
	uint64_t random;
};

static size_t index_of(const struct real_board *board, const struct link *link)
{
	return link - board->described->links.items;
}

static bool opens(const struct route *route, const struct device *device, int port, bool is_output)
{
	vec_for(link, &route->links)
		if (is_output ? (*link)->from == device && (*link)->out == port
			      : (*link)->to == device && (*link)->in == port)
			return true;
	return false;
}

static bool is_open(const struct probe *probe, const struct device *device, int port, bool is_output)
{
	bool open = device->kind != (is_output ? KIND_REPLICATOR : KIND_FUNNEL) ||
		    opens(probe->route, device, port, is_output);

	vec_for(route, &probe->beside)
		open |= opens(*route, device, port, is_output);
	vec_for(route, &probe->held)
		open |= opens(*route, device, port, is_output);
	return open;
}

static bool run(void *context, const struct probe *probe, int *cpu, struct error *error)
{
	struct real_board *board = context;
	bool passes = !board->drops_one_in || random_next(&board->random) % board->drops_one_in;

	vec_for(link, &probe->route->links)
		passes &= *link != board->dead &&
			  is_open(probe, (*link)->to, board->in[index_of(board, *link)], false) &&
			  is_open(probe, (*link)->from, board->out[index_of(board, *link)], true);
	*cpu = board->cpu[probe->route->cpu];
	if (!passes || !cpus_has(&probe->suspects, *cpu))
		*cpu = NOTHING_ARRIVED;
	return true;
}

static bool always(void *context, const struct device *device)
{
	return true;
}

static struct real_board sound_board(uint64_t seed)
{
	struct real_board board = { .described =
					    clustered_board(2 + (int)(seed % 2), 2 + (int)(seed / 2 % 3)),
				    .random = seed };

	vec_for(link, &board.described->links) {
		board.in[index_of(&board, link)] = link->in;
		board.out[index_of(&board, link)] = link->out;
	}
	for (int cpu = 0; cpu < MOST_CPUS; cpu++)
		board.cpu[cpu] = cpu;
	return board;
}

static void swap(int *one, int *other)
{
	int kept = *one;

	*one = *other;
	*other = kept;
}

static const struct link *any_link(struct real_board *board)
{
	return &board->described->links.items[random_next(&board->random) % board->described->links.count];
}

static void miswire(struct real_board *board)
{
	for (;;) {
		const struct link *one = any_link(board), *other = any_link(board);

		if (one->to == other->to)
			return swap(&board->in[index_of(board, one)], &board->in[index_of(board, other)]);
		if (one->from == other->from)
			return swap(&board->out[index_of(board, one)], &board->out[index_of(board, other)]);
		if (one->from->cpu >= 0 && other->from->cpu >= 0 && one->in == other->in)
			return swap(&board->cpu[one->from->cpu], &board->cpu[other->from->cpu]);
	}
}

/* Checks that no correction is wrong. Gives the number of mistakes that got none. */
static size_t discover(struct real_board *board, size_t *unresolved)
{
	struct wiring wiring = wiring_discover(
		board->described, &(struct prober){ board->described->online, always, run, board });
	size_t mistakes = 0;

	vec_for(link, &board->described->links)
		mistakes += (board->in[index_of(board, link)] != link->in) +
			    (board->out[index_of(board, link)] != link->out);
	for (int cpu = 0; cpu < MOST_CPUS; cpu++)
		mistakes += board->cpu[cpu] != cpu;
	vec_for(correction, &wiring.corrections)
		CHECK_EQUAL(correction->found,
			    correction->kind == CORRECT_CPU
				    ? board->cpu[correction->device->cpu]
				    : (correction->kind == CORRECT_PORT
					       ? board->in
					       : board->out)[index_of(board, correction->link)]);
	mistakes -= wiring.corrections.count;
	*unresolved = wiring.unresolved.count;
	wiring_free(&wiring);
	topology_free(board->described);
	return mistakes;
}

TEST(up_to_six_swaps_get_their_exact_corrections)
{
	for (uint64_t seed = 0; seed < 300; seed++) {
		struct real_board board = sound_board(seed);
		size_t unresolved;

		for (uint64_t swaps = seed % 7; swaps; swaps--)
			miswire(&board);
		CHECK_EQUAL(discover(&board, &unresolved), 0);
		CHECK_EQUAL(unresolved, 0);
	}
}

TEST(a_dead_link_or_a_port_that_nothing_describes_is_unresolved_and_spoils_no_correction)
{
	for (uint64_t seed = 0; seed < 300; seed++) {
		struct real_board board = sound_board(seed);
		const struct link *link;
		size_t unresolved;

		for (uint64_t swaps = seed % 3; swaps; swaps--)
			miswire(&board);
		while ((link = any_link(&board))->to->kind != KIND_FUNNEL)
			;
		if (seed % 5 < 2)
			board.dead = link;
		else
			board.in[index_of(&board, link)] = 7;
		discover(&board, &unresolved);
		CHECK(unresolved);
	}
}

TEST(a_sound_description_of_a_board_that_loses_trace_now_and_then_gets_no_correction)
{
	for (uint64_t seed = 0; seed < 1000; seed++) {
		struct real_board board = sound_board(seed);
		size_t unresolved;

		board.drops_one_in = 2 + seed % 5;
		CHECK_EQUAL(discover(&board, &unresolved), 0);
	}
}
