// SPDX-License-Identifier: GPL-2.0-or-later
/* The tracer stays on while its CPU sleeps, which is when a core that powers down loses its registers. */
#include <unistd.h>

#include "harness/harness.h"

#define BURSTS 4
/* Long enough for the deepest idle states. */
#define SLEEP_MICROSECONDS 40000
#define IDLE_STATE "/sys/devices/system/cpu/cpu%d/cpuidle/state%d"

/* Counted only while the tracer is on. */
struct sleep {
	long long idle_ticks;
	long long deep_states,
		deep_entries; /* those beyond WFI that are enabled, and how often one was entered */
};

struct sleeper {
	int cpu;
	struct sleep *slept;
};

CASE_FACTS(struct sleep, FACT(struct sleep, idle_ticks), FACT(struct sleep, deep_states, .optional = true),
	   FACT(struct sleep, deep_entries, .optional = true));

static uint64_t idle_ticks(int cpu)
{
	struct error ignored;
	autofree char *stat = file_read("/proc/stat", 1 << 24, NULL, &ignored),
		      *name = xasprintf("\ncpu%d ", cpu);
	char *field = stat ? strstr(stat, name) : NULL;
	uint64_t ticks = 0;

	if (field)
		field += strlen(name);
	/* User, nice, system, idle. */
	for (int i = 0; field && i < 4; i++)
		ticks = strtoull(field, &field, 10);
	return ticks;
}

static struct sleep sleep_so_far(int cpu)
{
	struct sleep total = { .idle_ticks = (long long)idle_ticks(cpu) };
	uint64_t disabled;

	for (int state = 1; attribute_number(&disabled, IDLE_STATE "/disable", cpu, state); state++) {
		uint64_t used = 0, rejected = 0;

		/* The driver saves and restores the tracer also around a state that firmware then declines.
		 */
		attribute_number(&used, IDLE_STATE "/usage", cpu, state);
		attribute_number(&rejected, IDLE_STATE "/rejected", cpu, state);
		total.deep_states += !disabled;
		total.deep_entries += (long long)(used + rejected);
	}
	return total;
}

static void let_cpu_sleep(void *context)
{
	const struct sleeper *sleeper = context;
	struct sleep before = sleep_so_far(sleeper->cpu);

	usleep(SLEEP_MICROSECONDS);

	struct sleep after = sleep_so_far(sleeper->cpu);

	sleeper->slept->idle_ticks += after.idle_ticks - before.idle_ticks;
	sleeper->slept->deep_entries += after.deep_entries - before.deep_entries;
	sleeper->slept->deep_states = after.deep_states;
}

/* A tracer without address comparators would trace us too, which can fill a small sink. */
static void leave_unfiltered_cpu(const struct test *test)
{
	struct cpus others = process_cpuset();

	cpus_remove(&others, test->cpu);
	if (cpus_count(&others) && !device_number(test->route->source, "nr_addr_cmp"))
		process_move(&others);
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct trial trial = trial_for(test);

	trial.binding = BIND_CPU;
	trial.filters_to_workload = trial.stays_enabled = true;
	trial.after_burst = let_cpu_sleep;
	trial.context = &(struct sleeper){ test->cpu, facts_of(evidence) };
	/* The sink is not drained between the bursts, so together they have to fit. */
	trial_fit(&trial, LEAST_STEPS / BURSTS, BURSTS * STEP_BYTES);
	trial.workload.bursts = BURSTS;
	leave_unfiltered_cpu(test);
	trial_run(&trial, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct sleep *slept = facts_of(evidence);

	if (!judge_trial(evidence, &(struct trace_spec){ .holds_other_code = true }, outcome))
		return;
	if (!slept->idle_ticks)
		outcome_skip_by_chance(outcome, "the CPU never went idle");
	else if (slept->deep_states && !slept->deep_entries)
		outcome_skip_by_chance(outcome, "the CPU entered none of its deeper idle states");
}

static const struct test_case idle = {
	.name = "idle",
	.purpose = "trace survives the CPU's sleep",
	.phase = PHASE_PERF,
	.over = &each_cpu,
	.effort = 4,
	.concerns = CONCERNS_SOURCE,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(idle);
