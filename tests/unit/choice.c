// SPDX-License-Identifier: GPL-2.0-or-later
/* Which tests the words, --except, --rerun, --budget and --jobs give, and in which order. */
#include "harness/run/choice.h"
#include "tests/unit/boards.h"

static struct error error;

/* The tests of two clusters with two CPUs each, or the error; for the caller to free. */
static char *chosen_by(const char *words, struct selection selection, const char *earlier_run)
{
	struct topology *topology = clustered_board(2, 2);
	json_auto_t *run = earlier_run ? json_loads(earlier_run, 0, NULL) : NULL, *names = json_array();
	autofree char *copy = xstrdup(words);
	bool valid = true;

	selection.scope.allowed = topology->present;
	for (char *rest = copy, *word; valid && (word = strsep(&rest, " "));)
		valid = !*word || choice_add_word(&selection, word, &error);

	json_t *rerun = run ? choice_add_rerun(&selection, run) : NULL;
	struct plan *plan = plan_create(topology, &selection);

	valid = valid && choice_check(plan, &error);
	vec_for(test, &plan->tests)
		json_array_append_new(names, json_string(test->name));
	plan_free(plan);
	json_decref(rerun);
	topology_free(topology);
	vec_free(&selection.cases);
	vec_free(&selection.patterns);
	return valid ? list_text(names, SIZE_MAX) : xstrdup(error.text);
}

static void expect_choice(const char *words, struct selection selection, const char *earlier_run,
			  const char *expected)
{
	autofree char *seen = chosen_by(words, selection, earlier_run);

	CHECK_TEXT(seen, expected);
}

static const struct selection plain;

TEST(a_name_or_a_pattern_picks_tests_from_any_case)
{
	expect_choice("ROUTE.cpu1.etr", plain, NULL, "route.cpu1.etr");
	expect_choice("hotplug.cpu2 route.cpu3 topology", plain, NULL,
		      "topology, route.cpu3.etf1, route.cpu3.etr, hotplug.cpu2");
	expect_choice("route.*.etf1 route.cpu2", plain, NULL,
		      "route.cpu2.etf1, route.cpu2.etr, route.cpu3.etf1");
	expect_choice("sp[e]", plain, NULL, "spe");
}

TEST(a_case_that_runs_only_by_name_has_to_be_spelt_out)
{
	expect_choice("Sequences.e*r", plain, NULL, "sequences.etr");
	expect_choice("seq*", plain, NULL,
		      "no test matches 'seq*'; 'csroute run --all --dry-run' lists them");
}

TEST(nothing_but_its_name_chooses_the_panic)
{
	autofree char *all = chosen_by("", (struct selection){ .all = true }, NULL);
	autofree char *any = chosen_by("*", plain, NULL);

	CHECK(!strstr(all, "panic,") && !strstr(all, ", panic"));
	CHECK(!strstr(any, "panic,") && !strstr(any, ", panic"));
	expect_choice("pani?", plain, NULL,
		      "no test matches 'pani?'; 'csroute run --all --dry-run' lists them");
	expect_choice("", plain, "{\"running\": \"panic\"}",
		      "--rerun: panic brings the machine down, so it runs only by name");
	expect_choice("panic topology", plain, NULL, "topology, panic");
}

TEST(a_word_that_picks_nothing_is_refused)
{
	expect_choice("rout.cpu0", plain, NULL, "no case is named 'rout'; see 'csroute list'");
	expect_choice("route route.cpu9", plain, NULL,
		      "no test matches 'route.cpu9'; 'csroute run --all --dry-run' lists them");
}

TEST(except_takes_tests_away)
{
	char *patterns[] = { "*.etr", "route.cpu1" };

	expect_choice("route", (struct selection){ .excepted = { patterns, 2, 2 } }, NULL,
		      "route.cpu0.etf0, route.cpu2.etf1, route.cpu3.etf1");
}

TEST(rerun_takes_what_failed_or_was_not_reached_and_misses_none)
{
	static const char earlier[] =
		"{\"planned_tests\": [\"route.cpu0.etr\", \"route.cpu1.etr\", \"route.cpu2.etr\", "
		"\"route.cpu3.etr\","
		" \"wrap.etr\", \"hotplug.cpu1\"], \"results\": ["
		"{\"name\": \"route.cpu0.etr\", \"verdict\": \"pass\"}, {\"name\": \"route.cpu1.etr\", "
		"\"verdict\": \"timeout\"},"
		"{\"name\": \"route.cpu2.etr\", \"verdict\": \"skip\", \"reason\": \"" BUDGET_SKIP "\"},"
		"{\"name\": \"route.cpu3.etr\", \"verdict\": \"xfail\"}, {\"name\": \"wrap.etr\", "
		"\"verdict\": \"fail\"},"
		"{\"name\": \"kernel-log\", \"verdict\": \"fail\", \"unplanned\": true}]}";

	expect_choice("", plain, earlier, "route.cpu1.etr, route.cpu2.etr, wrap.etr, hotplug.cpu1");
	expect_choice("wrap", plain, earlier, "wrap.etr");
	expect_choice("", plain, "{\"results\": [{\"name\": \"topology\", \"verdict\": \"pass\"}]}", "");

	autofree char *gone = chosen_by("", plain, "{\"running\": \"route.cpu0.etf7\"}");

	CHECK_CONTAINS(gone, "this machine has no test route.cpu0.etf7 now");
}

TEST(a_budget_puts_every_link_first_and_then_one_test_of_each_case)
{
	autofree char *order =
		chosen_by("route wrap hotplug.cpu[01]", (struct selection){ .budget = 1 }, NULL);
	const char *others = strstr(order, "wrap");

	CHECK_TEXT(others, "wrap.etf0, hotplug.cpu0, wrap.etr, hotplug.cpu1, wrap.etf1");
	for (int cpu = 0; cpu < 4; cpu++) {
		autofree char *prefix = xasprintf("route.cpu%d.", cpu);

		CHECK((size_t)(strstr(order, prefix) - order) < 4 * strlen("route.cpu0.etf0, "));
	}
}

TEST(jobs_put_routes_side_by_side_that_share_no_part)
{
	expect_choice("route", (struct selection){ .jobs = 2 }, NULL,
		      "route.cpu0.etf0, route.cpu2.etf1, route.cpu0.etr, route.cpu3.etf1, "
		      "route.cpu1.etf0, route.cpu2.etr, route.cpu1.etr, route.cpu3.etr");
}
