// SPDX-License-Identifier: GPL-2.0-or-later
/* A reference that is not given back does no harm to the next trace, but pins a module or keeps a clock
 * running. */
#include "harness/harness.h"

#define SESSIONS "sessions"
#define REFUSALS "refusals"
#define AT_SOURCE "helper-of-source"
#define IN_USE "helper-in-use"
#define BEING_READ "helper-being-read"

static bool applies(const struct test *test)
{
	if (test_is_variant(test, AT_SOURCE))
		return device_has_helper(test->topology, test->route->source);
	if (test_is_variant(test, IN_USE))
		return route_has_sysfs_mode(test->route) &&
		       device_has_helper(test->topology, test->route->sink);
	return !test_is_variant(test, BEING_READ) || exercise_has_helped_reader(test);
}

static unsigned more_actions(const struct test *test)
{
	return test_is_variant(test, SESSIONS)     ? ACTION_CONFIGURATION
	       : test_is_variant(test, AT_SOURCE)  ? ACTION_SOURCE_REFUSES
	       : test_is_variant(test, IN_USE)     ? ACTION_SINK_IN_USE
	       : test_is_variant(test, BEING_READ) ? ACTION_NO_BUFFER
						   : 0;
}

static void record(const struct test *test, struct evidence *evidence)
{
	if (!sysfs_is_idle(test->topology, evidence))
		return;

	json_auto_t *before = driver_state_read(test->topology);
	struct occasion occasion = { .test = test, .moment = MOMENT_AFTER_REFUSAL };

	if (test_is_variant(test, SESSIONS)) {
		occasion.moment = MOMENT_AFTER_SESSIONS;
		exercise_sessions(test, evidence);
	} else if (test_is_variant(test, BEING_READ)) {
		occasion.moment = MOMENT_AFTER_NO_BUFFER;
		exercise_helped_readers(test, evidence);
	} else if (test_is_variant(test, AT_SOURCE)) {
		exercise_source_refusals(test, evidence);
	} else if (test_is_variant(test, IN_USE)) {
		exercise_sink_in_use(test, evidence);
	} else {
		exercise_refusals(test, evidence);
	}
	driver_state_observe(&occasion, before, evidence);
	if (exercise_catu_is_idle(&occasion, evidence) &&
	    (!test_is_variant(test, BEING_READ) || exercise_sysfs_still_starts(&occasion, evidence)))
		trial_record_plain(test, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_what_is_left(evidence, STAGE_BALANCE, outcome);
	if (evidence_is_variant(evidence, REFUSALS) || evidence_is_variant(evidence, IN_USE))
		outcome->situations |= SITUATION_SYSFS_MET_PERF;
	if (evidence_is_variant(evidence, BEING_READ))
		outcome->situations |= SITUATION_SINK_GOT_NO_BUFFER;
}

static const struct test_case balance = {
	.name = "balance",
	.purpose = "sessions, and starts that fail halfway, leave no reference and nothing enabled",
	.phase = PHASE_ACCOUNTING,
	.disturbs = DISTURBS_SYSFS,
	.over = &each_sink,
	.effort = 8,
	.variants = VARIANTS(SESSIONS, REFUSALS, AT_SOURCE, IN_USE, BEING_READ),
	.applies = applies,
	.actions = ACTION_SYSFS_SESSION,
	.more_actions = more_actions,
	.concerns = CONCERNS_SOFTWARE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(balance);
