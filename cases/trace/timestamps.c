// SPDX-License-Identifier: GPL-2.0-or-later
/* The bursts are a millisecond apart, so even a slow counter has to move. */
#include <unistd.h>

#include "harness/harness.h"

#define BURSTS 4
/* Newer kernels take an interval, as a power of two, where older ones have one bit. */
#define INTERVAL_EXPONENT 9
#define TRCIDR0_TSSIZE (0x1fU << 24)

struct clock {
	uint64_t packets, first, last;
	uint64_t before_step_back, after_step_back;
};

static void let_time_pass(void *context)
{
	usleep(1000);
}

static void record(const struct test *test, struct evidence *evidence)
{
	uint64_t largest = pmu_term_maximum(ETM_PMU, "timestamp");
	autofree char *terms = xasprintf("timestamp=%d", largest > INTERVAL_EXPONENT ? INTERVAL_EXPONENT : 1);
	struct trial trial = trial_for(test);

	if (!(device_number(test->route->source, "trcidr/trcidr0") & TRCIDR0_TSSIZE))
		evidence_not_applicable(evidence, "the tracer has no timestamps");
	else if (!device_number(test->route->source, "nr_cntr"))
		evidence_not_applicable(evidence, "the tracer has no counter to time them with");
	trial.terms = terms;
	trial.after_burst = let_time_pass;
	trial_fit(&trial, LEAST_STEPS / BURSTS, STEP_BYTES_WITH_OPTIONS);
	trial.workload.bursts *= BURSTS;
	trial_run(&trial, evidence);
}

static void observe(void *context, const struct element *element)
{
	struct clock *clock = context;

	clock->packets += element->type == ELEMENT_TIMESTAMP;
	/* Zero is how a tracer says that it does not know the time yet. */
	if (element->type != ELEMENT_TIMESTAMP || !element->value)
		return;
	if (element->value < clock->last && !clock->before_step_back) {
		clock->before_step_back = clock->last;
		clock->after_step_back = element->value;
	}
	clock->first = clock->first ?: element->value;
	clock->last = element->value;
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	struct clock clock = { 0 };

	if (!judge_trial(evidence, &(struct trace_spec){ .observe = observe, .context = &clock }, outcome))
		return;
	if (clock.packets < BURSTS)
		outcome_fail(outcome, STAGE_TIMESTAMPS,
			     "expected timestamps in each of %d bursts, seen %" PRIu64, BURSTS,
			     clock.packets);
	else if (clock.before_step_back)
		outcome_fail(outcome, STAGE_TIMESTAMPS, "time ran backwards, from %#" PRIx64 " to %#" PRIx64,
			     clock.before_step_back, clock.after_step_back);
	else if (clock.first == clock.last)
		outcome_fail(outcome, STAGE_TIMESTAMPS,
			     "all %" PRIu64 " timestamps are %#" PRIx64
			     ": firmware may not have started the timestamp generator",
			     clock.packets, clock.last);
}

static const struct test_case timestamps = {
	.name = "timestamps",
	.purpose = "time in the trace moves, and never backwards",
	.phase = PHASE_PERF,
	.over = &each_cpu,
	.concerns = CONCERNS_SOURCE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(timestamps);
