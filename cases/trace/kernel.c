// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The kernel's path cannot be predicted, but two things about it can. Each burst ends in one kill(). And a
 * return's address, which comes from the trace, follows a call, which comes from decoding the text.
 */
#include "harness/harness.h"

#define KILL_ENTRY "__arm64_sys_kill"
#define STACK_DEPTH 64
#define LEAST_RETURNS 20
/* Context switches and the trampolines of CPU mitigations return to where no call in the trace came from. */
#define LEAST_MATCHING_PERCENT 90

struct walk {
	struct kernel_text *text;
	uint64_t kill_entry, kills;
	uint64_t stack[STACK_DEPTH], depth;
	bool returning;
	uint64_t returns, matching, unreadable, ranges;
};

struct symbols {
	uint64_t kill_entry; /* zero if the kernel hides its addresses */
};

CASE_FACTS(struct symbols, FACT(struct symbols, kill_entry));

static uint32_t read_kernel(void *context, uint64_t address, uint8_t *bytes, uint32_t size)
{
	return kernel_text_read(((struct walk *)context)->text, address, bytes, size);
}

static void match_return(struct walk *walk, uint64_t target)
{
	walk->returns++;
	for (uint64_t depth = walk->depth; depth && walk->depth - depth < STACK_DEPTH; depth--) {
		if (walk->stack[(depth - 1) % STACK_DEPTH] == target) {
			walk->depth = depth - 1;
			walk->matching++;
			break;
		}
	}
}

static void observe(void *context, const struct element *element)
{
	struct walk *walk = context;

	if (element->type == ELEMENT_END)
		walk->depth = 0;
	if (element->type == ELEMENT_EXCEPTION || element->type == ELEMENT_TRACE_ON)
		walk->returning = false;
	walk->unreadable += element->type == ELEMENT_UNREADABLE && !element->secure;
	if (element->type != ELEMENT_RANGE || !is_kernel_address(element->start))
		return;
	/* A trace starts deep in the scheduler, and first returns from calls that it never saw. */
	if (walk->returning && walk->depth)
		match_return(walk, element->start);
	walk->ranges++;
	walk->kills += element->start <= walk->kill_entry && walk->kill_entry < element->end;
	walk->returning = element->branch == BRANCH_RETURN;
	if (element->branch == BRANCH_CALL || element->branch == BRANCH_INDIRECT_CALL)
		walk->stack[walk->depth++ % STACK_DEPTH] = element->end;
}

static bool keep_nothing(const struct workload *workload, const struct block *block, unsigned *state)
{
	return false;
}

static bool walk_trace(const struct evidence *evidence, struct walk *walk, struct outcome *outcome)
{
	struct trace_spec spec = {
		.holds_other_code = true, .observe = observe, .read_kernel = read_kernel, .context = walk
	};

	if (evidence_is_variant(evidence, "alone")) {
		spec.keeps = keep_nothing;
		spec.flow_stage = STAGE_SCOPE;
	}
	return judge_trial(evidence, &spec, outcome);
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct walk walk = { .text = kernel_text_live() };
	struct trial trial = trial_for(test);

	if (!walk.text) {
		evidence_needs(evidence, "cannot read /proc/kcore");
		return;
	}
	trial.with_kernel = true;
	trial.without_user = test_is_variant(test, "alone");
	trial.aux_size = recorder_round_size(4 * trial.aux_size);
	facts_of(evidence)->kill_entry = kernel_symbol(KILL_ENTRY);
	trial_run(&trial, evidence);

	/* Decoding is the only way to learn which pages the evidence needs. */
	struct outcome unused = { 0 };

	walk_trace(evidence, &walk, &unused);
	kernel_text_save(walk.text, evidence);
	kernel_text_free(walk.text);
}

static void judge_walk(const struct walk *walk, uint64_t bursts, struct outcome *outcome)
{
	if (walk->returns < LEAST_RETURNS || walk->unreadable > walk->ranges / 10)
		outcome_fail(outcome, STAGE_KERNEL,
			     "expected the kernel's path, seen %" PRIu64 " ranges in its text and %" PRIu64
			     " jumps out of it",
			     walk->ranges, walk->unreadable);
	else if (walk->matching * 100 < walk->returns * LEAST_MATCHING_PERCENT)
		outcome_fail(outcome, STAGE_KERNEL,
			     "only %" PRIu64 " of %" PRIu64
			     " returns go back to a call: the trace does not fit the live text",
			     walk->matching, walk->returns);
	else if (!walk->kill_entry)
		outcome_unchecked_as(outcome, SKIP_UNMET_NEED, STAGE_SYSTEM_CALLS);
	else if (walk->kills != bursts)
		outcome_fail(outcome, STAGE_KERNEL,
			     "expected " KILL_ENTRY " to run %" PRIu64 " times, seen %" PRIu64, bursts,
			     walk->kills);
	if (outcome_is_open(outcome))
		outcome_detail(outcome, "%" PRIu64 " of %" PRIu64 " returns go back to a call",
			       walk->matching, walk->returns);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct symbols *symbols = facts_of(evidence);
	struct walk walk = { .text = kernel_text_saved(evidence), .kill_entry = symbols->kill_entry };

	if (walk_trace(evidence, &walk, outcome))
		judge_walk(&walk, evidence_trial(evidence, MAIN_TRIAL)->workload.bursts, outcome);
	kernel_text_free(walk.text);
}

static const struct test_case kernel = {
	.name = "kernel",
	.purpose = "kernel trace fits the live text, and user space can be excluded",
	.phase = PHASE_PERF,
	.needs_root = true,
	.over = &each_cpu,
	.variants = VARIANTS("with-user", "alone"),
	.concerns = CONCERNS_SOURCE,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(kernel);
