// SPDX-License-Identifier: GPL-2.0-or-later
/* Level N asks for a timestamp every 2^(N-1) cycles. The trace's own cycle counts measure that. */
#include "harness/harness.h"

#define ONLY_AT_SYNC 15
#define ONLY_AT_SYNC_TRIAL "only-at-sync"
/* The slow paces make bursts of many periods, with little trace. */
#define MEASURING_PACE 2
#define STEPS 48
#define MEASURING_STEP_BYTES 256
/* An exception asks for timestamps too, and a tracer may send them a little late. */
#define RANGES_AFTER_EXCEPTION 16
#define LEAST_DISTANCES 4

static const struct level {
	const char *label;
	unsigned level;
} levels[] = { { MAIN_TRIAL, 13 }, { "frequent", 11 } };

/* Of the timestamps amid straight user code. */
struct spacing {
	uint64_t ranges, cycles; /* since the last exception; and since that or the last timestamp */
	bool has_start;
	uint64_t timestamps, longest_silence;
	measure_list distances, counts;
};

static bool applies(const struct test *test)
{
	return !kernel_may_lack_features() || pmu_term_maximum(ETM_PMU, "timestamp") >= ONLY_AT_SYNC;
}

static void record_level(const struct test *test, const char *label, unsigned level,
			 struct evidence *evidence)
{
	autofree char *terms = xasprintf("timestamp=%u%s", level, level == ONLY_AT_SYNC ? "" : ",cycacc");
	struct trial trial = trial_for(test);

	trial.label = label;
	trial.terms = terms;
	trial.workload.pace =
		level == ONLY_AT_SYNC || test->pace > MEASURING_PACE ? PACES - 1 : MEASURING_PACE;
	trial_fit(&trial, STEPS, level == ONLY_AT_SYNC ? STEP_BYTES : MEASURING_STEP_BYTES);
	trial_run(&trial, evidence);
}

static void record(const struct test *test, struct evidence *evidence)
{
	const struct device *tracer = test->route->source;
	uint64_t id0 = device_number(tracer, "trcidr/trcidr0");

	if (!(id0 & TRCIDR0_TIMESTAMP_SIZE))
		evidence_not_applicable(evidence, "the tracer has no timestamps");
	else if (!device_number(tracer, "nr_cntr") || device_number(tracer, "nr_resource") < 2)
		evidence_not_applicable(evidence, "the tracer has no counter to time them with");
	else if (!(id0 & TRCIDR0_CYCLES))
		evidence_not_applicable(evidence, "the tracer cannot count cycles");
	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		record_level(test, levels[i].label, levels[i].level, evidence);
	record_level(test, ONLY_AT_SYNC_TRIAL, ONLY_AT_SYNC, evidence);
}

static void observe(void *context, const struct element *element)
{
	struct spacing *spacing = context;

	switch (element->type) {
	case ELEMENT_RANGE:
		spacing->ranges++;
		break;
	case ELEMENT_CYCLES:
		if (spacing->ranges <= RANGES_AFTER_EXCEPTION)
			break;
		vec_push(&spacing->counts, element->value);
		spacing->cycles += element->value;
		if (spacing->cycles > spacing->longest_silence)
			spacing->longest_silence = spacing->cycles;
		break;
	case ELEMENT_TIMESTAMP:
		if (spacing->has_start)
			vec_push(&spacing->distances, spacing->cycles);
		spacing->has_start = spacing->ranges > RANGES_AFTER_EXCEPTION;
		spacing->timestamps += spacing->has_start;
		spacing->cycles = 0;
		break;
	case ELEMENT_CONTEXT:
		break;
	default:
		spacing->ranges = spacing->cycles = 0;
		spacing->has_start = false;
	}
}

static void check_distances(struct spacing *spacing, unsigned level, struct outcome *outcome)
{
	uint64_t period = 1ULL << (level - 1), seen = measures_usual(&spacing->distances);
	/* Each distance is off by up to one cycle count. */
	uint64_t tolerance = period / 4 + measures_usual(&spacing->counts);

	if (spacing->distances.count >= LEAST_DISTANCES) {
		if (seen + tolerance < period || seen > period + tolerance)
			outcome_fail(outcome, STAGE_TIMESTAMPS,
				     "with timestamp=%u, expected timestamps %" PRIu64
				     " cycles apart, seen %" PRIu64,
				     level, period, seen);
	} else if (spacing->longest_silence > period + tolerance) {
		outcome_fail(outcome, STAGE_TIMESTAMPS,
			     "with timestamp=%u, expected a timestamp every %" PRIu64
			     " cycles, seen none in %" PRIu64,
			     level, period, spacing->longest_silence);
	} else if (!spacing->counts.count) {
		outcome_fail(outcome, STAGE_OPTION, "with cycacc, the trace holds no cycle count");
	} else {
		outcome_error(outcome, STAGE_TIMESTAMPS,
			      "the workload never ran undisturbed for long enough to measure %" PRIu64
			      " cycles",
			      period);
	}
}

static void check_only_at_sync(const struct spacing *spacing, const struct etm_counts *counts,
			       struct outcome *outcome)
{
	if (!counts->packets[PACKET_TIMESTAMP])
		outcome_fail(outcome, STAGE_TIMESTAMPS, "with timestamp=%d, the trace holds no timestamp",
			     ONLY_AT_SYNC);
	else if (spacing->timestamps > counts->packets[PACKET_ASYNC])
		outcome_fail(outcome, STAGE_TIMESTAMPS,
			     "with timestamp=%d, expected timestamps only at exceptions and at the %" PRIu64
			     " synchronisation points, seen %" PRIu64 " away from exceptions",
			     ONLY_AT_SYNC, counts->packets[PACKET_ASYNC], spacing->timestamps);
}

static void judge_level(const struct evidence *evidence, const char *label, unsigned level,
			struct outcome *outcome)
{
	struct spacing spacing = { 0 };
	struct trace_summary seen;
	const struct trace_spec spec = {
		.label = label, .observe = observe, .context = &spacing, .summary = &seen
	};

	if (judge_trial(evidence, &spec, outcome)) {
		if (level == ONLY_AT_SYNC)
			check_only_at_sync(&spacing, &seen.counts, outcome);
		else
			check_distances(&spacing, level, outcome);
	}
	vec_free(&spacing.distances);
	vec_free(&spacing.counts);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		judge_level(evidence, levels[i].label, levels[i].level, outcome);
	judge_level(evidence, ONLY_AT_SYNC_TRIAL, ONLY_AT_SYNC, outcome);
}

static const struct test_case timestamp_levels = {
	.name = "timestamp-levels",
	.purpose = "timestamps are as far apart as their level says",
	.phase = PHASE_PERF,
	.over = &each_cpu,
	.applies = applies,
	.lacking = "the kernel has no timestamp levels",
	.concerns = CONCERNS_SOURCE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(timestamp_levels);
