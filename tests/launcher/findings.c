// SPDX-License-Identifier: GPL-2.0-or-later
/* A check's findings, relative to those of its base. */
#include "fixtures/vboard/launcher/check/findings.h"
#include "tests/unit/unit.h"

#define BUG "etb10-splits-frame"
#define BUG_BY_CHANCE "etb10-misplaces-trace"

/* A boot of one test. `bug` may be NULL. */
static struct review boot_with(const char *verdict, const char *bug)
{
	struct review review = { .finished = true,
				 .verdicts = json_pack("{s:s}", "wrap", verdict),
				 .bugs_seen = bug ? json_pack("{s:[s]}", bug, "wrap") : json_object() };

	if (strcmp(verdict, "fail") == 0)
		review_fail(&review, "wrap", NULL, "test wrap, fail");
	return review;
}

static json_t *findings_of(struct review review)
{
	json_t *findings = json_object();

	findings_add(findings, "board", &review);
	return findings;
}

static size_t new_failures(struct review base, struct review now)
{
	findings_relate(&now, findings_of(base), "board", true);
	return review_own_failures(&now);
}

static size_t fixed_bugs(struct review base, struct review now)
{
	return json_array_size(findings_fixed_bugs(findings_of(now), findings_of(base), true));
}

TEST(only_a_failure_that_the_base_lacks_counts)
{
	struct review worse = boot_with("fail", NULL);

	review_fail(&worse, NULL, NULL, "rule not-idle");
	CHECK_EQUAL(new_failures(boot_with("pass", NULL), boot_with("fail", NULL)), 1);
	CHECK_EQUAL(new_failures(boot_with("fail", NULL), boot_with("fail", NULL)), 0);
	CHECK_EQUAL(new_failures(boot_with("fail", NULL), worse), 1);
}

TEST(the_base_does_not_excuse_a_script_and_no_commit_is_to_blame_for_it)
{
	struct review base = boot_with("pass", NULL), now = boot_with("pass", NULL);

	review_fail(&base, "script.size", NULL, "test script.size, fail");
	review_fail(&now, "script.size", NULL, "test script.size, fail");
	CHECK_EQUAL(new_failures(base, now), 1);
	CHECK(!findings_have_new_failures(findings_of(now), findings_of(base)));
	CHECK(findings_have_new_failures(findings_of(now), findings_of(boot_with("pass", NULL))));
}

TEST(a_known_bug_has_returned_if_the_base_surely_lacked_it)
{
	CHECK_EQUAL(new_failures(boot_with("pass", NULL), boot_with("xfail", BUG)), 1);
	CHECK_EQUAL(new_failures(boot_with("xfail", BUG), boot_with("xfail", BUG)), 0);
	CHECK_EQUAL(new_failures(boot_with("unwatched", NULL), boot_with("xfail", BUG)), 0);
	CHECK_EQUAL(new_failures(boot_with("pass", NULL), boot_with("xfail", BUG_BY_CHANCE)), 0);
}

TEST(a_known_bug_is_fixed_only_if_its_test_ran_and_was_watched)
{
	CHECK_EQUAL(fixed_bugs(boot_with("xfail", BUG), boot_with("pass", NULL)), 1);
	CHECK_EQUAL(fixed_bugs(boot_with("xfail", BUG), boot_with("xfail", BUG)), 0);
	CHECK_EQUAL(fixed_bugs(boot_with("xfail", BUG), boot_with("fail", NULL)), 0);
	CHECK_EQUAL(fixed_bugs(boot_with("xfail", BUG), boot_with("skip", NULL)), 0);
	CHECK_EQUAL(fixed_bugs(boot_with("xfail", BUG), boot_with("unwatched", NULL)), 0);
	CHECK_EQUAL(fixed_bugs(boot_with("xfail", BUG_BY_CHANCE), boot_with("pass", NULL)), 0);
}

TEST(a_test_that_no_longer_runs_fails_and_so_does_a_boot_that_ends_early)
{
	struct review gone = boot_with("pass", NULL), cut_short = boot_with("fail", NULL);

	json_object_clear(gone.verdicts);
	cut_short.finished = false;
	CHECK_EQUAL(new_failures(boot_with("pass", NULL), gone), 1);
	CHECK_EQUAL(new_failures(boot_with("pass", NULL), boot_with("skip", NULL)), 1);
	CHECK_EQUAL(new_failures(boot_with("fail", NULL), cut_short), 1);
	CHECK(!findings_are_finished(findings_of(cut_short)));
}
