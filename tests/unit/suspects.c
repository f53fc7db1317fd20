// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/diagnose/suspects.h"
#include "base/random.h"
#include "harness/diagnose/parts.h"
#include "tests/unit/boards.h"

static bool hits_all(const index_list *involved, size_t failures, unsigned set)
{
	for (size_t i = 0; i < failures; i++) {
		bool hit = false;

		vec_for(part, &involved[i])
			hit |= set >> *part & 1;
		if (!hit)
			return false;
	}
	return true;
}

TEST(hitting_sets_are_as_small_as_brute_force_finds)
{
	for (uint64_t round = 0, random = 4; round < 300; round++) {
		size_t parts = 3 + round % 8, failures = 1 + round % 11;
		index_list involved[11] = { 0 };
		unsigned set = 0;
		int smallest = parts;

		for (size_t i = 0; i < failures; i++)
			for (size_t part = 0; part < parts; part++)
				if (!random_below(&random, 4) || (part + 1 == parts && !involved[i].count))
					vec_push(&involved[i], part);
		for (unsigned other = 0; other < 1U << parts; other++)
			if (hits_all(involved, failures, other) && __builtin_popcount(other) < smallest)
				smallest = __builtin_popcount(other);

		index_list found = hitting_set(involved, failures, parts);

		vec_for(part, &found)
			set |= 1U << *part;
		CHECK(hits_all(involved, failures, set));
		CHECK_EQUAL(found.count, smallest);
		vec_free(&found);
		for (size_t i = 0; i < failures; i++)
			vec_free(&involved[i]);
	}
}

static void add_result(json_t *results, const char *kind, const struct route *route, const char *stage)
{
	autofree char *name = xasprintf("%s.cpu%d.%s", kind, route->cpu, route->sink->name);

	json_array_append_new(results, json_pack("{ss ss si ss ss ss*}", "name", name, "case", kind, "cpu",
						 route->cpu, "sink_id", route->sink->id, "verdict",
						 stage ? "fail" : "pass", "stage", stage));
}

/* One result for each route, failing at `stage` if `failing` has "cpuN.SINK " in it. */
static void add_results(json_t *results, const struct topology *topology, const char *kind, const char *stage,
			const char *failing)
{
	vec_for(route, &topology->routes) {
		autofree char *name = xasprintf("cpu%d.%s ", route->cpu, route->sink->name);

		if (route->recordable)
			add_result(results, kind, route, strstr(failing, name) ? stage : NULL);
	}
}

static void expect_suspects(const struct topology *topology, const json_t *results, const char *expected)
{
	json_auto_t *suspects = suspects_find(topology, results), *messages = json_array();

	for (size_t i = 0; i < json_array_size(suspects); i++)
		json_array_append(messages, json_object_get(json_array_get(suspects, i), "message"));

	autofree char *seen = json_dumps(messages, 0);

	CHECK_TEXT(seen, expected);
}

static void expect_from_routes(const char *failing, const char *expected)
{
	struct topology *topology = clustered_board(2, 2);
	json_auto_t *results = json_array();

	add_results(results, topology, "route", "flow", failing);
	expect_suspects(topology, results, expected);
	topology_free(topology);
}

TEST(a_healthy_board_has_no_suspect)
{
	expect_from_routes("", "[]");
}

TEST(a_tracer_and_its_link_are_one_suspect)
{
	expect_from_routes("cpu3.etf1 cpu3.etr ", "[\"etm3 or the link from etm3 to funnel1 port 1\"]");
}

TEST(an_etf_is_one_part_as_a_buffer_and_another_as_a_fifo)
{
	expect_from_routes("cpu0.etf0 cpu1.etf0 ", "[\"etf0 as a buffer\"]");
	expect_from_routes("cpu0.etr cpu1.etr ", "[\"etf0 as a FIFO or the link from etf0 to main port 0\"]");
}

TEST(a_sink_that_sticks_during_the_run_is_named_despite_earlier_passes)
{
	expect_from_routes("cpu1.etf0 ", "[\"etf0 as a buffer; the same parts also passed, so the fault "
					 "comes and goes or began during the run\"]");
}

TEST(a_stuck_sink_does_not_make_suspects_of_the_tracers_that_later_cases_test)
{
	static const char *const first_to_notice[] = { "metadata", "per-thread" };

	for (size_t i = 0; i < ARRAY_SIZE(first_to_notice); i++) {
		struct topology *topology = clustered_board(2, 2);
		json_auto_t *results = json_array(), *suspects = NULL;

		add_results(results, topology, "route", NULL, "");
		add_results(results, topology, first_to_notice[i], "data", "cpu2.etf1 cpu3.etf1 ");
		add_results(results, topology, "timestamps", "data", "cpu2.etf1 cpu3.etf1 ");
		suspects = suspects_find(topology, results);
		CHECK_EQUAL(json_array_size(suspects), 1);
		CHECK(strstr(member_text(json_array_get(suspects, 0), "message"), "etf1 as a buffer"));
		CHECK_EQUAL(json_array_size(json_object_get(json_array_get(suspects, 0), "explains")), 4);
		topology_free(topology);
	}
}

TEST(a_case_about_tracers_does_not_blame_what_they_share)
{
	struct topology *topology = clustered_board(2, 2);
	json_auto_t *results = json_array();

	add_results(results, topology, "route", NULL, "");
	add_results(results, topology, "timestamps", "timestamps", "cpu0.etf0 cpu0.etr cpu1.etf0 cpu1.etr ");
	add_results(results, topology, "capacity", "flow", "cpu2.etf1 cpu3.etf1 ");
	expect_suspects(topology, results, "[\"etm0\", \"etm1\", \"etf1 as a buffer\"]");
	topology_free(topology);
}

static bool crosses_any(const struct topology *topology, const struct route *route, const bool *broken)
{
	index_list parts = parts_of_route(topology, route, CONCERNS_ROUTE);
	bool crosses = false;

	vec_for(part, &parts)
		crosses |= broken[*part];
	vec_free(&parts);
	return crosses;
}

static void check_no_pass_is_contradicted(const struct topology *topology, const json_t *suspect,
					  const bool *broken)
{
	const json_t *links = json_object_get(suspect, "links");

	CHECK(!strstr(member_text(suspect, "message"), "also passed"));
	vec_for(route, &topology->routes)
		if (route->recordable && !crosses_any(topology, route, broken))
			vec_for(link, &route->links)
				for (size_t i = 0; i < json_array_size(links); i++)
					CHECK(strcmp(member_text(json_array_get(links, i), "from"),
						     (*link)->from->name) != 0 ||
					      strcmp(member_text(json_array_get(links, i), "to"),
						     (*link)->to->name) != 0);
}

TEST(random_faults_are_all_explained_by_no_more_suspects_and_against_no_pass)
{
	for (uint64_t round = 0, random = 5; round < 200; round++) {
		struct topology *topology = clustered_board(1 + round % 4, 1 + round % 5);
		autofree bool *broken = xcalloc(parts_count(topology), sizeof(*broken));
		json_auto_t *results = json_array(), *explained = json_object();
		size_t faults = 1 + round % 3, failures = 0, i, k;
		json_t *suspect, *name;

		for (size_t fault = 0; fault < faults; fault++)
			broken[random_below(&random, parts_count(topology))] = true;
		vec_for(route, &topology->routes) {
			if (route->recordable)
				add_result(results, "route", route,
					   crosses_any(topology, route, broken) ? "flow" : NULL);
			failures += route->recordable && crosses_any(topology, route, broken);
		}

		json_auto_t *suspects = suspects_find(topology, results);

		CHECK(json_array_size(suspects) <= faults);
		json_array_foreach(suspects, i, suspect) {
			check_no_pass_is_contradicted(topology, suspect, broken);
			json_array_foreach(json_object_get(suspect, "explains"), k, name)
				json_object_set(explained, json_string_value(name), name);
		}
		CHECK_EQUAL(json_object_size(explained), failures);
		topology_free(topology);
	}
}

/* Two CPUs and an STM, each on a port of one funnel. */
static void expect_with_stm(const char *cpu_stage, const char *stm_stage, const char *expected)
{
	json_auto_t *board = json_pack("{s[] s[] s{ss ss}}", "devices", "links", "cpus", "present", "0-1",
				       "online", "0-1");
	json_auto_t *results = json_array();
	static const char *const sources[] = { "etm0", "etm1", "stm" };
	struct error error;

	board_device(board, "main", "link", "funnel", -1);
	board_device(board, "etr", "sink", "etr", -1);
	board_link(board, "main", 0, "etr", 0);
	for (int port = 0; port < 3; port++) {
		board_device(board, sources[port], "source", port < 2 ? "etm" : "stm", port < 2 ? port : -1);
		board_link(board, sources[port], 0, "main", port);
	}

	struct topology *topology = topology_from_json(board, &error);

	add_result(results, "route", &topology->routes.items[0], cpu_stage);
	json_array_append_new(results,
			      json_pack("{ss ss ss ss ss ss ss*}", "name", "stm.stm.etr.alone", "case", "stm",
					"variant", "alone", "source", "stm", "sink_id", "etr", "verdict",
					stm_stage ? "fail" : "pass", "stage", stm_stage));
	expect_suspects(topology, results, expected);
	topology_free(topology);
}

TEST(an_stm_tells_a_dead_funnel_from_what_feeds_it)
{
	expect_with_stm("data", "data", "[\"main, the link from main to etr or etr\"]");
	expect_with_stm("data", NULL, "[\"etm0, the link from etm0 to main port 0 or etr\"]");
	expect_with_stm(NULL, "messages", "[\"stm or the link from stm to main port 2\"]");
}

TEST(a_short_message_does_not_clear_a_funnel_of_damaging_trace)
{
	expect_with_stm(
		"packets", NULL,
		"[\"etm0, the link from etm0 to main port 0, main, the link from main to etr or etr\"]");
}
