// SPDX-License-Identifier: GPL-2.0-or-later
/* Another CPU holds the sink, or an ETF on the way to it. Our recording must fail cleanly, and work
 * afterwards. */
#include <pthread.h>

#include "harness/harness.h"

#define REFUSED_TRIAL "refused"
#define HOLDER_TRIAL "holder"

struct busy_facts {
	bool cti_left_enabled;
};

CASE_FACTS(struct busy_facts, FACT(struct busy_facts, cti_left_enabled, .optional = true));

struct intrusion {
	struct trial trial;
	struct evidence *evidence;
};

static const struct device *etf_on_the_way(const struct route *route)
{
	vec_for(link, &route->links)
		if ((*link)->from->class == CLASS_LINKSINK)
			return (*link)->from;
	return NULL;
}

/* With another CPU, since a busy tracer would be refused before the sink is asked. */
static const struct route *holding_route(const struct test *test)
{
	const struct device *held =
		test_is_variant(test, "upstream") ? etf_on_the_way(test->route) : test->sink;

	vec_for(peer, test->usable)
		if (held && (*peer)->sink == test->sink && (*peer)->cpu != test->cpu)
			vec_for(route, &test->topology->routes)
				if (route->cpu == (*peer)->cpu && route->sink == held && route->recordable)
					return route;
	return NULL;
}

static bool applies(const struct test *test)
{
	return holding_route(test);
}

static unsigned more_actions(const struct test *test)
{
	return (test_is_variant(test, "perf") ? 0 : ACTION_SYSFS_SESSION) |
	       (test_is_variant(test, "upstream") ? 0 : ACTION_SINK_IN_USE);
}

static void *intrude(void *context)
{
	struct intrusion *intrusion = context;

	trial_run(&intrusion->trial, intrusion->evidence);
	return NULL;
}

/* A sink belongs to the thread that opened the event. */
static void intrude_from_another_thread(void *intrusion)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, intrude, intrusion) == 0)
		pthread_join(thread, NULL);
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct intrusion intrusion = { trial_for(test), evidence };
	const struct route *held = holding_route(test);
	unsigned ctis_before = ctis_enabled(test->topology);

	intrusion.trial.label = REFUSED_TRIAL;
	intrusion.trial.workload.bursts = 1;
	if (test_is_variant(test, "perf")) {
		/* Events on a CPU and on a task cannot coexist, whatever their sinks. */
		intrusion.trial.binding = BIND_CPU;
		intrusion.trial.filters_to_workload = true;

		struct trial holder = intrusion.trial;

		holder.label = HOLDER_TRIAL;
		holder.routes = (route_list){ &held, 1, 1 };
		holder.after_burst = intrude_from_another_thread;
		holder.context = &intrusion;
		trial_run(&holder, evidence);
	} else if (sysfs_is_idle(test->topology, evidence) && sysfs_hold(held, evidence)) {
		intrude(&intrusion);
	}
	if (sysfs_release(evidence) &&
	    exercise_catu_is_idle(&(struct occasion){ .test = test, .moment = MOMENT_AFTER_REFUSAL },
				  evidence))
		trial_record_plain(test, evidence);
	facts_of(evidence)->cti_left_enabled = ctis_enabled(test->topology) > ctis_before;
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	bool by_perf = evidence_is_variant(evidence, "perf"),
	     upstream = evidence_is_variant(evidence, "upstream");
	struct recording refused;

	if (evidence->observations.count)
		judge_what_is_left(evidence, STAGE_BUSY, outcome);
	else
		judge_plain(evidence, outcome);
	if (by_perf)
		judge_trial(evidence, &(struct trace_spec){ .label = HOLDER_TRIAL }, outcome);
	if (recording_open(&refused, evidence, REFUSED_TRIAL, outcome)) {
		long long bytes = refused.facts->bytes;

		if (!refused.capture)
			check_delivery(&refused, outcome);
		else if (bytes)
			outcome_fail(outcome, STAGE_BUSY,
				     "a second user got %lld bytes through a sink that was in use", bytes);
		else if (!upstream && !start_was_refused(&refused))
			outcome_fail(outcome, STAGE_BUSY,
				     "a second user got no trace, and no TRUNCATED record to say so");
		else if (!by_perf && !refused.facts->sysfs_user)
			outcome_fail(outcome, STAGE_BUSY,
				     "sysfs does not show its user, so a busy route looks like a dead one");
		else if (refused.facts->spun && start_was_refused(&refused))
			outcome_saw(outcome, (struct symptom){ .kind = SYMPTOM_REFUSED_TASK_SPUN },
				    STAGE_BUSY,
				    "a second user was refused over and over, and did not run until "
				    "csroute disabled its event");
		else if (!start_was_refused(&refused))
			outcome_saw(outcome, (struct symptom){ .kind = SYMPTOM_SILENT_BUSY_LINK }, STAGE_BUSY,
				    "a second user got no trace, and no TRUNCATED record to say so");
	}
	if (facts_of(evidence)->cti_left_enabled)
		outcome_saw(outcome, (struct symptom){ .kind = SYMPTOM_CTI_STILL_ENABLED }, STAGE_BUSY,
			    "a CTI is still enabled after both sessions have ended");
	recording_close(&refused);
}

static const struct test_case busy = {
	.name = "busy",
	.purpose = "a sink in use is refused cleanly, and works afterwards",
	.phase = PHASE_REFUSALS,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_DEVICE_FILES,
	.over = &each_sink,
	.variants = VARIANTS("sysfs", "perf", "upstream"),
	.applies = applies,
	.more_actions = more_actions,
	.lacking = "no two CPUs share a sink",
	.concerns = CONCERNS_SINK,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(busy);
