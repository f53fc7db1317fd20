// SPDX-License-Identifier: GPL-2.0-or-later
/* The second step after `panic`: what each sink has saved. */
#include "harness/harness.h"

struct saving {
	bool overfilled;
};

CASE_FACTS(struct saving, FACT(struct saving, overfilled));

static bool applies(const struct test *test)
{
	return sink_has_crash_memory(test->sink);
}

static const struct noted_sink *find_sink(const struct panic_note *note, const struct test *test)
{
	vec_for(sink, &note->sinks)
		if (strcmp(sink->id, test->sink->id) == 0)
			return sink;
	return NULL;
}

/* Firmware may clear RAM at a reset, and a dump that is gone is then no fault of the sink or its driver. */
static bool ram_was_kept(const struct panic_note *note, const struct topology *topology)
{
	vec_for(device, &topology->devices)
		if (crash_trace_is_offered(*device))
			return true;
	return panic_log_stayed_in_ram(note);
}

static void collect(const struct test *test, const struct panic_note *note, struct evidence *evidence)
{
	const struct noted_sink *noted = find_sink(note, test);
	struct test as_traced = *test;

	as_traced.route = NULL;
	vec_for(route, test->usable)
		if (noted && (*route)->cpu == noted->cpu && (*route)->sink == test->sink)
			as_traced.route = *route;
	if (!as_traced.route) {
		evidence_skip(evidence, "the panic found no trace in this sink; give both steps its --sink");
	} else if (!ram_was_kept(note, test->topology)) {
		evidence_needs(evidence, "no sink has a dump, and nothing shows that the restart kept RAM");
	} else {
		evidence->cpu = noted->cpu;
		free(evidence->source);
		evidence->source = xstrdup(as_traced.route->source->name);
		facts_of(evidence)->overfilled = noted->overfilled;
		crash_trace_collect(&as_traced, noted, evidence);
	}
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct panic_note note = { 0 };

	if (kernel_lacks_crash_trace(test->sink))
		evidence_not_applicable(evidence, NO_CRASH_TRACE);
	else if (panic_recall(&note, NULL, evidence))
		collect(test, &note, evidence);
	panic_note_release(&note);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct trial_facts *trial = evidence_trial(evidence, MAIN_TRIAL);
	bool overfilled = facts_of(evidence)->overfilled;
	struct trace_spec spec = { .extent = overfilled ? EXTENT_TAIL : EXTENT_WHOLE };

	if (!judge_observations(evidence, STAGE_PANIC, outcome) || !judge_trial(evidence, &spec, outcome) ||
	    !overfilled)
		return;
	if (trial->bytes != trial->capacity)
		outcome_fail(outcome, STAGE_PANIC, "expected all %lld bytes of the full sink, seen %lld",
			     trial->capacity, trial->bytes);
	else if (!(trial->flags & PERF_AUX_FLAG_TRUNCATED))
		outcome_fail(outcome, STAGE_WRAP,
			     "the sink wrapped, but its dump does not start with a barrier packet");
}

static const struct test_case panic_trace = {
	.name = "panic-trace",
	.purpose = "after 'panic' and a restart, /dev/crash_tmc_* holds the exact end of the trace",
	.phase = PHASE_AFTER_PANIC,
	.only_by_name = true,
	.needs_root = true,
	.over = &each_sink,
	.applies = applies,
	.lacking = "the device tree gives no sink reserved memory",
	.concerns = CONCERNS_SINK,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(panic_trace);
