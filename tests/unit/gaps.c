// SPDX-License-Identifier: GPL-2.0-or-later
/* What was not tested: its kinds under --strict, the budget, lost routes, and the draft that declares it. */
#include <unistd.h>

#include "harness/run/cpu_watch.h"
#include "results/diff.h"
#include "tests/unit/scripted_run.h"
#include "tests/unit/unit.h"

static struct scripted_run run;

static void play(const struct script *script, int status)
{
	scripted_run_free(&run);
	run = script_run(script);
	CHECK_EQUAL(run.status, status);
}

static void check_closing_lines(const char *expected)
{
	autofree char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	tap_summary(out, run.saved);
	fclose(out);
	CHECK_CONTAINS(text, expected);
}

TEST(only_what_went_untested_fails_strict_and_a_need_only_if_its_case_is_named)
{
	struct script script = { .steps = { { { .finding = RECORDING_DOES_NOT_APPLY } },
					    { { .finding = RECORDING_NEEDS } },
					    { { .finding = FINDS_SINK_UNKNOWABLE } } } };

	play(&script, STATUS_OK);
	CHECK_TEXT(member_text(scripted_account(&run, 0), "status"), "not-applicable");
	CHECK_TEXT(member_text(scripted_account(&run, 1), "status"), "unmet-need");
	check_closing_lines("# Unmet need: 1 test (no perf): scripted\n"
			    "# Unmet need: 1 test (no check of the stage sink): scripted\n"
			    "# Not applicable: 1 test");
	script.named = true;
	play(&script, STATUS_FAILED);
	CHECK_EQUAL(result_verdict(scripted_result(&run, 0)), VERDICT_SKIP);
	CHECK(result_is_strict_failure(scripted_result(&run, 1)) &&
	      result_is_strict_failure(scripted_result(&run, 2)));
	CHECK_TEXT(member_text(scripted_account(&run, 2), "status"), "passed");
}

TEST(a_run_that_is_not_strict_still_counts_what_it_left_untested_or_unchecked)
{
	play(&(struct script){ .steps[0][0].logged = LOGS_OVERRUN, .offline[2] = true, .lenient = true },
	     STATUS_OK);
	check_closing_lines("# Not tested: 1 part (the CPU is offline): route cpu2.etf0\n");
	check_closing_lines("# Not checked: 1 test (no check of the stage kernel-log): scripted\n");
}

TEST(a_skip_for_another_reason_than_the_declared_one_fails_and_names_the_line)
{
	play(&(struct script){ .offline[1] = true,
			       .expectations = "skip *.cpu1: The CPU is offline # since May" },
	     STATUS_OK);
	play(&(struct script){ .outside_cpuset[1] = true,
			       .expectations = "\nskip *.cpu1: the CPU is offline" },
	     STATUS_FAILED);
	CHECK_CONTAINS(element_text(json_object_get(scripted_result(&run, 1), "details"), 0), "line 2 ");
}

TEST(a_budget_that_leaves_a_route_untested_fails_strict_and_tells_git_nothing)
{
	play(&(struct script){ .budget = 1, .spent = 2000 }, STATUS_FAILED);
	CHECK_TEXT(member_text(scripted_account(&run, 0), "status"), "untested");
	CHECK_EQUAL(run_bisect_status(run.saved), STATUS_UNTESTABLE);
	play(&(struct script){ .budget = 1, .spent = 2000, .lenient = true }, STATUS_SKIPPED);
}

TEST(a_known_bug_that_the_baseline_lacks_makes_a_bad_kernel)
{
	play(&(struct script){ 0 }, STATUS_OK);

	json_auto_t *baseline = json_incref(run.saved);

	play(&(struct script){ .steps[1][0].finding = FINDS_KNOWN_BUG }, STATUS_OK);
	CHECK_EQUAL(run_bisect_status(run.saved), STATUS_OK);
	json_object_set_new(run.saved, "baseline", diff_runs(baseline, run.saved));
	/* The scripted bug shows only in some runs, so the baseline may have had it too. */
	CHECK_EQUAL(run_bisect_status(run.saved), STATUS_OK);
	CHECK(json_object_del(json_array_get(json_object_get(run.saved, "results"), 1), "by_chance") == 0);
	json_object_set_new(run.saved, "baseline", diff_runs(baseline, run.saved));
	CHECK_EQUAL(run_bisect_status(run.saved), STATUS_FAILED);
}

static size_t draft_into(struct script *script)
{
	FILE *out = fmemopen(script->expectations, sizeof(script->expectations), "w");
	size_t undeclarable = expect_draft(out, run.saved);

	fclose(out);
	return undeclarable;
}

TEST(the_draft_turns_its_run_green_unless_it_says_that_it_cannot)
{
	for (int finding = 0; finding < FINDINGS; finding++) {
		for (int lenient = 0; lenient < 2; lenient++) {
			struct script script = { .offline[1] = true, .lenient = lenient, .named = !lenient };
			bool is_error = finding == FINDS_FULL_SINK || finding >= RECORDING_FAILS;

			for (int i = 0; i < SCRIPT_STEPS; i++)
				script.steps[0][i].finding = finding;
			script.steps[2][0].logged = lenient ? LOGS_OOPS : LOGS_OVERRUN;
			play(&script, STATUS_FAILED);
			CHECK_EQUAL(draft_into(&script), is_error);
			script.lenient = false;
			play(&script, is_error ? STATUS_FAILED : STATUS_OK);
		}
	}
}

TEST(a_skip_that_stands_for_lost_routes_fails_without_strict)
{
	json_auto_t *result = json_pack("{ss ss ss sb}", "name", "topology.etr", "verdict", "skip", "reason",
					"no driver", "loses_routes", true);

	policy_apply(&(struct policy){ 0 }, result);
	CHECK_EQUAL(result_verdict(result), VERDICT_FAIL);
	CHECK_TEXT(member_text(result, "stage"), "topology");
}

TEST(only_a_test_that_takes_cpus_offline_itself_goes_unwatched)
{
	static const struct {
		const char *name, *variant;
		int noticed;
	} tests[] = { { "sysfs-options", "cycles", 1 },
		      { "sysfs-options", "hotplug", -1 },
		      { "hotplug", NULL, -1 },
		      { "reload", NULL, -1 } };
	struct error error;

	CHECK(chdir(unit_scratch()) == 0 && folder_create("gone/devices/system/cpu/cpu1", &error) &&
	      file_replace("gone/devices/system/cpu/cpu1/online", "0\n", 2, &error));
	for (size_t i = 0; i < ARRAY_SIZE(tests); i++) {
		const struct test test = { .cpu = 1,
					   .test_case = case_find(tests[i].name),
					   .variant = tests[i].variant };
		cpu_watch watch = cpu_watch_start("gone", &test);

		CHECK_EQUAL(cpu_watch_end("gone", &watch), tests[i].noticed);
	}
}

TEST(a_cpu_that_went_offline_is_noticed_also_when_it_is_back)
{
	const struct test test = { .cpu = 1, .test_case = case_find("route") };
	struct error error;

	CHECK(chdir(unit_scratch()) == 0 && folder_create("devices/system/cpu/cpu1/topology", &error));

	cpu_watch stays = cpu_watch_start(".", &test), returns = cpu_watch_start(".", &test);

	CHECK_EQUAL(cpu_watch_end(".", &stays), -1);
	CHECK(rename("devices/system/cpu/cpu1/topology", "old") == 0 &&
	      folder_create("devices/system/cpu/cpu1/topology", &error));
	CHECK_EQUAL(cpu_watch_end(".", &returns), 1);
	CHECK(file_replace("devices/system/cpu/cpu1/online", "0\n", 2, &error));

	cpu_watch left_earlier = cpu_watch_start(".", &test);

	CHECK_EQUAL(cpu_watch_end(".", &left_earlier), 1);
}
