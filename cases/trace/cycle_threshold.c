// SPDX-License-Identifier: GPL-2.0-or-later
/* A tracer sends a cycle count once that reaches the threshold, so the smallest count lies just above it. */
#include <errno.h>

#include "harness/harness.h"

#define SYSFS "sysfs"
#define THRESHOLD 1000
#define DRIVER_DEFAULT 256
/* Some cores announce the first as their least threshold. The driver knows them, and takes the second. */
#define ERRATUM_ANNOUNCED 256
#define ERRATUM_TRUE 4
#define MODE_STARTED_WITH_CYCLES "0x8000020"
/* How long the quickest of many decisions may take, and each division that a slow pace adds to it. */
#define DECISION_CYCLES 64
#define DIVISION_CYCLES 32

struct threshold_facts {
	long long least; /* TRCIDR3.CCITMIN */
};

CASE_FACTS(struct threshold_facts, FACT(struct threshold_facts, least));

static bool applies(const struct test *test)
{
	if (test_is_variant(test, SYSFS))
		return route_has_sysfs_mode(test->route);
	return !kernel_may_lack_features() || pmu_term_maximum(ETM_PMU, "cc_threshold");
}

/* On some kernels a perf session changes the file, so the order of the tests must not decide this. */
static const char *unmet_need(const struct test *test)
{
	autofree char *threshold = test_is_variant(test, SYSFS) && !test->may_spoil
					   ? device_text(test->route->source, "cyc_threshold")
					   : NULL;

	return threshold && !strtoul(threshold, NULL, 16)
		       ? "cyc_threshold could not be set back to 0; set it, or pass --may-spoil"
		       : NULL;
}

static void record_perf(const struct test *test, const char *label, unsigned threshold,
			struct evidence *evidence)
{
	autofree char *terms = xasprintf("cycacc,cc_threshold=%u", threshold);
	struct trial trial = trial_for(test);

	trial.label = label;
	trial.terms = terms;
	if (threshold < THRESHOLD)
		trial_fit(&trial, LEAST_STEPS / 4, threshold ? STEP_BYTES_WITH_OPTIONS : STEP_BYTES);
	trial_run(&trial, evidence);
}

static long long true_least(long long announced)
{
	return announced == ERRATUM_ANNOUNCED ? ERRATUM_TRUE : announced;
}

static long long at_least(long long threshold, long long least)
{
	return threshold > least ? threshold : least;
}

static void record_sysfs(const struct test *test, struct evidence *evidence)
{
	const struct device *tracer = test->route->source;
	long long least = facts_of(evidence)->least;
	autofree char *value = xasprintf("%#llx", at_least(THRESHOLD, least)),
		      *too_small = xasprintf("%#llx", true_least(least) - 1);
	struct trial trial = trial_for(test);

	if (!sysfs_prepare(test, evidence) || !sysfs_keep_to_workload(tracer, evidence))
		return;
	observe_write(evidence, tracer, "cyc_threshold", value, 0);
	if (least)
		observe_write(evidence, tracer, "cyc_threshold", too_small, EINVAL);
	observe_file(evidence, tracer, "cyc_threshold", value, "after that was written");
	observe_write(evidence, tracer, "mode", MODE_STARTED_WITH_CYCLES, 0);
	trial.binding = BIND_CPU;
	sysfs_trial_run(&trial, evidence);
}

static void record(const struct test *test, struct evidence *evidence)
{
	const struct device *tracer = test->route->source;

	facts_of(evidence)->least =
		(long long)(device_number(tracer, "trcidr/trcidr3") & TRCIDR3_LEAST_THRESHOLD);
	if (!(device_number(tracer, "trcidr/trcidr0") & TRCIDR0_CYCLES)) {
		evidence_not_applicable(evidence, "the tracer cannot count cycles");
	} else if (test_is_variant(test, SYSFS)) {
		record_sysfs(test, evidence);
	} else {
		record_perf(test, MAIN_TRIAL, THRESHOLD, evidence);
		record_perf(test, "default", 0, evidence);
		record_perf(test, "least", 1, evidence);
	}
}

/* Zero is how a tracer says that it lost count. */
static void find_smallest(void *context, const struct element *element)
{
	long long *smallest = context, count = (long long)element->value;

	if (element->type == ELEMENT_CYCLES && count && (!*smallest || count < *smallest))
		*smallest = count;
}

static void judge_threshold(const struct evidence *evidence, const char *label, long long asked,
			    struct outcome *outcome)
{
	long long announced = facts_of(evidence)->least, smallest = 0;
	struct trace_summary seen;
	const struct trace_spec spec = {
		.label = label, .observe = find_smallest, .context = &smallest, .summary = &seen
	};

	if (!judge_trial(evidence, &spec, outcome))
		return;

	long long low = at_least(asked, true_least(announced));
	long long high = at_least(asked, announced) + DECISION_CYCLES +
			 (long long)DIVISION_CYCLES * PADDING(seen.workload.pace);

	if (!smallest)
		outcome_fail(outcome, STAGE_OPTION,
			     "with a threshold of %lld, the trace holds no cycle count", asked);
	else if (smallest < low || smallest > high)
		outcome_fail(outcome, STAGE_OPTION,
			     "with a threshold of %lld, expected the smallest cycle count to be %lld to "
			     "%lld, seen %lld",
			     asked, low, high, smallest);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	if (evidence_is_variant(evidence, SYSFS)) {
		judge_observations(evidence, STAGE_SYSFS, outcome);
	} else {
		judge_threshold(evidence, "default", DRIVER_DEFAULT, outcome);
		judge_threshold(evidence, "least", 1, outcome);
	}
	judge_threshold(evidence, MAIN_TRIAL, THRESHOLD, outcome);
}

static unsigned does_without(const struct test *test)
{
	return test_is_variant(test, SYSFS) ? 0 : DISTURBS_SYSFS;
}

static unsigned more_actions(const struct test *test)
{
	return test_is_variant(test, SYSFS) ? ACTION_SYSFS_SESSION : 0;
}

static const struct test_case cycle_threshold = {
	.name = "cycle-threshold",
	.purpose = "cycle counts start at the threshold that perf or sysfs sets",
	.phase = PHASE_SYSFS,
	.disturbs = DISTURBS_SYSFS,
	.does_without = does_without,
	.more_actions = more_actions,
	.over = &each_cpu,
	.variants = VARIANTS("perf", SYSFS),
	.applies = applies,
	.unmet_need = unmet_need,
	.lacking = "the kernel has no cc_threshold, and no sink has a sysfs mode",
	.concerns = CONCERNS_SOURCE,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(cycle_threshold);
