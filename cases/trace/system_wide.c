// SPDX-License-Identifier: GPL-2.0-or-later
/* As perf's -a: the event is on the CPU, and another task keeps cutting in. */
#include <sched.h>
#include <unistd.h>

#include "harness/harness.h"

/* At this pace a real core takes a millisecond or more over the workload, so several naps. */
#define NAP_MICROSECONDS 400
#define LEAST_PACE 2

struct interleaving {
	bool in_burst;
	uint64_t cut_ins;
};

static pid_t start_companion(int cpu)
{
	pid_t pid = process_fork_on(cpu);

	if (pid == 0)
		for (;;)
			usleep(NAP_MICROSECONDS);
	/* Above the trial's priority of 1, under which it might never run to raise its own. */
	if (pid > 0)
		sched_setscheduler(pid, SCHED_FIFO, &(struct sched_param){ .sched_priority = 2 });
	return pid;
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_for(test);

	trial.binding = BIND_CPU;
	trial.workload.pace = test->pace > LEAST_PACE ? test->pace : LEAST_PACE;
	for (int tries = 0; tries <= MAX_LENGTHENINGS && (!tries || judge_is_inconclusive(evidence));
	     tries++) {
		trial_fit(&trial, (2 * LEAST_STEPS) << tries, STEP_BYTES);

		/* It ends before the recording is judged, which on a slow CPU it would starve. */
		pid_t companion = start_companion(test->cpu);

		trial_run(&trial, evidence);
		process_end(companion);
	}
}

static void observe(void *context, const struct element *element)
{
	struct interleaving *seen = context;
	bool foreign =
		element->type == ELEMENT_UNREADABLE && !is_kernel_address(element->start) && !element->secure;

	seen->cut_ins += foreign && seen->in_burst;
	if (foreign)
		seen->in_burst = false;
	/* Each copy of the program opens with its pause, in which the runner's own code is traced. */
	if (element->type == ELEMENT_RANGE)
		seen->in_burst =
			(element->start - WORKLOAD_BASE - PROGRAM_OFFSET(0)) % (1 << PROGRAM_SHIFT) >= LEAF;
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	struct interleaving seen = { 0 };
	struct trace_summary summary;

	if (!judge_trial(evidence,
			 &(struct trace_spec){ .holds_other_code = true,
					       .observe = observe,
					       .context = &seen,
					       .summary = &summary },
			 outcome))
		return;
	if (!summary.foreign) {
		outcome_fail(outcome, STAGE_SYSTEM_WIDE,
			     "other tasks ran on the CPU, but the trace has only the workload");
	} else if (!seen.cut_ins) {
		outcome_skip_by_chance(outcome, "no other task cut in");
		outcome_inconclusive(outcome);
	}
}

static const struct test_case system_wide = {
	.name = "system-wide",
	.purpose = "an event on a CPU is exact while other tasks run there",
	.phase = PHASE_PERF,
	.over = &each_route,
	.effort = 2,
	.seconds = 300,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(system_wide);
