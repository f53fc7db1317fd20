// SPDX-License-Identifier: GPL-2.0-or-later
/* perf's own shell tests, each run as `perf test` would run it. */
#include "harness/harness.h"

struct machine_facts {
	bool kernel_at_el1, trbe_errata;
	long long trbes;
};

CASE_FACTS(struct machine_facts, FACT(struct machine_facts, kernel_at_el1, .optional = true),
	   FACT(struct machine_facts, trbe_errata, .optional = true),
	   FACT(struct machine_facts, trbes, .optional = true));

static bool is_of_spe(const struct test *test)
{
	return strstr(test->own->name, "arm_spe");
}

static bool applies(const struct test *test)
{
	return is_of_spe(test) ? test->topology->spe.count : test->topology->routes.count;
}

/* Several of perf's tests of CoreSight record in snapshot mode. */
static bool may_snapshot_with_errata(const struct test *test)
{
	vec_for(device, &test->topology->devices)
		if ((*device)->kind == KIND_TRBE && cpu_has_trbe_errata((*device)->cpu))
			return !is_of_spe(test);
	return false;
}

static unsigned more_actions(const struct test *test)
{
	return may_snapshot_with_errata(test) ? ACTION_ERRATA_SNAPSHOT : 0;
}

/* The term contextid stands for the register of the level at which the kernel runs. */
static bool kernel_is_at_el1(void)
{
	autofree char *own = attribute_text(PMU_FOLDER "/" ETM_PMU "/format/contextid");
	autofree char *of_el1 = attribute_text(PMU_FOLDER "/" ETM_PMU "/format/contextid1");

	return own && of_el1 && strcmp(own, of_el1) == 0;
}

static void record(const struct test *test, struct evidence *evidence)
{
	facts_of(evidence)->kernel_at_el1 = kernel_is_at_el1();
	facts_of(evidence)->trbe_errata = may_snapshot_with_errata(test);
	vec_for(device, &test->topology->devices)
		facts_of(evidence)->trbes += (*device)->kind == KIND_TRBE;
	/* Without perf, they would all say that the machine has no such event. */
	if (installed_perf_can_decode(evidence))
		script_record(test, evidence);
}

/* test_arm_coresight hides perf's complaints, and ends the line about each of its parts with a verdict. */
static bool only_per_thread_failed(const char *output)
{
	static const char part[] = "--per-thread'", verdict[] = ": FAIL\n";
	const char *first = strstr(output, verdict);

	for (const char *at = first; at; at = strstr(at + 1, verdict))
		if ((size_t)(at - output) < strlen(part) || !text_starts_with(at - strlen(part), part))
			return false;
	return first;
}

/* callchain prints the pattern that it did not find. */
static bool lacks_kernel_frame(const char *output)
{
	const char *pattern = strstr(output, "\nRegex:\n");

	return pattern && strstr(pattern, "kernel\\.kallsyms");
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct machine_facts *facts = facts_of(evidence);
	autofree char *output = evidence_tool_output(evidence, SCRIPT_OUTPUT);

	judge_script(evidence, (const int[]){ 2, 0 }, outcome);
	if (facts->trbe_errata)
		outcome->situations |= SITUATION_TRBE_ERRATA_SNAPSHOT;
	if (outcome->verdict != VERDICT_FAIL)
		return;
	if (script_hung(evidence)) {
		/* A warning at every context switch leaves the workload no time to run. */
		if (facts->trbe_errata)
			outcome_classify(outcome, (struct symptom){ .kind = SYMPTOM_TRACE_STOPPED });
		return;
	}
	if (facts->trbes > 1 &&
	    (strstr(output, "Assertion `decoders == 1'") || only_per_thread_failed(output)))
		outcome_classify(outcome, (struct symptom){ .kind = SYMPTOM_THREAD_NOT_DECODED });
	else if (facts->kernel_at_el1 && lacks_kernel_frame(output))
		outcome_classify(outcome, (struct symptom){ .kind = SYMPTOM_NO_KERNEL_FRAMES });
}

static const struct test_case perf_test = {
	.name = "perf-test",
	.purpose = "perf's own tests of CoreSight and SPE pass, from the folder that --perf-tests names",
	.phase = PHASE_OWN_TESTS,
	.needs_option = true,
	.over = &each_perf_test,
	.applies = applies,
	.more_actions = more_actions,
	.lacking = "it needs --perf-tests",
	.skips_only_by_name = true,
	.concerns = CONCERNS_SOFTWARE,
	.seconds = 900,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(perf_test);
