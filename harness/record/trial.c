// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs a trial: workloads, events, bursts. */
#include "harness/record/trial.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"

#include "harness/machine/devices.h"
#include "harness/machine/kernel_version.h"
#include "harness/machine/lockdep.h"
#include "harness/machine/pmu.h"
#include "harness/record/aux_pause.h"
#include "harness/record/etm_capture.h"
#include "harness/record/spin_guard.h"
#include "harness/workload/process.h"

#define LEAST_AUX_SIZE (32 << 10)

/* One workload and the event that traces it. */
struct lane {
	const struct route *route;
	pid_t pid;
	struct recorder *recorder;
};

struct session {
	const struct trial *trial;
	struct evidence *evidence;
	struct trial_facts *facts;
	route_list routes;
	struct recorder_setup setup;
	uint64_t sink_hash; /* zero for the kernel's choice */
	VEC(struct lane) lanes;
	VEC(int) breakpoints;
	struct etm_capture capture;
	struct named_workload copy;
};

static bool configure(struct session *session)
{
	const struct trial *trial = session->trial;
	struct recorder_setup *setup = &session->setup;
	struct error error;

	if (trial->sink && !sink_hash(trial->sink, &session->sink_hash, &error))
		return evidence_error(session->evidence, "%s", error.text);

	autofree char *terms = xasprintf("sinkid=%#" PRIx64 ",%s", session->sink_hash, trial->terms ?: "");

	*setup = (struct recorder_setup){
		.attr = { .exclude_kernel = !trial->with_kernel,
			  .exclude_user = trial->without_user,
			  .exclude_guest = trial->without_guest,
			  .exclude_host = trial->without_host,
			  .exclude_hv = 1,
			  .sample_period = 1 },
		.extras.aux_action = trial->resumes_at ? AUX_START_PAUSED : 0,
		.aux_size = trial->aux_size,
		/* A trial that is about the buffer's size cannot do with a smaller one. */
		.least_aux_size = trial->binding == BIND_CPU ? 0 : LEAST_AUX_SIZE,
		.snapshot = trial->snapshot,
		.wakes_at_half = trial->wakes_at_half,
	};
	perf_writer_prepare(&setup->attr);
	return pmu_configure_all(ETM_PMU, terms, &setup->attr, &setup->extras, &error) ||
	       evidence_error(session->evidence, "%s", error.text);
}

static bool spawn_workloads(struct session *session)
{
	size_t count = session->trial->binding == BIND_TASK ? 1 : session->routes.count;
	int image = trial_image(session->evidence);
	struct error error;

	if (session->trial->filter && kernel_has_lockdep()) {
		if (!named_workload_create(&session->copy, session->evidence))
			return false;
		image = session->copy.fd;
	}
	for (size_t i = 0; i < count; i++) {
		struct lane lane = { .route = session->routes.items[i] };
		struct workload workload = session->trial->workload;

		workload.seed = session->facts->routes.items[i].seed;
		lane.pid = workload_spawn(image, &workload, lane.route->cpu, &error);
		if (lane.pid < 0)
			return evidence_error(session->evidence, "%s", error.text);
		session->facts->routes.items[i].pid = lane.pid;
		vec_push(&session->lanes, lane);
	}
	return true;
}

/* For the caller to free; NULL for none. */
static char *filter_for(const struct session *session, const struct route *route)
{
	const struct trial *trial = session->trial;
	autofree char *path = evidence_path(session->evidence, WORKLOAD_FILE);
	char *filter = NULL;
	size_t size;

	/* An event on a CPU cannot name a file, but the workload's address is fixed. */
	if (trial->filters_to_workload && device_number(route->source, "nr_addr_cmp"))
		return xasprintf("filter %#lx/%#x", WORKLOAD_BASE, WORKLOAD_SPAN);
	if (!trial->filter)
		return NULL;

	FILE *out = open_memstream(&filter, &size);

	for (const char *at = trial->filter; *at; at++)
		fprintf(out, "%c%s", *at, *at == '@' ? session->copy.path ?: path : "");
	fclose(out);
	return filter;
}

static bool add_breakpoint(struct session *session, const struct recorder *recorder,
			   const struct recorder_setup *setup, uint64_t address, enum aux_action action)
{
	if (!address)
		return true;

	int fd = aux_pause_add_breakpoint(recorder, setup, address, action);

	if (fd >= 0)
		vec_push(&session->breakpoints, fd);
	else if (errno == ENOSPC || errno == ENOENT)
		evidence_needs(session->evidence, "no hardware breakpoint is free");
	else
		session->facts->refusal = refusal_create(REFUSED_OPEN, errno);
	return fd >= 0;
}

static bool open_events(struct session *session)
{
	enum binding binding = session->trial->binding;

	vec_for(lane, &session->lanes) {
		autofree char *filter = filter_for(session, lane->route);
		struct recorder_setup setup = session->setup;

		setup.pid = binding == BIND_CPU ? -1 : lane->pid;
		setup.cpu = binding == BIND_TASK ? -1 : lane->route->cpu;
		setup.filter = filter;
		/* Before 5.18 such a filter counts as one on the kernel. Its range keeps the kernel out
		 * anyway. */
		if (filter && session->trial->filters_to_workload && kernel_is_before(5, 18))
			setup.attr.exclude_kernel = 0;
		lane->recorder = recorder_open(&setup, &session->facts->refusal);
		if (!lane->recorder) {
			session->facts->refusal->cpu = lane->route->cpu;
			session->facts->refusal->events_open = lane - session->lanes.items;
			return false;
		}
		lane->recorder->tid = lane->pid;
		if (!add_breakpoint(session, lane->recorder, &setup, session->trial->resumes_at,
				    AUX_RESUME) ||
		    !add_breakpoint(session, lane->recorder, &setup, session->trial->pauses_at, AUX_PAUSE))
			return false;
	}
	return true;
}

static bool await_pauses(struct session *session, struct error *error)
{
	bool on_task = session->trial->binding != BIND_CPU, paused = true;

	if (on_task)
		spin_guard_begin(session->lanes.items[0].recorder);
	vec_for(lane, &session->lanes)
		paused = paused && workload_await_pause(lane->pid, error);
	session->facts->spun |= on_task && spin_guard_end();
	return paused;
}

static bool run_burst(struct session *session, unsigned burst)
{
	const struct trial *trial = session->trial;
	int hop = session->routes.items[burst % session->routes.count]->cpu;
	struct error error;

	if (session->lanes.count < session->routes.count && !process_pin(session->lanes.items[0].pid, hop))
		return evidence_error(session->evidence, "cannot move the workload to CPU %d: %m", hop);
	vec_for(lane, &session->lanes)
		recorder_enable(lane->recorder);
	if (trial->before_burst)
		trial->before_burst(trial->context);
	/* Last to first, since the first shares our CPU and may take it. */
	for (size_t i = session->lanes.count; i > 0; i--)
		workload_resume(session->lanes.items[i - 1].pid);
	if (!await_pauses(session, &error))
		return evidence_error(session->evidence, "%s", error.text);
	if (trial->after_burst)
		trial->after_burst(trial->context);

	bool last = burst + 1 == trial->workload.bursts;

	/* A shared sink drains when its last user stops. Disabling also waits for a task's event to stop. */
	for (size_t i = 0, count = session->lanes.count; i < count && (last || !trial->stays_enabled); i++)
		recorder_disable(session->lanes.items[trial->stops_in_reverse ? count - 1 - i : i].recorder);
	vec_for(lane, &session->lanes)
		if (last || !(trial->stays_enabled || trial->snapshot))
			recorder_drain(lane->recorder, session->capture.writer);
	return true;
}

static char *name_of_sink_used(const struct session *session, const struct route *route, uint32_t hash)
{
	const struct trial *trial = session->trial;

	if (trial->sink && hash == session->sink_hash)
		return xstrdup(trial->sink->name);
	return sink_name(trial->test->topology, route->sink, hash);
}

static void note_sinks_used(struct session *session, const struct recorder *recorder)
{
	vec_for(id, &recorder->hardware_ids) {
		for (size_t i = 0; id->names_sink && i < session->routes.count; i++) {
			struct route_facts *route = &session->facts->routes.items[i];

			if (route->cpu != id->cpu)
				continue;
			free(route->sink_used);
			route->sink_used =
				name_of_sink_used(session, session->routes.items[i], id->sink_hash);
		}
	}
}

static void note_results(struct session *session)
{
	struct trial_facts *facts = session->facts;

	vec_for(lane, &session->lanes) {
		const struct recorder *recorder = lane->recorder;

		facts->bytes += recorder->bytes;
		facts->flags |= recorder->flags;
		facts->lost_records += recorder->lost_records;
		facts->aux_size = recorder->aux_size;
		if ((long long)recorder->aux_peak > facts->aux_peak)
			facts->aux_peak = recorder->aux_peak;
		facts->refusal = facts->refusal ?: recorder_switch_refusal(recorder);
		etm_capture_learn_ids(&session->capture, recorder);
		note_sinks_used(session, recorder);
	}

	const struct device *user =
		facts->bytes ? NULL
			     : route_sysfs_user(session->trial->test->topology, session->routes.items[0]);

	if (user)
		facts->sysfs_user = xstrdup(user->name);
}

static void record_bursts(struct session *session)
{
	const char *file = session->facts->file;

	session->capture = etm_capture_open(evidence_add_file(session->evidence, file), &session->setup.attr,
					    &session->routes);
	session->capture.snapshot = session->trial->snapshot;
	perf_writer_set_extras(session->capture.writer, &session->setup.extras);
	vec_for(lane, &session->lanes) {
		struct perf_origin origin = { lane->pid, lane->pid, lane->route->cpu, 0, lane->recorder->id };

		perf_writer_add_event(session->capture.writer, origin.id);
		trial_map_workload(session->capture.writer, &origin);
	}
	for (unsigned burst = 0; burst < session->trial->workload.bursts && run_burst(session, burst);)
		burst++;
	note_results(session);
	if (!etm_capture_close(&session->capture))
		evidence_error(session->evidence, "cannot keep %s in memory: %m", file);
}

struct trial_facts *trial_run(const struct trial *trial, struct evidence *evidence)
{
	const struct route *only = trial->test->route;
	struct session session = {
		.trial = trial,
		.evidence = evidence,
		.facts = trial_describe(trial, evidence),
		.routes = trial->routes.count ? trial->routes : (route_list){ &only, 1, 1 },
	};

	/* Whatever else ran on the CPU would be traced too, and could fill the sink. */
	if (trial->binding == BIND_CPU)
		process_claim_priority();
	if (!evidence_is_abandoned(evidence) && configure(&session) && spawn_workloads(&session) &&
	    open_events(&session))
		record_bursts(&session);
	vec_for(fd, &session.breakpoints)
		close(*fd);
	vec_free(&session.breakpoints);
	vec_for(lane, &session.lanes) {
		recorder_close(lane->recorder);
		process_end(lane->pid);
	}
	vec_free(&session.lanes);
	named_workload_remove(&session.copy);
	process_yield_priority();
	return session.facts;
}

void trial_record_plain(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_for(test);

	trial_run(&trial, evidence);
}
