// SPDX-License-Identifier: GPL-2.0-or-later
/* perf's own shell tests, each run as `perf test` would run it. */
#include "harness/harness.h"

static bool applies(const struct test *test)
{
	return strstr(test->own->name, "arm_spe") ? test->topology->spe.count : test->topology->routes.count;
}

static void record(const struct test *test, struct evidence *evidence)
{
	/* Without perf, they would all say that the machine has no such event. */
	if (installed_perf_can_decode(evidence))
		script_record(test, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_script(evidence, (const int[]){ 2, 0 }, outcome);
}

static const struct test_case perf_test = {
	.name = "perf-test",
	.purpose = "perf's own tests of CoreSight and SPE pass, from the folder that --perf-tests names",
	.phase = PHASE_OWN_TESTS,
	.needs_option = true,
	.over = &each_perf_test,
	.applies = applies,
	.lacking = "it needs --perf-tests",
	.skips_only_by_name = true,
	.concerns = CONCERNS_SOFTWARE,
	.seconds = 900,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(perf_test);
