// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/file.h"
#include "harness/run/plan.h"
#include "tests/unit/boards.h"

static struct error error;

static struct expectations *load(const char *text)
{
	autofree char *path = xasprintf("%s/board.expect", unit_scratch());

	CHECK(file_replace(path, text, strlen(text), &error));
	return expect_load(path, &error);
}

static enum verdict strictly(const struct expectations *expectations, const char *name, enum verdict verdict)
{
	json_auto_t *result = json_pack("{s:s, s:s, s:s, s:b}", "name", name, "verdict",
					verdict_name(verdict), "stage", "flow", "never_started", true);

	policy_apply(&(struct policy){ .expectations = expectations, .strict = true }, result);
	return result_verdict(result);
}

TEST(expectations_read_alike_however_they_are_typed)
{
	static const char *const spellings[] = {
		"skip spe*, options.*.strobing\nxfail wrap.cpu1 erratum\nno-tracer 1,5-7 SMT siblings\n",
		"# Our board\rskip spe*, options.*.strobing\rxfail\u00a0wrap.cpu1\u00a0erratum\rno-tracer "
		"1,5-7\r",
		"\ufeff# Our board\r\n\r\nSKIP spe*,options.*.strobing\r\n  XFail\tWrap.CPU1: "
		"erratum\r\nNo-Tracer 1, 5-7",
		"skip: \"spe*\"  # none\nskip = 'options.*.strobing'\nfail wrap.cpu1 # erratum\nno_tracer: "
		"1,5-7\n\n",
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		struct expectations *expectations = load(spellings[i]);

		CHECK(expectations);
		CHECK_EQUAL(strictly(expectations, "spe-sharing.cpu0", VERDICT_SKIP), VERDICT_SKIP);
		CHECK_EQUAL(strictly(expectations, "options.cpu2.strobing", VERDICT_SKIP), VERDICT_SKIP);
		CHECK_EQUAL(strictly(expectations, "options.cpu2.cycles", VERDICT_SKIP), VERDICT_FAIL);
		CHECK_EQUAL(strictly(expectations, "spe.cpu0", VERDICT_FAIL), VERDICT_FAIL);
		CHECK_EQUAL(strictly(expectations, "wrap.cpu1.trbe1", VERDICT_FAIL), VERDICT_XFAIL);
		CHECK_EQUAL(strictly(expectations, "wrap.cpu1.trbe1", VERDICT_PASS), VERDICT_XPASS);
		CHECK_EQUAL(strictly(expectations, "wrap.cpu1.trbe1", VERDICT_TIMEOUT), VERDICT_TIMEOUT);
		CHECK_EQUAL(strictly(expectations, "wrap.cpu10.trbe10", VERDICT_FAIL), VERDICT_FAIL);
		CHECK(expect_no_tracer(expectations, 6) && !expect_no_tracer(expectations, 4));
		expect_free(expectations);
	}
}

TEST(a_bad_expectation_is_refused_by_line)
{
	static const char *const problems[][2] = {
		{ "\nskpi spe", "board.expect:2: 'skpi' is none of" },
		{ "xfail wrap", "board.expect:1: an expected failure needs a reason" },
		{ "skip", "expected a test name" },
		{ "skip spe,", "expected a test name" },
		{ "no-tracer 4096", "expected CPUs below 4096" },
		{ "no-tracer 3x", "expected CPUs below 4096" },
		{ "xfail wrap stage=flwo erratum", "no stage is named 'flwo'" },
		{ "xfail wrap stage=flow", "an expected failure needs a reason" },
		{ "skip wrap stage=flow", "a skip has no stage" },
		{ "unchecked wrap", "say which check cannot be made" },
		{ "\nxfail route.cpu1 erratum stage=flags", "board.expect:2: 'stage' looks like a stage" },
		{ "xfail route.cpu1 # erratum, Stage: flags", "looks like a stage" },
		{ "xfail route.cpu1 stgae=flags erratum", "looks like a stage" },
		{ "xfail route.cpu1 erratum --stage flags", "looks like a stage" },
		{ "xfail route.cpu1 stage flags erratum", "looks like a stage" },
		{ "xfail route.cpu1 flags erratum", "looks like a stage" },
		{ "xfail route.cpu1 stage=flow stage=data erratum", "looks like a stage" },
		{ "xfail route cpu3 erratum", "'cpu3' looks like part of a test's name" },
		{ "xfail route CPU 3 erratum", "looks like part of a test's name" },
		{ "xfail route (cpu3) erratum", "'cpu3' looks like part of a test's name" },
		{ "xfail route \"cpu3\" erratum", "'cpu3' looks like part of a test's name" },
		{ "xfail route etm3 erratum", "looks like part of a test's name" },
		{ "xfail route core3 erratum", "looks like part of a test's name" },
		{ "xfail route 20070000.etr erratum", "looks like part of a test's name" },
		{ "xfail route:cpu3 erratum", "looks like part of a test's name" },
		{ "xfail route .cpu3 erratum", "looks like part of a test's name" },
		{ "xfail route stage=flow cpu3.* erratum", "looks like part of a test's name" },
		{ "xfail route.cpu1 20070000-etr erratum", "looks like part of a test's name" },
		{ "xfail options.cpu1 cycles erratum", "looks like part of a test's name" },
		{ "unchecked route cpu3 stage=sink", "say which check cannot be made" },
		{ "xfail route. cpu3 erratum", "expected a test name" },
		{ "xfail route,cpu3 erratum", "expected a test name" },
		{ "xfail route.cpu1,3 erratum", "expected a test name" },
		{ "bug cti-left-on old kernel", "no known bug is named 'cti-left-on'" },
		{ "bug cti-left-enabled", "needs a reason" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(problems); i++) {
		CHECK(!load(problems[i][0]));
		CHECK_CONTAINS(error.text, problems[i][1]);
	}
}

TEST(a_stage_reads_alike_however_it_is_typed)
{
	static const char *const spellings[] = {
		"xfail a stage=data,flow why\nxfail b stage=data why",
		"XFAIL a: Stages = Data, FLOW # why\r\nfail b STAGE='data' why"
	};

	for (size_t i = 0; i < ARRAY_SIZE(spellings); i++) {
		struct expectations *expectations = load(spellings[i]);

		CHECK_TEXT(expectations ? "" : error.text, "");
		CHECK_EQUAL(strictly(expectations, "a", VERDICT_FAIL), VERDICT_XFAIL);
		CHECK_EQUAL(strictly(expectations, "b", VERDICT_FAIL), VERDICT_FAIL);
		expect_free(expectations);
	}
}

TEST(a_reason_that_only_resembles_a_slip_is_taken)
{
	static const char *const lines[] = {
		"xfail route.cpu1 \"cpu3 has it too, at stage=flags\"",
		"xfail route.cpu1 cpu1 has erratum 2253138",
		"xfail route.cpu1 2253138",
		"xfail route.cpu1 CPU erratum",
		"xfail route.cpu1 stage=flow data is late",
		"xfail route.cpu1 hangs at an early stage with kpti=on",
	};

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		struct expectations *expectations = load(lines[i]);

		CHECK_TEXT(expectations ? "" : error.text, "");
		CHECK_EQUAL(strictly(expectations, "route.cpu1.etf0", VERDICT_FAIL), VERDICT_XFAIL);
		expect_free(expectations);
	}
}

TEST(a_bug_is_declared_by_its_name)
{
	struct expectations *expectations =
		load("Bug CTI-left-enabled, cti-link-lost: our kernel lacks the fixes");

	CHECK(expect_bug(expectations, "cti-left-enabled") && expect_bug(expectations, "cti-link-lost"));
	CHECK(!expect_bug(expectations, "perf-full-queue") && !expect_bug(NULL, "cti-left-enabled"));

	struct topology *topology = clustered_board(1, 1);
	struct selection selection = { .policy.expectations = expectations };
	struct plan *plan = plan_create(topology, &selection);

	CHECK_EQUAL(plan->software.declared_bugs.count, 2);
	plan_free(plan);
	topology_free(topology);
	expect_free(expectations);
}
