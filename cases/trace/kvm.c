// SPDX-License-Identifier: GPL-2.0-or-later
/* The host and a guest take turns at the same path, at the same addresses. Only the exception level tells
 * them apart. */
#include "harness/harness.h"

#define HOST_ONLY "exclude-guest"
#define GUEST_ONLY "exclude-host"

struct turns {
	struct evidence *evidence;
	struct guest *guest;
};

struct levels {
	int expected;
	uint64_t strays; /* instructions */
};

/* It takes TRFCR to tell the two apart. A kernel at EL1 keeps its TRBE from guests. */
static bool applies(const struct test *test)
{
	/* The plan leaves its test out, and says why. */
	if (test->route->source->excluded)
		return true;

	autofree char *clock = device_text(test->route->source, "ts_source");

	return kernel_runs_at_el2() && clock && strcmp(clock, "-1") != 0;
}

static void run_guest(void *context)
{
	struct turns *turns = context;
	struct error error;

	if (!evidence_is_abandoned(turns->evidence) && !guest_run_burst(turns->guest, &error))
		evidence_error(turns->evidence, "%s", error.text);
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_for(test);
	struct turns turns = { evidence, NULL };
	struct error error;

	if (kernel_may_lack_features())
		evidence_not_applicable(evidence, "the kernel may not filter guests");
	else if (!device_number(test->route->source, "nr_addr_cmp"))
		evidence_not_applicable(evidence, "the tracer has no address comparators");
	else if (!guest_can_run())
		evidence_needs(evidence, "no /dev/kvm");
	if (evidence_is_abandoned(evidence))
		return;
	trial.binding = BIND_CPU;
	trial.filters_to_workload = trial.with_kernel = true;
	trial.without_guest = test_is_variant(test, HOST_ONLY);
	trial.without_host = !trial.without_guest;
	trial.before_burst = run_guest;
	trial.context = &turns;
	/* Both sides fit, so that a filter which fails shows as that and not as a full sink. */
	trial_fit(&trial, LEAST_STEPS / 2, 2 * STEP_BYTES);
	trial.workload.bursts *= 2;
	/* The first trial of a test keeps the workload's seed. */
	if (process_pin(0, test->cpu) || error_set(&error, "cannot run on CPU %d: %m", test->cpu))
		turns.guest = guest_start(&trial.workload, &error);
	if (turns.guest)
		trial_run(&trial, evidence);
	else
		evidence_error(evidence, "%s", error.text);
	guest_end(turns.guest);
	/* No command of perf's would run the guest. */
	free(evidence->repeat.perf);
	evidence->repeat.perf = NULL;
}

static void count_strays(void *context, const struct element *element)
{
	struct levels *levels = context;

	if (element->type == ELEMENT_RANGE && element->exception_level != levels->expected)
		levels->strays += element->instructions;
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	bool of_guest = evidence_is_variant(evidence, GUEST_ONLY);
	struct levels levels = { .expected = of_guest };
	struct outcome of_path = *outcome;

	judge_trial(evidence,
		    &(struct trace_spec){
			    .flow_stage = STAGE_GUEST, .observe = count_strays, .context = &levels },
		    &of_path);
	if (levels.strays && (outcome_is_open(&of_path) || of_path.stage == STAGE_GUEST))
		outcome_fail(outcome, STAGE_GUEST,
			     "the %s was excluded, yet the trace has %" PRIu64 " of its instructions",
			     of_guest ? "host" : "guest", levels.strays);
	else
		*outcome = of_path;
}

static const struct test_case kvm = {
	.name = "kvm",
	.purpose = "exclude_guest and exclude_host each leave exactly the other side's trace",
	.phase = PHASE_PERF,
	.needs_root = true,
	.over = &each_cpu,
	.variants = VARIANTS(HOST_ONLY, GUEST_ONLY),
	.applies = applies,
	.lacking = "no tracer has TRFCR under a kernel at EL2",
	.concerns = CONCERNS_SOURCE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(kvm);
