// SPDX-License-Identifier: GPL-2.0-or-later
/* The route search and the cover against brute force, on seeded random graphs. */
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "base/file.h"
#include "base/random.h"
#include "paths/build.h"
#include "paths/findings.h"
#include "tests/unit/unit.h"

#define TRACERS 2
#define MOST_LINKS 11

static struct topology *random_topology(uint64_t seed)
{
	static const struct {
		enum device_class class;
		enum device_kind kind;
	} types[] = {
		{ CLASS_LINK, KIND_FUNNEL },  { CLASS_LINK, KIND_REPLICATOR }, { CLASS_LINKSINK, KIND_ETF },
		{ CLASS_LINKSINK, KIND_ETF }, { CLASS_SINK, KIND_ETR },        { CLASS_SINK, KIND_TPIU },
		{ CLASS_HELPER, KIND_CATU },  { CLASS_UNKNOWN, KIND_OTHER },   { CLASS_SOURCE, KIND_STM },
	};
	struct topology *topology = xcalloc(1, sizeof(*topology));
	size_t count = TRACERS + 2 + random_below(&seed, 4);
	struct error error;

	for (size_t i = 0; i < count; i++) {
		autofree char *name = xasprintf("device%zu", i);
		size_t type = random_below(&seed, ARRAY_SIZE(types));

		if (i < TRACERS)
			topology_add_device(topology, name, NULL, CLASS_SOURCE, KIND_ETM, (int)i);
		else
			topology_add_device(topology, name, NULL, types[type].class, types[type].kind, -1);
	}
	for (int port = 4 + (int)random_below(&seed, MOST_LINKS - 3); port--;) {
		struct device *from = topology->devices.items[random_below(&seed, count)];

		topology_add_link(topology, from, port,
				  topology->devices.items[1 + random_below(&seed, count - 1)], port);
	}
	CHECK(topology_close_devices(topology, "random", &error) &&
	      topology_find_routes(topology, "random", &error));
	return topology;
}

static unsigned link_set(const struct topology *topology, const struct route *route)
{
	unsigned set = 0;

	vec_for(link, &route->links)
		set |= 1U << (*link - topology->links.items);
	return set;
}

/* Whether exactly these links chain from the CPU's tracer to a sink. It searches nothing: it only checks. */
static bool is_route(const struct topology *topology, int cpu, unsigned set)
{
	const struct device *at = topology->devices.items[cpu];
	unsigned visited = 0;

	while (set) {
		size_t i = 0;

		while (i < topology->links.count && !(set >> i & 1 && topology->links.items[i].from == at))
			i++;
		if (i == topology->links.count || at->class == CLASS_SINK)
			return false;
		set &= ~(1U << i);
		at = topology->links.items[i].to;
		if (visited >> at->index & 1 || at->class == CLASS_HELPER || at->class == CLASS_SOURCE)
			return false;
		visited |= 1U << at->index;
	}
	return at->class == CLASS_SINK || at->class == CLASS_LINKSINK;
}

/* Whether a depth-first search meets `a` before `b`: where they part, it takes the earlier output. */
static bool is_found_first(const struct route *a, const struct route *b)
{
	size_t i = 0;

	while (a->links.items[i] == b->links.items[i])
		i++;
	return a->links.items[i]->order < b->links.items[i]->order;
}

enum search {
	SEARCH_FAILS,
	SEARCH_FINDS,
	SEARCH_OVERFLOWS,
};

/* As the kernel builds a path: with no memory of where it has been. */
static enum search kernel_search(const struct device *from, const struct device *sink, int depth)
{
	enum search result = from == sink         ? SEARCH_FINDS
			     : depth > MOST_LINKS ? SEARCH_OVERFLOWS
						  : SEARCH_FAILS;

	vec_for(link, &from->outputs)
		if (result == SEARCH_FAILS && link_carries_trace(link))
			result = kernel_search(link->to, sink, depth + 1);
	return result;
}

TEST(the_routes_are_those_that_brute_force_finds)
{
	size_t total = 0, second_ways = 0, overflows = 0;

	for (uint64_t seed = 0; seed < 1500; seed++) {
		struct topology *topology = random_topology(seed);
		bool listed[TRACERS][1 << MOST_LINKS] = { 0 };

		vec_for(route, &topology->routes) {
			bool first = true;

			CHECK(!listed[route->cpu][link_set(topology, route)]);
			listed[route->cpu][link_set(topology, route)] = true;
			vec_for(other, &topology->routes)
				if (other != route && other->cpu == route->cpu && other->sink == route->sink)
					first &= is_found_first(route, other);

			bool found = kernel_search(route->source, route->sink, 0) == SEARCH_FINDS;

			CHECK_EQUAL(route->recordable, first && found && route->sink->kind != KIND_TPIU);
			overflows += !found;
			second_ways += !first;
		}
		for (int cpu = 0; cpu < TRACERS; cpu++)
			for (unsigned set = 0; set < 1U << topology->links.count; set++)
				CHECK_EQUAL(listed[cpu][set], is_route(topology, cpu, set));
		total += topology->routes.count;
		topology_free(topology);
	}
	CHECK(total > 1000 && second_ways > 100 && overflows > 100);
}

static unsigned parts_touched(const struct topology *topology, size_t count, unsigned picks)
{
	unsigned parts = 0;

	for (size_t i = 0; i < count; i++)
		if (picks >> i & 1)
			parts |= link_set(topology, &topology->routes.items[i]) |
				 1U << (MOST_LINKS + topology->routes.items[i].sink->index);
	return parts;
}

TEST(no_cover_is_smaller_than_the_one_chosen)
{
	size_t saved = 0;

	for (uint64_t seed = 0; seed < 1500; seed++) {
		struct topology *topology = random_topology(seed);
		const struct route *routes[12];
		bool chosen[ARRAY_SIZE(routes)];
		size_t count = 0;
		unsigned picks = 0;

		for (; count < ARRAY_SIZE(routes) && count < topology->routes.count; count++)
			routes[count] = &topology->routes.items[count];
		routes_cover(routes, count, chosen);
		for (size_t i = 0; i < count; i++)
			picks |= chosen[i] << i;

		unsigned everything = parts_touched(topology, count, ~0U);

		CHECK_EQUAL(parts_touched(topology, count, picks), everything);
		for (unsigned other = 0; other < 1U << count; other++)
			if (__builtin_popcount(other) < __builtin_popcount(picks))
				CHECK(parts_touched(topology, count, other) != everything);
		saved += count - __builtin_popcount(picks);
		topology_free(topology);
	}
	CHECK(saved > 100);
}

TEST(json_brings_a_topology_back_whole)
{
	for (uint64_t seed = 0; seed < 200; seed++) {
		struct topology *topology = random_topology(seed), *copy;
		struct ptt_pmu ptt = { .name = xstrdup("hisi_ptt0_2"), .cpu = 3 };
		struct error error;

		vec_push(&ptt.filters, (struct ptt_filter){ xstrdup("0000:00:10.0"), 0x80001, true });
		vec_push(&topology->ptt, ptt);
		vec_push(&topology->spe,
			 (struct spe_pmu){ xstrdup("arm_spe_0"), { { seed } }, 256, 0x410fd490 });
		topology_examine_graph(topology, NULL);

		json_auto_t *before = topology_to_json(topology);
		CHECK((copy = topology_from_json(before, &error)));
		json_auto_t *after = topology_to_json(copy);
		CHECK(json_equal(before, after));
		topology_free(topology);
		topology_free(copy);
	}
}

TEST(a_saved_link_to_no_device_is_refused)
{
	json_auto_t *json = json_pack("{s[] s[{ss si ss si}]}", "devices", "links", "from", "a", "out", 0,
				      "to", "b", "in", 0);
	struct error error;

	CHECK(!topology_from_json(json, &error));
	CHECK_TEXT(error.text, "topology: links[0]: it names a device that is not listed");
}

TEST(a_maze_without_an_exit_is_refused)
{
	struct topology *topology = xcalloc(1, sizeof(*topology));
	struct error error;

	topology_add_device(topology, "etm0", NULL, CLASS_SOURCE, KIND_ETM, 0);
	for (int i = 0; i < 20; i++)
		topology_add_device(topology, "funnel", NULL, CLASS_LINK, KIND_FUNNEL, -1);
	vec_for(from, &topology->devices)
		vec_for(to, &topology->devices)
			topology_add_link(topology, *from, (int)(*to)->index, *to, (int)(*from)->index);
	CHECK(!topology_find_routes(topology, "maze", &error));
	CHECK_CONTAINS(error.text, "limit of 50,000,000 steps");
	topology_free(topology);
}

static void check_rights(struct rights rights, const char *code, enum severity severity, const char *part)
{
	struct topology *topology = xcalloc(1, sizeof(*topology));

	topology_examine_rights(topology, &rights);
	CHECK_EQUAL(topology->findings.count, code != NULL);
	vec_for(finding, &topology->findings) {
		CHECK_TEXT(finding->code, code ?: "");
		CHECK_EQUAL(finding->severity, severity);
		CHECK_CONTAINS(finding->message, part);
	}
	topology_free(topology);
}

TEST(each_missing_right_is_named)
{
	check_rights((struct rights){ 0, true, true, 3, UINT64_MAX }, NULL, SEVERITY_NOTE, "");
	check_rights((struct rights){ EACCES, false, false, 3, 8 << 20 }, "no-permission", SEVERITY_ERROR,
		     "paranoid is 3");
	check_rights((struct rights){ 0, true, false, 1, 8 << 20 }, "limited-permission", SEVERITY_WARNING,
		     "trace whole CPUs");
	check_rights((struct rights){ 0, true, true, 0, 1 << 20 }, "locked-memory", SEVERITY_WARNING,
		     "1024 KiB");
	check_rights((struct rights){ 0, true, true, 0, 64 << 10 }, "locked-memory", SEVERITY_ERROR,
		     "64 KiB");
}

TEST(an_undo_list_counts_only_when_no_run_holds_the_lock)
{
	static const char changes[] = "/sys/a\taddr_start=0xffffd1cc44c10c84;\n/sys/cpu3/online\t1\n";
	autofree char *undo = xasprintf("%s/undo", unit_scratch());
	struct topology *topology = xcalloc(1, sizeof(*topology));
	int lock = open(unit_scratch(), O_RDONLY);
	struct error error;

	CHECK(file_replace(undo, changes, strlen(changes), &error) && flock(lock, LOCK_EX) == 0);
	topology_examine_undo(topology, undo, unit_scratch());
	CHECK_EQUAL(topology->findings.count, 0);
	CHECK(flock(lock, LOCK_UN) == 0);
	topology_examine_undo(topology, undo, unit_scratch());
	CHECK_EQUAL(topology->findings.count, 2);
	CHECK_TEXT(topology->findings.items[0].code, "interrupted-run");
	CHECK_CONTAINS(topology->findings.items[0].message, "/sys/cpu3/online was '1'");
	CHECK_CONTAINS(topology->findings.items[1].message, "addr_start=0x?????????????c84;");
	topology_free(topology);
}
