// SPDX-License-Identifier: GPL-2.0-or-later
/* This file adds a kind of source and its case, and no other file knows of them. */
#include "harness/diagnose/suspects.h"
#include "harness/run/plan.h"
#include "harness/source/cpuless.h"
#include "tests/unit/boards.h"

static const struct source monitor_source;

static bool owns(const struct device *device)
{
	return text_starts_with(device->name, "monitor");
}

static void list_tests(const struct scope *scope, test_list *tests)
{
	cpuless_list_tests(&monitor_source, scope, tests);
}

static void list_parts(const struct scope *scope, part_list *parts)
{
	cpuless_list_parts(&monitor_source, "monitor", scope, parts);
}

static const struct source monitor_source = { .name = "monitor", .owns = owns, .list_parts = list_parts };
REGISTER_SOURCE(monitor_source);

static const struct test_case monitor_case = {
	.name = "monitor",
	.phase = PHASE_DEVICES,
	.over = &(const struct subject){ "route", &monitor_source, list_tests, false },
	.skips_only_by_name = true,
};
REGISTER_CASE(monitor_case);

TEST(a_new_kind_of_source_gets_routes_tests_parts_and_suspects)
{
	static const char *const sources[] = { "monitor0", "monitor1", "stranger" };
	json_auto_t *board =
		json_pack("{s[] s[] s{ss ss}}", "devices", "links", "cpus", "present", "0", "online", "0");
	const struct test_case *named = &monitor_case;
	struct selection selection = { .cases = { &named, 1, 1 } };
	json_auto_t *results = json_array(), *parts = json_array();
	struct error error;

	board_device(board, "main", "link", "funnel", -1);
	board_device(board, "etr", "sink", "etr", -1);
	board_link(board, "main", 0, "etr", 0);
	for (int port = 0; port < 3; port++) {
		board_device(board, sources[port], "source", "other", -1);
		board_link(board, sources[port], 0, "main", port);
	}

	struct topology *topology = topology_from_json(board, &error);
	struct plan *plan = plan_create(topology, &selection);

	vec_for(part, &plan->parts)
		json_array_append_new(parts, json_sprintf("%s %s", part->kind, part->name));
	vec_for(test, &plan->tests)
		json_array_append_new(
			results, json_pack("{ss ss ss ss ss ss}", "name", test->name, "case", "monitor",
					   "source", test->source_id, "sink_id", test->sink->id, "verdict",
					   test == plan->tests.items ? "pass" : "fail", "stage", "data"));

	json_auto_t *suspects = suspects_find(topology, results);
	autofree char *listed = list_text(parts, SIZE_MAX);

	CHECK_CONTAINS(listed, "monitor monitor0.etr, monitor monitor1.etr, source stranger");
	CHECK_EQUAL(json_array_size(suspects), 1);
	CHECK_TEXT(member_text(json_array_get(suspects, 0), "message"),
		   "monitor1 or the link from monitor1 to main port 1");
	plan_free(plan);
	topology_free(topology);
}
