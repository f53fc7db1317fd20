// SPDX-License-Identifier: GPL-2.0-or-later
/* The CPU is traced while it switches between the workload and us, so a stale ID shows as well as a wrong
 * one. */
#include <unistd.h>

#include "harness/harness.h"

struct thread_facts {
	long long own_thread;
	bool may_lack_ids;
};

CASE_FACTS(struct thread_facts, FACT_AS(struct thread_facts, own_thread, "tester"),
	   FACT(struct thread_facts, may_lack_ids, .optional = true));

struct owners {
	long long workload, own_thread, wrong;
	uint64_t wrong_ranges, own_thread_seen;
	long long first; /* the ID of the first code, or -1 */
	bool id_changes;
};

static void record(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_for(test);

	if (!tracer_has_thread_ids(test->route->source))
		evidence_not_applicable(evidence, "the tracer has no 32-bit thread IDs");
	else if (!in_first_pid_namespace())
		evidence_needs(evidence, "no thread IDs outside the first PID namespace");
	trial.binding = BIND_CPU;
	trial.terms = "contextid";
	trial_fit(&trial, LEAST_STEPS, STEP_BYTES_WITH_OPTIONS);
	*facts_of(evidence) = (struct thread_facts){ gettid(), kernel_may_trace_no_thread_ids() };
	trial_run(&trial, evidence);
}

static void observe(void *context, const struct element *element)
{
	struct owners *owners = context;
	long long id = element->has_vmid ? element->vmid : element->has_context_id ? element->context_id : 0;

	if (element->type == ELEMENT_RANGE || element->type == ELEMENT_UNREADABLE) {
		owners->first = owners->first < 0 ? id : owners->first;
		owners->id_changes |= id != owners->first;
	}
	if (element->type == ELEMENT_RANGE && id != owners->workload && !owners->wrong_ranges++)
		owners->wrong = id;
	owners->own_thread_seen += element->type == ELEMENT_UNREADABLE && id == owners->own_thread;
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct trial_facts *trial = evidence_trial(evidence, MAIN_TRIAL);
	const struct thread_facts *facts = facts_of(evidence);
	struct owners owners = { .workload = trial && trial->routes.count ? trial->routes.items[0].pid : -1,
				 .own_thread = facts->own_thread,
				 .first = -1 };

	if (!judge_trial(
		    evidence,
		    &(struct trace_spec){ .holds_other_code = true, .observe = observe, .context = &owners },
		    outcome))
		return;
	if (facts->may_lack_ids && !owners.id_changes)
		outcome_needs(outcome, "this kernel keeps no thread IDs where the tracer looks");
	else if (owners.wrong_ranges)
		outcome_fail(outcome, STAGE_THREADS,
			     "expected thread %lld, seen %lld, on %" PRIu64 " ranges of the workload",
			     owners.workload, owners.wrong, owners.wrong_ranges);
	else if (!owners.own_thread_seen)
		outcome_fail(outcome, STAGE_THREADS,
			     "thread %lld ran between the bursts, but no trace has its ID",
			     owners.own_thread);
}

static const struct test_case threads = {
	.name = "threads",
	.purpose = "context IDs or VMIDs equal the real thread IDs",
	.phase = PHASE_PERF,
	.over = &each_cpu,
	.concerns = CONCERNS_SOURCE,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(threads);
