// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A plain comparator also matches instructions that are never committed, and an event switches trace some
 * cycles late. So each event here comes from a single-shot control, and the switches fall between the bursts,
 * in code that an address range keeps out.
 */
#include "harness/harness.h"

#define COUNTER "counter"
#define SEQUENCER "sequencer"
#define COMPARATORS "comparators"
#define MISSED_TRIAL "missed"

/* The first pair of comparators holds the range. */
#define COMPARATOR 2
#define SHOT_AT_SECOND_RANGE (1U << 17)
#define SHOT_REARMS (1U << 24)
#define SHOT_HAS_FIRED (1U << 31)
/* What a resource selector can select. */
#define SELECT_COUNTER(index) (0x20000U | 1U << (index))
#define SELECT_STATE(state) (0x20000U | 0x10U << (state))
#define SELECT_FIRST_SHOT 0x30001U
#define COUNTER_START 0xf000
#define PADDING_AFTER_LEAF (LEAF + 0x20)
#define MISSED_STEPS 16

enum {
	SELECTOR_OF_SHOT = 2,
	SELECTOR_OF_COUNTER,
	SELECTOR_OF_STATE
};
enum {
	STATE_WAITING = 1,
	STATE_TRACING,
	STATE_DONE
};

/* What the files read after the sessions. */
struct final_state {
	long long counter, sequencer;
	bool fired, fired_for_padding;
};

CASE_FACTS(struct final_state, FACT(struct final_state, counter), FACT(struct final_state, sequencer),
	   FACT(struct final_state, fired), FACT(struct final_state, fired_for_padding));

struct setup {
	const struct device *tracer;
	struct evidence *evidence;
	struct trial trial;
};

static bool applies(const struct test *test)
{
	return route_has_sysfs_mode(test->route);
}

static const char *what_it_lacks(const struct test *test)
{
	const struct device *tracer = test->route->source;
	bool has_sequencer = test_is_variant(test, SEQUENCER);
	uint64_t reduced_counters = !!(device_number(tracer, "trcidr/trcidr5") & TRCIDR5_REDUCED_COUNTER);

	if (device_number(tracer, "nr_addr_cmp") < 2)
		return "the tracer has too few address comparators";
	if (!device_number(tracer, "nr_ss_cmp"))
		return "the tracer has no single-shot control";
	if (test_is_variant(test, COMPARATORS))
		return NULL;
	if (device_number(tracer, "nr_cntr") <= reduced_counters ||
	    device_number(tracer, "nr_resource") < 2U + has_sequencer)
		return "the tracer has too few counters or resource selectors";
	return has_sequencer && !device_number(tracer, "nrseqstate") ? "the tracer has no sequencer" : NULL;
}

static void set(const struct setup *setup, const char *file, uint64_t value)
{
	autofree char *text = xasprintf("%#" PRIx64, value);

	observe_write(setup->evidence, setup->tracer, file, text, 0);
}

static uint64_t address_of(const struct setup *setup, unsigned offset)
{
	return workload_address(&setup->trial.workload, offset);
}

static void set_range(const struct setup *setup, unsigned pair, uint64_t start, uint64_t end, bool excludes)
{
	autofree char *text = xasprintf("%#" PRIx64 " %#" PRIx64 " %d", start, end - 1, excludes);

	set(setup, "addr_idx", 2ULL * pair);
	observe_write(setup->evidence, setup->tracer, "addr_range", text, 0);
}

static void set_selector(const struct setup *setup, unsigned selector, uint32_t selection)
{
	set(setup, "res_idx", selector);
	set(setup, "res_ctrl", selection);
}

/* Takes the last counter, since the first may be one that can only count cycles. */
static unsigned count_shots(const struct setup *setup, unsigned offset, unsigned start)
{
	unsigned counter = device_number(setup->tracer, "nr_cntr") - 1;

	set(setup, "addr_idx", COMPARATOR);
	set(setup, "addr_single", address_of(setup, offset));
	set(setup, "sshot_ctrl", SHOT_REARMS | 1U << COMPARATOR);
	set_selector(setup, SELECTOR_OF_SHOT, SELECT_FIRST_SHOT);
	set(setup, "cntr_idx", counter);
	set(setup, "cntr_val", start);
	set(setup, "cntr_ctrl", SELECTOR_OF_SHOT);
	return counter;
}

/* The end of the first burst starts the trace, and the end of the second stops it. */
static void set_sequencer(struct setup *setup)
{
	set_selector(setup, SELECTOR_OF_COUNTER, SELECT_COUNTER(count_shots(setup, 0, 2)));
	set_selector(setup, SELECTOR_OF_STATE, SELECT_STATE(STATE_TRACING));
	set(setup, "seq_idx", STATE_WAITING);
	set(setup, "seq_event", SELECTOR_OF_SHOT);
	set(setup, "seq_idx", STATE_TRACING);
	set(setup, "seq_event", SELECTOR_OF_COUNTER);
	set(setup, "seq_state", STATE_WAITING);
	set(setup, "event_vinst", SELECTOR_OF_STATE);
	trial_fit_session(&setup->trial, 3);
}

/* Returns whether a single-shot control saw an instruction of the range. */
static bool record_without(const struct setup *setup, unsigned start, unsigned end)
{
	set_range(setup, 1, address_of(setup, start), address_of(setup, end), true);
	set(setup, "sshot_ctrl", SHOT_AT_SECOND_RANGE);
	sysfs_trial_run(&setup->trial, setup->evidence);
	return device_number(setup->tracer, "sshot_status") & SHOT_HAS_FIRED;
}

static void record_comparators(struct setup *setup)
{
	struct final_state *state = facts_of(setup->evidence);

	state->fired = record_without(setup, LEAF, FUNCTIONS_END);
	setup->trial.label = MISSED_TRIAL;
	trial_fit(&setup->trial, MISSED_STEPS, STEP_BYTES);
	state->fired_for_padding = record_without(setup, PADDING_AFTER_LEAF, FUNCTIONS);
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct setup setup = { test->route->source, evidence, trial_for(test) };
	const char *lack = what_it_lacks(test);

	if (lack)
		evidence_not_applicable(evidence, lack);
	if (lack || !sysfs_prepare(test, evidence))
		return;
	/* A single-shot control takes some cycles to rearm. */
	if (test_is_variant(test, COUNTER) && !test->pace)
		setup.trial.workload.pace = 1;
	setup.trial.binding = BIND_CPU;
	set_range(&setup, 0, address_of(&setup, LEAF), WORKLOAD_BASE + WORKLOAD_SPAN, false);
	if (test_is_variant(test, COMPARATORS)) {
		record_comparators(&setup);
		return;
	}
	if (test_is_variant(test, SEQUENCER)) {
		set_sequencer(&setup);
	} else {
		/* The driver has to carry the count from one session to the next. */
		count_shots(&setup, LEAF, COUNTER_START);
		trial_fit(&setup.trial, LEAST_STEPS / 2, STEP_BYTES);
		setup.trial.workload.bursts *= 2;
	}
	sysfs_trial_run(&setup.trial, evidence);
	facts_of(evidence)->counter = (long long)device_number(setup.tracer, "cntr_val");
	facts_of(evidence)->sequencer = (long long)device_number(setup.tracer, "seq_state");
}

static bool is_in_steps(const struct workload *workload, const struct block *block, unsigned *state)
{
	return block->start >= workload_address(workload, LEAF);
}

static bool is_in_second_burst(const struct workload *workload, const struct block *block, unsigned *bursts)
{
	*bursts += block->branch == BRANCH_NONE;
	return *bursts == 1 && is_in_steps(workload, block, NULL);
}

static void check_counter(long long counter, const struct workload *workload, struct outcome *outcome)
{
	struct predictor predictor;
	struct block block;
	long long calls = 0;

	for (predictor_start(&predictor, workload); predictor_next(&predictor, &block);)
		calls += block.branch == BRANCH_CALL;
	if (counter != COUNTER_START - calls)
		outcome_fail(
			outcome, STAGE_RESOURCES,
			"after counting %lld calls down from %#x, expected %#llx in cntr_val, seen %#llx",
			calls, COUNTER_START, COUNTER_START - calls, counter);
}

static void check_sequencer(const struct final_state *state, struct outcome *outcome)
{
	if (state->counter)
		outcome_fail(outcome, STAGE_RESOURCES, "cntr_val reads %#llx after the counter has run out",
			     state->counter);
	else if (state->sequencer != STATE_DONE)
		outcome_fail(outcome, STAGE_RESOURCES,
			     "after the session, expected %d in seq_state, seen %lld", STATE_DONE,
			     state->sequencer);
	if (!state->counter && state->sequencer == STATE_WAITING)
		outcome_classify(outcome, (struct symptom){ .kind = SYMPTOM_SEQUENCER_STATE_KEPT });
}

static void check_single_shot(const struct final_state *state, struct outcome *outcome)
{
	if (!state->fired)
		outcome_fail(outcome, STAGE_RESOURCES,
			     "sshot_status shows no match of an instruction that ran");
	else if (state->fired_for_padding)
		outcome_fail(outcome, STAGE_RESOURCES,
			     "sshot_status shows a match of an address that never ran");
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct final_state *state = facts_of(evidence);
	struct trace_summary seen;
	struct trace_spec spec = { .keeps = is_in_steps, .flow_stage = STAGE_RESOURCES, .summary = &seen };

	if (evidence_is_variant(evidence, COMPARATORS))
		spec.keeps = block_is_after_functions;
	else if (evidence_is_variant(evidence, SEQUENCER))
		spec.keeps = is_in_second_burst;
	judge_observations(evidence, STAGE_SYSFS, outcome);
	if (!judge_trial(evidence, &spec, outcome))
		return;
	if (evidence_is_variant(evidence, COUNTER))
		check_counter(state->counter, &seen.workload, outcome);
	else if (evidence_is_variant(evidence, SEQUENCER))
		check_sequencer(state, outcome);
	else if (judge_trial(evidence,
			     &(struct trace_spec){ .label = MISSED_TRIAL,
						   .keeps = is_in_steps,
						   .flow_stage = STAGE_RESOURCES },
			     outcome))
		check_single_shot(state, outcome);
}

static const struct test_case tracer_resources = {
	.name = "tracer-resources",
	.purpose = "counters, the sequencer and comparators shape the trace, and their state reads back",
	.phase = PHASE_SYSFS,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_SYSFS_SESSION,
	.over = &each_cpu,
	.variants = VARIANTS(COUNTER, SEQUENCER, COMPARATORS),
	.applies = applies,
	.lacking = "no sink has a sysfs mode",
	.concerns = CONCERNS_SOURCE,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(tracer_resources);
