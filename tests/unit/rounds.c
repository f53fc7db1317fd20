// SPDX-License-Identifier: GPL-2.0-or-later
/* Tests that start before their turn, or record at the same time. */
#include <signal.h>

#include "tests/unit/scripted_run.h"
#include "tests/unit/unit.h"

static struct scripted_run run;

static void play(struct script script, int status, const char *verdicts)
{
	json_auto_t *seen = json_array();

	scripted_run_free(&run);
	run = script_run(&script);
	for (size_t i = 0; i < json_array_size(json_object_get(run.saved, "results")); i++)
		json_array_append(
			seen,
			json_object_get(json_array_get(json_object_get(run.saved, "results"), i), "verdict"));

	autofree char *text = list_text(seen, SIZE_MAX);

	CHECK_TEXT(text, verdicts);
	CHECK_EQUAL(run.status, status);
}

TEST(a_warning_belongs_to_the_test_that_was_recording_and_not_to_the_one_being_judged)
{
	play((struct script){ .jobs = 1, .steps[1] = { { .logged = LOGS_DRIVER_WARNING } } }, 1,
	     "pass, fail, pass");
}

TEST(a_crash_in_a_process_that_stayed_costs_one_result)
{
	play((struct script){ .jobs = 1, .repeats = 4, .steps[1][3] = { .finding = JUDGE_CRASHES } }, 1,
	     "pass, error, pass");
	CHECK_EQUAL(member_number(scripted_result(&run, 1), "failures", 0), 1);
	CHECK_EQUAL(member_number(scripted_result(&run, 2), "runs", 0), 4);
}

TEST(a_failure_that_comes_again_alone_is_an_ordinary_one)
{
	play((struct script){ .jobs = 3,
			      .steps[1] = { { .finding = FINDS_NO_DATA }, { .finding = FINDS_NO_DATA } } },
	     1, "pass, fail, pass");
	CHECK(!json_object_get(scripted_result(&run, 1), "alone"));
	CHECK(!json_object_get(scripted_result(&run, 0), "recorded_with"));
	CHECK_EQUAL(json_array_size(json_object_get(run.saved, "suspects")), 1);
}

TEST(a_failure_only_in_parallel_stays_a_failure_says_so_and_blames_no_part)
{
	play((struct script){ .jobs = 3, .steps[1] = { { .finding = FINDS_NO_DATA } } }, 1,
	     "pass, fail, pass");

	autofree char *others =
		list_text(json_object_get(scripted_result(&run, 1), "recorded_with"), SIZE_MAX);

	CHECK_TEXT(member_text(scripted_result(&run, 1), "alone"), "pass");
	CHECK_TEXT(others, "scripted.cpu0.etf0, scripted.cpu2.etf0");
	CHECK_EQUAL(json_array_size(json_object_get(run.saved, "suspects")), 0);
}

TEST(a_declared_failure_alone_does_not_excuse_another_in_parallel)
{
	play((struct script){ .jobs = 3,
			      .steps[1] = { { .finding = FINDS_NO_DATA }, { .finding = FINDS_WRONG_FLOW } },
			      .expectations = "xfail *.cpu1 stage=flow erratum" },
	     1, "pass, fail, pass");
	CHECK_TEXT(member_text(scripted_result(&run, 1), "alone"), "fail");
}

TEST(a_warning_in_parallel_goes_to_the_test_that_repeats_it_or_else_to_the_machine)
{
	const struct step warns = { .logged = LOGS_DRIVER_WARNING };

	play((struct script){ .jobs = 3, .steps[1] = { warns, warns } }, 1, "pass, fail, pass");
	play((struct script){ .jobs = 3, .steps[1] = { warns } }, 1, "pass, pass, pass, fail");
}

TEST(a_log_that_overruns_in_parallel_is_a_check_not_made)
{
	play((struct script){ .jobs = 3, .steps[0] = { { .logged = LOGS_OVERRUN } } }, 1, "fail, fail, fail");
}

TEST(an_interruption_names_every_test_of_the_round)
{
	play((struct script){ .jobs = 3, .steps[0] = { { .signal = SIGTERM } } }, 143, "");
	CHECK_TEXT(member_text(run.saved, "running"), "scripted.cpu0.etf0");
	CHECK_EQUAL(json_array_size(json_object_get(run.saved, "running_with")), 2);
}

TEST(a_spent_budget_names_what_it_leaves_untested_and_is_not_green)
{
	play((struct script){ .jobs = 1, .budget = 100, .spent = 100000 }, 1, "fail, fail, fail");
	CHECK_TEXT(member_text(scripted_account(&run, 2), "status"), "untested");
	CHECK_CONTAINS(member_text(scripted_account(&run, 2), "reason"), "--budget");
	play((struct script){ .jobs = 1, .budget = 100000 }, 0, "pass, pass, pass");
}
