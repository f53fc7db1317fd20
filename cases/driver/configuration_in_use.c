// SPDX-License-Identifier: GPL-2.0-or-later
/* A tracer in sysfs mode goes on using a configuration after configfs has switched that off. */
#include "harness/harness.h"

#define MODULE "csroute_configuration"
#define CONFIGURATION "csroute"

static bool applies(const struct test *test)
{
	return route_has_sysfs_mode(test->route);
}

static void observe_module(const char *expected, const char *moment, struct evidence *evidence)
{
	observe_text(evidence, expected, module_references(MODULE) ? "pinned" : "free to unload",
		     "the configuration's module %s", moment);
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct error error;

	if (!module_is_installed(MODULE) || !configuration_exists("autofdo"))
		evidence_needs(evidence, "it needs the module " MODULE " and configfs");
	else if (!device_number(test->route->source, "nr_addr_cmp"))
		evidence_not_applicable(evidence, "the tracer has no address comparators");
	if (evidence_is_abandoned(evidence) || !sysfs_is_idle(test->topology, evidence) ||
	    !sysfs_disable_configurations(evidence) || !module_load(MODULE, evidence))
		return;

	undo_mark before_session = undo_mark_now();

	if (!sysfs_make_plain(test->route->source, evidence) ||
	    !configuration_set(CONFIGURATION, "enable", "1", evidence) ||
	    !sysfs_hold_as_set(test->route, evidence) ||
	    !configuration_set(CONFIGURATION, "enable", "0", evidence))
		return;
	observe_module("pinned", "while a tracer still runs with it", evidence);
	if (undo_back_to(before_session, &error))
		observe_module("free to unload", "after the session", evidence);
	else
		evidence_error(evidence, "%s", error.text);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_observations(evidence, STAGE_CONFIGURATION, outcome);
}

static const struct test_case configuration_in_use = {
	.name = "configuration-in-use",
	.purpose = "a sysfs session pins the module of its configuration, and lets go of it at the end",
	/* Late and by name, since Linux 6.12 never lets go. */
	.phase = PHASE_BROKEN_PATHS,
	.only_by_name = true,
	.disturbs = DISTURBS_SYSFS | DISTURBS_MODULES,
	.actions = ACTION_CONFIGURATION | ACTION_SYSFS_SESSION,
	.over = &first_route,
	.applies = applies,
	.lacking = "no sink has a sysfs mode",
	.concerns = CONCERNS_SOFTWARE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(configuration_in_use);
