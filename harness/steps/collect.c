// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/steps/collect.h"

#include "harness/machine/devices.h"
#include "harness/record/etm_capture.h"
#include "harness/record/exercise.h"
#include "harness/record/sysfs_mode.h"
#include "harness/workload/process.h"

struct collection {
	struct bench *bench;
	const struct state *state;
	int lane;
};

/* A shared sink hands all of its trace to the last session that stops. */
static void stop_other_lane(void *context)
{
	const struct collection *collection = context;
	const struct lane_state *lanes = collection->state->firm.lanes;
	int other = !collection->lane;
	struct step stop = { lanes[other].user == USER_PERF ? VERB_STOP : VERB_SYSFS_OFF, other, NONE };

	if (lanes[other].sink != lanes[collection->lane].sink)
		return;
	process_pin(0, collection->bench->cast->cpus[other]);
	bench_take(collection->bench, &stop);
	process_pin(0, collection->bench->cast->cpus[collection->lane]);
}

static void keep_perf_trace(const struct trial *trial, struct trial_facts *facts,
			    struct collection *collection)
{
	struct bench *bench = collection->bench;
	struct recorder *event = bench->events[collection->lane];
	struct route_facts *route = facts->routes.items;
	struct perf_origin origin = { route->pid, route->pid, route->cpu, 0, event->id };
	const struct route *only = trial->test->route;
	struct etm_capture capture =
		etm_capture_open(evidence_add_file(bench->evidence, facts->file),
				 &bench->attrs[collection->lane], &(route_list){ &only, 1, 1 });

	perf_writer_add_event(capture.writer, origin.id);
	trial_map_workload(capture.writer, &origin);
	event->tid = (pid_t)route->pid;
	recorder_drain(event, capture.writer);
	etm_capture_learn_ids(&capture, event);
	vec_for(id, &event->hardware_ids)
		if (id->names_sink && !route->sink_used)
			route->sink_used = sink_name(trial->test->topology, trial->sink, id->sink_hash);
	facts->bytes = (long long)event->bytes;
	facts->flags = (long long)event->flags;
	facts->lost_records = (long long)event->lost_records;
	facts->aux_size = (long long)event->aux_size;
	facts->aux_peak = (long long)event->aux_peak;
	if (!etm_capture_close(&capture))
		evidence_error(bench->evidence, "cannot keep %s in memory: %m", facts->file);
}

static void collect_through_perf(const struct trial *trial, struct collection *collection)
{
	struct evidence *evidence = collection->bench->evidence;
	struct trial_facts *facts = trial_describe(trial, evidence);
	struct workload workload = trial->workload;
	struct error error;

	workload.seed = facts->routes.items[0].seed;

	pid_t pid = workload_spawn(trial_image(evidence), &workload, trial->test->cpu, &error);

	if (pid > 0)
		workload_resume(pid);
	if (pid < 0 || !workload_await_pause(pid, &error)) {
		evidence_error(evidence, "%s", error.text);
	} else {
		facts->routes.items[0].pid = pid;
		stop_other_lane(collection);
		recorder_disable(collection->bench->events[collection->lane]);
		keep_perf_trace(trial, facts, collection);
	}
	process_end(pid);
}

void collect_trace_of(struct bench *bench, const struct state *state, int lane, const char *label)
{
	struct collection collection = { bench, state, lane };
	struct test test = bench_test_on(bench, lane, state->firm.lanes[lane].sink);
	struct trial trial = trial_brief(&test);

	trial.label = label;
	trial.binding = BIND_CPU;
	trial.after_burst = stop_other_lane;
	trial.context = &collection;
	if (state->firm.lanes[lane].user == USER_PERF)
		collect_through_perf(&trial, &collection);
	else
		sysfs_trial_follow(&trial, &(struct sysfs_plan){ .is_running = true }, bench->evidence);
	/* Its tracer sends synchronisation points, also through a replicator that another session has opened.
	 */
	if (state->had_company[lane] && bench->trace_ids[!lane] != bench->trace_ids[lane])
		evidence_trial(bench->evidence, label)->other_trace_id = bench->trace_ids[!lane];
}
