// SPDX-License-Identifier: GPL-2.0-or-later
/* A tracer's files in sysfs configure sysfs mode alone, so a perf session should leave them as they were. */
#include "harness/harness.h"

#define SETTING "syncfreq"
#define OUR_VALUE 0xa
#define OUR_VALUE_TEXT "0xa"
/* What the driver programs for every perf session. */
#define PERF_VALUE 0xc

struct readings {
	uint64_t before_perf, after_perf;
};

CASE_FACTS(struct readings, FACT(struct readings, before_perf), FACT(struct readings, after_perf));

static void record(const struct test *test, struct evidence *evidence)
{
	const struct device *tracer = test->route->source;
	struct readings *readings = facts_of(evidence);

	if (device_number(tracer, "trcidr/trcidr3") & TRCIDR3_FIXED_SYNC) {
		evidence_not_applicable(evidence, "the tracer's synchronisation period is fixed");
		return;
	}
	if (!sysfs_is_idle(test->topology, evidence) ||
	    !device_set(tracer, SETTING, OUR_VALUE_TEXT, evidence))
		return;
	readings->before_perf = device_number(tracer, SETTING);
	trial_record_plain(test, evidence);
	readings->after_perf = device_number(tracer, SETTING);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct readings *readings = facts_of(evidence);

	judge_plain(evidence, outcome);
	if (readings->before_perf != OUR_VALUE)
		outcome_fail(outcome, STAGE_SETTINGS,
			     "wrote " OUR_VALUE_TEXT " to " SETTING ", and it reads %#" PRIx64,
			     readings->before_perf);
	else if (readings->after_perf == PERF_VALUE)
		outcome_saw(outcome, (struct symptom){ .kind = SYMPTOM_PERF_SETTING_KEPT }, STAGE_SETTINGS,
			    SETTING " read " OUR_VALUE_TEXT " before a perf session, and perf's %#x after it",
			    PERF_VALUE);
	else if (readings->after_perf != OUR_VALUE)
		outcome_fail(outcome, STAGE_SETTINGS,
			     SETTING " read " OUR_VALUE_TEXT " before a perf session, and %#" PRIx64
				     " after it",
			     readings->after_perf);
}

static const struct test_case sysfs_settings = {
	.name = "sysfs-settings",
	.purpose = "a perf session leaves the tracer's settings in sysfs alone",
	.phase = PHASE_SYSFS,
	.disturbs = DISTURBS_SYSFS,
	.over = &first_route,
	.concerns = CONCERNS_SOFTWARE,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(sysfs_settings);
