// SPDX-License-Identifier: GPL-2.0-or-later
/* The driver check's review and verdict, on the files of boots that never ran. */
#include <sys/wait.h>
#include <unistd.h>

#include "fixtures/vboard/launcher/check/summary.h"
#include "tests/unit/unit.h"

#define PASS "{'name': 'route', 'verdict': 'pass'}"
#define POSTPONED "{'name': 'busy.etr', 'verdict': 'skip', 'needs_own_boot': true}"
#define RUN(results) "{'complete': true, 'results': [" results "]}"

static struct error error;

/* With ' for ". */
static void save(const char *name, const char *json)
{
	char *text = xstrdup(json);

	for (char *quote = text; (quote = strchr(quote, '\''));)
		*quote = '"';
	CHECK(chdir(unit_scratch()) == 0 && file_replace(name, text, strlen(text), &error));
}

static struct review review_of(const char *test, const char *run, int status)
{
	save("results.json", run);
	return review_boot(&(struct board){ 0 }, test, ".", "log", W_EXITCODE(status, 0));
}

TEST(a_test_that_needs_its_own_boot_is_postponed_once_and_is_no_skip)
{
	struct review first = review_of(NULL, RUN(PASS "," POSTPONED), STATUS_OK);

	CHECK_EQUAL(first.failures.count + first.skipped, 0);
	CHECK_EQUAL(first.postponed.count, 1);
	CHECK_TEXT(first.postponed.items[0], "busy.etr");

	struct review again = review_of("busy.etr", RUN(POSTPONED), STATUS_SKIPPED);

	CHECK_EQUAL(again.postponed.count, 0);
	CHECK_EQUAL(again.failures.count, 1);
	CHECK_EQUAL(review_of("busy.etr", RUN("{'verdict': 'xfail'}"), STATUS_OK).failures.count, 0);
	CHECK_EQUAL(review_of("busy.etr", RUN(""), STATUS_SKIPPED).failures.count, 1);
}

TEST(a_part_of_the_board_whose_case_has_vanished_fails)
{
	struct binding stm = { .role = ON_STM }, cti = { .role = ON_CTI };
	struct board board = { 0 };
	struct review review = review_of(
		NULL, RUN("{'case': 'cti', 'verdict': 'pass'}, {'case': 'cti-inputs', 'verdict': 'pass'}"),
		STATUS_OK);

	vec_push(&board.parts, (struct part){ .path = "/cti", .binding = &cti });
	review_completeness(&review, &board, ".");
	CHECK_EQUAL(review.failures.count, 0);
	vec_push(&board.parts, (struct part){ .path = "/stm", .binding = &stm });
	review_completeness(&review, &board, ".");
	CHECK_EQUAL(review.failures.count, 1);
	CHECK_CONTAINS(review.failures.items[0].line, "test stm, skip: the board has /stm");
}

TEST(the_summary_names_each_returned_bug_once_and_counts_unwatched_tests)
{
	struct check check = { .options = &(struct options){ 0 }, .failed_boards = 1 };

	save("breaches.json", "[{'rule': 'stale-cache', 'returned_bug': 'catu-left-enabled'}]");
	vec_push(&check.boards, (struct check_board){ .name = "check-sinks", .failed = true });
	vec_push(&check.boots,
		 (struct check_boot){
			 .name = "check-sinks",
			 .board = check.boards.items,
			 .log = "log",
			 .review = review_of(
				 NULL,
				 RUN("{'verdict': 'pass', 'unchecked': ['sink', 'lockdep']},"
				     "{'verdict': 'fail', 'returned_bugs': ['catu-left-enabled', 'other']}"),
				 STATUS_FAILED) });
	CHECK(output_open(&check.output, ".", &error));
	CHECK_EQUAL(summarise(&check, &(struct addition){ 0 }), STATUS_FAILED);

	const char *summary = attribute_text(SUMMARY_FILE);

	CHECK_CONTAINS(summary, "Not checked: locks or memory in 1 tests");
	CHECK_TEXT(strstr(summary, "\nThe known bug"),
		   "\nThe known bug catu-left-enabled has returned; see 'csroute bugs'"
		   "\nThe known bug other has returned; see 'csroute bugs'"
		   "\nFAIL: the drivers failed on 1 of 1 boards");
}

TEST(a_check_that_has_only_the_failures_of_its_base_is_no_pass)
{
	struct check check = { .options = &(struct options){ 0 },
			       .findings = json_pack("{s:{s:b}}", "check-juno", "finished", true) };
	struct review review = { .finished = true };

	review_fail(&review, "route", NULL, "test route, fail");
	review.failures.items[0].on_base = true;
	vec_push(&check.boards, (struct check_board){ .name = "check-juno" });
	vec_push(&check.boots,
		 (struct check_boot){
			 .name = "check-juno", .board = check.boards.items, .log = "log", .review = review });
	CHECK(output_open(&check.output, unit_scratch(), &error));
	CHECK_EQUAL(summarise(&check, &(struct addition){ 0 }), STATUS_UNTESTABLE);
}

TEST(a_board_may_skip_every_named_case_but_a_check_needs_a_test_that_passes)
{
	struct check check = { .options = &(struct options){ 0 },
			       .findings = json_pack("{s:{s:b}}", "check-n2", "finished", true) };
	struct review review = review_of(NULL, RUN("{'name': 'stm', 'verdict': 'skip'}"), STATUS_SKIPPED);

	CHECK_EQUAL(review.failures.count, 0);
	vec_push(&check.boards, (struct check_board){ .name = "check-n2" });
	vec_push(&check.boots,
		 (struct check_boot){
			 .name = "check-n2", .board = check.boards.items, .log = "log", .review = review });
	CHECK(output_open(&check.output, ".", &error));
	CHECK_EQUAL(summarise(&check, &(struct addition){ 0 }), STATUS_UNTESTABLE);
	CHECK_CONTAINS(attribute_text(SUMMARY_FILE), "no verdict, since every test skipped");
}
