// SPDX-License-Identifier: GPL-2.0-or-later
/* What is set through a tracer's files has the same effect on the trace as perf's filters and options. */
#include <unistd.h>

#include "harness/harness.h"

/* The bits of the file `mode`. */
#define MODE_BROADCAST (1U << 4)
#define MODE_TIMESTAMPS (1U << 11)
#define MODE_RETURN_STACK (1U << 12)
#define MODE_STARTED (1U << 27)
#define SLEEP_MICROSECONDS 40000

struct attempt {
	const struct test *test;
	struct evidence *evidence;
	uint32_t options; /* as TRCCONFIGR should have them */
};

static bool applies(const struct test *test)
{
	return test->sink->kind != KIND_TRBE;
}

static void set(const struct attempt *attempt, const char *file, char *value)
{
	observe_write(attempt->evidence, attempt->test->route->source, file, value, 0);
	free(value);
}

static void set_filter(const struct attempt *attempt, const struct workload *workload)
{
	uint64_t leaf = workload_address(workload, LEAF);

	if (test_is_variant(attempt->test, "range")) {
		set(attempt, "addr_range",
		    xasprintf("%#" PRIx64 " %#" PRIx64, leaf, workload_address(workload, FUNCTIONS_END) - 1));
	} else if (test_is_variant(attempt->test, "start-stop")) {
		set(attempt, "mode", xstrdup("0"));
		set(attempt, "addr_start", xasprintf("%#" PRIx64, leaf));
		set(attempt, "addr_idx", xstrdup("1"));
		set(attempt, "addr_stop", xasprintf("%#" PRIx64, workload_loop_branch(workload)));
	} else {
		sysfs_keep_to_workload(attempt->test->route->source, attempt->evidence);
	}
}

static void set_options(struct attempt *attempt)
{
	const struct device *tracer = attempt->test->route->source;
	uint64_t id0 = device_number(tracer, "trcidr/trcidr0");

	if (test_is_variant(attempt->test, "broadcast"))
		attempt->options = (id0 & TRCIDR0_BROADCAST ? TRCCONFIGR_BROADCAST : 0) |
				   (id0 & TRCIDR0_TIMESTAMP_SIZE ? TRCCONFIGR_TIMESTAMPS : 0);
	else if (test_is_variant(attempt->test, "return-stack"))
		attempt->options = id0 & TRCIDR0_RETURN_STACK ? TRCCONFIGR_RETURN_STACK : 0;
	else
		return;
	if (!attempt->options)
		evidence_not_applicable(attempt->evidence, "the tracer lacks the option");
	set(attempt, "mode",
	    xasprintf("%#x", MODE_STARTED | (attempt->options & TRCCONFIGR_BROADCAST ? MODE_BROADCAST : 0) |
				     (attempt->options & TRCCONFIGR_TIMESTAMPS ? MODE_TIMESTAMPS : 0) |
				     (attempt->options & TRCCONFIGR_RETURN_STACK ? MODE_RETURN_STACK : 0)));
}

static void cycle_cpu(const struct attempt *attempt)
{
	int cpu = attempt->test->cpu;

	if (!cpu_take_offline(attempt->test->topology, cpu, attempt->evidence))
		return;
	observe_errno(attempt->evidence, 0, cpu_bring_back(cpu, attempt->evidence),
		      "bringing CPU %d back while its tracer is enabled", cpu);
	process_pin(0, cpu);
	/* Linux 7.3 ends the session instead. A tracer that still says it is enabled has to trace. */
	if (!device_number(attempt->test->route->source, "enable_source"))
		set(attempt, "enable_source", xstrdup("1"));
}

/* Bit 0 does on an ETE. So does VMIDOPT on a tracer that can take its VMID only from CONTEXTIDR_EL2. */
static uint64_t bits_that_read_as_one(const struct device *tracer)
{
	return 1 | (device_number(tracer, "trcidr/trcidr2") & TRCIDR2_VMID_IS_ALWAYS_CONTEXT
			    ? TRCCONFIGR_VMID_IS_CONTEXT
			    : 0);
}

/* The tracer is enabled, and the workload has yet to run. */
static void disturb(void *context)
{
	const struct attempt *attempt = context;
	const struct device *tracer = attempt->test->route->source;

	if (test_is_variant(attempt->test, "hotplug"))
		cycle_cpu(attempt);
	else if (test_is_variant(attempt->test, "idle"))
		usleep(SLEEP_MICROSECONDS);

	observe_number(attempt->evidence, attempt->options,
		       device_number(tracer, "mgmt/trcconfig") & ~bits_that_read_as_one(tracer),
		       "TRCCONFIGR of %s while it traces", tracer->label);
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct attempt attempt = { test, evidence, 0 };
	struct trial trial = trial_for(test);

	if (!sysfs_prepare(test, evidence))
		return;
	set_filter(&attempt, &trial.workload);
	set_options(&attempt);
	trial_fit(&trial, LEAST_STEPS, attempt.options ? STEP_BYTES_WITH_OPTIONS : STEP_BYTES);
	trial.binding = BIND_CPU;
	trial.before_burst = disturb;
	trial.context = &attempt;
	sysfs_trial_run(&trial, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	struct trace_spec spec = { 0 };

	if (evidence_is_variant(evidence, "range"))
		spec = (struct trace_spec){ .keeps = block_is_in_functions, .flow_stage = STAGE_FILTER };
	else if (evidence_is_variant(evidence, "start-stop"))
		spec = (struct trace_spec){ .keeps = block_is_after_leaf, .flow_stage = STAGE_FILTER };
	judge_trial(evidence, &spec, outcome);
	judge_observations(evidence, STAGE_SYSFS, outcome);
}

static unsigned does_without(const struct test *test)
{
	return test_is_variant(test, "hotplug") ? 0 : DISTURBS_HOTPLUG;
}

static const struct test_case sysfs_options = {
	.name = "sysfs-options",
	.purpose = "filters and options set through sysfs take effect, and outlast idle and hotplug",
	.phase = PHASE_HOTPLUG,
	.disturbs = DISTURBS_SYSFS | DISTURBS_HOTPLUG,
	.does_without = does_without,
	.actions = ACTION_SYSFS_SESSION,
	.over = &each_cpu,
	.variants = VARIANTS("range", "start-stop", "broadcast", "return-stack", "idle", "hotplug"),
	.applies = applies,
	.lacking = "no sink has a sysfs mode",
	.concerns = CONCERNS_SOURCE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(sysfs_options);
