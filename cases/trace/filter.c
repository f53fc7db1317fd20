// SPDX-License-Identifier: GPL-2.0-or-later
/* Both filters begin and end on the borders of blocks, since a tracer may round to those. */
#include "harness/harness.h"

static uint64_t file_offset(uint64_t address)
{
	return address - WORKLOAD_BASE;
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_for(test);
	uint64_t leaf = file_offset(workload_address(&trial.workload, LEAF));
	autofree char *filter = test_is_variant(test, "range")
					? xasprintf("filter %#" PRIx64 "/%#x@", leaf, FUNCTIONS_END - LEAF)
					: xasprintf("start %#" PRIx64 "@,stop %#" PRIx64 "@", leaf,
						    file_offset(workload_loop_branch(&trial.workload)));

	if (!device_number(test->route->source, "nr_addr_cmp"))
		evidence_not_applicable(evidence, "the tracer has no address comparators");
	trial.filter = filter;
	trial_run(&trial, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	struct trace_spec spec = {
		.keeps = evidence_is_variant(evidence, "range") ? block_is_in_functions : block_is_after_leaf,

		.flow_stage = STAGE_FILTER,
	};

	judge_trial(evidence, &spec, outcome);
}

static const struct test_case filter = {
	.name = "filter",
	.purpose = "address ranges and start/stop keep exactly what they should",
	.phase = PHASE_PERF,
	.over = &each_cpu,
	.variants = VARIANTS("range", "start-stop"),
	.concerns = CONCERNS_SOURCE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(filter);
