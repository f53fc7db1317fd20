// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/crash_trace.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "harness/decode/frames.h"
#include "harness/machine/devices.h"
#include "harness/machine/kernel_version.h"
#include "harness/machine/pmu.h"
#include "harness/machine/undo.h"
#include "harness/record/etm_capture.h"
#include "harness/record/sysfs_mode.h"
#include "harness/workload/process.h"

#define DUMP_PATH "/dev/crash_%s"
#define MAX_NAMES 4096
/* A step has three indirect branches and 17 or more atoms, which no tracer fits into less. */
#define LEAST_STEP_BYTES 4
/* Up to 4 KiB can pass before the next synchronisation point, and a larger sink takes too long to fill. */
#define SMALLEST_TO_OVERFILL (16 << 10)
#define LARGEST_TO_OVERFILL (2 << 20)
/* Odd, so that the pieces end inside words, frames and pages. */
#define PIECE_SIZE 1021

bool sink_has_crash_memory(const struct device *sink)
{
	/* The driver has no panic handler for a TMC that is built as an ETB. */
	if (sink->kind != KIND_ETF && sink->kind != KIND_ETR)
		return false;

	struct error ignored;
	size_t size = 0;
	autofree char *path = xasprintf(DEVICE_FOLDER "/%s/../of_node/memory-region-names", sink->name);
	autofree char *names = file_read(path, MAX_NAMES, &size, &ignored);

	return names && memmem(names, size, "tracedata", sizeof("tracedata")) &&
	       memmem(names, size, "metadata", sizeof("metadata"));
}

/* That file came with the feature. */
bool kernel_lacks_crash_trace(const struct device *sink)
{
	return kernel_may_lack_features() && !device_has(sink, "stop_on_flush");
}

static bool reaches(const struct topology *topology, int cpu, const struct device *sink)
{
	vec_for(route, &topology->routes)
		if (route->cpu == cpu && route->sink == sink)
			return true;
	return false;
}

/* In sysfs mode a tracer takes the first enabled sink that it finds, so it may reach only its own. */
static bool fits_beside(const struct test *test, const struct route *route, const route_list *chosen)
{
	vec_for(other, chosen)
		if (reaches(test->topology, route->cpu, (*other)->sink) ||
		    reaches(test->topology, (*other)->cpu, route->sink))
			return false;
	return true;
}

static route_list choose_routes(const struct test *test)
{
	route_list chosen = { 0 };

	vec_for(entry, test->usable) {
		const struct route *route = *entry;

		if (sink_has_crash_memory(route->sink) && !kernel_lacks_crash_trace(route->sink) &&
		    fits_beside(test, route, &chosen) && device_number(route->source, "nr_addr_cmp"))
			vec_push(&chosen, route);
	}
	return chosen;
}

static bool expect_write(const struct device *device, const char *file, const char *value,
			 struct evidence *evidence)
{
	return observe_errno(evidence, 0, device_write(device, file, value), "writing %s to %s of %s", value,
			     file, device->label);
}

static bool note_file(const struct device *device, const char *file, struct evidence *evidence)
{
	autofree char *path = device_path(device, file);
	struct error error;

	return undo_note(path, &error) || evidence_error(evidence, "%s", error.text);
}

static bool choose_reserved_buffer(const struct device *sink, struct evidence *evidence)
{
	/* The driver would use an earlier session's buffer again, unless a reader has freed it. */
	close(device_open(sink, O_RDONLY));
	return note_file(sink, "buf_mode_preferred", evidence) &&
	       expect_write(sink, "buf_mode_preferred", "resrv", evidence);
}

static bool set_up(const struct route *route, struct evidence *evidence)
{
	return sysfs_reset_tracer(route->source, evidence) &&
	       sysfs_keep_to_workload(route->source, evidence) &&
	       device_set(route->source, "ns_exlevel_vinst", WITHOUT_EL1_AND_EL2, evidence) &&
	       (route->sink->kind != KIND_ETR || choose_reserved_buffer(route->sink, evidence)) &&
	       device_set(route->sink, "enable_sink", "1", evidence) &&
	       note_file(route->source, "enable_source", evidence);
}

/* An ETR shows the size of its reserved buffer only in a session. */
static bool measure(const struct route *route, struct noted_sink *noted, struct evidence *evidence)
{
	if (!expect_write(route->source, "enable_source", "1", evidence))
		return false;
	noted->capacity = (long long)sizeof(uint32_t) * (long long)device_number(route->sink, "mgmt/rsz");
	return expect_write(route->source, "enable_source", "0", evidence);
}

static bool fill(const struct route *route, struct noted_sink *noted, struct evidence *evidence)
{
	struct workload workload = { noted->seed, noted->steps, 1, noted->pace };
	struct error error;
	pid_t pid = workload_spawn(trial_image(evidence), &workload, route->cpu, &error);

	if (pid < 0)
		return evidence_error(evidence, "%s", error.text);
	noted->pid = pid;
	if (!expect_write(route->source, "enable_source", "1", evidence))
		return false;
	noted->trace_id = (long long)device_number(route->source, "mgmt/trctraceid");
	noted->config = (long long)device_number(route->source, "mgmt/trcconfig");
	workload_resume(pid);
	return workload_await_pause(pid, &error) || evidence_error(evidence, "%s", error.text);
}

/* The driver treats a sink that has wrapped differently, so every second one of a kind is left part-filled.
 */
static bool start_route(const struct test *test, const struct route *route, bool overfills,
			struct panic_note *note, struct evidence *evidence)
{
	/* The slowest pace, since a trace that has overflowed cannot be recorded again. */
	struct noted_sink noted = { .cpu = route->cpu,
				    .seed = (long long)test->seed ^ route->cpu,
				    .version = WORKLOAD_VERSION,
				    .pace = PACES - 1 };

	if (!set_up(route, evidence) || !measure(route, &noted, evidence))
		return false;
	noted.overfilled =
		overfills && noted.capacity >= SMALLEST_TO_OVERFILL && noted.capacity <= LARGEST_TO_OVERFILL;
	noted.steps = noted.overfilled ? noted.capacity / LEAST_STEP_BYTES
				       : MAX(MIN(noted.capacity / STEP_BYTES, LEAST_STEPS), 1);
	if (!fill(route, &noted, evidence))
		return false;
	noted.id = xstrdup(route->sink->id);
	vec_push(&note->sinks, noted);
	return true;
}

bool crash_trace_start(const struct test *test, struct panic_note *note, struct evidence *evidence)
{
	route_list routes = choose_routes(test);
	bool started = !routes.count || sysfs_is_idle(test->topology, evidence);
	unsigned etfs = 0, etrs = 0;

	vec_for(route, &routes) {
		unsigned earlier = (*route)->sink->kind == KIND_ETR ? etrs++ : etfs++;

		started = started && start_route(test, *route, earlier % 2 == 0, note, evidence);
	}
	vec_free(&routes);
	return started;
}

bool crash_trace_is_offered(const struct device *sink)
{
	return path_exists(DUMP_PATH, sink->name);
}

/* For the caller to free; or NULL and errno. It reads a little past `capacity`, to show a dump that is
 * larger. */
static char *read_dump(const struct device *sink, size_t capacity, size_t piece, size_t *size)
{
	autofree char *path = xasprintf(DUMP_PATH, sink->name);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char *bytes = xcalloc(capacity + piece, 1);
	ssize_t count = -1;

	for (*size = 0; fd >= 0 && *size <= capacity && (count = read(fd, bytes + *size, piece)) > 0;)
		*size += count;

	int errnum = errno;

	close(fd);
	if (count >= 0)
		return bytes;
	free(bytes);
	errno = errnum;
	return NULL;
}

/* Files the dump as perf would have had it. */
static void write_capture(const struct route *route, const struct noted_sink *noted,
			  struct trial_facts *facts, struct iovec dump, struct evidence *evidence)
{
	struct perf_event_attr attr = { .exclude_kernel = 1, .exclude_hv = 1, .sample_period = 1 };
	struct perf_origin origin = { noted->pid, noted->pid, route->cpu, 0, 1 };
	bool wrapped = dump.iov_len >= FRAME_SIZE && frame_is_barrier(dump.iov_base);
	struct perf_aux_record record = { { PERF_RECORD_AUX, 0, sizeof(record) },
					  0,
					  dump.iov_len,
					  wrapped ? PERF_AUX_FLAG_TRUNCATED : 0,
					  origin };
	struct error ignored;

	perf_writer_prepare(&attr);
	pmu_configure(ETM_PMU, "", &attr, &ignored);

	struct etm_capture capture = etm_capture_open(evidence_add_file(evidence, facts->file), &attr,
						      &(route_list){ &route, 1, 1 });

	capture.tracers.items->config = noted->config;
	capture.tracers.items->trace_id = noted->trace_id;
	perf_writer_add_event(capture.writer, origin.id);
	trial_map_workload(capture.writer, &origin);
	if (dump.iov_len) {
		perf_writer_trace(capture.writer, &origin, 0, (struct iovec[]){ dump, { NULL, 0 } });
		perf_writer_record(capture.writer, &record.header);
	}
	facts->bytes = (long long)dump.iov_len;
	facts->flags = (long long)record.flags;
	if (!etm_capture_close(&capture))
		evidence_error(evidence, "cannot keep the trace in memory: %m");
}

static struct trial_facts *describe(const struct test *test, const struct noted_sink *noted,
				    struct evidence *evidence)
{
	struct trial trial = trial_for(test);

	trial.binding = BIND_CPU;
	trial.workload = (struct workload){ noted->seed, noted->steps, 1, noted->pace };

	struct trial_facts *facts = trial_describe(&trial, evidence);

	facts->capacity = noted->capacity;
	facts->workload.version = noted->version;
	facts->routes.items->pid = noted->pid;
	facts->routes.items->sink_used = xstrdup(test->sink->name);
	/* perf has no such session. */
	free(evidence->repeat.perf);
	evidence->repeat.perf = NULL;
	return facts;
}

void crash_trace_collect(const struct test *test, const struct noted_sink *noted, struct evidence *evidence)
{
	const struct device *sink = test->sink;
	size_t size, size_in_pieces;
	autofree char *dump = read_dump(sink, noted->capacity, noted->capacity, &size);

	observe_errno(evidence, 0, dump ? 0 : errno, "reading " DUMP_PATH, sink->name);
	if (!dump)
		return;
	write_capture(test->route, noted, describe(test, noted, evidence), (struct iovec){ dump, size },
		      evidence);

	autofree char *pieces = read_dump(sink, noted->capacity, PIECE_SIZE, &size_in_pieces);
	bool is_same = pieces && size_in_pieces == size && memcmp(pieces, dump, size) == 0;

	observe_text(evidence, "the same bytes", is_same ? "the same bytes" : "others",
		     "a second reading of " DUMP_PATH ", in small pieces", sink->name);
}
