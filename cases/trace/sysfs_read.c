// SPDX-License-Identifier: GPL-2.0-or-later
/* The ways of reading a sink's file in /dev, besides the one read after the end that `sysfs-mode` makes. */
#include "harness/harness.h"

/* Odd, so that the pieces end inside words, frames and pages. */
#define PIECE_SIZE 61
#define TRIGGER_COUNT "0x40"
/* Up to 4 KiB can pass before the next synchronisation point. */
#define SMALLEST_TO_WRAP (16 << 10)
#define ETR_SIZE_TO_WRAP "0x10000"

struct attempt {
	const struct device *sink;
	struct evidence *evidence;
};

static bool applies(const struct test *test)
{
	return test->sink->kind == KIND_ETF || test->sink->kind == KIND_ETB || test->sink->kind == KIND_ETR;
}

static void observe_running(void *context)
{
	const struct attempt *attempt = context;

	observe_file(attempt->evidence, attempt->sink, "mgmt/ctl", "0x1", "while its source is enabled");
}

static void observe_settings(void *context)
{
	const struct attempt *attempt = context;
	autofree char *mode = device_answer(attempt->sink, "buf_mode_preferred");

	observe_running(context);
	observe_file(attempt->evidence, attempt->sink, "mgmt/trg", TRIGGER_COUNT,
		     "after trigger_cntr was set");
	/* A reserved buffer has the size that firmware gave it. */
	if (attempt->sink->kind == KIND_ETR && strcmp(mode, "resrv") != 0)
		observe_number(attempt->evidence, device_number(attempt->sink, "buffer_size"),
			       sizeof(uint32_t) * device_number(attempt->sink, "mgmt/rsz"),
			       "the size that %s was programmed with", attempt->sink->label);
}

/*
 * An ETR gets a small buffer, in a mode with a table if it offers one. It never gets the mode resrv, since
 * choosing that destroys the trace that was saved at a panic.
 */
static void shrink_etr(const struct device *sink, struct evidence *evidence)
{
	autofree char *offered = device_text(sink, "buf_modes_available");
	const char *mode = !offered                    ? NULL
			   : strstr(offered, "catu")   ? "catu"
			   : strstr(offered, "tmc-sg") ? "tmc-sg"
						       : "flat";

	device_set(sink, "buffer_size", ETR_SIZE_TO_WRAP, evidence);
	if (mode && device_set(sink, "buf_mode_preferred", mode, evidence))
		observe_file(evidence, sink, "buf_mode_preferred", mode, "after that was written");
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct attempt attempt = { test->sink, evidence };
	struct trial trial = trial_for(test);
	struct sysfs_plan plan = { .read_size = test_is_variant(test, "pieces") ? PIECE_SIZE : 0,
				   .wraps = test_is_variant(test, "wrapped"),
				   .reads_while_running = test_is_variant(test, "running"),
				   .after_read = test_is_variant(test, "running") ? observe_running : NULL };

	if (test_is_variant(test, "wrapped")) {
		if (test->sink->kind == KIND_ETR)
			shrink_etr(test->sink, evidence);

		size_t capacity = sink_capacity(test->sink, 0);

		if (capacity < SMALLEST_TO_WRAP)
			evidence_not_applicable(evidence, "the sink is too small to resynchronise in");
		trial.workload.steps = trial_calibrate(&trial, capacity * (11 + test->shrink) / 8, evidence);
		trial.workload.bursts = 1;
	}
	if (!sysfs_prepare(test, evidence) || !sysfs_keep_to_workload(test->route->source, evidence) ||
	    !device_set(test->sink, "trigger_cntr", TRIGGER_COUNT, evidence))
		return;
	trial.binding = BIND_CPU;
	trial.before_burst = observe_settings;
	trial.context = &attempt;
	sysfs_trial_follow(&trial, &plan, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	bool wraps = evidence_is_variant(evidence, "wrapped");
	struct trace_spec spec = { .extent = wraps ? EXTENT_TAIL : EXTENT_WHOLE };

	/* The recording has this flag if it starts with a barrier packet. */
	if (judge_trial(evidence, &spec, outcome) && wraps &&
	    !(evidence_trial(evidence, MAIN_TRIAL)->flags & PERF_AUX_FLAG_TRUNCATED))
		outcome_fail(outcome, STAGE_WRAP,
			     "the sink wrapped, but its trace does not start with a barrier packet");
	judge_observations(evidence, STAGE_SYSFS, outcome);
}

static const struct test_case sysfs_read = {
	.name = "sysfs-read",
	.purpose = "a sink's file is exact while it runs, in small pieces, and after a wrap",
	.phase = PHASE_SYSFS,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_SYSFS_SESSION,
	.over = &each_sink,
	.variants = VARIANTS("running", "pieces", "wrapped"),
	.applies = applies,
	.lacking = "no sink has a sysfs mode",
	.concerns = CONCERNS_SINK,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(sysfs_read);
