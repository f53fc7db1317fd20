// SPDX-License-Identifier: GPL-2.0-or-later
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/named_output.h"
#include "base/text.h"
#include "harness/check/refusal.h"
#include "harness/cli/command.h"
#include "harness/machine/devices.h"
#include "harness/machine/kernel_version.h"
#include "harness/machine/machine.h"
#include "harness/machine/pmu.h"
#include "harness/machine/undo.h"
#include "harness/record/etm_capture.h"
#include "harness/record/tracee.h"
#include "harness/source/etm/etm.h"
#include "harness/source/ptt/ptt.h"
#include "harness/source/spe/spe.h"
#include "harness/workload/process.h"

#define LEAST_PERIOD 256
#define LOSS_FLAGS (PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL | PERF_AUX_FLAG_COLLISION)

struct request {
	const struct source *source;
	struct event_request wanted;
	char *path;
	char **argv;
	const struct topology *topology;
	struct event_choice event;
};

static int fail(const char *text)
{
	complain("%s", text);
	return STATUS_FAILED;
}

static bool choose_event(struct request *request, struct error *error)
{
	struct event_request *wanted = &request->wanted;

	wanted->allowed = process_cpuset();
	if (wanted->cpu >= 0 && !cpus_has(&wanted->allowed, wanted->cpu))
		return error_set(error, "--cpu %d: that CPU is missing, offline or outside our cpuset",
				 wanted->cpu);
	return request->source->choose_event(request->topology, wanted, &request->event, error);
}

/* The default name is that of no earlier file, or of a link to one. */
static char *free_name(void)
{
	char *name = xstrdup("perf.data");

	for (int number = 2; lstat(name, &(struct stat){ 0 }) == 0; number++) {
		free(name);
		name = xasprintf("perf-%d.data", number);
	}
	return name;
}

/* An earlier capture cannot be made again, so no file that holds anything is replaced. */
static bool may_write(const char *path, char **argv, struct error *error)
{
	name_list words = { .items = argv };
	struct stat status;

	while (argv[words.count])
		words.count++;
	if (!named_output_check(path, &words, error))
		return false;
	return stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size ||
	       error_set(error, "%s: exists; name another file with -o", path);
}

static int explain_refusal(const struct request *request, const struct refusal *refusal)
{
	const struct route *route = request->event.route;
	const struct asked asked = { .source = route ? route->source->name : request->event.pmu,
				     .sink = route ? route->sink->name : NULL };
	struct outcome outcome = { 0 };

	check_acceptance(refusal, &asked, &outcome);
	return fail(*outcome.message ? outcome.message : outcome.reason);
}

static void report_route(const struct request *request, const struct recorder *recorder)
{
	const struct route *route = request->event.route;
	const struct device *user = recorder->bytes ? NULL : route_sysfs_user(request->topology, route);

	complain("%" PRIu64 " bytes of trace from CPU %d through %s are in %s", recorder->bytes, route->cpu,
		 route->sink->label, request->path);
	if (user)
		complain("busy: sysfs mode holds a part of the route; write 0 to the enable_source of %s",
			 user->name);
	else if (!recorder->bytes)
		complain("no trace arrived; 'csroute run route --cpu %d --sink %s' says why", route->cpu,
			 route->sink->id);
	else if (recorder->flags & LOSS_FLAGS || recorder->lost_records)
		complain("the sink filled, so the trace has gaps; 'csroute decode' shows where");
}

static int report(const struct request *request, const struct recorder *recorder, int wait_status)
{
	if (request->event.route) {
		report_route(request, recorder);
	} else {
		complain("%" PRIu64 " bytes from %s are in %s", recorder->bytes, request->event.pmu,
			 request->path);
		if (recorder->flags & PERF_AUX_FLAG_TRUNCATED || recorder->lost_records)
			complain("the buffer filled, so the data has gaps");
	}
	if (WIFSIGNALED(wait_status))
		complain("%s died: %s", request->argv[0], strsignal(WTERMSIG(wait_status)));
	else if (wait_status)
		complain("%s ended with status %d", request->argv[0], WEXITSTATUS(wait_status));
	return recorder->bytes && !wait_status ? STATUS_OK : STATUS_FAILED;
}

struct ending {
	int wait_status, exec_errno;
};

static struct ending run_into(struct perf_writer *writer, struct tracee *tracee, struct recorder *recorder)
{
	perf_writer_set_extras(writer, &recorder->extras);
	perf_writer_add_event(writer, recorder->id);
	perf_writer_keep_vdso(writer);

	int wait_status = tracee_run(tracee, recorder, writer);

	return (struct ending){ wait_status, errno };
}

/* These two give false and errno if the file could not be written. */

static bool write_route(struct request *request, int fd, struct tracee *tracee, struct recorder *recorder,
			const struct perf_event_attr *attr, struct ending *ending)
{
	struct etm_capture capture = etm_capture_open(fd, attr, &(route_list){ &request->event.route, 1, 1 });

	/* The trace itself says which thread ran. */
	recorder->tid = 0;
	*ending = run_into(capture.writer, tracee, recorder);
	etm_capture_learn_ids(&capture, recorder);
	return etm_capture_close(&capture);
}

static bool write_without_route(struct request *request, int fd, struct tracee *tracee,
				struct recorder *recorder, const struct perf_event_attr *attr,
				struct ending *ending)
{
	const struct source *source = request->source;
	struct perf_writer *writer = perf_writer_open(fd, source->capture_kind, request->event.pmu, attr,
						      source->auxtrace_info_words);

	/* No exec starts such an event. */
	if (request->event.follows_no_task)
		recorder_enable(recorder);
	*ending = run_into(writer, tracee, recorder);
	return perf_writer_close(writer, (const uint64_t[]){ attr->type, 0 }, cpu_midr(request->event.cpu));
}

static int trace_into(struct request *request, struct tracee *tracee, struct recorder *recorder,
		      const struct perf_event_attr *attr)
{
	struct named_output output;
	struct error error;

	request->path = request->path ?: free_name();
	if (!named_output_open(&output, request->path, FOR_OWNER, NULL, &error)) {
		tracee_cancel(tracee);
		return complain("%s", error.text);
	}

	struct ending ending;
	bool written = (request->event.route ? write_route : write_without_route)(request, output.fd, tracee,
										  recorder, attr, &ending);

	if (!written)
		complain("%s: %m", request->path);
	else if (ending.wait_status < 0)
		complain("%s: %s", request->argv[0], strerror(ending.exec_errno));
	if (!written || ending.wait_status < 0) {
		named_output_abandon(&output);
		return written ? STATUS_USAGE : STATUS_FAILED;
	}
	if (!named_output_commit(&output, &error))
		return fail(error.text);
	if (device_read_failure())
		return fail(device_read_failure());
	return report(request, recorder, ending.wait_status);
}

static struct recorder_setup setup_for(const struct event_choice *event, const struct tracee *tracee)
{
	struct recorder_setup setup = tracee_setup(tracee, event->cpu);

	if (event->follows_no_task) {
		setup = (struct recorder_setup){ .attr.sample_period = 1,
						 .pid = -1,
						 .cpu = event->event_cpu,
						 .aux_size = event->aux_size,
						 .wakes_at_half = true };
		perf_writer_prepare(&setup.attr);
	}
	setup.attr.sample_period = event->period ?: setup.attr.sample_period;
	return setup;
}

static int trace(struct request *request)
{
	struct tracee tracee;
	struct refusal *refusal = NULL;
	struct error error;

	if (!tracee_prepare(&tracee, request->argv, request->event.cpu, &error))
		return fail(error.text);

	struct recorder_setup setup = setup_for(&request->event, &tracee);
	bool configured = pmu_configure_all(request->event.pmu, request->event.terms, &setup.attr,
					    &setup.extras, &error);
	struct recorder *recorder = configured ? recorder_open(&setup, &refusal) : NULL;

	if (!recorder) {
		tracee_cancel(&tracee);
		if (configured)
			return explain_refusal(request, refusal);
		return request->wanted.terms ? complain("--terms: %s", error.text) : fail(error.text);
	}

	int status = trace_into(request, &tracee, recorder, &setup.attr);

	recorder_close(recorder);
	return status;
}

static int trace_and_restore(struct request *request)
{
	const route_list routes = { &request->event.route, request->event.route != NULL, 1 };
	struct error error;

	if (geteuid() == 0 && !undo_all(&error))
		complain("%s", error.text);

	int status = undo_begin_tracing(&routes, &error) ? trace(request) : fail(error.text);

	return undo_end_tracing(&error) ? status : fail(error.text);
}

static int record_on(struct request *request)
{
	struct error error;
	struct topology *topology = kernel_is_supported(&error) ? topology_from_sysfs("/sys", &error) : NULL;
	int status;

	request->topology = topology;
	if (topology && !request->source->has_pmu(topology)) {
		complain("this machine has no %s PMU; 'csroute doctor' says why", request->source->name);
		status = STATUS_SKIPPED;
	} else if (!topology || !choose_event(request, &error)) {
		status = complain("%s", error.text);
	} else {
		machine_lock();
		status = trace_and_restore(request);
	}
	topology_free(topology);
	return status;
}

static int record_main(int argc, char **argv)
{
	static const struct option options[] = {
		{ "cpu", required_argument, NULL, 'c' },    { "sink", required_argument, NULL, 's' },
		{ "spe", no_argument, NULL, 'S' },          { "ptt", required_argument, NULL, 'P' },
		{ "terms", required_argument, NULL, 't' },  { "period", required_argument, NULL, 'p' },
		{ "output", required_argument, NULL, 'o' }, { 0 },
	};
	struct request request = { .source = &etm_source, .wanted.cpu = -1 };
	struct event_request *wanted = &request.wanted;
	bool spe = false;
	const char *path = NULL, *period = NULL;
	struct error error;
	uint64_t cpu;

	for (int option; (option = command_next_option(argc, argv, "+o:", options)) != -1;) {
		if (option == 's')
			wanted->sink = optarg;
		else if (option == 'o')
			path = optarg;
		else if (option == 'S')
			spe = true;
		else if (option == 'P')
			wanted->address = optarg;
		else if (option == 't')
			wanted->terms = optarg;
		else if (option == 'p')
			period = optarg;
		else if (text_to_number(optarg, &cpu) && cpu < MAX_CPUS)
			wanted->cpu = cpu;
		else
			return complain("--cpu '%s' is not the number of one CPU below %d", optarg, MAX_CPUS);
	}
	if (!!wanted->sink + spe + !!wanted->address > 1)
		return complain("give only one of --sink, --spe and --ptt");
	if (spe || wanted->address)
		request.source = spe ? &spe_source : &ptt_source;
	if ((wanted->terms && request.source == &etm_source) || (period && !spe))
		return complain("--terms goes with --spe or --ptt, and --period with --spe");
	if (period && !(text_to_number(period, &wanted->period) && wanted->period >= LEAST_PERIOD &&
			wanted->period <= UINT32_MAX))
		return complain("--period '%s' is not a number from %d to %u", period, LEAST_PERIOD,
				UINT32_MAX);
	if (optind == argc)
		return complain("record needs a command to trace; see 'csroute record --help'");
	request.argv = argv + optind;
	if (path && !may_write(path, request.argv, &error))
		return complain("%s", error.text);
	request.path = path ? xstrdup(path) : NULL;

	int status = record_on(&request);

	free(request.path);
	free(request.event.terms);
	return status;
}

static const struct command command = {
	.name = "record",
	.position = 5,
	.purpose = "Trace a command through one route, SPE or PTT into a perf.data",
	.usage = "[--cpu N] [--sink DEVICE | --spe | --ptt ADDRESS] [-o FILE] -- COMMAND...",
	.options =
		"  --cpu N        pin the command there; by default to the first CPU that reaches the sink\n"
		"  --sink DEVICE  by name or id; by default the CPU's default sink\n"
		"  --spe          sample it with SPE\n"
		"  --period N     operations between SPE samples; by default 4096\n"
		"  --ptt ADDRESS  trace the PCIe traffic of this root port or function while it runs\n"
		"  --terms TERMS  for SPE or PTT, as perf takes them: load_filter=1,min_latency=50\n"
		"  -o FILE        a new file, a device or a FIFO; by default perf.data or a free "
		"perf-N.data\n",
	.main = record_main,
};
REGISTER_COMMAND(command);
