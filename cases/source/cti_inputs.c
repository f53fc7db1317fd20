// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A tracer's event goes through its CPU's CTI and the matrix to the sink's CTI, and stops the sink. A
 * comparator also matches instructions that are never committed. So the event is at the first instruction of
 * a burst, and is attached only once the first burst is over.
 */
#include <unistd.h>

#include "harness/harness.h"

#define EVENT "event"
#define THROUGH_PERF "panicstop-perf"
#define PANICSTOP "panicstop"
#define SELECTOR "0x2"
#define SELECT_FIRST_COMPARATOR "0x40001"

struct attempt {
	const struct test *test;
	struct evidence *evidence;
	char *channel;
	unsigned bursts_over;
};

/* Where firmware does not say that the two CTIs share a matrix, they may not. */
static bool reaches(const struct attempt *attempt, const struct device *of_sink, int channel)
{
	const struct device *cti = attempt->test->unit;

	if (cti_matrix_is_described(cti) && cti_matrix_is_described(of_sink))
		return true;

	bool seen = cti_command(cti, "chan_set", "chan_clear", attempt->channel, attempt->evidence) &&
		    cti_sees(of_sink, channel);

	cti_command(cti, "chan_clear", NULL, attempt->channel, attempt->evidence);
	return seen ||
	       evidence_not_applicable(
		       attempt->evidence,
		       "its channels do not reach the sink's CTI, and firmware gives no arm,cti-ctm-id");
}

static bool lead_channel_to_sink(struct attempt *attempt)
{
	const struct test *test = attempt->test;
	const struct device *of_sink = cti_of_sink(test->topology, test->unit, test->sink);
	struct evidence *evidence = attempt->evidence;
	device_list peers = cti_peers(test, evidence);
	uint32_t channels = ctis_enable_matrix(test->unit, &peers, evidence);

	vec_free(&peers);
	if (!channels)
		return false;
	attempt->channel = xasprintf("%d", __builtin_ctz(channels));
	if (!cti_set_gate(test->unit, attempt->channel, true, evidence) ||
	    !cti_set_gate(of_sink, attempt->channel, true, evidence) ||
	    !reaches(attempt, of_sink, __builtin_ctz(channels)))
		return false;
	cti_attach_sink(of_sink, attempt->channel, test->sink, evidence);
	return device_set(test->sink, "trigger_cntr", "0x0", evidence) &&
	       device_set(test->sink, "stop_on_flush", "0x1", evidence);
}

static void after_burst(void *context)
{
	struct attempt *attempt = context;
	const struct test *test = attempt->test;
	autofree char *pair =
		xasprintf("%s %d", attempt->channel, cti_input_from_tracer(test->unit, test->route->source));

	if (attempt->bursts_over++) {
		observe_tmc_status(test, TMC_READY, true, "after the instruction of the event has run",
				   attempt->evidence);
		return;
	}
	cti_command(test->unit, "trigin_attach", "trigin_detach", pair, attempt->evidence);
	observe_tmc_status(test, TMC_READY, false, "before the instruction of the event has run again",
			   attempt->evidence);
}

/* The first comparator is both the start of the range and the address of the event. */
static void record_sysfs(struct trial *trial, uint64_t address, struct evidence *evidence)
{
	const struct test *test = trial->test;
	const struct device *tracer = test->route->source;
	autofree char *range = xasprintf("%#" PRIx64 " %#lx", address, WORKLOAD_BASE + WORKLOAD_SPAN - 1);

	if (!sysfs_prepare(test, evidence))
		return;
	observe_write(evidence, tracer, "addr_range", range, 0);
	if (test_is_variant(test, EVENT)) {
		observe_write(evidence, tracer, "res_idx", SELECTOR, 0);
		observe_write(evidence, tracer, "res_ctrl", SELECT_FIRST_COMPARATOR, 0);
		observe_write(evidence, tracer, "event", SELECTOR, 0);
	} else if (!feature_set_parameter("gen_etrig", "address", address, evidence) ||
		   !configuration_set(PANICSTOP, "enable", "1", evidence)) {
		return;
	}
	sysfs_trial_run(trial, evidence);
}

static void record_perf(struct trial *trial, uint64_t address, struct evidence *evidence)
{
	autofree char *term = configuration_term(PANICSTOP);
	autofree char *filter = xasprintf("filter %#" PRIx64 "/%#" PRIx64, address,
					  (uint64_t)WORKLOAD_BASE + WORKLOAD_SPAN - address);

	trial->terms = term;
	trial->filter = filter;
	if (sysfs_disable_configurations(evidence) &&
	    feature_set_parameter("gen_etrig", "address", address, evidence))
		trial_run(trial, evidence);
	configurations_await_perf();
}

static void record(const struct test *test, struct evidence *evidence)
{
	const struct device *tracer = test->route->source;
	struct attempt attempt = { .test = test, .evidence = evidence };
	struct trial trial = trial_for(test);
	int latency = ctis_keep_powered(evidence);

	trial_fit_session(&trial, 2);
	trial.after_burst = after_burst;
	trial.context = &attempt;
	if (kernel_may_lack_features() && !device_has(test->sink, "stop_on_flush"))
		evidence_not_applicable(evidence, "the kernel has no stop_on_flush");
	else if (!device_number(tracer, "nr_addr_cmp") || device_number(tracer, "nr_resource") < 2)
		evidence_not_applicable(evidence, "the tracer has too few comparators or resource selectors");
	else if (!test_is_variant(test, EVENT) && !configuration_exists(PANICSTOP))
		evidence_needs(evidence, "configfs shows no configuration " PANICSTOP);
	else if (sysfs_is_idle(test->topology, evidence) && lead_channel_to_sink(&attempt))
		(test_is_variant(test, THROUGH_PERF) ? record_perf : record_sysfs)(
			&trial, workload_address(&trial.workload, BURST), evidence);
	free(attempt.channel);
	close(latency);
}

static bool is_in_range(const struct workload *workload, const struct block *block, unsigned *state)
{
	return block->start >= workload_address(workload, BURST);
}

static uint64_t instructions_of_first_burst(const struct workload *workload)
{
	struct predictor predictor;
	struct block block;
	uint64_t instructions = 0;

	for (predictor_start(&predictor, workload);
	     predictor_next(&predictor, &block) && block.branch != BRANCH_NONE;)
		instructions += block.instructions;
	return instructions;
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	struct trace_summary seen;
	const struct trace_spec spec = { .extent = EXTENT_HEAD, .keeps = is_in_range, .summary = &seen };

	judge_observations(evidence, STAGE_TRIGGER, outcome);
	if (!judge_trial(evidence, &spec, outcome))
		return;

	/* The architecture gives the trigger and the flush no time limit. */
	uint64_t least = instructions_of_first_burst(&seen.workload),
		 most = (least + seen.predicted_instructions) / 2;

	if (seen.instructions < least || seen.instructions > most)
		outcome_fail(outcome, STAGE_TRIGGER,
			     "expected the trace to stop at the event, after %" PRIu64
			     " instructions and at most %" PRIu64 "; seen %" PRIu64,
			     least, most, seen.instructions);
}

static unsigned more_actions(const struct test *test)
{
	return test_is_variant(test, EVENT) ? 0 : ACTION_CONFIGURATION;
}

static const struct test_case cti_inputs = {
	.name = "cti-inputs",
	.purpose = "a tracer's event crosses the matrix and stops the sink, which keeps the exact trace up "
		   "to it",
	.phase = PHASE_DEVICES,
	.disturbs = DISTURBS_SYSFS | DISTURBS_TRIGGERS,
	.actions = ACTION_SYSFS_SESSION,
	.more_actions = more_actions,
	.over = &each_cti_of_a_tracer,
	.variants = VARIANTS(EVENT, PANICSTOP, THROUGH_PERF),
	.lacking = "no CTI leads from a tracer to a sink",
	.skips_only_by_name = true,
	.concerns = CONCERNS_SOFTWARE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(cti_inputs);
