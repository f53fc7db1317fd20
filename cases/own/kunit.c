// SPDX-License-Identifier: GPL-2.0-or-later
/* A module's KUnit tests run while it loads, and report in the kernel's log, in the format KTAP. */
#include "harness/harness.h"

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define REPORT_FILE "ktap.txt"
#define MODPROBE(evidence, name, ...)                                                                        \
	tool_run(evidence, name, (const char *const[]){ "modprobe", __VA_ARGS__, NULL })

/* A record reads "PRIORITY,SEQUENCE,TIME,FLAGS;TEXT". */
static void keep_report(int log, struct evidence *evidence)
{
	int report = evidence_add_file(evidence, REPORT_FILE);
	char record[8192];

	for (ssize_t size; (size = read(log, record, sizeof(record) - 1)) > 0;) {
		record[size] = '\0';

		const char *text = strchr(record, ';');

		if (text)
			dprintf(report, "%.*s\n", (int)strcspn(text + 1, "\n"), text + 1);
	}
}

static void unload(const char *module, struct evidence *evidence)
{
	if (path_exists("/sys/module/%s", module) && syscall(SYS_delete_module, module, O_NONBLOCK) != 0)
		evidence_error(evidence, "cannot unload %s again: %m", module);
}

static void load_and_unload(const char *module, int log, struct evidence *evidence)
{
	bool had_kunit = path_exists("/sys/module/kunit");

	/* A kernel may be configured to run no test unless it is told to. */
	if (!had_kunit && MODPROBE(evidence, "kunit", "kunit", "enable=1", "autorun=1") != 0) {
		evidence_needs(evidence, "modprobe cannot load kunit");
		return;
	}
	MODPROBE(evidence, "tests", module);
	keep_report(log, evidence);
	unload(module, evidence);
	if (!had_kunit)
		unload("kunit", evidence);
}

static void record(const struct test *test, struct evidence *evidence)
{
	autofree char *module = xstrdup(test->own->location);
	int log = open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	for (char *dash; (dash = strchr(module, '-'));)
		*dash = '_';
	if (log < 0 || lseek(log, 0, SEEK_END) < 0)
		evidence_skip(evidence, "the kernel's log cannot be read");
	else if (path_exists("/sys/module/%s", module))
		evidence_skip(evidence, "the module is loaded already, so its tests would not run again");
	else if (limits_require(DISTURBS_MODULES, module, evidence))
		load_and_unload(module, log, evidence);
	close(log);
}

struct tally {
	unsigned planned_suites, suites, passed, skipped;
	const char *failure, *cause;
};

/* Only the lines about whole suites are not indented. */
static void count(struct tally *tally, char *line)
{
	bool is_of_suite = *line != ' ';
	const char *text = text_trim(line);
	bool failed = text_starts_with(text, "not ok "), ended = failed || text_starts_with(text, "ok ");
	bool skipped = ended && strstr(text, " # SKIP");

	if (is_of_suite && text_starts_with(text, "1.."))
		tally->planned_suites += strtoul(text + strlen("1.."), NULL, 10);
	if (!tally->failure && !tally->cause && strstr(text, " FAILED at "))
		tally->cause = text;
	if (failed && !tally->failure)
		tally->failure = text;
	tally->suites += ended && is_of_suite;
	tally->skipped += skipped && !is_of_suite;
	tally->passed += ended && !failed && !skipped && !is_of_suite;
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	autofree char *report = evidence_read(evidence, REPORT_FILE, NULL);
	struct tally tally = { 0 };

	for (char *rest = report, *line; (line = strsep(&rest, "\n"));)
		count(&tally, line);
	if (tally.failure)
		outcome_fail(outcome, STAGE_KUNIT, "%s%s%s", tally.failure, tally.cause ? " " : "",
			     tally.cause ?: "");
	vec_for(tool, &evidence->tools)
		if (tool->status)
			outcome_error(outcome, STAGE_KUNIT, "modprobe ended with status %lld: %s",
				      tool->status, tool->complaint);
	if (!tally.planned_suites)
		outcome_skip(outcome, "loading the module ran no KUnit test");
	else if (tally.suites < tally.planned_suites)
		outcome_fail(outcome, STAGE_KUNIT, "expected the results of %u suites, seen %u",
			     tally.planned_suites, tally.suites);
	else if (!tally.passed)
		outcome_skip(outcome, "all of the module's tests skipped");
	outcome_detail(outcome, "KUnit tests: %u passed, %u skipped", tally.passed, tally.skipped);
}

static const struct test_case kunit = {
	.name = "kunit",
	.purpose = "the KUnit tests pass in each module that --kunit names",
	.phase = PHASE_OWN_TESTS,
	.needs_option = true,
	.disturbs = DISTURBS_MODULES,
	.over = &each_kunit_module,
	.lacking = "it needs --kunit",
	.skips_only_by_name = true,
	.concerns = CONCERNS_SOFTWARE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(kunit);
