// SPDX-License-Identifier: GPL-2.0-or-later
/* The module is fixtures/vboard/modules/csroute_configuration.c. Its configuration traces one range of
 * addresses. */
#include <errno.h>

#include "harness/harness.h"

#define MODULE "csroute_configuration"
#define CONFIGURATION "csroute"
#define FEATURE "range"
#define PRESET_TRIAL "preset"

static const char *presence(bool present)
{
	return present ? "present" : "absent";
}

static void observe_entries(bool loaded, const char *moment, struct evidence *evidence)
{
	autofree char *term = configuration_term(CONFIGURATION);

	observe_text(evidence, presence(loaded), presence(configuration_exists(CONFIGURATION)),
		     "the configuration in configfs %s", moment);
	observe_text(evidence, presence(loaded),
		     presence(path_exists(CONFIGURATIONS_FOLDER "/features/" FEATURE)),
		     "its feature in configfs %s", moment);
	observe_text(evidence, presence(loaded), presence(*term), "its event in perf %s", moment);
}

static bool load(const char *moment, struct evidence *evidence)
{
	bool loaded = module_load(MODULE, evidence);

	if (evidence_is_abandoned(evidence) ||
	    !observe_text(evidence, "present", presence(loaded), "the module %s", moment))
		return false;
	observe_entries(true, moment, evidence);
	return configuration_exists(CONFIGURATION);
}

static void unload(struct evidence *evidence)
{
	configurations_await_perf();
	if (observe_errno(evidence, 0, module_unload_again(MODULE),
			  "unloading the module when nothing uses it"))
		observe_entries(false, "after unloading", evidence);
}

static void try_unloading_under_perf(void *evidence)
{
	observe_errno(evidence, EWOULDBLOCK, module_unload_again(MODULE),
		      "unloading the module while perf uses it");
}

static void try_unloading_while_enabled(struct evidence *evidence)
{
	undo_mark mark = undo_mark_now();
	struct error error;

	if (configuration_set(CONFIGURATION, "enable", "1", evidence))
		observe_errno(evidence, EWOULDBLOCK, module_unload_again(MODULE),
			      "unloading the module while it is enabled for sysfs mode");
	if (!undo_back_to(mark, &error))
		evidence_error(evidence, "%s", error.text);
}

static void trace(const struct test *test, const char *label, unsigned preset, struct evidence *evidence)
{
	autofree char *term = configuration_term(CONFIGURATION),
		      *terms = xasprintf("%s,preset=%u", term, preset);
	struct trial trial = trial_for(test);

	trial.label = label;
	trial.terms = terms;
	trial.before_burst = try_unloading_under_perf;
	trial.context = evidence;
	trial_run(&trial, evidence);
}

static void record(const struct test *test, struct evidence *evidence)
{
	const struct workload workload = trial_for(test).workload;

	if (!module_is_installed(MODULE) || !configuration_exists("autofdo"))
		evidence_needs(evidence, "it needs the module " MODULE " and configfs");
	else if (!device_number(test->route->source, "nr_addr_cmp"))
		evidence_not_applicable(evidence, "the tracer has no address comparators");
	if (evidence_is_abandoned(evidence) || !sysfs_disable_configurations(evidence))
		return;
	if (!load("after loading", evidence))
		return;
	trace(test, PRESET_TRIAL, workload.pace + 1, evidence);
	try_unloading_while_enabled(evidence);
	unload(evidence);
	if (!load("after loading again", evidence))
		return;
	if (feature_set_parameter(FEATURE, "first", workload_address(&workload, FUNCTIONS_END), evidence) &&
	    feature_set_parameter(FEATURE, "last", WORKLOAD_BASE + WORKLOAD_SPAN - 1, evidence))
		trace(test, MAIN_TRIAL, 0, evidence);
	unload(evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	if (!judge_observations(evidence, STAGE_CONFIGURATION, outcome))
		return;
	judge_trial(evidence,
		    &(struct trace_spec){ .label = PRESET_TRIAL,
					  .keeps = block_is_in_functions,
					  .flow_stage = STAGE_CONFIGURATION },
		    outcome);
	judge_trial(
		evidence,
		&(struct trace_spec){ .keeps = block_is_after_functions, .flow_stage = STAGE_CONFIGURATION },
		outcome);
}

static const struct test_case configuration_module = {
	.name = "configuration-module",
	.purpose =
		"a module's configuration shapes the trace, pins the module while in use, and goes with it",
	.phase = PHASE_RELOAD,
	.disturbs = DISTURBS_SYSFS | DISTURBS_MODULES,
	.actions = ACTION_CONFIGURATION,
	.over = &first_route,
	.concerns = CONCERNS_SOFTWARE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(configuration_module);
