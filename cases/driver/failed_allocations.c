// SPDX-License-Identifier: GPL-2.0-or-later
/* Starts a session again and again, and each time fails the next of the allocations that the drivers make. */
#include "harness/harness.h"

/* Whether the drivers refuse or make do with less is up to them. */
static void start_through_perf(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_brief(test);

	trial_run(&trial, evidence);
}

static void start_through_sysfs(const struct test *test, struct evidence *evidence)
{
	const struct device *source = test->route->source;

	if (!sysfs_make_plain(source, evidence) ||
	    !device_set(test->route->sink, "enable_sink", "1", evidence))
		return;

	bool started = !device_write(source, "enable_source", "1");

	observe_file(evidence, source, "enable_source", started ? "1" : "0",
		     started ? "after a start" : "after a refused start");
	if (started)
		observe_write(evidence, source, "enable_source", "0", 0);
	/* Or the next start would find a buffer, and allocate none. */
	exercise_release_buffer(test->route->sink);
}

static void record(const struct test *test, struct evidence *evidence)
{
	bool through_sysfs = test_is_variant(test, "sysfs");
	const struct occasion occasion = { .test = test,
					   .moment = through_sysfs ? MOMENT_AFTER_NO_BUFFER
								   : MOMENT_AFTER_FAILED_ALLOCATIONS };

	if (sysfs_is_idle(test->topology, evidence) && fault_injection_prepare(FAIL_OUTSIDE_PATH, evidence))
		fault_injection_sweep(&occasion, through_sysfs ? start_through_sysfs : start_through_perf,
				      evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_what_is_left(evidence, STAGE_BALANCE, outcome);
	if (evidence_is_variant(evidence, "sysfs"))
		outcome->situations |= SITUATION_SINK_GOT_NO_BUFFER;
	/* DMA debugging allocates beneath the drivers too, and gives up when that fails. */
	outcome->provoked_line = "cacheline tracking ENOMEM";
}

/* Only a TMC allocates a buffer for sysfs mode. */
static bool applies(const struct test *test)
{
	return !test_is_variant(test, "sysfs") || text_starts_with(test->route->sink->name, "tmc_");
}

/* Without fault injection the test only skips. */
static unsigned more_actions(const struct test *test)
{
	return test_is_variant(test, "sysfs") && fault_injection_is_offered()
		       ? ACTION_SYSFS_SESSION | ACTION_NO_BUFFER
		       : 0;
}

static unsigned does_without(const struct test *test)
{
	return test_is_variant(test, "sysfs") ? 0 : DISTURBS_SYSFS;
}

static const struct test_case failed_allocations = {
	.name = "failed-allocations",
	.purpose = "a start in which an allocation fails leaves nothing enabled and no memory behind",
	.phase = PHASE_FAULT_INJECTION,
	.disturbs = DISTURBS_ALLOCATIONS | DISTURBS_SYSFS,
	.does_without = does_without,
	.actions = ACTION_DEVICE_FILES,
	.over = &each_sink,
	.variants = VARIANTS("perf", "sysfs"),
	.applies = applies,
	.more_actions = more_actions,
	.concerns = CONCERNS_SOFTWARE,
	.seconds = 600,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(failed_allocations);
