// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/installed_perf.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/machine/devices.h"
#include "harness/machine/tool.h"

#define RUN(evidence, name, ...) tool_run(evidence, name, (const char *const[]){ "perf", __VA_ARGS__, NULL })
#define VERSION_PREFIX "perf version "
#define CAPTURE_LIMIT (256 << 20)

bool installed_perf_can_decode(struct evidence *evidence)
{
	/* Some distributions install a script by that name, which fails unless a perf for this kernel is
	 * there. */
	if (RUN(evidence, "version", "version", "--build-options") != 0)
		return evidence_needs(evidence, "no perf");

	autofree char *features = evidence_tool_output(evidence, "version");
	const char *version = strstr(features, VERSION_PREFIX);

	if (version && !evidence->software.perf) {
		version += strlen(VERSION_PREFIX);
		evidence->software.perf = xasprintf("%.*s", (int)strcspn(version, "\n"), version);
	}
	return !strstr(features, "libopencsd: [ OFF") ||
	       evidence_needs(evidence, "perf was built without OpenCSD");
}

static void run_perf(const struct trial *trial, const struct trial_facts *facts, struct evidence *evidence)
{
	const struct workload *workload = &trial->workload;
	autofree char *event = xasprintf("cs_etm/@%s/u", trial->sink->name),
		      *seed = xasprintf("%lld", facts->routes.items[0].seed);
	autofree char *steps = xasprintf("%u", workload->steps), *bursts = xasprintf("%u", workload->bursts);
	autofree char *pace = xasprintf("%u", workload->pace);
	const char *program = "./" WORKLOAD_FILE;

	if (!installed_perf_can_decode(evidence) ||
	    RUN(evidence, "record", "record", "-B", "-N", "-e", event, "--per-thread", "--", program, seed,
		steps, bursts, pace) != 0 ||
	    RUN(evidence, "script", "script", "--itrace=b", "-F", "ip,addr") != 0)
		return;
	RUN(evidence, "branches", "report", "--stdio", "--itrace=b", "-F", "sample,sym");
	RUN(evidence, "instructions", "report", "--stdio", "--itrace=i1i", "-F", "sample,sym");
}

static void note_sink_used(const struct test *test, const struct evidence *evidence,
			   struct route_facts *route)
{
	autofree char *path = evidence_path(evidence, "perf.data");
	struct error ignored;
	struct capture *capture = capture_open(path, &ignored);

	if (!capture)
		return;
	vec_for(tracer, &capture->tracers)
		if (tracer->cpu == test->cpu && tracer->sink)
			route->sink_used =
				route->sink_used ?: sink_name(test->topology, test->sink, tracer->sink);
	capture_close(capture);
}

/* perf reads the program by its path, so it needs a real file. */
void installed_perf_run(const struct trial *trial, struct evidence *evidence)
{
	autofree char *folder = xasprintf("%s/csroute-XXXXXX", getenv("TMPDIR") ?: P_tmpdir), *capture = NULL;

	struct error error;
	size_t size;
	struct trial_facts *facts = trial_describe(trial, evidence);

	vec_for(device, &trial->test->topology->devices)
		if ((*device)->excluded && (*device)->class == CLASS_SOURCE && (*device)->cpu >= 0)
			evidence_leave_out(
				evidence,
				"perf would read the ID registers of a tracer that --exclude rules out");
	if (evidence_is_abandoned(evidence))
		return;

	autofree char *image = evidence_read(evidence, WORKLOAD_FILE, &size);
	int origin = open(".", O_PATH | O_CLOEXEC);

	if (!mkdtemp(folder) || chdir(folder) != 0) {
		evidence_error(evidence, "%s: %m", folder);
		return;
	}
	if (!file_replace(WORKLOAD_FILE, image, size, &error))
		evidence_error(evidence, "%s/%s", folder, error.text);
	else if (!evidence_is_abandoned(evidence) && chmod(WORKLOAD_FILE, 0755) == 0)
		run_perf(trial, facts, evidence);
	capture = file_read("perf.data", CAPTURE_LIMIT, &size, &error);
	if (capture)
		evidence_add_bytes(evidence, "perf.data", capture, size);
	note_sink_used(trial->test, evidence, facts->routes.items);
	unlink("perf.data");
	unlink(WORKLOAD_FILE);
	if (fchdir(origin) != 0)
		evidence_error(evidence, "cannot return to the working folder: %m");
	close(origin);
	rmdir(folder);
}
