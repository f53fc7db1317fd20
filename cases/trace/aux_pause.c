// SPDX-License-Identifier: GPL-2.0-or-later
/* Hardware breakpoints on two of the workload's functions resume and pause the trace. */
#include <unistd.h>

#include "harness/harness.h"

#define START_PAUSED "start-paused"
#define STRETCHES "stretches"
#define PER_CPU "per-cpu"
/* Half of the path is paused. */
#define STEPS (2 * LEAST_STEPS)
#define SLEEP_MICROSECONDS 20000

/* A sink that two events use is left alone at a pause. */
static const struct route *partner_of(const struct test *test)
{
	vec_for(route, test->usable)
		if ((*route)->sink == test->sink && *route != test->route)
			return *route;
	return NULL;
}

static bool applies(const struct test *test)
{
	if (test_is_variant(test, PER_CPU) && test->sink->kind != KIND_TRBE && !partner_of(test))
		return false;
	return !kernel_may_lack_features() || aux_pause_is_offered();
}

/* The driver must not start a paused tracer when its CPU wakes up. */
static void let_cpus_idle(void *context)
{
	usleep(SLEEP_MICROSECONDS);
}

static void record(const struct test *test, struct evidence *evidence)
{
	const struct route *routes[] = { test->route, partner_of(test) };
	struct trial trial = trial_for(test);
	size_t cpus = 1;

	trial.resumes_at = workload_address(&trial.workload, RESUMING_FUNCTION);
	if (!test_is_variant(test, START_PAUSED))
		trial.pauses_at = workload_address(&trial.workload, PAUSING_FUNCTION);
	if (test_is_variant(test, PER_CPU)) {
		cpus += routes[1] != NULL;
		trial.routes = (route_list){ routes, cpus, cpus };
		trial.binding = BIND_CPU;
		trial.filters_to_workload = true;
		trial.before_burst = let_cpus_idle;
		for (size_t i = 0; i < cpus; i++)
			if (!device_number(routes[i]->source, "nr_addr_cmp"))
				evidence_not_applicable(evidence, "the tracer has no address comparators");
	}
	trial_fit(&trial, trial.pauses_at ? STEPS : LEAST_STEPS + LEAST_STEPS / 4, STEP_BYTES * cpus);
	trial_run(&trial, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct trace_spec spec = {
		.keeps = evidence_is_variant(evidence, START_PAUSED) ? block_is_after_resume
								     : block_is_between_resume_and_pause,
		.flow_stage = STAGE_PAUSE,
	};

	if (!judge_trial(evidence, &spec, outcome) && outcome->verdict == VERDICT_FAIL && !outcome->loss &&
	    evidence_is_variant(evidence, STRETCHES))
		outcome_classify(outcome, pause_symptom(evidence));
}

static const struct test_case aux_pause = {
	.name = "aux-pause",
	.purpose = "exactly the stretches between an AUX resume and the next pause arrive",
	.phase = PHASE_PERF,
	.over = &each_sink,
	.variants = VARIANTS(START_PAUSED, STRETCHES, PER_CPU),
	.applies = applies,
	.lacking = "the kernel has no AUX pause",
	.concerns = CONCERNS_SOURCE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(aux_pause);
