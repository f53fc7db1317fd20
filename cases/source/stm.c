// SPDX-License-Identifier: GPL-2.0-or-later
/* The STM has no perf mode, so its sink is enabled through sysfs and read through /dev. */
#include <assert.h>
#include <errno.h>

#include "harness/harness.h"

#define ALONE "alone"
#define DUMP_FILE "sink.bin"
#define MOST_CPUS 2

static route_list cpu_routes(const struct test *test)
{
	route_list routes = { 0 };

	vec_for(route, test->usable)
		if ((*route)->sink == test->sink && routes.count < MOST_CPUS)
			vec_push(&routes, *route);
	return routes;
}

static bool applies(const struct test *test)
{
	route_list routes = cpu_routes(test);
	bool has_cpu_routes = routes.count;

	vec_free(&routes);
	return has_cpu_routes || test_is_variant(test, ALONE);
}

static void write_first_third(void *context)
{
	struct stm_writer *writer = context;

	stm_writer_open(writer);
	stm_writer_write(writer, writer->facts->messages / 3);
}

static void write_second_third(void *context)
{
	struct stm_writer *writer = context;

	stm_writer_write(writer, writer->facts->messages * 2 / 3);
}

static void write_the_rest(void *context)
{
	struct stm_writer *writer = context;

	stm_writer_write(writer, writer->facts->messages);
	stm_writer_close(writer);
}

static void record_alone(const struct test *test, struct stm_writer *writer, struct evidence *evidence)
{
	size_t size;

	write_first_third(writer);
	write_the_rest(writer);

	autofree char *bytes = sysfs_read_sink(test->sink, 0, &size);

	if (bytes)
		evidence_add_bytes(evidence, DUMP_FILE, bytes, size);
	else if (errno == ENOENT)
		evidence_error(evidence, "/dev/%s: %m", test->sink->name);
	else
		writer->facts->read_errno = errno;
}

/* Each burst has all the messages: some before the CPUs' trace, some beside it and some after it. */
static void record_with_cpus(const struct test *test, struct stm_writer *writer, struct evidence *evidence)
{
	route_list routes = cpu_routes(test);
	struct test of_cpu = *test;

	assert(routes.count); /* see applies() */
	of_cpu.route = routes.items[0];

	struct trial trial = trial_for(&of_cpu);

	trial.routes = routes;
	trial.binding = BIND_CPU;
	trial.before_burst = write_first_third;
	trial.after_burst = write_the_rest;
	trial.context = writer;
	trial_fit(&trial, LEAST_STEPS, STEP_BYTES * routes.count);
	vec_for(route, &routes)
		if (!device_number((*route)->source, "nr_addr_cmp"))
			evidence_not_applicable(evidence, "the tracer has no address comparators");
		else if (!evidence_is_abandoned(evidence) && sysfs_reset_tracer((*route)->source, evidence))
			sysfs_keep_to_workload((*route)->source, evidence);
	if (!evidence_is_abandoned(evidence) &&
	    sysfs_trial_follow(&trial, &(struct sysfs_plan){ .during_workload = write_second_third },
			       evidence))
		evidence_trial(evidence, MAIN_TRIAL)->other_trace_id = writer->facts->trace_id;
	vec_free(&routes);
}

/* An STM may take each CPU for another master. The last is the least likely to have a workload. */
static bool stay_on_last_cpu(struct evidence *evidence)
{
	struct cpus allowed = process_cpuset();
	int last = -1;

	for (int cpu = -1; (cpu = cpus_next(&allowed, cpu)) >= 0;)
		last = cpu;
	return process_pin(0, last) || evidence_error(evidence, "cannot run on CPU %d: %m", last);
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct stm_writer writer;

	if (!stay_on_last_cpu(evidence) || !sysfs_is_idle(test->topology, evidence) ||
	    !stm_writer_prepare(&writer, test, evidence) ||
	    !device_set(test->sink, "enable_sink", "1", evidence))
		return;
	if (test_is_variant(test, ALONE))
		record_alone(test, &writer, evidence);
	else
		record_with_cpus(test, &writer, evidence);
}

static void judge_alone(const struct evidence *evidence, struct outcome *outcome)
{
	const struct stm_facts *facts = stm_facts_of(evidence);
	size_t size;
	autofree char *bytes = evidence_read(evidence, DUMP_FILE, &size);

	if (facts->read_errno)
		outcome_fail(outcome, STAGE_DATA, "cannot read /dev/%s: %s", evidence->sink,
			     strerror((int)facts->read_errno));
	else if (!bytes)
		outcome_error(outcome, STAGE_EVIDENCE, "the evidence lacks " DUMP_FILE);
	else
		messages_check(
			&(struct fragment){ .bytes = (uint8_t *)bytes, .size = size, .formatted = true },
			facts, evidence->seed, outcome);
}

static void judge_with_cpus(const struct evidence *evidence, struct outcome *outcome)
{
	struct recording recording;

	if (recording_open(&recording, evidence, MAIN_TRIAL, outcome) && recording.capture) {
		/* A sink that wrapped has lost messages too, which judging the CPUs' trace reports. */
		vec_for(fragment, &recording.capture->fragments)
			if (outcome_is_open(outcome) && !fragment_reports_loss(fragment))
				messages_check(fragment, stm_facts_of(evidence), evidence->seed, outcome);
	}
	if (outcome_is_open(outcome) && !judge_trial(evidence, &(struct trace_spec){ 0 }, outcome) &&
	    !cpus_count(&outcome->failing_cpus))
		vec_for(route, &recording.facts->routes)
			cpus_add(&outcome->failing_cpus, route->cpu);
	recording_close(&recording);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct stm_facts *facts = stm_facts_of(evidence);

	if (facts->refused)
		outcome_fail(outcome, STAGE_START, "the driver refused %s", facts->refused);
	else if (evidence_is_variant(evidence, ALONE))
		judge_alone(evidence, outcome);
	else
		judge_with_cpus(evidence, outcome);
}

/* A default run keeps to perf sessions, unless the board has no CPU to trace, or TPDMs that need sysfs
 * anyway. */
static bool is_default_on(const struct topology *topology)
{
	vec_for(device, &topology->devices)
		if (kind_is_tpdm((*device)->kind))
			return true;
	return topology_needs_no_tracer(topology);
}

static const struct test_case stm = {
	.name = "stm",
	.purpose = "messages written to an STM arrive byte for byte on their channels, also while CPUs trace",
	.phase = PHASE_DEVICES,
	.is_default_on = is_default_on,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_SYSFS_SESSION | ACTION_STM_MESSAGES,
	.over = &each_stm_route,
	.effort = 10,
	.variants = VARIANTS(ALONE, "with-cpus"),
	.applies = applies,
	.lacking = "no STM reaches a sink",
	.skips_only_by_name = true,
	.plainness = PLAIN_ONLY,
	.plain_variant = ALONE,
	.facts = &stm_facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(stm);
