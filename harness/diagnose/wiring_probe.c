// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/diagnose/wiring_probe.h"

#include "base/file.h"
#include "base/random.h"
#include "harness/check/delivery.h"
#include "harness/check/follower.h"
#include "harness/check/refusal.h"
#include "harness/diagnose/cpuless_probe.h"
#include "harness/machine/devices.h"
#include "harness/record/sysfs_mode.h"
#include "harness/workload/process.h"

/* 256 decisions, which no other seed shares by chance. */
#define PROBE_STEPS (256 / DECISIONS_PER_STEP)

struct runner {
	int cpu;
	uint64_t seed;
	pid_t pid; /* zero if it is one of the trial's own */
};

struct attempt {
	struct evidence *evidence;
	struct trial trial;
	VEC(struct runner) runners;
};

static bool switches_ports(void *context, const struct device *device)
{
	return device_has(device, device->kind == KIND_FUNNEL ? "funnel_ctrl" : "mgmt/idfilter0");
}

/* A suspect needs a workload, but no event: that would open the ports of its route. */
static bool start_runners(struct attempt *attempt, struct cpus suspects)
{
	struct workload workload = attempt->trial.workload;
	uint64_t seed = workload.seed;
	struct error error;

	vec_for(route, &attempt->trial.routes) {
		cpus_remove(&suspects, (*route)->cpu);
		vec_push(&attempt->runners,
			 (struct runner){ (*route)->cpu, seed ^ (route - attempt->trial.routes.items), 0 });
	}
	for (int cpu = -1; (cpu = cpus_next(&suspects, cpu)) >= 0;) {
		workload.seed = seed ^ attempt->runners.count;

		pid_t pid = workload_spawn(trial_image(attempt->evidence), &workload, cpu, &error);

		if (pid < 0)
			return evidence_error(attempt->evidence, "%s", error.text);
		vec_push(&attempt->runners, (struct runner){ cpu, workload.seed, pid });
	}
	return true;
}

static void run_burst(void *context)
{
	struct attempt *attempt = context;
	struct error error;

	vec_for(runner, &attempt->runners) {
		if (!runner->pid)
			continue;
		workload_resume(runner->pid);
		if (!workload_await_pause(runner->pid, &error))
			evidence_error(attempt->evidence, "%s", error.text);
	}
}

/* Tries each runner's seed on the trace that came under the last route's ID. */
static int whose_path(const struct attempt *attempt, const struct recording *recording)
{
	size_t lane = recording->lanes - 1;
	struct route_facts *facts = evidence_trial(attempt->evidence, MAIN_TRIAL)->routes.items + lane;
	struct follower follower;
	struct error error;

	vec_for(runner, &attempt->runners) {
		facts->seed = (long long)runner->seed;
		if (!follower_run(&follower, recording, lane, &(struct trace_spec){ 0 }, &error))
			return WRONG_PATH_ARRIVED;
		if (!follower.summary.instructions)
			return NOTHING_ARRIVED;
		if (!follower.mismatch.count && follower.cursor.ended)
			return runner->cpu;
	}
	return WRONG_PATH_ARRIVED;
}

static bool read_result(const struct attempt *attempt, int *cpu, struct error *error)
{
	const struct route *route = attempt->trial.test->route;
	struct outcome outcome = { 0 };
	struct recording recording;
	bool made =
		recording_open(&recording, attempt->evidence, MAIN_TRIAL, &outcome) &&
		check_acceptance(recording.facts->refusal,
				 &(struct asked){ route->source->name, route->sink->name, true }, &outcome) &&
		(!start_was_refused(&recording) ||
		 outcome_error(&outcome, STAGE_START, "a device on the route refused to start"));

	if (made)
		*cpu = whose_path(attempt, &recording);
	recording_close(&recording);
	return made || error_set(error, "%s", *outcome.message ? outcome.message : outcome.reason);
}

static void record(struct attempt *attempt, const struct probe *probe)
{
	struct trial *trial = &attempt->trial;

	/* Ours starts last and stops first, so that all its trace finds the others' ports open. */
	vec_for(route, &probe->beside)
		vec_push(&trial->routes, *route);
	vec_push(&trial->routes, probe->route);
	trial->stops_in_reverse = true;
	trial->binding = BIND_CPU;
	trial->filters_to_workload = true;
	trial->before_burst = run_burst;
	trial->context = attempt;
	trial_fit(trial, PROBE_STEPS, STEP_BYTES * (trial->routes.count + probe->held.count));
	vec_for(route, &probe->held)
		route_hold_open(*route, attempt->evidence);
	if (start_runners(attempt, probe->suspects))
		trial_run(trial, attempt->evidence);
	vec_for(runner, &attempt->runners)
		if (runner->pid)
			process_end(runner->pid);
	if (probe->held.count)
		sysfs_release(attempt->evidence);
}

static bool run_probe(void *context, const struct probe *probe, int *cpu, struct error *error)
{
	static const struct test_case discover = { .name = "discover" };
	struct live_prober *live = context;

	live->before_probe();
	if (probe->route->cpu < 0)
		return cpuless_probe_run(live->topology, random_next(&live->seed) >> 11, probe, cpu, error);

	/* The slowest pace, so that a tracer that overflows is not taken for a closed port. */
	struct test test = { .route = probe->route,
			     .topology = live->topology,
			     .seed = random_next(&live->seed) >> 11,
			     .pace = PACES - 1 };
	struct attempt attempt = { .evidence = evidence_create(&discover), .trial = trial_for(&test) };

	process_pin(0, probe->route->cpu);
	record(&attempt, probe);

	bool made = evidence_is_abandoned(attempt.evidence)
			    ? error_set(error, "%s", attempt.evidence->error ?: attempt.evidence->skip)
			    : read_result(&attempt, cpu, error);

	vec_free(&attempt.trial.routes);
	vec_free(&attempt.runners);
	evidence_free(attempt.evidence);
	return made;
}

struct prober prober_for_this_machine(struct live_prober *live)
{
	return (struct prober){ process_cpuset(), switches_ports, run_probe, live };
}
