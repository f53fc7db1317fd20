// SPDX-License-Identifier: GPL-2.0-or-later
/* Lines and functions from the DWARF of sample/driver.c, with marks that the test sets in place of a boot. */
#include <unistd.h>

#include "fixtures/vboard/launcher/boot/test_marks.h"
#include "fixtures/vboard/launcher/host/parts.h"
#include "fixtures/vboard/launcher/lines/report.h"
#include "fixtures/vboard/launcher/lines/tree_path.h"
#include "tests/unit/unit.h"

#define DRIVER "drivers/hwtracing/coresight/driver.c"

static struct error error;
static struct coverage coverage;
static struct lines lines;

static void open_sample(void)
{
	struct kernel kernel = { 0 };

	vec_push(&kernel.modules, (struct module){ .path = own_file("../sample/coresight.ko"),
						   .load = true,
						   .is_trace_driver = true });
	CHECK(coverage_add(&coverage, &kernel, &error) && coverage_share(&coverage, &error));
	CHECK(lines_read(&lines, &coverage, &error));
}

/* The line of the sample that ends with this comment. */
static unsigned line_of(const char *comment)
{
	autofree char *path = own_file("../sample/driver.c"), *mark = xasprintf("/* %s */", comment);
	autofree char *text = file_read(path, 1 << 20, NULL, &error);
	const char *end = strstr(text, mark);
	unsigned line = 1;

	CHECK(end);
	for (const char *at = text; at < end; at++)
		line += *at == '\n';
	return line;
}

static enum line_state state_of(const char *comment)
{
	return lines_state(&lines, DRIVER, line_of(comment));
}

/* Each function of the sample has a section of its own. */
static void run(uint8_t *marks, const char *section)
{
	vec_for(mapped, &coverage.code.sections)
		if (strcmp(mapped->name, section) == 0)
			memset(marks + mapped->first, 1, mapped->count);
}

TEST(a_line_ran_only_if_its_own_section_did)
{
	open_sample();
	CHECK_EQUAL(lines_run(&lines), 0);
	run(coverage.marks, ".init.text");
	CHECK_EQUAL(state_of("probe"), LINE_RAN);
	CHECK_EQUAL(state_of("enable"), LINE_DID_NOT_RUN);
	CHECK_EQUAL(state_of("inlined"), LINE_DID_NOT_RUN);
	run(coverage.marks, ".text");
	CHECK_EQUAL(state_of("enable"), LINE_RAN);
	CHECK_EQUAL(state_of("inlined"), LINE_RAN);
	CHECK_EQUAL(state_of("call"), LINE_RAN);
	CHECK_EQUAL(state_of("folded"), LINE_RAN);
	CHECK_EQUAL(state_of("exit"), LINE_DID_NOT_RUN);
	CHECK_EQUAL(state_of("declaration"), LINE_HOLDS_NO_CODE);
	CHECK_EQUAL(lines_state(&lines, DRIVER, 1), LINE_HOLDS_NO_CODE);
}

TEST(a_statement_and_an_instruction_must_both_have_run)
{
	const struct line_code code[] = { { .first = 0, .count = 2, .kind = CODE_INSTRUCTIONS },
					  { .first = 2, .count = 1, .kind = CODE_STATEMENT } };
	const struct source_line line = { .code = code, .code_count = 2 };

	CHECK(line_ran(&line, (uint8_t[]){ 0, 1, 1 }));
	CHECK(!line_ran(&line, (uint8_t[]){ 1, 1, 0 }));
	CHECK(!line_ran(&line, (uint8_t[]){ 0, 0, 1 }));
}

TEST(arithmetic_alone_does_not_show_that_a_line_ran)
{
	const struct line_code code[] = { { .first = 0, .count = 1, .only_computes = true },
					  { .first = 1, .count = 1 } };
	const struct source_line line = { .code = code, .code_count = 2 };

	CHECK(!line_ran(&line, (uint8_t[]){ 1, 0 }));
	CHECK(line_ran(&line, (uint8_t[]){ 0, 1 }));
}

static void start_test(struct test_marks *marks, const char *test, const char *section)
{
	dprintf(marks->console, "[    1.000000] other words\r\n[    1.000001] csroute: starting %s\r\n",
		test);
	test_marks_follow(marks);
	run(marks->recent, section);
	run(coverage.marks, section);
}

static char *tests_reaching(const char *comment, const char *another)
{
	const struct line_range ranges[] = { { DRIVER, line_of(comment), line_of(comment) },
					     { DRIVER, line_of(another), line_of(another) } };

	return json_dumps(reached_tests(REACHED_FILE, ranges, 2, &error), JSON_COMPACT);
}

TEST(each_test_gets_the_lines_that_ran_after_its_start)
{
	struct test_marks marks;
	struct output output;
	autofree char *totals = NULL;
	size_t size;
	FILE *out = open_memstream(&totals, &size);

	open_sample();
	CHECK(test_marks_open(&marks, &coverage, "juno", &error));
	marks.console = memory_file("console");
	run(marks.recent, ".init.text");
	run(coverage.marks, ".init.text");
	start_test(&marks, "route", ".text");
	start_test(&marks, "idle", "none");
	start_test(&marks, "reload", ".text");
	run(marks.recent, ".init.text");
	test_marks_finish(&marks);

	CHECK(chdir(unit_scratch()) == 0 && output_open(&output, ".", &error));
	CHECK(lines_report(&coverage, out, &output));
	fclose(out);
	CHECK_CONTAINS(totals, "Lines run, each listed in coverage.info: ");
	CHECK_TEXT(tests_reaching("enable", "exit"), "{\"juno\":[\"route\",\"reload\"]}");
	CHECK_TEXT(tests_reaching("probe", "enable"), "{\"juno\":[\"reload\",\"boot\",\"route\"]}");
	CHECK_TEXT(tests_reaching("exit", "exit"), "{}");
	CHECK(!reached_tests(LCOV_FILE, NULL, 0, &error));

	const char *lcov = file_read(LCOV_FILE, 1 << 20, NULL, &error);

	CHECK_CONTAINS(lcov, "SF:" DRIVER "\n");
	CHECK_CONTAINS(lcov, xasprintf("\nDA:%u,1\n", line_of("probe")));
	CHECK_CONTAINS(lcov, xasprintf("\nDA:%u,0\n", line_of("exit")));
}

TEST(a_file_has_its_place_in_the_tree_wherever_it_was_built)
{
	static const char *const paths[][4] = {
		{ "/l/drivers/perf/arm_spe_pmu.c", "/l/drivers/perf/arm_spe_pmu.c", "arm_spe_pmu",
		  "drivers/perf/arm_spe_pmu.c" },
		{ "/include/mine/./coresight-tmc.h", "/include/mine/coresight-catu.c", "coresight-catu",
		  "drivers/hwtracing/coresight/coresight-tmc.h" },
		{ "/flat/hisi_ptt.c", "/flat/hisi_ptt.c", "hisi_ptt", "drivers/hwtracing/ptt/hisi_ptt.c" },
		{ "/s/core.c", "/s/core.c", "stm_core", "drivers/hwtracing/stm/core.c" },
		{ "/h/./include/linux/coresight.h", "/flat/a.c", "coresight", "include/linux/coresight.h" },
		{ "/h/include/uapi/linux/stm.h", "/flat/a.c", "coresight", "include/uapi/linux/stm.h" },
		{ "/h/include/linux/spinlock.h", "/flat/a.c", "coresight", "none" },
		{ "/flat/coresight.mod.c", "/flat/coresight.mod.c", "coresight", "none" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++)
		CHECK_TEXT(tree_path(paths[i][0], paths[i][1], paths[i][2]) ?: "none", paths[i][3]);
}
