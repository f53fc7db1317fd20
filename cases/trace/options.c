// SPDX-License-Identifier: GPL-2.0-or-later
/* The driver drops some options without a word, so each has to show in the trace, which must stay exact. */
#include "harness/harness.h"

#define STROBING_STEPS 2048
/* Strobing leaves out two thirds of the trace, and needs bursts of several windows. */
#define STROBING_STEP_BYTES 32
#define STROBING_SINK (32 << 10)
/* No core retires more in a cycle. */
#define MOST_INSTRUCTIONS_A_CYCLE 16
/* To the vector, back from it, and the address to return to. */
#define ADDRESSES_OF_AN_INTERRUPT 3

static const struct {
	const char *variant, *term, *lacking;
	unsigned idr0_bit;
} simple_options[] = {
	{ "cycles", "cycacc", "the tracer cannot count cycles", 7 },
	{ "return-stack", "retstack", "the tracer has no return stack", 9 },
	{ "broadcast", "branch_broadcast", "the tracer has no branch broadcast", 5 },
};

static void record_strobing(struct trial *trial, struct evidence *evidence)
{
	const struct device *source = trial->test->route->source;
	autofree char *event = attribute_text(PMU_FOLDER "/" ETM_PMU "/events/autofdo");
	autofree char *terms = xasprintf("%s,preset=1", event ?: "");

	if (!event)
		evidence_needs(evidence, "the kernel has no strobing configuration");
	else if (device_number(source, "nr_cntr") < 2 || !device_number(source, "nrseqstate"))
		evidence_not_applicable(evidence, "the tracer has no counters to strobe with");
	else if (trial_capacity(trial) < STROBING_SINK)
		evidence_not_applicable(evidence, "the sink is too small for several windows");
	trial->terms = terms;
	trial_fit(trial, STROBING_STEPS, STROBING_STEP_BYTES);
	trial_run(trial, evidence);
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_for(test);

	if (test_is_variant(test, "strobing"))
		record_strobing(&trial, evidence);
	for (size_t i = 0; i < ARRAY_SIZE(simple_options); i++) {
		if (!test_is_variant(test, simple_options[i].variant))
			continue;
		if (!(device_number(test->route->source, "trcidr/trcidr0") >> simple_options[i].idr0_bit & 1))
			evidence_not_applicable(evidence, simple_options[i].lacking);
		else if (!pmu_term_maximum(ETM_PMU, simple_options[i].term))
			evidence_needs(evidence, "the kernel does not offer the option");
		trial.terms = simple_options[i].term;
		trial_fit(&trial, LEAST_STEPS, STEP_BYTES_WITH_OPTIONS);
		trial_run(&trial, evidence);
	}
}

static void add_cycles(void *total, const struct element *element)
{
	if (element->type == ELEMENT_CYCLES)
		*(uint64_t *)total += element->value;
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	bool strobing = evidence_is_variant(evidence, "strobing");
	uint64_t cycles = 0;
	struct trace_summary seen;
	struct trace_spec spec = { .extent = strobing ? EXTENT_PIECES : EXTENT_WHOLE,
				   .observe = add_cycles,
				   .context = &cycles,
				   .summary = &seen };

	if (!judge_trial(evidence, &spec, outcome))
		return;

	struct workload_totals path = workload_totals(&seen.workload);
	uint64_t addresses = seen.counts.packets[PACKET_ADDRESS],
		 percent = 100 * seen.instructions / path.instructions;
	uint64_t unavoidable = path.indirect_branches - path.returns +
			       ADDRESSES_OF_AN_INTERRUPT * seen.counts.packets[PACKET_EXCEPTION];

	if (evidence_is_variant(evidence, "cycles") && cycles < path.instructions / MOST_INSTRUCTIONS_A_CYCLE)
		outcome_fail(outcome, STAGE_OPTION,
			     "the trace counts %" PRIu64 " cycles for %" PRIu64 " instructions", cycles,
			     path.instructions);
	if (evidence_is_variant(evidence, "return-stack") && addresses > unavoidable + path.returns / 2)
		outcome_fail(outcome, STAGE_OPTION,
			     "expected about %" PRIu64 " addresses with a return stack, seen %" PRIu64,
			     unavoidable, addresses);
	if (evidence_is_variant(evidence, "broadcast") && addresses < path.taken_branches * 9 / 10)
		outcome_fail(outcome, STAGE_OPTION,
			     "expected an address for each of %" PRIu64 " taken branches, seen %" PRIu64,
			     path.taken_branches, addresses);
	if (strobing && (seen.pieces < 2 || percent < 5 || percent > 90))
		outcome_fail(outcome, STAGE_OPTION,
			     "expected about a third of the path, in several pieces; seen %" PRIu64
			     "%% in %" PRIu64,
			     percent, seen.pieces);
}

static unsigned more_actions(const struct test *test)
{
	return test_is_variant(test, "strobing") ? ACTION_CONFIGURATION : 0;
}

static const struct test_case options = {
	.name = "options",
	.purpose = "cycle counts, return stack, branch broadcast and strobing take effect",
	.phase = PHASE_PERF,
	.over = &each_cpu,
	.variants = VARIANTS("cycles", "return-stack", "broadcast", "strobing"),
	.more_actions = more_actions,
	.concerns = CONCERNS_SOURCE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(options);
