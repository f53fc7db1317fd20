// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/exercise.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "harness/machine/devices.h"
#include "harness/machine/limits.h"
#include "harness/machine/pmu.h"
#include "harness/machine/undo.h"
#include "harness/record/sysfs_mode.h"

#define BRIEF_STEPS 16
/* A sink and a configuration are named by the hash of their names. No name is likely to have this one. */
#define NO_SUCH_HASH "0x1"

struct trial trial_brief(const struct test *test)
{
	struct trial trial = trial_for(test);

	trial.label = "brief";
	trial.workload.steps = BRIEF_STEPS;
	trial.workload.bursts = 1;
	return trial;
}

static const char *fate_of(const struct trial_facts *facts)
{
	return facts->refusal ? "refused" : facts->bytes ? "traced" : "not started";
}

static void observe_trial(const struct trial *trial, const char *expected, const char *what,
			  struct evidence *evidence)
{
	observe_text(evidence, expected, fate_of(trial_run(trial, evidence)), "a perf session %s, into %s",
		     what, trial->test->route->sink->label);
}

void exercise_release_buffer(const struct device *sink)
{
	size_t size;

	if (sink->kind == KIND_SMB)
		free(sysfs_read_sink(sink, 0, &size));
	else
		close(device_open(sink, O_RDONLY));
}

static bool leave_trace_in_sink(const struct route *route, struct evidence *evidence)
{
	return sysfs_hold(route, evidence) && sysfs_release(evidence);
}

void exercise_sessions(const struct test *test, struct evidence *evidence)
{
	autofree char *configuration = attribute_text(PMU_FOLDER "/" ETM_PMU "/events/autofdo");
	struct trial trial = trial_brief(test), configured = trial;

	configured.terms = configuration;
	/* Its two counters switch the trace on and off, so it may well hold nothing of the workload. */
	if (configuration && device_number(test->route->source, "nr_cntr") >= 2)
		observe_text(evidence, "accepted",
			     trial_run(&configured, evidence)->refusal ? "refused" : "accepted",
			     "a perf session with the configuration autofdo");
	trial.binding = BIND_TASK;
	if (route_gets_thread_trace_id(test->topology, test->route) && trial_is_allowed(&trial))
		observe_trial(&trial, "traced", "on a thread", evidence);
	trial.binding = BIND_CPU;
	observe_trial(&trial, "traced", "on a CPU", evidence);
	if (route_has_sysfs_mode(test->route) && leave_trace_in_sink(test->route, evidence))
		exercise_release_buffer(test->route->sink);
}

static void refuse_bad_requests(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_brief(test);

	trial.terms = "sinkid=" NO_SUCH_HASH;
	trial.sink = NULL;
	/* Linux 6.12 takes the default sink for one that it does not know, so only the clean-up counts. */
	if (trial_is_allowed(&trial))
		trial_run(&trial, evidence);

	trial = trial_brief(test);
	trial.terms = "configid=" NO_SUCH_HASH;
	if (path_exists(PMU_FOLDER "/" ETM_PMU "/format/configid"))
		observe_trial(&trial, "refused", "with a configuration that does not exist", evidence);

	trial = trial_brief(test);
	trial.filter = "filter 0x1000/0x100@,start 0x1200@";
	observe_trial(&trial, "refused", "with both a range and a start address", evidence);
	trial.filter = "start 0x1000/0x100@";
	observe_trial(&trial, "refused", "with a range as its start address", evidence);
}

void exercise_source_refusals(const struct test *test, struct evidence *evidence)
{
	autofree char *usual = attribute_text(PMU_FOLDER "/" ETM_PMU "/format/contextid"),
		      *of_el1 = attribute_text(PMU_FOLDER "/" ETM_PMU "/format/contextid1");
	struct trial trial = trial_brief(test);

	trial.terms = "contextid2";
	if (usual && of_el1 && strcmp(usual, of_el1) == 0)
		observe_trial(&trial, "not started", "that asks a kernel at EL1 for CONTEXTIDR_EL2",
			      evidence);
	trial.terms = NULL;
	vec_for(other, &test->topology->routes) {
		if (other->cpu != test->route->cpu || !other->recordable || !route_has_sysfs_mode(other) ||
		    other == test->route || !limits_allow_route(other) ||
		    (route_crosses(other, test->route->sink) &&
		     device_has_helper(test->topology, test->route->sink)))
			continue;
		if (sysfs_hold(other, evidence))
			observe_trial(&trial, "not started", "on a tracer that sysfs mode holds", evidence);
		sysfs_release(evidence);
		exercise_release_buffer(other->sink);
		return;
	}
}

static bool observe_sysfs_start(const struct route *route, int expected, const char *when,
				struct evidence *evidence)
{
	int errnum = device_write(route->source, "enable_source", "1");

	observe_errno(evidence, expected, errnum, "enabling %s for %s %s", route->source->label,
		      route->sink->label, when);
	if (!errnum)
		device_write(route->source, "enable_source", "0");
	return errnum == expected;
}

/* A TMC that is being read refuses to be enabled, as the sink or as a link after the sink is enabled. */
static void refuse_at_reader(const struct test *test, const struct route *being_read,
			     struct evidence *evidence)
{
	const struct device *tmc = being_read->sink;

	if (!device_has(tmc, "mgmt/rsz") || !leave_trace_in_sink(being_read, evidence))
		return;

	int reader = device_open(tmc, O_RDONLY), second = device_open(tmc, O_RDONLY),
	    refusal = second < 0 ? errno : 0;
	autofree char *when = xasprintf("while %s is being read", tmc->label);
	struct trial trial = trial_brief(test);

	observe_errno(evidence, EBUSY, refusal, "a second open of /dev/%s", tmc->name);
	if (device_set(test->route->sink, "enable_sink", "1", evidence))
		observe_sysfs_start(test->route, EBUSY, when, evidence);
	sysfs_release(evidence);
	/* An ETR has another buffer for perf. */
	if (tmc->kind != KIND_ETR)
		observe_trial(&trial, "not started", when, evidence);
	close(second);
	close(reader);
}

struct intrusion {
	const struct route *route;
	struct evidence *evidence;
};

static void start_through_sysfs(void *context)
{
	struct intrusion *intrusion = context;

	observe_sysfs_start(intrusion->route, EBUSY, "while perf uses both", intrusion->evidence);
}

void exercise_sink_in_use(const struct test *test, struct evidence *evidence)
{
	struct intrusion intrusion = { test->route, evidence };
	struct trial trial = trial_brief(test);

	trial.binding = BIND_CPU;
	trial.filters_to_workload = true;
	trial.before_burst = start_through_sysfs;
	trial.context = &intrusion;
	/* Without a buffer from an earlier session, an ETF would keep a freed one. */
	if (leave_trace_in_sink(test->route, evidence) &&
	    device_set(test->route->sink, "enable_sink", "1", evidence))
		observe_trial(&trial, "traced", "that sysfs mode tried to interrupt", evidence);
	sysfs_release(evidence);
	exercise_release_buffer(test->route->sink);
}

static bool ends_on_route(const struct test *test, const struct route *other, bool with_helper)
{
	return other->cpu == test->route->cpu && other->recordable &&
	       route_crosses(test->route, other->sink) &&
	       device_has_helper(test->topology, other->sink) == with_helper;
}

static void refuse_at_readers(const struct test *test, bool with_helper, struct evidence *evidence)
{
	vec_for(other, &test->topology->routes)
		if (ends_on_route(test, other, with_helper))
			refuse_at_reader(test, other, evidence);
	exercise_release_buffer(test->route->sink);
}

bool exercise_has_helped_reader(const struct test *test)
{
	vec_for(other, &test->topology->routes)
		if (ends_on_route(test, other, true) && device_has(other->sink, "mgmt/rsz"))
			return true;
	return false;
}

void exercise_helped_readers(const struct test *test, struct evidence *evidence)
{
	refuse_at_readers(test, true, evidence);
}

bool exercise_sysfs_still_starts(const struct occasion *occasion, struct evidence *evidence)
{
	const struct route *route = occasion->test->route;

	if (!sysfs_make_plain(route->source, evidence) ||
	    !device_set(route->sink, "enable_sink", "1", evidence))
		return false;

	bool starts = observe_sysfs_start(route, 0, occasion_words(occasion), evidence);
	struct observation_key *key =
		observation_set_key(evidence, OBSERVED_START, route->sink->id, occasion->moment);

	vec_for(device, &occasion->test->topology->devices)
		if (!starts && route_place_of(route, *device))
			occasion_add_device(occasion, *device, NULL, key);
	exercise_release_buffer(route->sink);
	return sysfs_release(evidence) && starts;
}

bool exercise_catu_is_idle(const struct occasion *occasion, struct evidence *evidence)
{
	const struct device *sink = occasion->test->route->sink;

	for (size_t i = 0; i < sink->outputs.count; i++) {
		const struct device *catu = sink->outputs.items[i].to;

		if (catu->kind != KIND_CATU)
			continue;

		bool idle = observe_file(evidence, catu, "mgmt/control", "0x0", "with no session running");

		occasion_add_device(
			occasion, catu, NULL,
			observation_set_key(evidence, OBSERVED_HELPER_ENABLED, catu->id, occasion->moment));
		return idle;
	}
	return true;
}

void exercise_refusals(const struct test *test, struct evidence *evidence)
{
	refuse_bad_requests(test, evidence);
	if (!device_has_helper(test->topology, test->route->source))
		exercise_source_refusals(test, evidence);
	/* The kernel's search for an enabled sink would overflow its stack in the loop. */
	if (!test->route->source->reaches_loop)
		observe_sysfs_start(test->route, EINVAL, "while no sink is enabled", evidence);
	if (!route_has_sysfs_mode(test->route))
		return;
	refuse_at_readers(test, false, evidence);
	if (!device_has_helper(test->topology, test->route->sink))
		exercise_sink_in_use(test, evidence);
}
