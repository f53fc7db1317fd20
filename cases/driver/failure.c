// SPDX-License-Identifier: GPL-2.0-or-later
/* One operation during which an injector makes one call fail. The drivers may refuse, or make do without. */
#include <errno.h>
#include <unistd.h>

#include "harness/harness.h"

#define EVENTS_FOLDER PMU_FOLDER "/" ETM_PMU "/events"
#define IDLE_MICROSECONDS 30000
#define SPE_AUX_SIZE (64 << 10)

/* A test's unit. */
struct injection {
	const struct operation *operation;
	char *name; /* of the operation on its target, such as perf.20070000-etr */
	char *failure;
	const void *target; /* the module's name, the SPE, or a source other than the route's */
	bool counts_memory;
};

/* From before the first test, which like every other starts as a copy of the process that has read this. */
static struct driver_memory first_memory;

struct operation {
	const char *name;
	/* Does the deed, with the injector armed. NULL to idle in the middle of a session. */
	void (*provoke)(const struct test *test, struct evidence *evidence);
	/* Optional: more that has to work afterwards. */
	bool (*still_works)(const struct occasion *occasion, struct evidence *evidence);
};

static const struct injection *injection_of(const struct test *test)
{
	return test->unit;
}

static bool is_survey(const struct injection *injection)
{
	return strcmp(injection->failure, INJECTOR_SURVEY) == 0;
}

static void trace_a_task(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_brief(test);

	/* The event has a path for each CPU that reaches the sink. */
	trial.binding = BIND_TASK;
	if (trial_is_allowed(&trial))
		trial_run(&trial, evidence);
}

static void trace_a_cpu(const struct test *test, const char *terms, struct evidence *evidence)
{
	struct trial trial = trial_brief(test);

	trial.binding = BIND_CPU;
	trial.terms = terms;
	trial_run(&trial, evidence);
}

static void trace_plainly(const struct test *test, struct evidence *evidence)
{
	trace_a_cpu(test, NULL, evidence);
}

static void trace_with_each_configuration(const struct test *test, struct evidence *evidence)
{
	name_list names = folder_list(EVENTS_FOLDER);

	/* The last first: one that a module has added pins that module if it stays active. */
	for (size_t i = names.count; i > 0; i--) {
		autofree char *terms = attribute_text(EVENTS_FOLDER "/%s", names.items[i - 1]);

		trace_a_cpu(test, terms, evidence);
	}
	name_list_free(&names);
}

static void read_sink(const struct device *sink)
{
	size_t size;

	free(sysfs_read_sink(sink, 0, &size));
}

static void trace_through_sysfs(const struct test *test, struct evidence *evidence)
{
	const struct device *source = injection_of(test)->target ?: test->route->source;

	if (source == test->route->source &&
	    !(sysfs_make_plain(source, evidence) && device_set(source, "ns_exlevel_vinst", "0x7", evidence)))
		return;
	if (!device_set(test->sink, "enable_sink", "1", evidence))
		return;

	bool started = !device_write(source, "enable_source", "1");

	observe_file(evidence, source, "enable_source", started ? "1" : "0",
		     started ? "after a start" : "after a refused start");
	if (started) {
		read_sink(test->sink);
		observe_write(evidence, source, "enable_source", "0", 0);
	}
	exercise_release_buffer(test->sink);
	sysfs_release(evidence);
}

static bool spe_opens(const struct test *test, struct evidence *evidence)
{
	const struct spe_pmu *pmu = injection_of(test)->target;
	struct recorder_setup setup = { .attr = { .exclude_kernel = 1,
						  .sample_period = sampling_period(pmu) },
					.cpu = cpus_next(&pmu->cpus, -1),
					.aux_size = SPE_AUX_SIZE };
	struct error error;
	int refusal;

	perf_writer_prepare(&setup.attr);
	if (!pmu_configure(pmu->name, "", &setup.attr, &error))
		return evidence_error(evidence, "%s", error.text);

	struct recorder *recorder = recorder_try(&setup, &refusal);

	if (recorder) {
		recorder_enable(recorder);
		recorder_disable(recorder);
	}
	recorder_close(recorder);
	return !refusal;
}

static void sample(const struct test *test, struct evidence *evidence)
{
	spe_opens(test, evidence);
}

static bool still_samples(const struct occasion *occasion, struct evidence *evidence)
{
	return observe_text(evidence, "opens", spe_opens(occasion->test, evidence) ? "opens" : "refused",
			    "an SPE event afterwards");
}

/* The module may fail to load, or load without one of its devices. Either way it has to go again. */
static void load_and_unload(const struct test *test, struct evidence *evidence)
{
	const char *module = injection_of(test)->target;

	free(tool_output((const char *const[]){ "modprobe", "-q", module, NULL }, NULL));
	if (path_exists("/sys/module/%s/refcnt", module))
		observe_errno(evidence, 0, module_unload(module, evidence), "unloading %s after the failure",
			      module);
}

enum {
	PERF,
	TASK,
	CONFIGURED,
	IDLE,
	SYSFS,
	SAMPLE,
	RELOAD
};

static const struct operation operations[] = {
	[PERF] = { "perf", trace_plainly, NULL },
	[TASK] = { "task", trace_a_task, NULL },
	[CONFIGURED] = { "configured", trace_with_each_configuration, NULL },
	[IDLE] = { "idle", NULL, NULL },
	[SYSFS] = { "sysfs", trace_through_sysfs, exercise_sysfs_still_starts },
	[SAMPLE] = { "sample", sample, still_samples },
	[RELOAD] = { "reload", load_and_unload, NULL },
};

struct offer {
	struct injection injection;
	const struct route *route;
};

typedef VEC(struct offer) offer_list;

static void offer(offer_list *offers, int kind, const struct route *route, const char *target,
		  const void *unit)
{
	const struct operation *operation = &operations[kind];

	vec_push(offers,
		 (struct offer){ { operation, xasprintf("%s.%s", operation->name, target), .target = unit },
				 route });
}

/* The core keeps the path of a source that has no CPU in another place. */
static void offer_stm(offer_list *offers, const struct scope *scope, const test_list *sinks)
{
	test_list stm_routes = { 0 };
	size_t before = offers->count;

	each_stm_route.list(scope, &stm_routes);
	vec_for(test, &stm_routes)
		vec_for(of_cpu, sinks)
			if (test->sink == of_cpu->sink && offers->count == before)
				offer(offers, SYSFS, of_cpu->route, test->route->source->id,
				      test->route->source);
	test_list_free(&stm_routes);
}

static offer_list list_offers(const struct scope *scope)
{
	test_list sinks = { 0 }, modules = { 0 };
	offer_list offers = { 0 };

	each_sink.list(scope, &sinks);
	vec_for(test, &sinks) {
		offer(&offers, PERF, test->route, test->target, NULL);
		offer(&offers, TASK, test->route, test->target, NULL);
		offer(&offers, IDLE, test->route, test->target, NULL);
		if (route_has_sysfs_mode(test->route))
			offer(&offers, SYSFS, test->route, test->target, NULL);
	}
	offer_stm(&offers, scope, &sinks);
	if (sinks.count) {
		offer(&offers, CONFIGURED, sinks.items->route, sinks.items->target, NULL);
		vec_for(pmu, &scope->topology->spe)
			offer(&offers, SAMPLE, sinks.items->route, pmu->name, pmu);
	}
	unloading_list_modules(scope, &modules);
	vec_for(test, &modules)
		offer(&offers, RELOAD, test->route, test->unit, test->unit);
	test_list_free(&sinks);
	test_list_free(&modules);
	return offers;
}

static void add_test(const struct offer *chosen, const char *failure, test_list *tests)
{
	/* The tests point into these until the program ends. */
	static VEC(struct injection *) injections;
	struct test test = test_on_route(chosen->route, xasprintf("%s.%s", chosen->injection.name, failure));
	struct injection *injection = xcalloc(1, sizeof(*injection));

	*injection = (struct injection){ chosen->injection.operation, xstrdup(chosen->injection.name),
					 xstrdup(failure), .target = chosen->injection.target };
	vec_push(&injections, injection);
	test.unit = injection;
	vec_push(tests, test);
}

/*
 * Counting the drivers' memory takes longer than a whole test, so the last tests do it for all. Two do, since
 * the very last may have been put there for a known bug. Unloading a module would change the functions'
 * names.
 */
static void choose_who_counts_memory(const test_list *tests)
{
	size_t sessions = 0;

	while (sessions < tests->count &&
	       injection_of(&tests->items[sessions])->operation != &operations[RELOAD] &&
	       !is_survey(injection_of(&tests->items[sessions])))
		sessions++;
	for (size_t i = sessions > 2 ? sessions - 2 : 0; i < sessions; i++)
		((struct injection *)tests->items[i].unit)->counts_memory = true;
	if (sessions)
		first_memory = driver_memory_read();
}

static void list_injections(const struct scope *scope, test_list *tests)
{
	offer_list offers = list_offers(scope);
	name_list names = { 0 };

	vec_for(one, &offers)
		vec_push(&names, one->injection.name);

	name_list lines = injector_plan(&names);

	vec_for(line, &lines) {
		char *failure = *line, *name = strsep(&failure, " ");

		vec_for(one, &offers)
			if (failure && strcmp(one->injection.name, name) == 0)
				add_test(one, failure, tests);
	}
	choose_who_counts_memory(tests);
	name_list_free(&lines);
	name_list_free(&names);
	vec_free(&offers);
}

static const struct subject each_injection = { "failure", &etm_source, list_injections,
					       .needs_other_cpus = true };

struct provocation {
	const struct test *test;
	struct evidence *evidence;
	bool has_failed;
};

static void act_while_armed(void *context)
{
	struct provocation *provocation = context;
	const struct injection *injection = injection_of(provocation->test);

	if (!injector_arm(injection->name, injection->failure, provocation->evidence))
		return;
	if (injection->operation->provoke)
		injection->operation->provoke(provocation->test, provocation->evidence);
	else
		usleep(IDLE_MICROSECONDS);
	provocation->has_failed = injector_disarm(injection->name, injection->failure, provocation->evidence);
}

/* Returns whether the failure came about. */
static bool provoke(const struct test *test, struct evidence *evidence)
{
	struct provocation provocation = { test, evidence, false };

	if (injection_of(test)->operation->provoke) {
		/* The drivers make some of the same calls around each idle state, which would upset the
		 * count. */
		int awake = cpus_keep_awake();

		act_while_armed(&provocation);
		close(awake);
	} else {
		struct trial trial = trial_brief(test);

		trial.binding = BIND_CPU;
		trial.before_burst = act_while_armed;
		trial.context = &provocation;
		trial_run(&trial, evidence);
	}
	return provocation.has_failed;
}

static bool skip_unreached(struct evidence *evidence)
{
	vec_for(observation, &evidence->observations)
		if (!observation_is_right(observation))
			return false;
	return !evidence_is_abandoned(evidence) &&
	       evidence_not_applicable(evidence, "the operation did not reach the call that was to fail");
}

/* NULL in a survey, which judges nothing. */
static json_t *state_before(const struct test *test)
{
	return is_survey(injection_of(test)) ? NULL : driver_state_read(test->topology);
}

static bool fail_in_session(const struct test *test, struct evidence *evidence)
{
	const struct operation *operation = injection_of(test)->operation;
	const struct occasion occasion = { .test = test, .moment = MOMENT_AFTER_REFUSAL };
	json_auto_t *before = state_before(test);
	bool failed = provoke(test, evidence);

	if (failed)
		driver_state_observe(&occasion, before, evidence);
	if (injection_of(test)->counts_memory)
		driver_memory_observe(&occasion, &first_memory, evidence);
	if (!failed)
		return skip_unreached(evidence);
	return exercise_catu_is_idle(&occasion, evidence) &&
	       (!operation->still_works || operation->still_works(&occasion, evidence));
}

static bool fail_in_reload(const struct test *test, struct evidence *evidence)
{
	const char *module = injection_of(test)->target;

	if (!unloading_is_safe(test->topology, module, evidence) ||
	    !module_note_settings(test->topology, module, evidence))
		return false;

	json_auto_t *before = state_before(test);
	name_list unloaded = { 0 };
	/* When finit_module() fails, busybox's modprobe loads the module again with init_module(). */
	const struct occasion occasion = { test, MOMENT_AFTER_RELOAD, &unloaded, .further_reloads = 2 };
	bool is_gone = unloading_run(module, &unloaded, evidence),
	     failed = is_gone && provoke(test, evidence);
	bool is_back = unloading_undo(test->topology, module, evidence);

	if (!failed)
		skip_unreached(evidence);
	else if (is_back)
		driver_state_observe(&occasion, before, evidence);
	name_list_free(&unloaded);
	return failed && is_back;
}

static void record(const struct test *test, struct evidence *evidence)
{
	bool reloads = injection_of(test)->operation == &operations[RELOAD];

	if (sysfs_is_idle(test->topology, evidence) &&
	    (reloads ? fail_in_reload : fail_in_session)(test, evidence))
		trial_record_plain(test, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_what_is_left(evidence, STAGE_BALANCE, outcome);
	outcome->provokes_errors = true;
}

static const struct test_case failure = {
	.name = "failure",
	.purpose =
		"after a call that an injector made fail, the drivers are as before and the route is exact",
	.phase = PHASE_RELOAD,
	.disturbs = DISTURBS_ALLOCATIONS | DISTURBS_SYSFS | DISTURBS_MODULES,
	.rebinds_devices = true,
	.over = &each_injection,
	.lacking = "it needs a program in " INJECTOR_VARIABLE " that has a call to fail",
	.skips_only_by_name = true,
	.concerns = CONCERNS_SOFTWARE,
	.seconds = 300,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(failure);
