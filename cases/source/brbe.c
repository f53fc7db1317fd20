// SPDX-License-Identifier: GPL-2.0-or-later
/* A counter's overflow falls anywhere, so each stack has to be some unbroken run of the branches that its
 * filter keeps. */
#include <errno.h>
#include <unistd.h>

#include "harness/harness.h"

#define STEPS 1024
#define MOST_BURSTS 64
#define SAMPLE_RATE "/proc/sys/kernel/perf_event_max_sample_rate"
/* The smallest buffer holds so many. The kernel empties it at each sample and context switch. */
#define LEAST_DEPTH 8
#define KIND(kind) (1U << BRANCH_##kind)

static const struct filter {
	const char *name; /* as in perf record -j */
	uint64_t types;
	unsigned kinds;
} filters[] = {
	{ "any", PERF_SAMPLE_BRANCH_ANY, ~KIND(NONE) },
	{ "any_call", PERF_SAMPLE_BRANCH_ANY_CALL, KIND(CALL) | KIND(INDIRECT_CALL) },
	{ "any_ret", PERF_SAMPLE_BRANCH_ANY_RETURN, KIND(RETURN) },
	{ "call", PERF_SAMPLE_BRANCH_CALL, KIND(CALL) },
	{ "ind_call", PERF_SAMPLE_BRANCH_IND_CALL, KIND(INDIRECT_CALL) },
	{ "ind_jmp", PERF_SAMPLE_BRANCH_IND_JUMP, KIND(INDIRECT) },
	{ "cond", PERF_SAMPLE_BRANCH_COND, KIND(CONDITIONAL) },
};

struct buffer {
	long long depth;
};

CASE_FACTS(struct buffer, FACT(struct buffer, depth));

/* The branches of the path that a filter keeps, worked out as far as they are asked for. */
struct path {
	struct predictor predictor;
	const struct filter *filter;
	VEC(struct perf_branch_entry) branches;
	size_t reached; /* by the last stack */
};

static struct workload workload_for(const struct evidence *evidence, const struct filter *filter)
{
	return (struct workload){ .seed = evidence->seed + (filter - filters),
				  .steps = STEPS,
				  .bursts = MOST_BURSTS };
}

static long long depth_for(const struct evidence *evidence, const struct filter *filter)
{
	return filter->types == PERF_SAMPLE_BRANCH_ANY ? facts_of(evidence)->depth : LEAST_DEPTH;
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct error error;

	/* The kernel lowers it for good if samples take long. Only root can raise it again. */
	if (access(SAMPLE_RATE, W_OK) == 0 && !undo_note(SAMPLE_RATE, &error))
		evidence_error(evidence, "%s", error.text);
	facts_of(evidence)->depth = brbe_depth(test->cpu);
	for (const struct filter *filter = filters;
	     filter < filters + ARRAY_SIZE(filters) && !evidence_is_abandoned(evidence); filter++) {
		autofree char *file = xasprintf("%s.stacks", filter->name);
		const struct stack_request request = { file, workload_for(evidence, filter), test->cpu,
						       filter->types, depth_for(evidence, filter) };
		int errnum = branch_stacks_record(&request, evidence);

		if (errnum == EACCES || errnum == EPERM)
			evidence_skip(evidence, "no right to sample");
		observe_errno(evidence, 0, errnum, "opening an event with the branch filter %s",
			      filter->name);
	}
}

/* NULL past the path's end. It lasts until the next call. */
static const struct perf_branch_entry *branch_at(struct path *path, size_t index)
{
	static const uint8_t types[] = {
		[BRANCH_DIRECT] = PERF_BR_UNCOND, [BRANCH_CONDITIONAL] = PERF_BR_COND,
		[BRANCH_CALL] = PERF_BR_CALL,     [BRANCH_INDIRECT_CALL] = PERF_BR_IND_CALL,
		[BRANCH_INDIRECT] = PERF_BR_IND,  [BRANCH_RETURN] = PERF_BR_RET,
	};
	struct block block;

	while (index >= path->branches.count) {
		if (!predictor_next(&path->predictor, &block))
			return NULL;
		if (block.taken && path->filter->kinds >> block.branch & 1)
			vec_push(&path->branches,
				 (struct perf_branch_entry){ .from = block.start +
								     (uint64_t)INSTRUCTION_SIZE *
									     (block.instructions - 1),
							     .to = block.next,
							     .type = types[block.branch] });
	}
	return &path->branches.items[index];
}

static bool lies_at(struct path *path, size_t start, const struct perf_branch_entry *stack, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const struct perf_branch_entry *expected = branch_at(path, start + i),
					       *seen = &stack[count - 1 - i];

		if (!expected || seen->from != expected->from || seen->to != expected->to ||
		    seen->type != expected->type)
			return false;
	}
	return true;
}

/* It may overlap the stack before, and may not end before that. */
static bool follow(struct path *path, const struct perf_branch_entry *stack, size_t count)
{
	for (size_t start = path->reached > count ? path->reached - count : 0; branch_at(path, start);
	     start++) {
		if (lies_at(path, start, stack, count)) {
			path->reached = start + count;
			return true;
		}
	}
	return false;
}

/* Returns the depth of the deepest. */
static uint64_t check_stacks(struct path *path, const char *bytes, size_t size, struct outcome *outcome)
{
	uint64_t deepest = 0, count;

	for (size_t at = 0, sample = 1; at < size; sample++) {
		const struct perf_branch_entry *stack = (const void *)(bytes + at + sizeof(count));

		if (size - at < sizeof(count) ||
		    (count = *(const uint64_t *)(bytes + at)) > (size - at - sizeof(count)) / sizeof(*stack))
			return outcome_error(outcome, STAGE_EVIDENCE, "%s.stacks is cut short",
					     path->filter->name);
		if (count && !follow(path, stack, count))
			return outcome_fail(outcome, STAGE_BRANCH,
					    "with the filter %s, the %" PRIu64
					    " branches of sample %zu, which end with one from %#llx to "
					    "%#llx, are nowhere on the rest of the path",
					    path->filter->name, count, sample, stack->from, stack->to);
		deepest = count > deepest ? count : deepest;
		at += sizeof(count) + count * sizeof(*stack);
	}
	return deepest;
}

static void judge_filter(const struct evidence *evidence, const struct filter *filter,
			 struct outcome *outcome)
{
	autofree char *file = xasprintf("%s.stacks", filter->name);
	const struct workload workload = workload_for(evidence, filter);
	struct path path = { .filter = filter };
	size_t size;
	autofree char *bytes = evidence_read(evidence, file, &size);

	if (!bytes) {
		outcome_error(outcome, STAGE_EVIDENCE, "the evidence lacks %s", file);
		return;
	}
	predictor_start(&path.predictor, &workload);

	long long deepest = (long long)check_stacks(&path, bytes, size, outcome);

	if (outcome_is_open(outcome) && deepest < depth_for(evidence, filter))
		outcome_fail(outcome, STAGE_COUNT,
			     "with the filter %s, expected a stack of %lld branches; the deepest has %lld",
			     filter->name, depth_for(evidence, filter), deepest);
	vec_free(&path.branches);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	if (!judge_observations(evidence, STAGE_OPEN, outcome))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(filters) && outcome_is_open(outcome); i++)
		judge_filter(evidence, &filters[i], outcome);
}

static unsigned more_actions(const struct test *test)
{
	return brbe_came_late(test->cpu) ? ACTION_LATE_BRANCH_STACK : 0;
}

static const struct test_case brbe = {
	.name = "brbe",
	.purpose = "a sample's branch stack holds the last branches that ran, under each filter",
	.phase = PHASE_OTHER_PMUS,
	.over = &each_brbe_cpu,
	.more_actions = more_actions,
	.lacking = "no BRBE",
	.skips_only_by_name = true,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(brbe);
