// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The CTI stays disabled, so the driver only stores these settings. The one output that is attached restarts
 * a halted CPU, which does nothing to one that runs.
 */
#include <errno.h>

#include "harness/harness.h"

/* In order. A step with a value writes it, and then one with `reads` reads that file, or else its own. */
static const struct step {
	const char *file, *value, *reads, *from;
	int refusal;
} steps[] = {
	{ "channels/chan_xtrigs_reset", "1", "", .from = "channels/chan_inuse" },
	{ "regs/inout_sel", "1", .reads = "1" },
	{ "regs/inout_sel", "32", "1", .refusal = EINVAL },
	{ "regs/inen", "0x2", .reads = "0x2" },
	{ "regs/inen", "z", "0x2", .refusal = EINVAL },
	{ "regs/outen", "0x1", .reads = "0x1" },
	{ "regs/outen", "z", "0x1", .refusal = EINVAL },
	{ "channels/chan_inuse", .reads = "0-1" },
	{ "channels/chan_xtrigs_sel", "1", .reads = "1" },
	{ "channels/chan_xtrigs_sel", "32", "1", .refusal = EINVAL },
	{ "channels/chan_xtrigs_in", .reads = "1" },
	{ "channels/chan_xtrigs_out", .reads = "" },
	{ "channels/chan_xtrigs_sel", "0", "1", .from = "channels/chan_xtrigs_out" },
	{ "channels/trigin_detach", "1 1", "0x0", .from = "regs/inen" },
	{ "channels/trigin_attach", "32 1", .refusal = EINVAL },
	{ "regs/inout_sel", "0", "0x0", .from = "regs/outen" },
	{ "channels/chan_xtrigs_reset", "1", "", .from = "channels/chan_inuse" },
	{ "regs/gate", "0x0", "", .from = "channels/chan_gate_enable" },
	{ "regs/gate", "z", "0x0", .refusal = EINVAL },
	{ "regs/appset", "0x3", .reads = "0x3" },
	{ "regs/appclear", "0x1", "0x2", .from = "regs/appset" },
	{ "regs/apppulse", "0x1", "0x2", .from = "regs/appset" },
	{ "regs/intack", "0x0", "0x2", .from = "regs/appset" },
	{ "regs/appclear", "z", .refusal = EINVAL },
	{ "regs/apppulse", "z", .refusal = EINVAL },
	{ "regs/intack", "z", .refusal = EINVAL },
	{ "channels/chan_xtrigs_reset", "1", "0x0", .from = "regs/appset" },
	{ "channels/trig_filter_enable", "1", .reads = "1" },
	{ "channels/trig_filter_enable", "z", "1", .refusal = EINVAL },
};

static bool applies(const struct test *test)
{
	return !test->sink && cti_is_architected(test->unit);
}

static void record(const struct test *test, struct evidence *evidence)
{
	const struct device *cti = test->unit;
	struct error error;

	if (device_number(cti, "enable")) {
		evidence_skip(evidence, "the CTI is enabled");
		return;
	}
	if (!undo_note_settings(cti, &error)) {
		evidence_error(evidence, "%s", error.text);
		return;
	}
	for (const struct step *step = steps; step < steps + ARRAY_SIZE(steps); step++) {
		autofree char *moment = xasprintf("after step %td", step - steps + 1);

		if (step->value)
			observe_write(evidence, cti, step->file, step->value, step->refusal);
		if (step->reads)
			observe_file(evidence, cti, step->from ?: step->file, step->reads, moment);
	}
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_observations(evidence, STAGE_SYSFS, outcome);
}

static const struct test_case cti_files = {
	.name = "cti-files",
	.purpose = "a CTI's registers and its channels' files agree, refuse bad values, and are cleared by a "
		   "reset",
	.phase = PHASE_DEVICES,
	.disturbs = DISTURBS_SYSFS | DISTURBS_TRIGGERS,
	.actions = ACTION_DEVICE_FILES,
	.over = &each_cti,
	.applies = applies,
	.lacking = "no CTI of an Armv8 CPU",
	.skips_only_by_name = true,
	.concerns = CONCERNS_SOFTWARE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(cti_files);
