// SPDX-License-Identifier: GPL-2.0-or-later
/* How large a trial is, and what the evidence says about it before it runs. */
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "harness/machine/devices.h"
#include "harness/machine/limits.h"
#include "harness/record/recorder.h"
#include "harness/record/trial.h"
#include "harness/workload/image.h"

#define SHARED_SINK_AUX_SIZE (128 << 10)
/* On some cores, an erratum's workaround costs a page at every context switch. */
#define TRBE_AUX_PAGES 128
#define SPANNED_TRBE_PAGES 64
#define CALIBRATION_STEPS 1024
/* The seed adds up to this many steps, so that no one length is favoured or avoided. */
#define SPARE_STEPS 32

struct trial trial_for(const struct test *test)
{
	bool own_buffer = test->route->sink->kind == KIND_TRBE;
	struct trial trial = {
		.label = MAIN_TRIAL,
		.test = test,
		.sink = test->route->sink,
		.workload = { .seed = test->seed, .pace = test->pace },
		.aux_size = own_buffer ? (size_t)TRBE_AUX_PAGES * getpagesize() << test->shrink
				       : SHARED_SINK_AUX_SIZE,
	};

	trial_fit(&trial, LEAST_STEPS + test->seed % SPARE_STEPS, STEP_BYTES);
	return trial;
}

size_t trial_capacity(const struct trial *trial)
{
	return sink_capacity(trial->test->route->sink, recorder_round_size(trial->aux_size));
}

bool trial_is_allowed(const struct trial *trial)
{
	const struct topology *topology = trial->test->topology;

	if (trial->binding == BIND_TASK)
		return limits_allow_session(topology, -1, trial->sink);
	vec_for(route, &trial->routes)
		if (!limits_allow_session(topology, (*route)->cpu, trial->sink))
			return false;
	return limits_allow_session(topology, trial->test->route->cpu, trial->sink);
}

void trial_span_sink(struct trial *trial)
{
	trial->binding = BIND_CPU;
	trial->filters_to_workload = true;
	trial->workload.bursts = 1;
	if (trial->test->route->sink->kind == KIND_TRBE)
		trial->aux_size = (size_t)SPANNED_TRBE_PAGES * getpagesize();
	else if (trial_capacity(trial) > trial->aux_size)
		trial->aux_size = recorder_round_size(trial_capacity(trial));
}

void trial_fit(struct trial *trial, unsigned steps, unsigned step_bytes)
{
	size_t capacity = trial_capacity(trial),
	       room = capacity < trial->aux_size ? capacity : trial->aux_size;
	size_t fitting = room / step_bytes < steps ? room / step_bytes : steps;

	/* A TRBE is not emptied between bursts, so it gets a larger buffer instead. */
	if (trial->test->route->sink->kind != KIND_TRBE)
		fitting >>= trial->test->shrink;
	trial->workload.steps = fitting ?: 1;
	trial->workload.bursts = (steps + trial->workload.steps - 1) / trial->workload.steps;
}

void trial_fit_session(struct trial *trial, unsigned bursts)
{
	trial_fit(trial, LEAST_STEPS, STEP_BYTES * bursts);
	trial->workload.bursts = bursts;
	trial->binding = BIND_CPU;
	trial->stays_enabled = true;
}

unsigned trial_calibrate(const struct trial *trial, size_t bytes, struct evidence *evidence)
{
	struct trial probe = *trial;

	probe.label = "calibration";
	probe.snapshot = probe.wakes_at_half = false;
	probe.before_burst = probe.after_burst = NULL;
	probe.aux_size = trial_for(trial->test).aux_size;
	trial_fit(&probe, CALIBRATION_STEPS, STEP_BYTES);
	/* A long burst wastes less on synchronisation than short ones, so measure twice and go by the larger.
	 */
	for (int round = 0;; round++) {
		uint64_t steps = (uint64_t)probe.workload.steps * probe.workload.bursts;
		struct trial_facts *facts = trial_run(&probe, evidence);
		uint64_t measured = facts->bytes;

		facts->precedes = xstrdup(trial->label);
		facts->is_calibration = true;
		/* With next to no trace there is nothing to go by, and the judge will say so. */
		if (measured < steps)
			return LEAST_STEPS;
		if (round == 1 || probe.workload.bursts == 1)
			return bytes * steps / measured ?: 1;
		trial_fit(&probe, CALIBRATION_STEPS, 2 * measured / steps);
	}
}

int trial_image(struct evidence *evidence)
{
	/* The tests of one process share the file, so that the kernel need not fill new pages for each. */
	static int shared = -1;
	int fd = evidence_file(evidence, WORKLOAD_FILE);

	if (fd >= 0)
		return fd;
	if (shared >= 0)
		return evidence_share_file(evidence, WORKLOAD_FILE, shared);
	fd = evidence_add_bytes(evidence, WORKLOAD_FILE, workload_image, workload_image_end - workload_image);
	if (!evidence_is_abandoned(evidence))
		shared = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	return fd;
}

void trial_map_workload(struct perf_writer *writer, const struct perf_origin *origin)
{
	perf_writer_program(writer, origin, WORKLOAD_FILE, WORKLOAD_BASE, WORKLOAD_SPAN);
}

static char *perf_breakpoint(uint64_t address, const char *action)
{
	return address ? xasprintf(",mem:%#" PRIx64 "/4:x/aux-action=%s,period=1/u", address, action)
		       : xstrdup("");
}

static char *perf_command(const struct trial *trial, uint64_t seed)
{
	const struct workload *workload = &trial->workload;
	const char *options = trial->terms ?: "";
	autofree char *terms = xasprintf("%s%s%s", options, *options && trial->resumes_at ? "," : "",
					 trial->resumes_at ? "aux-action=start-paused" : "");
	autofree char *resume = perf_breakpoint(trial->resumes_at, "resume"),
		      *pause = perf_breakpoint(trial->pauses_at, "pause");
	int cpu = trial->test->route->cpu;
	autofree char *sink = trial->sink ? xasprintf("@%s%s", trial->sink->name, *terms ? "," : "") : NULL;
	autofree char *event =
		xasprintf("cs_etm/%s%s/%s%s%s%s", sink ?: "", terms, trial->without_user ? "" : "u",
			  trial->with_kernel ? "k" : "", resume, pause);
	autofree char *quoted = text_shell_word(event);
	autofree char *mode = trial->binding == BIND_CPU ? xasprintf("-C %d", cpu) : xstrdup("--per-thread");

	return xasprintf("taskset -c %d perf record -o again.data -e %s %s%s -- ./" WORKLOAD_FILE " %" PRIu64
			 " %u %u %u",
			 cpu, quoted, mode, trial->snapshot ? " --snapshot=e" : "", seed, workload->steps,
			 workload->bursts, workload->pace);
}

static struct route_facts describe_route(const struct trial *trial, const struct route *route, uint64_t seed)
{
	return (struct route_facts){ .cpu = route->cpu,
				     .source = xstrdup(route->source->name),
				     .sink = xstrdup((trial->sink ?: route->sink)->name),
				     .seed = (long long)seed };
}

static char *file_for(const char *label)
{
	return strcmp(label, MAIN_TRIAL) == 0 ? xstrdup("perf.data") : xasprintf("%s.perf.data", label);
}

/* No recording is thrown away, since it may hold the one sign of a fault that comes and goes. */
static void set_aside(struct evidence *evidence, const char *label)
{
	struct trial_facts *earlier = evidence_trial(evidence, label);

	if (!earlier)
		return;

	autofree char *old_label = earlier->label, *old_file = earlier->file;

	earlier->label = xasprintf("%s-%zu", label, evidence->trials.count);
	earlier->file = file_for(earlier->label);
	earlier->precedes = earlier->precedes ?: xstrdup(old_label);
	evidence_rename_file(evidence, old_file, earlier->file);
}

struct trial_facts *trial_describe(const struct trial *trial, struct evidence *evidence)
{
	const struct workload *workload = &trial->workload;
	struct trial_facts *facts = xcalloc(1, sizeof(*facts));
	/* Each trial and each of its routes gets a path of its own, so stale trace cannot pass for it. */
	uint64_t seed = workload->seed ^ evidence->trials.count * MAX_CPUS;

	*facts = (struct trial_facts){
		.label = xstrdup(trial->label),
		.file = file_for(trial->label),
		.binding = trial->binding,
		.sink_named = trial->sink,
		.with_kernel = trial->with_kernel,
		.snapshot = trial->snapshot,
		.capacity = (long long)trial_capacity(trial),
		.workload = { WORKLOAD_VERSION, workload->steps, workload->bursts, workload->pace },
	};
	for (size_t i = 0; i < trial->routes.count; i++)
		vec_push(&facts->routes, describe_route(trial, trial->routes.items[i], seed ^ i));
	if (!trial->routes.count)
		vec_push(&facts->routes, describe_route(trial, trial->test->route, seed));
	set_aside(evidence, trial->label);
	vec_push(&evidence->trials, facts);
	if (strcmp(trial->label, MAIN_TRIAL) == 0 || !evidence->repeat.perf) {
		free(evidence->repeat.perf);
		evidence->repeat.perf = perf_command(trial, seed);
	}
	trial_image(evidence);
	if (!trial_is_allowed(trial))
		evidence_leave_out(evidence, "the kernel would power up a device that --exclude rules out");
	if (trial->binding == BIND_TASK &&
	    !route_gets_thread_trace_id(trial->test->topology, trial->test->route))
		evidence_not_applicable(evidence, "earlier CPUs take all the sink's trace IDs");
	vec_for(route, &facts->routes)
		if (topology_search_would_loop(trial->test->topology,
					       trial->binding == BIND_TASK ? -1 : route->cpu, trial->sink))
			evidence_skip(evidence,
				      "the kernel would crash in the graph's loop; see csroute doctor");
	return facts;
}
