// SPDX-License-Identifier: GPL-2.0-or-later
/* The order and the skips that follow from the known bugs which spoil later tests. */
#include "harness/run/spoilers.h"

#include "harness/test/known_bug.h"
#include "tests/unit/boards.h"

static struct topology *board_with_catu(void)
{
	json_auto_t *board =
		json_pack("{s[] s[] s{ss ss}}", "devices", "links", "cpus", "present", "0", "online", "0");
	struct error error;

	board_device(board, "etm", "source", "etm", 0);
	board_device(board, "etf", "linksink", "etf", -1);
	board_device(board, "etr", "sink", "etr", -1);
	board_device(board, "catu", "helper", "catu", -1);
	board_link(board, "etm", 0, "etf", 0);
	board_link(board, "etf", 0, "etr", 0);
	board_link(board, "etr", 0, "catu", 0);
	return topology_from_json(board, &error);
}

/* `expected` has a line for each test, with its reason if it is skipped. */
static void check_plan(const char *kernel, struct spoiler_rules rules, const char *declared,
		       const char *expected)
{
	static const struct {
		const char *name, *variant;
		bool into_etr;
	} rows[] = { { "busy", "sysfs", true },        { "busy", "perf", true },
		     { "busy", "perf", false },        { "failed-path", "", false },
		     { "options", "strobing", false }, { "sysfs-mode", "", true },
		     { "recheck", "", false } };
	struct topology *topology = board_with_catu();
	struct software_facts software = { .kernel = (char *)kernel };
	test_list tests = { 0 };
	name_list reasons = { 0 };
	autofree char *seen = NULL;
	size_t size;
	FILE *out = open_memstream(&seen, &size);

	if (declared)
		vec_push(&software.declared_bugs, xstrdup(declared));
	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		vec_push(&tests, (struct test){ .test_case = case_find(rows[i].name),
						.variant = rows[i].variant,
						.topology = topology,
						.route = &topology->routes.items[rows[i].into_etr] });
	rules.software = &software;
	plan_around_spoilers(&tests, &rules, &reasons);
	vec_for(test, &tests)
		fprintf(out, "%s.%s%s%s\n", test->test_case->name, test->route->sink->id,
			test->skip ? ": " : "", test->skip ?: "");
	fclose(out);
	CHECK_TEXT(seen, expected);
	vec_free(&tests);
	name_list_free(&reasons);
	name_list_free(&software.declared_bugs);
	topology_free(topology);
}

#define WOULD_BREAK "busy.etr: the known bug catu-left-enabled would break catu until the next boot\n"
#define THE_REST "busy.etf\noptions.etf\nsysfs-mode.etr\nrecheck.etf\nfailed-path.etf\n"

TEST(a_route_is_broken_only_with_leave_and_only_once)
{
	check_plan("6.12.117", (struct spoiler_rules){ 0 }, NULL, WOULD_BREAK WOULD_BREAK THE_REST);
	check_plan("6.12.117", (struct spoiler_rules){ .may_spoil = true }, NULL,
		   "busy.etr: it needs a boot of its own, since the known bug catu-left-enabled breaks "
		   "catu\n" THE_REST "busy.etr\n");
}

TEST(a_kernel_that_lacks_the_bug_holds_nothing_back)
{
	check_plan("7.3.8", (struct spoiler_rules){ 0 }, NULL, "busy.etr\nbusy.etr\n" THE_REST);
	check_plan("6.1.0-49-arm64", (struct spoiler_rules){ 0 }, NULL, "busy.etr\nbusy.etr\n" THE_REST);
}

TEST(an_unknown_kernel_or_a_declared_bug_is_not_risked)
{
	check_plan("5.14.0-570.el9", (struct spoiler_rules){ 0 }, NULL, WOULD_BREAK WOULD_BREAK THE_REST);
	check_plan("7.3.8", (struct spoiler_rules){ 0 }, "catu-left-enabled",
		   WOULD_BREAK WOULD_BREAK THE_REST);
}

TEST(tests_that_end_lockdep_run_late_only_where_it_watches)
{
	check_plan(
		"7.3.8", (struct spoiler_rules){ .has_lockdep = true }, NULL,
		"busy.etr\nbusy.etf\noptions.etf\nrecheck.etf\nbusy.etr\nsysfs-mode.etr\nfailed-path.etf\n");
	check_plan("6.12.117", (struct spoiler_rules){ .has_lockdep = true }, NULL,
		   WOULD_BREAK WOULD_BREAK
		   "busy.etf\nrecheck.etf\noptions.etf\nsysfs-mode.etr\nfailed-path.etf\n");
}

TEST(a_test_of_a_cti_by_itself_runs_late_if_it_would_end_lockdep)
{
	static const char *const cases[] = { "cti", "cti-files", "recheck" };
	const struct device cti = { .kind = KIND_CTI };
	struct topology topology = { 0 };
	struct software_facts software = { .kernel = "6.12.117" };
	test_list tests = { 0 };
	name_list reasons = { 0 };

	vec_push(&topology.devices, (struct device *)&cti);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		vec_push(&tests, (struct test){ .test_case = case_find(cases[i]),
						.topology = &topology,
						.unit = &cti });
	plan_around_spoilers(&tests, &(struct spoiler_rules){ .software = &software, .has_lockdep = true },
			     &reasons);
	CHECK_TEXT(tests.items[0].test_case->name, "recheck");
	vec_free(&tests);
	vec_free(&topology.devices);
}

TEST(a_test_that_would_make_the_kernel_panic_never_runs)
{
	check_plan("7.3.8",
		   (struct spoiler_rules){ .may_spoil = true, .fatal_reports = 1 << REPORT_ATOMIC_SLEEP },
		   NULL,
		   "busy.etr: the known bug catu-sleeps-in-lock would make this kernel "
		   "panic\nbusy.etr\nbusy.etf\n"
		   "options.etf\nsysfs-mode.etr: the known bug catu-sleeps-in-lock would make this kernel "
		   "panic\n"
		   "recheck.etf\nfailed-path.etf\n");
}
