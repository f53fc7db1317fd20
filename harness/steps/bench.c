// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/steps/bench.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "harness/machine/cpus.h"
#include "harness/machine/devices.h"
#include "harness/machine/pmu.h"
#include "harness/machine/undo.h"
#include "harness/record/exercise.h"
#include "harness/record/sysfs_mode.h"

#define CONFIGURATION "autofdo"
#define CONFIGURATION_SWITCH CONFIGURATIONS_FOLDER "/configurations/" CONFIGURATION "/enable"
#define COUNTERS_OF_CONFIGURATION 2
#define WITHOUT_EL1_AND_EL2 "0x6"
/* Both hold a trial. */
#define ETR_SIZE "0x20000"
#define LARGER_ETR_SIZE "0x30000"
/* Long enough for a CPU's deepest idle state. */
#define IDLE_MICROSECONDS 10000

struct test bench_test_on(const struct bench *bench, int lane, int sink)
{
	struct test test = *bench->test;

	test.route = bench->cast->routes[lane][sink];
	test.cpu = test.route->cpu;
	test.sink = test.route->sink;
	return test;
}

/* A perf session has the same settings, so it does no harm on a kernel where they stay. */
static bool prepare_tracer(struct bench *bench, int lane)
{
	const struct device *tracer = bench->cast->tracers[lane];

	return sysfs_reset_tracer(tracer, bench->evidence) &&
	       sysfs_keep_to_workload(tracer, bench->evidence) &&
	       device_set(tracer, "ns_exlevel_vinst", WITHOUT_EL1_AND_EL2, bench->evidence);
}

static bool take_lane(struct bench *bench, int lane)
{
	const struct device *tracer = bench->cast->tracers[lane];

	if (!device_number(tracer, "nr_addr_cmp"))
		return evidence_not_applicable(bench->evidence, "the tracer has no address comparators");
	bench->traits.has_configuration &= device_number(tracer, "nr_cntr") >= COUNTERS_OF_CONFIGURATION;
	bench->traits.tracer_has_cti[lane] = device_has_helper(bench->cast->topology, tracer);
	bench->traits.can_go_offline[lane] = bench->cast->cpus[1] != NONE &&
					     cpu_may_go_offline(bench->cast->topology, tracer->cpu) &&
					     path_exists("/sys/devices/system/cpu/cpu%d/online", tracer->cpu);
	bench->trace_ids[lane] = FIXED_TRACE_ID(tracer->cpu);
	return prepare_tracer(bench, lane);
}

void bench_empty_sink(struct bench *bench, int sink)
{
	if (bench->traits.is_tmc[sink])
		exercise_release_buffer(bench->cast->sinks[sink]);
	sysfs_discard_trace(bench->cast->sinks[sink], "/dev", bench->evidence);
}

static bool take_sink(struct bench *bench, int index)
{
	const struct device *sink = bench->cast->sinks[index];

	if (sink->kind == KIND_TRBE) {
		if (bench->keeps_awake < 0 &&
		    kernel_may_have_bug(&bench->evidence->software, "trbe-lost-in-idle"))
			bench->keeps_awake = cpus_keep_awake();
		return true;
	}
	bench->traits.is_tmc[index] = device_has(sink, "mgmt/rsz");
	bench->traits.sink_has_catu[index] = sink_has_catu(sink);
	vec_for(device, &bench->cast->topology->devices)
		bench->traits.sink_has_cti[index] |=
			(*device)->kind == KIND_CTI && devices_are_associated(*device, sink);
	bench_empty_sink(bench, index);
	return device_set(sink, "enable_sink", "0", bench->evidence) &&
	       (sink->kind != KIND_ETR || device_set(sink, "buffer_size", ETR_SIZE, bench->evidence));
}

bool bench_open(struct bench *bench, const struct test *test, const struct cast *cast,
		struct evidence *evidence)
{
	int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC), lanes = cast->cpus[1] == NONE ? 1 : LANES;
	struct error error;
	bool ready = sysfs_is_idle(cast->topology, evidence);

	*bench = (struct bench){
		.test = test,
		.cast = cast,
		.evidence = evidence,
		.configuration = attribute_text(PMU_FOLDER "/" ETM_PMU "/events/" CONFIGURATION),
		.waste = perf_writer_open(nowhere, CAPTURE_ETM, ETM_PMU, &(struct perf_event_attr){ 0 }, 0),
		.keeps_awake = -1,
	};
	close(nowhere);
	bench->traits.has_configuration = bench->configuration && path_exists(CONFIGURATION_SWITCH);
	for (int sink = 0; sink < MOST_SINKS; sink++)
		bench->files[sink] = -1;
	for (int sink = 0; sink < cast->sink_count; sink++)
		ready = ready && take_sink(bench, sink);
	for (int lane = 0; lane < lanes; lane++)
		ready = ready && take_lane(bench, lane);
	/* Undoing goes backwards, and has to begin with the sources. */
	if (ready && bench->traits.has_configuration && !undo_note(CONFIGURATION_SWITCH, &error))
		return evidence_error(evidence, "%s", error.text);
	for (int lane = 0; lane < lanes; lane++)
		ready = ready && device_set(cast->tracers[lane], "enable_source", "0", evidence);
	return ready;
}

/* The files go first, since a TMC that is being read cannot be disabled. */
void bench_close(struct bench *bench)
{
	for (int sink = 0; sink < MOST_SINKS; sink++)
		close(bench->files[sink]);
	/* After etf-link-taken-as-sink, a sysfs session that stopped last could crash the kernel. */
	for (int lane = 0; lane < LANES && bench->cast->tracers[lane]; lane++)
		if (bench->events[!lane])
			device_write(bench->cast->tracers[lane], "enable_source", "0");
	for (int lane = 0; lane < LANES; lane++)
		recorder_close(bench->events[lane]);
	perf_writer_close(bench->waste, &(uint64_t){ 0 }, 0);
	close(bench->keeps_awake);
	free(bench->configuration);
}

static int open_event(struct bench *bench, const struct step *step)
{
	struct test test = bench_test_on(bench, step->lane, step->sink);
	autofree char *filter = xasprintf("filter %#lx/%#x", WORKLOAD_BASE, WORKLOAD_SPAN);
	/* A pinned event that cannot start goes into an error state, and is not tried again. */
	struct recorder_setup setup = {
		.attr = { .pinned = 1, .exclude_kernel = 1, .exclude_hv = 1, .sample_period = 1 },
		.pid = -1,
		.cpu = test.cpu,
		.aux_size = trial_for(&test).aux_size,
		.filter = filter,
	};
	int refusal;
	struct error error;
	uint64_t hash;

	if (!sink_hash(test.sink, &hash, &error))
		return ENOENT;

	autofree char *terms = xasprintf("sinkid=%#" PRIx64 ",%s", hash,
					 step->verb == VERB_OPEN_CONFIGURED ? bench->configuration : "");

	perf_writer_prepare(&setup.attr);
	if (!pmu_configure(ETM_PMU, terms, &setup.attr, &error))
		return EINVAL;
	bench->attrs[step->lane] = setup.attr;
	bench->events[step->lane] = recorder_try(&setup, &refusal);
	return refusal;
}

static int switch_event(const struct recorder *event, bool on)
{
	uint64_t counts[8];

	if (ioctl(event->fd, on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0) != 0)
		return errno;
	return on && read(event->fd, counts, sizeof(counts)) == 0 ? EBUSY : 0;
}

static int open_file(struct bench *bench, int sink)
{
	int file = device_open(bench->cast->sinks[sink], O_RDONLY);

	if (file < 0)
		return errno;
	close(__atomic_exchange_n(&bench->files[sink], file, __ATOMIC_RELAXED));
	return 0;
}

/* Only an SMB is read to its end, since a running ETB10 starts afresh at each read. */
static int close_file(struct bench *bench, int sink)
{
	int file = __atomic_exchange_n(&bench->files[sink], -1, __ATOMIC_RELAXED);
	char bytes[4096];
	ssize_t count;

	do
		count = read(file, bytes, sizeof(bytes));
	while (count > 0 && bench->cast->sinks[sink]->kind == KIND_SMB);

	int errnum = count < 0 ? errno : 0;

	close(file);
	return errnum;
}

static int toggle(const struct device *device, const char *file, bool *is_on, const char *on, const char *off)
{
	return device_write(device, file, __atomic_fetch_xor((char *)is_on, 1, __ATOMIC_RELAXED) ? off : on);
}

static int take_on_lane(struct bench *bench, const struct step *step)
{
	const struct device *tracer = bench->cast->tracers[step->lane];
	struct recorder **event = &bench->events[step->lane];

	switch (step->verb) {
	case VERB_SYSFS_ON:
	case VERB_SYSFS_OFF:
		return device_write(tracer, "enable_source", step->verb == VERB_SYSFS_ON ? "1" : "0");
	case VERB_START:
	case VERB_STOP:
		return switch_event(*event, step->verb == VERB_START);
	case VERB_CLOSE:
		recorder_close(*event);
		*event = NULL;
		return 0;
	case VERB_SET:
		return device_write(tracer, "ns_exlevel_vinst", WITHOUT_EL1_AND_EL2);
	case VERB_OFFLINE:
		if (!cpu_try_offline(bench->cast->topology, tracer->cpu))
			return EPERM;
		return device_write(tracer, "enable_source", "0");
	case VERB_ONLINE:
		return cpu_bring_back(tracer->cpu, bench->evidence);
	case VERB_RESET:
		prepare_tracer(bench, step->lane);
		return 0;
	default:
		return open_event(bench, step);
	}
}

int bench_take(struct bench *bench, const struct step *step)
{
	if (step->lane != NONE)
		return take_on_lane(bench, step);
	switch (step->verb) {
	case VERB_SELECT:
	case VERB_DESELECT:
		return device_write(bench->cast->sinks[step->sink], "enable_sink",
				    step->verb == VERB_SELECT ? "1" : "0");
	case VERB_OPEN_FILE:
		return open_file(bench, step->sink);
	case VERB_CLOSE_FILE:
		return close_file(bench, step->sink);
	case VERB_RESIZE:
		return toggle(bench->cast->sinks[step->sink], "buffer_size", &bench->is_enlarged[step->sink],
			      LARGER_ETR_SIZE, ETR_SIZE);
	case VERB_CONFIGURE:
	case VERB_UNCONFIGURE:
		return attribute_write(step->verb == VERB_CONFIGURE ? "1" : "0", CONFIGURATION_SWITCH)
			       ? 0
			       : errno;
	default:
		usleep(IDLE_MICROSECONDS);
		return 0;
	}
}

void bench_settle(struct bench *bench, const struct state *state)
{
	for (int lane = 0; lane < LANES; lane++) {
		struct recorder *event = bench->events[lane];

		if (!event)
			continue;
		recorder_drain(event, bench->waste);
		event->bytes = event->flags = event->lost_records = event->aux_peak = 0;
		if (state->firm.lanes[lane].user == USER_PERF && event->hardware_ids.count)
			bench->trace_ids[lane] = event->hardware_ids.items[0].trace_id;
	}
}
