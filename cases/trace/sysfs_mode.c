// SPDX-License-Identifier: GPL-2.0-or-later
/* Two sinks are enabled, perf records, and then the route is traced without perf. */
#include "harness/harness.h"

#define PERF_TRIAL "perf"

struct switches {
	bool two_sinks;
	name_list switched_off; /* which sink, and when */
};

CASE_FACTS(struct switches, FACT(struct switches, two_sinks),
	   FACT(struct switches, switched_off, .optional = true));

static bool applies(const struct test *test)
{
	return test->sink->kind != KIND_TRBE;
}

static const struct device *other_sink(const struct test *test)
{
	vec_for(route, test->usable)
		if ((*route)->sink != test->sink && (*route)->sink->kind != KIND_TRBE)
			return (*route)->sink;
	return NULL;
}

static void note_switches(struct evidence *evidence, const struct device *const sinks[2], const char *moment)
{
	name_list *off = &facts_of(evidence)->switched_off;

	for (int i = 0; i < 2 && sinks[i]; i++) {
		if (device_number(sinks[i], "enable_sink") || off->count)
			continue;
		vec_push(off, xstrdup(sinks[i]->label));
		vec_push(off, xstrdup(moment));
	}
}

static void record(const struct test *test, struct evidence *evidence)
{
	const struct device *const sinks[2] = { test->sink, other_sink(test) };
	struct trial trial = trial_for(test);

	if (!sysfs_is_idle(test->topology, evidence) || !device_set(sinks[0], "enable_sink", "1", evidence) ||
	    (sinks[1] && !device_set(sinks[1], "enable_sink", "1", evidence)))
		return;
	facts_of(evidence)->two_sinks = sinks[1];
	note_switches(evidence, sinks, "after both were enabled");
	trial.label = PERF_TRIAL;
	trial_run(&trial, evidence);
	note_switches(evidence, sinks, "after a perf session");

	trial.label = MAIN_TRIAL;
	trial.binding = BIND_CPU;
	if (sysfs_release(evidence) && sysfs_make_plain(test->route->source, evidence) &&
	    device_set(test->sink, "enable_sink", "1", evidence))
		sysfs_trial_run(&trial, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct switches *switches = facts_of(evidence);
	const name_list *off = &switches->switched_off;

	judge_trial(evidence, &(struct trace_spec){ .label = PERF_TRIAL }, outcome);
	if (off->count == 2)

		outcome_fail(outcome, STAGE_ENABLE, "enable_sink of %s reads 0 %s", off->items[0],
			     off->items[1]);
	judge_plain(evidence, outcome);
	if (!switches->two_sinks)
		outcome_detail(outcome, "there was no second sink to enable beside this one");
}

static const struct test_case sysfs_mode = {
	.name = "sysfs-mode",
	.purpose = "enable_sink, enable_source and /dev give the exact trace, and perf leaves them alone",
	.phase = PHASE_SYSFS,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_SYSFS_SESSION,
	.over = &each_route,
	.applies = applies,
	.lacking = "no sink has a sysfs mode",
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(sysfs_mode);
