// SPDX-License-Identifier: GPL-2.0-or-later
/* The first of two steps. It has a result only if it did not get as far as the panic. */
#include <errno.h>

#include "harness/harness.h"

static bool applies(const struct test *test)
{
	vec_for(route, test->usable)
		if (sink_has_crash_memory((*route)->sink))
			return true;
	return cpu_debug_is_described();
}

/* The driver reads the unit of every CPU, and one that is switched off may lock the bus. */
static const char *ask_for_report(struct evidence *evidence)
{
	autofree char *online = attribute_text("/sys/devices/system/cpu/online");
	autofree char *present = attribute_text("/sys/devices/system/cpu/present");
	const char *obstacle = panic_obstacle_to_report();
	struct error error;

	if (obstacle)
		return obstacle;
	if (!path_exists("/sys/bus/amba/drivers/coresight-cpu-debug"))
		return "it needs the driver coresight-cpu-debug";
	if (!path_exists(CPU_DEBUG_SWITCH))
		return "debugfs is not mounted, or the driver has no device";
	if (!online || !present || strcmp(online, present) != 0)
		return "a CPU was offline";
	if (!undo_note(CPU_DEBUG_SWITCH, &error))
		evidence_error(evidence, "%s", error.text);
	else if (observe_errno(evidence, 0, attribute_write("1", CPU_DEBUG_SWITCH) ? 0 : errno,
			       "writing 1 to " CPU_DEBUG_SWITCH))
		return NULL;
	return "the driver could not be enabled";
}

static bool all_is_well(const struct evidence *evidence)
{
	vec_for(observation, &evidence->observations)
		if (!observation_is_right(observation))
			return false;
	return !evidence_is_abandoned(evidence) && !device_read_failure();
}

static void prepare_and_panic(const struct test *test, struct panic_note *note, struct evidence *evidence)
{
	if (!panic_is_useful(evidence) || !crash_trace_start(test, note, evidence))
		return;

	const char *no_report = ask_for_report(evidence);
	struct spinners spinners;

	note->no_report = no_report ? xstrdup(no_report) : NULL;
	if (!all_is_well(evidence))
		return;
	if (no_report && !note->sinks.count)
		evidence_needs(evidence, cpu_debug_is_described() ? no_report : NO_CRASH_TRACE);
	else if (spinners_create(&spinners, note, evidence) && panic_prepare(note, evidence) &&
		 spinners_release(&spinners, evidence))
		panic_now(note, evidence);
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct panic_note note = panic_note_start();

	prepare_and_panic(test, &note, evidence);
	panic_note_release(&note);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	if (judge_observations(evidence, STAGE_PANIC, outcome))
		outcome_error(outcome, STAGE_EVIDENCE,
			      "the evidence does not say why the kernel did not panic");
}

static const struct test_case panic = {
	.name = "panic",
	.purpose = "nothing yet: it PANICS THE MACHINE, for panic-trace and cpu-debug after the restart",
	.phase = PHASE_PANIC,
	.only_by_name = true,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_SYSFS_SESSION,
	.over = &whole_machine,
	.applies = applies,
	.lacking = "the device tree gives no sink reserved memory, and no CPU a debug unit",
	.concerns = CONCERNS_SOFTWARE,
	.seconds = 300,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(panic);
