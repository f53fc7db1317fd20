// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An ETR files the buffer of a session on CPUs under its owner's process ID, and that of a session on a
 * thread nowhere. perf allows only one kind at a time, but frees a buffer in a work item, which may come
 * late.
 */
#include <unistd.h>

#include "harness/harness.h"

#define AUX_SIZE (64 << 10)
#define FREEING_MICROSECONDS 200000

static bool applies(const struct test *test)
{
	return test->sink->kind == KIND_ETR;
}

/* Mapping the AUX buffer is what makes the ETR allocate its own, so neither event has to start. */
static void overtake_work_item(const struct test *test, struct perf_event_attr attr,
			       struct evidence *evidence)
{
	const struct recorder_setup on_thread = { attr, .pid = 0, .cpu = -1, .aux_size = AUX_SIZE },
				    on_cpu = { attr, .pid = -1, .cpu = test->route->cpu,
					       .aux_size = AUX_SIZE };
	int first_refusal, second_refusal;

	/* The work item is for this CPU, and has to wait for us. */
	process_claim_priority();
	recorder_close(recorder_try(&on_thread, &first_refusal));

	struct recorder *second = recorder_try(&on_cpu, &second_refusal);

	process_yield_priority();
	usleep(FREEING_MICROSECONDS);
	recorder_close(second);
	observe_errno(evidence, 0, first_refusal, "opening a session on a thread");
	observe_errno(evidence, 0, second_refusal, "opening one on a CPU straight after it");
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct perf_event_attr attr = { .exclude_kernel = 1, .exclude_hv = 1, .sample_period = 1 };
	struct error error;
	uint64_t hash = 0;
	bool has_name = sink_hash(test->sink, &hash, &error);
	autofree char *terms = xasprintf("sinkid=%#" PRIx64, hash);
	struct trial on_thread = trial_for(test);

	/* A session on a thread powers the routes of all CPUs. */
	on_thread.binding = BIND_TASK;
	if (!trial_is_allowed(&on_thread)) {
		evidence_leave_out(evidence, LEFT_OUT_BY_EXCLUDE);
		return;
	}
	perf_writer_prepare(&attr);
	if (!has_name || !pmu_configure(ETM_PMU, terms, &attr, &error)) {
		evidence_error(evidence, "%s", error.text);
		return;
	}
	overtake_work_item(test, attr, evidence);
	trial_record_plain(test, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_what_is_left(evidence, STAGE_BALANCE, outcome);
}

static const struct test_case mixed_sessions = {
	.name = "mixed-sessions",
	.purpose = "a session on a CPU may follow one on a thread before that one's buffer is freed",
	.phase = PHASE_BROKEN_PATHS,
	.only_by_name = true,
	.needs_root = true,
	.actions = ACTION_MIXED_SESSIONS,
	.over = &each_sink,
	.applies = applies,
	.lacking = "no ETR",
	.concerns = CONCERNS_SOFTWARE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(mixed_sessions);
