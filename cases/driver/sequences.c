// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/harness.h"

static const struct test_case sequences = {
	.name = "sequences",
	.purpose = "a long drawn sequence of steps, wrong ones too, gets the right answers and trace",
	.phase = PHASE_STEPS,
	.only_by_name = true,
	.disturbs = DISTURBS_SYSFS | DISTURBS_HOTPLUG,
	.does_without = steps_do_without,
	.actions = STEPS_ACTIONS,
	.over = &each_sink,
	.concerns = CONCERNS_SOFTWARE,
	.seconds = 300,
	.facts = &steps_facts_table,
	.record = steps_record_sequence,
	.judge = judge_steps,
};
REGISTER_CASE(sequences);
