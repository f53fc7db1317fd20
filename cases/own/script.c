// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/harness.h"

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	/* kselftest's status for a skip, and Automake's. */
	judge_script(evidence, (const int[]){ 4, 77, 0 }, outcome);
}

static const struct test_case script = {
	.name = "script",
	.purpose = "each script that --script names exits with 0",
	.phase = PHASE_OWN_TESTS,
	.needs_option = true,
	.rebinds_devices = true,
	.over = &each_script,
	.lacking = "it needs --script",
	.skips_only_by_name = true,
	.concerns = CONCERNS_SOFTWARE,
	.seconds = 120,
	.record = script_record,
	.judge = judge,
};
REGISTER_CASE(script);
