// SPDX-License-Identifier: GPL-2.0-or-later
/* All CPUs trace at once, into one sink or each into its TRBE, each with a seed of its own. */
#include <sys/param.h>

#include "harness/harness.h"

#define LEAST_STEPS_IN_A_BURST 4
/* Each has 128 pages, which are 8 MiB if a page has 64 KiB. */
#define MOST_TRBES_IN_A_BATCH 32
#define MOST_TRIES (PACES + 2)

static char *label_of(size_t batch)
{
	return batch ? xasprintf("batch%zu", batch) : xstrdup(MAIN_TRIAL);
}

/* -1 if the trial has no sound recording. */
static int overlapping_cpus(const struct evidence *evidence, const char *label)
{
	struct outcome ignored = { 0 };
	struct recording recording;
	bool sound =
		recording_open(&recording, evidence, label, &ignored) && check_delivery(&recording, &ignored);
	int count = sound ? (int)count_overlapping_ids(recording.capture) : -1;

	recording_close(&recording);
	return count;
}

/* At full pace a real core is through a burst before the next has woken, so slow down until they meet. */
static void record_batch(struct trial trial, struct evidence *evidence)
{
	trial_fit(&trial, LEAST_STEPS, STEP_BYTES * trial.routes.count);
	for (int tries = 1; !trial_run(&trial, evidence)->flags && tries < MOST_TRIES; tries++) {
		if (trial.routes.count == 1 || overlapping_cpus(evidence, trial.label) != 0)
			return;
		trial.workload.pace += trial.workload.pace < PACES - 1;
	}
}

/* Returns the number of the next batch. */
static size_t record_batches(const struct test *test, const struct route **routes, size_t count, size_t next,
			     struct evidence *evidence)
{
	struct trial trial = trial_for(test);
	size_t most = trial_capacity(&trial) / (STEP_BYTES * LEAST_STEPS_IN_A_BURST);

	if (most > TRACE_IDS_OF_A_SINK)
		most = TRACE_IDS_OF_A_SINK;

	size_t batches = most ? (count + most - 1) / most : count;

	trial.binding = BIND_CPU;
	trial.filters_to_workload = true;
	for (size_t batch = 0; batch < batches; batch++) {
		autofree char *label = label_of(next + batch);
		size_t first = count * batch / batches, size = count * (batch + 1) / batches - first;

		trial.label = label;
		trial.routes = (route_list){ routes + first, size, size };
		record_batch(trial, evidence);
	}
	return next + batches;
}

/* No byte of one TRBE meets another's, so all that can overlap is the time for which they are enabled. */
static void record_trbes(const struct test *test, route_list routes, struct evidence *evidence)
{
	for (size_t first = 0; first < routes.count; first += MOST_TRBES_IN_A_BATCH) {
		size_t size = MIN(routes.count - first, MOST_TRBES_IN_A_BATCH);
		autofree char *label = label_of(first / MOST_TRBES_IN_A_BATCH);
		struct trial trial = trial_for(test);

		trial.label = label;
		trial.sink = NULL;
		trial.binding = BIND_CPU;
		trial.filters_to_workload = true;
		trial.routes = (route_list){ routes.items + first, size, size };
		trial_run(&trial, evidence);
	}
}

static void record_shared_sink(const struct test *test, route_list routes, struct evidence *evidence)
{
	size_t batch = 0;

	/* CPUs whose fixed trace IDs are reserved or used twice must not spoil the others' batches. */
	for (size_t first = 0, end; first < routes.count; first = end) {
		end = first + 1;
		while (end < routes.count && (!kernel_is_before(6, 3) ||
					      routes.items[end]->cpu / CPUS_WITH_FIXED_TRACE_IDS ==
						      routes.items[first]->cpu / CPUS_WITH_FIXED_TRACE_IDS))
			end++;
		batch = record_batches(test, routes.items + first, end - first, batch, evidence);
	}
}

static void record(const struct test *test, struct evidence *evidence)
{
	route_list routes = test_peers(test);

	if (test->sink)
		record_shared_sink(test, routes, evidence);
	else
		record_trbes(test, routes, evidence);
	vec_free(&routes);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	size_t cpus = 0, overlapping = 0;

	for (size_t batch = 0; outcome_is_open(outcome); batch++) {
		autofree char *label = label_of(batch);

		if (batch && !evidence_trial(evidence, label))
			break;
		if (!judge_trial(evidence, &(struct trace_spec){ .label = label }, outcome))
			continue;
		cpus += evidence_trial(evidence, label)->routes.count;
		overlapping += evidence->sink ? overlapping_cpus(evidence, label) : 0;
	}
	if (evidence->sink && !overlapping)
		outcome_skip_by_chance(outcome, "the CPUs never traced at the same time");
	else if (outcome_is_open(outcome) && !evidence->sink)
		outcome_detail(outcome, "%zu CPUs traced while their TRBEs were enabled together", cpus);
	else if (outcome_is_open(outcome))
		outcome_detail(outcome, "%zu of %zu CPUs traced at the same time as another", overlapping,
			       cpus);
}

static const struct test_case concurrent = {
	.name = "concurrent",
	.purpose =
		"CPUs that trace at once each get their own exact trace, and distinct IDs in a shared sink",
	.phase = PHASE_PERF,
	.over = &each_shared_sink,
	.effort = 8,
	.lacking = "no two CPUs share a sink or have TRBEs",
	.seconds = 300,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(concurrent);
