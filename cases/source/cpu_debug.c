// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The second step after `panic`: where each CPU was, by the CPU debug driver's report. The kernel stops the
 * other CPUs before it asks any driver. So each is in the loop that parks it, on top of the process that was
 * pinned there, and the one that panicked is in the driver.
 */
#include "harness/harness.h"

#define WFE 0xd503205f
#define WFI 0xd503207f
/* The two waits, and the branch back. */
#define LOOP_BYTES (3 * INSTRUCTION_SIZE)
/* A sample need only be of a recent instruction. */
#define LEAD_IN_BYTES (4 * INSTRUCTION_SIZE)

struct stop {
	name_list report; /* the driver's lines about this CPU */
	bool panicked;
	long long pid;  /* zero if unknown */
	long long loop; /* its offset in the function that the report names; -1 if that has none */
};

CASE_FACTS(struct stop, FACT(struct stop, report), FACT(struct stop, panicked), FACT(struct stop, pid),
	   FACT(struct stop, loop));

struct place {
	char function[128];
	unsigned offset, size;
};

/* What follows `start` in the report, or NULL. */
static const char *line_of(const struct stop *stop, const char *start)
{
	vec_for(line, &stop->report)
		if (text_starts_with(*line, start))
			return *line + strlen(start) + strspn(*line + strlen(start), " ");
	return NULL;
}

static bool read_place(const struct stop *stop, struct place *place)
{
	const char *pc = line_of(stop, "EDPCSR:"), *plus = pc ? strchr(pc, '+') : NULL;
	char *end;

	if (!plus)
		return false;
	snprintf(place->function, sizeof(place->function), "%.*s", (int)(plus - pc), pc);
	place->offset = strtoul(plus + 1, &end, 16);
	place->size = *end == '/' ? strtoul(end + 1, NULL, 16) : 0;
	return place->size;
}

static void take_lines(struct stop *stop, char *log, const char *device)
{
	autofree char *prefix = xasprintf(" %s: ", device);

	for (char *line; (line = strsep(&log, "\n"));)
		if (strstr(line, prefix))
			vec_push(&stop->report, xstrdup(text_trim(strstr(line, prefix) + strlen(prefix))));
}

/* A function may have several, so this is the first that does not end before the sample. */
static long long find_loop(struct kernel_text *text, const struct place *place)
{
	uint64_t start = kernel_symbol(place->function);
	uint32_t previous = 0, opcode = 0;
	long long loop = -1;

	for (unsigned at = 0; start && at < place->size && (loop < 0 || loop + LOOP_BYTES <= place->offset);
	     at += INSTRUCTION_SIZE, previous = opcode)
		if (kernel_text_read(text, start + at, (uint8_t *)&opcode, sizeof(opcode)) &&
		    previous == WFE && opcode == WFI)
			loop = at - INSTRUCTION_SIZE;
	return loop;
}

static void read_kernel(const struct panic_note *note, struct evidence *evidence)
{
	struct stop *stop = facts_of(evidence);
	struct kernel_text *text = kernel_text_live();
	struct place place;

	if (!panic_note_is_of_this_kernel(note))
		evidence_needs(evidence, "it needs the kernel that panicked");
	else if (!text || !kernel_symbol("_stext"))
		evidence_needs(evidence, "it needs /proc/kcore and the addresses in /proc/kallsyms");
	else if (read_place(stop, &place))
		stop->loop = find_loop(text, &place);
	if (text)
		kernel_text_free(text);
}

static void collect(int cpu, const struct panic_note *note, struct evidence *evidence)
{
	struct stop *stop = facts_of(evidence);
	autofree char *folder = cpu_debug_folder(cpu), *log = panic_saved_log(note);

	stop->loop = -1;
	stop->panicked = cpu == note->cpu;
	vec_for(task, &note->tasks)
		stop->pid = task->cpu == cpu ? task->pid : stop->pid;
	if (note->no_report) {
		evidence_needs(evidence, note->no_report);
	} else if (!folder || !path_exists("%s/driver", folder)) {
		/* It rightly turns down a unit that takes no samples. */
		evidence_skip(evidence, "coresight-cpu-debug is not bound to the CPU's debug unit");
	} else if (!log) {
		evidence_needs(evidence, "pstore does not have the whole log of that panic");
	} else {
		take_lines(stop, log, basename(folder));
		if (!stop->panicked)
			read_kernel(note, evidence);
	}
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct panic_note note;

	if (panic_recall(&note, panic_obstacle_to_report(), evidence))
		collect(test->cpu, &note, evidence);
	panic_note_release(&note);
}

static bool check_report(const struct evidence *evidence, struct outcome *outcome)
{
	const struct stop *stop = facts_of(evidence);
	autofree char *heading = xasprintf("CPU[%d]:", evidence->cpu);
	const char *power = line_of(stop, "EDPRSR:");

	if (!line_of(stop, heading))
		return outcome_fail(outcome, STAGE_PANIC,
				    "the log of the panic has no report on CPU %d from its unit",
				    evidence->cpu);
	if (!power || !strstr(power, "Power:On DLK:Unlock"))
		return outcome_fail(outcome, STAGE_PANIC,
				    "expected a CPU that is powered and unlocked, seen %s",
				    power ?: "no EDPRSR");
	if (line_of(stop, "CPU is in Debug state or profiling is prohibited"))
		return outcome_needs(outcome, "the CPU allows no samples");
	return true;
}

/* If the driver is built in, only their names tell of its functions and of the accessors that it calls. */
static bool is_in_driver(const char *pc)
{
	return strstr(pc, "[coresight_cpu_debug]") || text_starts_with(pc, "debug_") ||
	       text_starts_with(pc, "readl") || strstr(pc, "read_mmio+");
}

static bool check_pc(const struct stop *stop, struct outcome *outcome)
{
	const char *pc = line_of(stop, "EDPCSR:") ?: "none";
	struct place place;
	bool is_named = read_place(stop, &place);

	if (stop->panicked)
		return (is_named && is_in_driver(pc)) ||
		       outcome_fail(outcome, STAGE_PC,
				    "expected the CPU that panicked in the driver, seen %s", pc);
	if (!is_named || stop->loop < 0)
		return outcome_fail(outcome, STAGE_PC, "expected the loop that parks a CPU, seen %s", pc);
	return (place.offset + LEAD_IN_BYTES >= stop->loop && place.offset < stop->loop + LOOP_BYTES) ||
	       outcome_fail(outcome, STAGE_PC, "expected the loop at %s+%#llx, seen %s", place.function,
			    stop->loop, pc);
}

static void check_context(const struct stop *stop, struct outcome *outcome)
{
	const char *context = line_of(stop, "EDCIDSR:"), *state = line_of(stop, "EDVIDSR:");
	long long pid = context ? strtoll(context, NULL, 16) : 0;

	if (state && !strstr(state, "State:Non-secure"))
		outcome_fail(outcome, STAGE_THREADS, "expected a CPU in Non-secure state, seen %s", state);
	/* A kernel at EL2 keeps its process IDs in another register, and one may be built to keep them in
	 * none. */
	else if (state && strstr(state, "Mode:EL2"))
		outcome_unchecked_as(outcome, SKIP_NOT_APPLICABLE, STAGE_THREADS);
	else if (!pid || !stop->pid)
		outcome_unchecked_as(outcome, SKIP_UNMET_NEED, STAGE_THREADS);
	else if (pid != stop->pid)
		outcome_fail(outcome, STAGE_THREADS,
			     "expected process %lld, which was pinned there, seen %lld", stop->pid, pid);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	if (check_report(evidence, outcome) && check_pc(facts_of(evidence), outcome))
		check_context(facts_of(evidence), outcome);
}

static const struct test_case cpu_debug = {
	.name = "cpu-debug",
	.purpose = "after 'panic' and a restart, the log says where each CPU was, and in which process",
	.phase = PHASE_AFTER_PANIC,
	.only_by_name = true,
	.needs_root = true,
	.over = &each_debugged_cpu,
	.lacking = "the device tree gives no CPU a debug unit",
	.concerns = CONCERNS_SOURCE,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(cpu_debug);
