// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/sysfs_mode.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/decode/frames.h"
#include "harness/machine/devices.h"
#include "harness/machine/limits.h"
#include "harness/machine/pmu.h"
#include "harness/machine/settings.h"
#include "harness/machine/undo.h"
#include "harness/record/etm_capture.h"
#include "harness/workload/process.h"

/* `mode` with no option and the start/stop logic started, and a synchronisation point every 4 KiB. */
#define PLAIN_MODE "0x8000000"
#define USUAL_SYNC_PERIOD "0xc"
#define SMB_READ_LIMIT (1U << 30)

/* One workload and the tracer of its CPU. */
struct lane {
	const struct route *route;
	struct perf_origin origin;
	int source_switch, config_register, id_register;
	char config[32], id[32];
};

struct session {
	const struct trial *trial;
	const struct sysfs_plan *plan;
	struct evidence *evidence;
	struct trial_facts *facts;
	route_list routes;
	VEC(struct lane) lanes;
	struct etm_capture capture;
	uint64_t offset;
};

/* The sink of the last sysfs_hold(), whose trace nobody reads. */
static const struct device *held_sink;

bool route_has_sysfs_mode(const struct route *route)
{
	return route->sink->kind != KIND_TRBE;
}

bool sysfs_is_idle(const struct topology *topology, struct evidence *evidence)
{
	const struct device *enabled = devices_find_enabled(topology);

	return !enabled ||
	       evidence_error(evidence, "busy: %s is already enabled through sysfs", enabled->label);
}

bool sysfs_disable_configurations(struct evidence *evidence)
{
	name_list names = folder_list(CONFIGURATIONS_FOLDER "/configurations");
	struct error error;
	bool disabled = true;

	vec_for(name, &names) {
		autofree char *path = xasprintf(CONFIGURATIONS_FOLDER "/configurations/%s/enable", *name);
		uint64_t enabled = 0;

		attribute_number(&enabled, "%s", path);
		disabled = disabled && (!enabled || undo_write(path, "0", &error));
	}
	name_list_free(&names);
	return disabled || evidence_error(evidence, "%s", error.text);
}

bool sysfs_make_plain(const struct device *tracer, struct evidence *evidence)
{
	autofree char *reset = device_path(tracer, "reset");
	struct error error;

	if (!limits_require(DISTURBS_SYSFS, NULL, evidence) || !sysfs_disable_configurations(evidence))
		return false;
	if (!tracer_reset_is_safe())
		return true;
	/* Only a reset gives back the trace ID that sysfs mode takes, and there are just 111. */
	if (!undo_note_command(reset, "1", &error))
		return evidence_error(evidence, "%s", error.text);
	/* A reset leaves the options that the last write to `mode`, or the last perf session, put in
	 * TRCCONFIGR. */
	errno = device_write(tracer, "reset", "1") ?: device_write(tracer, "mode", PLAIN_MODE);
	if (errno)
		return evidence_error(evidence, "cannot reset %s: %m", tracer->label);
	/* A tracer whose period is fixed refuses this. */
	device_write(tracer, "syncfreq", USUAL_SYNC_PERIOD);
	return true;
}

bool sysfs_reset_tracer(const struct device *tracer, struct evidence *evidence)
{
	if (!tracer_reset_is_safe())
		return evidence_needs(evidence, "on this kernel a reset changes the trace ID for good, by "
						"the known bug fixed-trace-ids");
	return sysfs_make_plain(tracer, evidence);
}

bool sysfs_hold_as_set(const struct route *route, struct evidence *evidence)
{
	held_sink = route->sink;
	return device_set(route->sink, "enable_sink", "1", evidence) &&
	       device_set(route->source, "enable_source", "1", evidence);
}

bool sysfs_hold(const struct route *route, struct evidence *evidence)
{
	return sysfs_make_plain(route->source, evidence) &&
	       device_set(route->source, "ns_exlevel_vinst", WITHOUT_EL1_AND_EL2, evidence) &&
	       sysfs_hold_as_set(route, evidence);
}

bool sysfs_release(struct evidence *evidence)
{
	const struct device *sink = held_sink;
	struct error error;

	held_sink = NULL;
	if (!undo_all(&error))
		return evidence_error(evidence, "%s", error.text);
	return !sink || sysfs_discard_trace(sink, "/dev", evidence);
}

bool sysfs_keep_to_workload(const struct device *tracer, struct evidence *evidence)
{
	autofree char *range = xasprintf("%#lx %#lx", WORKLOAD_BASE, WORKLOAD_BASE + WORKLOAD_SPAN - 1);

	/* The driver takes a range even then, and the tracer then traces nothing. */
	if (!device_number(tracer, "nr_addr_cmp"))
		return evidence_not_applicable(evidence, "the tracer has no address comparators");
	errno = device_write(tracer, "addr_range", range);
	return !errno || evidence_error(evidence, "cannot write addr_range of %s: %m", tracer->label);
}

bool sysfs_prepare(const struct test *test, struct evidence *evidence)
{
	if (!device_number(test->route->source, "nr_addr_cmp"))
		return evidence_not_applicable(evidence, "the tracer has no address comparators");
	return sysfs_is_idle(test->topology, evidence) && sysfs_reset_tracer(test->route->source, evidence) &&
	       device_set(test->route->sink, "enable_sink", "1", evidence);
}

bool sysfs_discard_trace(const struct device *sink, const char *folder, struct evidence *evidence)
{
	if (sink->kind != KIND_SMB || evidence_is_abandoned(evidence))
		return true;

	autofree char *path = xasprintf("%s/%s", folder, sink->name);
	struct error error;
	autofree char *bytes = file_read(path, SMB_READ_LIMIT, NULL, &error);

	return bytes || evidence_error(evidence, "%s", error.text);
}

static bool refused(struct session *session, enum refused_step step)
{
	session->facts->refusal = refusal_create(step, errno);
	return false;
}

static bool is_blank(const char *frame)
{
	static const char blank[FRAME_SIZE];

	return memcmp(frame, blank, FRAME_SIZE) == 0;
}

/* A running ETB10 starts afresh at each read(), so one has to be able to do. */
char *sysfs_read_sink(const struct device *sink, size_t read_size, size_t *size)
{
	size_t room = sink_capacity(sink, 0), piece = read_size ?: room;
	int fd = device_open(sink, O_RDONLY);
	char *bytes = xcalloc(room + piece, 1);
	ssize_t count = -1;

	for (*size = 0; fd >= 0 && *size < room && (count = read(fd, bytes + *size, piece)) > 0;)
		*size += count;

	int errnum = errno;

	close(fd);
	/* An ETB gives all of its memory, which the driver cleared before the start. */
	while (*size >= FRAME_SIZE && is_blank(bytes + *size - FRAME_SIZE))
		*size -= FRAME_SIZE;
	if (count >= 0)
		return bytes;
	free(bytes);
	errno = errnum;
	return NULL;
}

/* Files the sink's content as perf would have had it. */
static bool read_sink(struct session *session)
{
	const struct device *sink = session->routes.items[0]->sink;
	struct perf_origin origin = session->lanes.items[0].origin;
	size_t size;
	autofree char *bytes = sysfs_read_sink(sink, session->plan->read_size, &size);

	if (!bytes)
		return errno == ENOENT ? evidence_error(session->evidence, "/dev/%s: %m", sink->name)
				       : refused(session, REFUSED_READ);

	bool wrapped = size >= FRAME_SIZE && frame_is_barrier((const uint8_t *)bytes);
	struct perf_aux_record record = { { PERF_RECORD_AUX, 0, sizeof(record) },
					  session->offset,
					  size,
					  wrapped ? PERF_AUX_FLAG_TRUNCATED : 0,
					  origin };

	if (size) {
		perf_writer_trace(session->capture.writer, &origin, session->offset,
				  (struct iovec[]){ { bytes, size }, { NULL, 0 } });
		perf_writer_record(session->capture.writer, &record.header);
	}
	session->offset += size;
	session->facts->bytes += (long long)size;
	session->facts->flags |= (long long)record.flags;
	if (session->plan->after_read)
		session->plan->after_read(session->trial->context);
	return true;
}

static bool switch_sources(struct session *session, bool on)
{
	vec_for(lane, &session->lanes) {
		if (on && lane != session->lanes.items && session->plan->between_sources)
			session->plan->between_sources(session->trial->context);
		if (pwrite(lane->source_switch, on ? "1" : "0", 1, 0) < 0)
			return refused(session, REFUSED_ENABLE_SOURCE);
	}
	return true;
}

static bool run_workloads_once(struct session *session)
{
	struct error error;

	if (session->trial->before_burst)
		session->trial->before_burst(session->trial->context);
	vec_for(lane, &session->lanes) {
		workload_resume(lane->origin.pid);
		if (session->plan->during_workload)
			session->plan->during_workload(session->trial->context);
		if (!workload_await_pause(lane->origin.pid, &error))
			return evidence_error(session->evidence, "%s", error.text);
	}
	if (session->trial->after_burst)
		session->trial->after_burst(session->trial->context);
	return true;
}

static unsigned bursts_of_a_session(const struct trial *trial)
{
	return trial->stays_enabled ? trial->workload.bursts : 1;
}

static bool run_workloads(struct session *session)
{
	for (unsigned burst = 0; burst < bursts_of_a_session(session->trial); burst++)
		if (!run_workloads_once(session))
			return false;
	return true;
}

/* The driver keeps the registers across an idle state only while the source is on. */
static bool read_configs(struct session *session)
{
	vec_for(lane, &session->lanes)
		if (pread(lane->config_register, lane->config, sizeof(lane->config) - 1, 0) <= 0 ||
		    pread(lane->id_register, lane->id, sizeof(lane->id) - 1, 0) <= 0)
			return evidence_error(session->evidence,
					      "cannot read mgmt/trcconfig or trctraceid of %s",
					      lane->route->source->label);
	return true;
}

/* Without an address filter we are traced too while a source is on, so that stretch is a few system calls. */
static bool run_burst(struct session *session)
{
	struct tracer *tracers = session->capture.tracers.items;
	bool early = session->plan->reads_while_running;
	bool ran = switch_sources(session, true) && run_workloads(session) && read_configs(session) &&
		   (!early || read_sink(session));

	if (!switch_sources(session, false))
		return false;
	vec_for(lane, &session->lanes) {
		tracers->config = strtoull(lane->config, NULL, 0);
		tracers++->trace_id = strtoull(lane->id, NULL, 0);
	}
	return ran && (early || read_sink(session));
}

static void record_bursts(struct session *session)
{
	struct perf_event_attr attr = { .exclude_kernel = 1, .exclude_hv = 1, .sample_period = 1 };
	int file = evidence_add_file(session->evidence, session->facts->file);
	struct error error;

	perf_writer_prepare(&attr);
	pmu_configure(ETM_PMU, "", &attr, &error);
	session->capture = etm_capture_open(file, &attr, &session->routes);
	vec_for(lane, &session->lanes) {
		perf_writer_add_event(session->capture.writer, lane->origin.id);
		trial_map_workload(session->capture.writer, &lane->origin);
	}
	for (unsigned burst = 0; burst < session->trial->workload.bursts && run_burst(session);)
		burst += bursts_of_a_session(session->trial);
	if (!etm_capture_close(&session->capture))
		evidence_error(session->evidence, "cannot keep the trace in memory: %m");
}

static bool add_lane(struct session *session, size_t index)
{
	const struct route *route = session->routes.items[index];
	struct route_facts *facts = &session->facts->routes.items[index];
	autofree char *path = device_path(route->source, "enable_source");
	autofree char *config_path = device_path(route->source, "mgmt/trcconfig");
	autofree char *id_path = device_path(route->source, "mgmt/trctraceid");
	struct workload workload = session->trial->workload;
	struct error error;

	/* We read the sink ourselves, so there is no doubt which it was. */
	facts->sink_used = xstrdup(facts->sink);
	workload.seed = facts->seed;
	if (!device_set(route->source, "ns_exlevel_vinst", WITHOUT_EL1_AND_EL2, session->evidence))
		return false;

	pid_t pid = session->plan->is_running || undo_note(path, &error)
			    ? workload_spawn(trial_image(session->evidence), &workload, route->cpu, &error)
			    : -1;

	if (pid < 0)
		return evidence_error(session->evidence, "%s", error.text);
	facts->pid = pid;
	vec_push(&session->lanes, (struct lane){ .route = route,
						 .origin = { pid, pid, route->cpu, 0, index + 1 },
						 .source_switch = open(path, O_WRONLY | O_CLOEXEC),
						 .config_register = open(config_path, O_RDONLY | O_CLOEXEC),
						 .id_register = open(id_path, O_RDONLY | O_CLOEXEC) });
	return true;
}

/* The bursts are sized for the buffer that perf would give an ETR, and a user may have set a smaller one. */
static void make_room(const struct session *session)
{
	const struct device *sink = session->routes.items[0]->sink;
	autofree char *size = xasprintf("%#llx", session->facts->capacity);

	if (sink->kind == KIND_ETR && !session->plan->wraps &&
	    (long long)sink_capacity(sink, 0) < session->facts->capacity)
		device_set(sink, "buffer_size", size, session->evidence);
}

bool sysfs_trial_follow(const struct trial *trial, const struct sysfs_plan *plan, struct evidence *evidence)
{
	const struct route *only = trial->test->route;
	struct session session = { .trial = trial,
				   .plan = plan,
				   .evidence = evidence,
				   .facts = trial_describe(trial, evidence),
				   .routes = trial->routes.count ? trial->routes
								 : (route_list){ &only, 1, 1 } };

	make_room(&session);
	process_claim_priority();
	for (size_t i = 0; i < session.routes.count && !evidence_is_abandoned(evidence); i++)
		add_lane(&session, i);
	if (session.lanes.count && !evidence_is_abandoned(evidence))
		record_bursts(&session);
	vec_for(lane, &session.lanes) {
		close(lane->source_switch);
		close(lane->config_register);
		close(lane->id_register);
		process_end(lane->origin.pid);
	}
	vec_free(&session.lanes);
	process_yield_priority();
	return !evidence_is_abandoned(evidence);
}

bool sysfs_trial_run(const struct trial *trial, struct evidence *evidence)
{
	return sysfs_trial_follow(trial, &(struct sysfs_plan){ 0 }, evidence);
}
