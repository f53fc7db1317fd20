// SPDX-License-Identifier: GPL-2.0-or-later
/* The feature `strobing` traces for `window` cycles, and then rests for `period` such windows. */
#include <stdio.h>

#include "harness/harness.h"

#define AUTOFDO "autofdo"
#define PRESET "preset"
#define PARAMETERS "parameters"
#define SYSFS_PARAMETERS "sysfs-parameters"
#define SYSFS_PRESET "sysfs-preset"
#define WINDOW 2400
#define PERIOD 6
/* A dozen periods or more even at one instruction a cycle, in one burst. */
#define STEPS 1024
#define STROBED_STEP_BYTES 32
#define SHARE_TOLERANCE 1.3

struct strobing {
	long long window, period;
};

CASE_FACTS(struct strobing, FACT(struct strobing, window), FACT(struct strobing, period));

struct windows {
	uint64_t counts_seen, cycles; /* in the present one */
	measure_list lengths, counts;
};

static bool is_through_sysfs(const struct test *test)
{
	return test_is_variant(test, SYSFS_PARAMETERS) || test_is_variant(test, SYSFS_PRESET);
}

static bool applies(const struct test *test)
{
	return !is_through_sysfs(test) || route_has_sysfs_mode(test->route);
}

static bool can_strobe(const struct trial *trial, struct evidence *evidence)
{
	const struct device *tracer = trial->test->route->source;
	autofree char *preset = configuration_answer(AUTOFDO, "preset");
	bool has_preset = strcmp(preset, "0") != 0;

	if (!configuration_exists(AUTOFDO))
		return evidence_needs(evidence, "configfs shows no configuration autofdo");
	if (device_number(tracer, "nr_cntr") < 2 || device_number(tracer, "nr_resource") < 2 ||
	    !device_number(tracer, "nrseqstate") ||
	    device_number(tracer, "trcidr/trcidr5") & TRCIDR5_REDUCED_COUNTER)
		return evidence_not_applicable(evidence, "the tracer has no counters to strobe with");
	if (trial_capacity(trial) < (size_t)STEPS * STROBED_STEP_BYTES)
		return evidence_not_applicable(evidence, "the sink is too small for several windows");
	if (test_is_variant(trial->test, SYSFS_PARAMETERS) && has_preset)
		return evidence_needs(evidence,
				      "a preset is chosen, and sysfs mode cannot go back to the parameters");
	if (test_is_variant(trial->test, SYSFS_PRESET) && !has_preset && !trial->test->may_spoil)
		return evidence_needs(evidence,
				      "a preset cannot be unchosen; choose one, or pass --may-spoil");
	return true;
}

static bool expect_preset(int preset, struct evidence *evidence)
{
	autofree char *file = xasprintf("preset%d/values", preset),
		      *values = configuration_answer(AUTOFDO, file);
	struct strobing *strobing = facts_of(evidence);

	return sscanf(values, "strobing.window = %lli strobing.period = %lli", &strobing->window,
		      &strobing->period) == 2 ||
	       evidence_error(evidence, "%s of " AUTOFDO " reads '%s'", file, values);
}

static bool set_parameters(struct evidence *evidence)
{
	*facts_of(evidence) = (struct strobing){ WINDOW, PERIOD };
	return feature_set_parameter("strobing", "window", WINDOW, evidence) &&
	       feature_set_parameter("strobing", "period", PERIOD, evidence);
}

/* The file refuses 0, so there may be nothing that undoing could write. */
static bool choose_first_preset(struct evidence *evidence)
{
	autofree char *before = configuration_answer(AUTOFDO, "preset");

	if (strcmp(before, "0") != 0)
		return configuration_set(AUTOFDO, "preset", "1", evidence);
	return attribute_write("1", CONFIGURATIONS_FOLDER "/configurations/" AUTOFDO "/preset") ||
	       evidence_error(evidence, "cannot choose a preset of " AUTOFDO ": %m");
}

static void record_sysfs(struct trial *trial, struct evidence *evidence)
{
	const struct test *test = trial->test;

	trial->binding = BIND_CPU;
	if (sysfs_prepare(test, evidence) && sysfs_keep_to_workload(test->route->source, evidence) &&
	    (test_is_variant(test, SYSFS_PRESET) ? expect_preset(1, evidence) && choose_first_preset(evidence)
						 : set_parameters(evidence)) &&
	    configuration_set(AUTOFDO, "enable", "1", evidence))
		sysfs_trial_run(trial, evidence);
}

static void record_perf(struct trial *trial, struct evidence *evidence)
{
	int preset = test_is_variant(trial->test, PRESET) ? 2 : 0;
	bool counts_cycles = device_number(trial->test->route->source, "trcidr/trcidr0") & TRCIDR0_CYCLES;
	autofree char *term = configuration_term(AUTOFDO),
		      *terms = xasprintf("%s,preset=%d%s", term, preset, counts_cycles ? ",cycacc" : "");

	trial->terms = terms;
	if (preset ? expect_preset(preset, evidence)
		   : sysfs_disable_configurations(evidence) && set_parameters(evidence))
		trial_run(trial, evidence);
	configurations_await_perf();
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_for(test);

	if (!can_strobe(&trial, evidence))
		return;
	trial.workload.pace = test->pace ?: 1;
	trial_fit(&trial, STEPS, STROBED_STEP_BYTES);
	(is_through_sysfs(test) ? record_sysfs : record_perf)(&trial, evidence);
}

/* A window's first count includes the rest before it. */
static void measure(void *context, const struct element *element)
{
	struct windows *windows = context;

	if (element->type == ELEMENT_CYCLES && windows->counts_seen++) {
		windows->cycles += element->value;
		vec_push(&windows->counts, element->value);
	} else if (element->type == ELEMENT_TRACE_ON || element->type == ELEMENT_END) {
		if (windows->cycles)
			vec_push(&windows->lengths, windows->cycles);
		windows->counts_seen = windows->cycles = 0;
	}
}

static void check_share(const struct strobing *strobing, const struct trace_summary *seen,
			struct outcome *outcome)
{
	double path = (double)seen->predicted_instructions, expected = path / (double)(strobing->period + 1);
	/* A tracer may round each window to whole blocks. */
	double rounding = (double)seen->pieces * PADDING(seen->workload.pace),
	       traced = (double)seen->instructions;

	if (seen->pieces < 2 || traced + rounding < expected / SHARE_TOLERANCE ||
	    traced - rounding > expected * SHARE_TOLERANCE)
		outcome_fail(outcome, STAGE_CONFIGURATION,
			     "with a period of %lld, expected %.0f%% of the path in several pieces; seen "
			     "%.0f%% in %" PRIu64,
			     strobing->period, 100 * expected / path, 100 * traced / path, seen->pieces);
}

static void check_window(long long window, struct windows *windows, struct outcome *outcome)
{
	long long seen = (long long)measures_usual(&windows->lengths);
	/* A count is lost at each end. */
	long long tolerance = window / 8 + 2 * (long long)measures_usual(&windows->counts);

	if (windows->lengths.count && llabs(seen - window) > tolerance)
		outcome_fail(outcome, STAGE_CONFIGURATION, "expected windows of %lld cycles, seen %lld",
			     window, seen);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	struct windows windows = { 0 };
	struct trace_summary seen;
	const struct trace_spec spec = {
		.extent = EXTENT_PIECES, .observe = measure, .context = &windows, .summary = &seen
	};

	if (judge_trial(evidence, &spec, outcome)) {
		check_share(facts_of(evidence), &seen, outcome);
		check_window(facts_of(evidence)->window, &windows, outcome);
	}
	vec_free(&windows.lengths);
	vec_free(&windows.counts);
}

static unsigned more_actions(const struct test *test)
{
	return is_through_sysfs(test) ? ACTION_SYSFS_SESSION : 0;
}

static const struct test_case autofdo = {
	.name = "autofdo",
	.purpose = "the configuration autofdo follows its presets and parameters, in perf and in sysfs mode",
	.phase = PHASE_SYSFS,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_CONFIGURATION,
	.more_actions = more_actions,
	.over = &first_route,
	.variants = VARIANTS(PRESET, PARAMETERS, SYSFS_PARAMETERS, SYSFS_PRESET),
	.applies = applies,
	.concerns = CONCERNS_SOURCE,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(autofdo);
