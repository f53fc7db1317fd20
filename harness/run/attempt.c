// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/attempt.h"

#include <inttypes.h>
#include <malloc.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "base/text.h"
#include "harness/check/log_check.h"
#include "harness/machine/checkers.h"
#include "harness/machine/devices.h"
#include "harness/machine/limits.h"
#include "harness/machine/machine.h"
#include "harness/machine/undo.h"
#include "harness/run/timekeeper.h"
#include "harness/source/source.h"
#include "harness/workload/process.h"

/* jq rounds larger numbers. */
#define SEED_BITS 53

/* A process that stays spares each test a fork and its page faults. This bounds what it may leak. */
#define MOST_ATTEMPTS_IN_A_PROCESS 64
#define HEAP_KEPT (4 << 20)
#define SETTLING_MILLISECONDS 20
/* A test of the user's own is stopped by its case, which then needs time to hand over the output. */
#define HANDING_OVER_SECONDS 10
#define STUCK_SECONDS 20

/* The worker is a fork of the runner, so it can follow these pointers. */
struct job {
	const struct run_state *state;
	struct attempt attempt;
	struct handover *handover;
	bool moves, stays;
	struct cpus judging_cpus;
};

/* It goes by the test's name and not its place, so that the test gets the same seed when run alone. */
static uint64_t seed_for(uint64_t run_seed, const struct attempt *attempt)
{
	const struct test *test = &attempt->test;
	uint64_t state = run_seed;

	for (const char *at = test->name; *at; at++)
		state = random_next(&state) ^ (unsigned char)*at;
	state = random_next(&state) ^ ((uint64_t)attempt->repeat << 8 | (test->pace + test->shrink));
	return random_next(&state) >> (64 - SEED_BITS);
}

static char *csroute_command(uint64_t run_seed, const struct attempt *attempt)
{
	const struct test *test = &attempt->test;
	const struct subject *subject = test->test_case->over;
	autofree char *sink = test->sink ? text_shell_word(test->sink->id) : NULL;
	/* A command that left out the user's limits could lock the bus. */
	autofree char *limits = limits_as_options(subject->needs_other_cpus);
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	fprintf(out, "csroute run %s", test->own ? test->name : test->test_case->name);
	if (test->own) {
		autofree char *argument = text_shell_word(test->own->argument);

		fprintf(out, " %s %s", test->own->option, argument);
	}
	if (test->cpu >= 0 && !subject->needs_other_cpus)
		fprintf(out, " --cpu %d", test->cpu);
	if (sink)
		fprintf(out, " --sink %s", sink);
	if (test->stimulus) {
		autofree char *stimulus = text_shell_word(test->stimulus);

		fprintf(out, " %s %s", subject->source->stimulus_option, stimulus);
	}
	if (test->steps)
		fputs(" --steps " STEPS_FILE, out);
	fprintf(out, "%s --seed %" PRIu64, limits, run_seed);
	if (attempt->repeat)
		fprintf(out, " --repeat %u", attempt->repeat + 1);
	fclose(out);
	return text;
}

static char *copy_of(const char *text)
{
	return text ? xstrdup(text) : NULL;
}

struct evidence *attempt_blank_evidence(const struct run_state *state, const struct attempt *attempt)
{
	const struct test *test = &attempt->test;
	struct evidence *evidence = evidence_create(test->test_case);

	evidence->version = xstrdup(CSROUTE_VERSION);
	evidence->software.kernel = copy_of(state->software->kernel);
	vec_for(name, &state->software->declared_bugs)
		vec_push(&evidence->software.declared_bugs, xstrdup(*name));
	evidence->name = xstrdup(test->name);
	evidence->cpu = test->cpu;
	evidence->source = copy_of(test->source_id);
	evidence->sink = test->sink ? xstrdup(test->sink->name) : NULL;
	evidence->sink_id = test->sink ? xstrdup(test->sink->id) : NULL;
	evidence->variant = copy_of(test->variant);
	evidence->seed = (long long)test->seed;
	evidence->overflows = test->pace;
	evidence->losses = test->shrink;
	evidence->repeat.csroute = csroute_command(state->seed, attempt);
	return evidence;
}

static void record(const struct test *test, struct evidence *evidence)
{
	int cpu = test->route ? test->route->cpu : -1;

	limits_declare(test->test_case->disturbs);
	if ((test->test_case->needs_root || test->test_case->disturbs) && geteuid() != 0)
		evidence_skip(evidence, "needs root");
	else if (cpu >= 0 && !process_pin(0, cpu))
		evidence_error(evidence, "cannot run on CPU %d: %m", cpu);
	else
		test->test_case->record(test, evidence);
	/* A skip may rest on the zero that the file gave, so this outranks it. */
	if (device_read_failure() && !evidence->error)
		evidence->error = xstrdup(device_read_failure());
}

static void record_and_judge(const struct job *job)
{
	struct evidence *evidence = attempt_blank_evidence(job->state, &job->attempt);

	record(&job->attempt.test, evidence);
	checkers_list_quiet(&evidence->software.quiet_checkers);
	handover_end_recording(job->handover);
	if (job->moves)
		process_move(&job->judging_cpus);
	handover_send_evidence(job->handover, evidence);
	handover_judge(job->handover, evidence);
	evidence_free(evidence);
}

static void be_the_worker(void *context)
{
	struct job *job = context;

	machine_leave_lock_to_parent();
	/* Memory that went back to the kernel would cost a TLB invalidation on every CPU, and a fault later.
	 */
	mallopt(M_MMAP_THRESHOLD, HEAP_KEPT);
	mallopt(M_TRIM_THRESHOLD, HEAP_KEPT);
	do
		record_and_judge(job);
	while (job->stays && handover_await_job(job->handover, job, sizeof(*job)));
}

/* If this process never ends, it must not keep a reader of our output waiting. */
static void try_restoring(void *context)
{
	struct error left_to_the_runner;

	close(STDOUT_FILENO);
	close(STDERR_FILENO);
	machine_leave_lock_to_parent();
	undo_all(&left_to_the_runner);
}

/* A task that oopses in a driver keeps that driver's locks, and the wait for them cannot be interrupted. */
static bool drivers_are_stuck(void)
{
	return geteuid() == 0 && kernel_has_oopsed() &&
	       isolate(&(struct isolation){ try_restoring, .deadline = deadline_in(STUCK_SECONDS) }).ending ==
		       ENDED_BY_TIMEOUT;
}

/* What could not be put back, for the caller to free; or NULL. */
static char *restore_machine(struct run_state *state, const struct test *test)
{
	if ((state->drivers_are_stuck = state->drivers_are_stuck || drivers_are_stuck()))
		return xstrdup(DRIVERS_STUCK);

	struct error error;
	bool restored =
		(geteuid() != 0 || undo_all(&error)) &&
		(!test->test_case->rebinds_devices || topology_refresh(test->topology, "/sys", &error));

	if (restored || strcmp(error.text, state->not_undone.text) == 0)
		return NULL;
	state->not_undone = error;
	return xstrdup(error.text);
}

void worker_dismiss(struct worker *worker)
{
	if (worker->pid)
		isolate_is_over(worker->pid, &(struct timespec){ 0 }, &(struct isolated){ 0 });
	handover_close(worker->handover);
	worker->handover = NULL;
	worker->pid = 0;
	worker->attempts = 0;
}

void attempt_start(const struct run_state *state, struct attempt *attempt, struct worker *worker,
		   const struct cpus *judging_cpus)
{
	attempt->test.seed = seed_for(state->seed, attempt);
	attempt->test.seconds = attempt->seconds;
	if (attempt->test.own)
		attempt->deadline.tv_sec += HANDING_OVER_SECONDS;
	worker->cpus = cpu_watch_start("/sys", &attempt->test);
	worker->stays &= ++worker->attempts < MOST_ATTEMPTS_IN_A_PROCESS;

	struct job job = { .state = state,
			   .attempt = *attempt,
			   .handover = worker->handover,
			   .stays = worker->stays,
			   .moves = judging_cpus };

	if (judging_cpus)
		job.judging_cpus = *judging_cpus;
	if (worker->pid && handover_give_job(worker->handover, &job, sizeof(job)))
		return;
	worker_dismiss(worker);
	job.handover = worker->handover = handover_open(&worker->error);
	if (worker->handover)
		worker->pid = isolate_start(be_the_worker, &job);
}

/* False while it goes on. */
static bool take_from_worker(const struct attempt *attempt, struct worker *worker, struct evidence **evidence,
			     struct outcome *outcome)
{
	struct isolated ended = { ENDED_NORMALLY, 0 };

	if (!worker->handover) {
		outcome_error(outcome, STAGE_SETUP, "%s", worker->error.text);
		return true;
	}
	if (!worker->stays || !handover_is_judged(worker->handover)) {
		if (!isolate_is_over(worker->pid, &attempt->deadline, &ended))
			return false;
		worker->pid = 0;
	}
	*evidence = handover_take_evidence(worker->handover, attempt->test.test_case);
	handover_take_outcome(worker->handover, ended, attempt->seconds, outcome);
	if (!worker->pid || outcome->verdict != VERDICT_PASS)
		worker_dismiss(worker);
	return true;
}

/* The kernel moves the workload away and stops the tracer, so the trace says nothing about the board. */
static void discard_if_cpu_left(struct worker *worker, struct evidence *evidence, struct outcome *outcome)
{
	int cpu = cpu_watch_end("/sys", &worker->cpus);

	if (cpu < 0)
		return;
	free(evidence->error);
	evidence->error = xasprintf("CPU %d went offline during the run", cpu);
	*outcome = (struct outcome){ 0 };
	outcome_error(outcome, STAGE_SETUP, "%s", evidence->error);
	worker_dismiss(worker);
}

struct evidence *attempt_collect(const struct run_state *state, const struct attempt *attempt,
				 struct worker *worker, struct outcome *outcome)
{
	struct evidence *evidence = NULL;

	if (!take_from_worker(attempt, worker, &evidence, outcome))
		return NULL;
	if (!evidence) {
		if (!verdict_is_failure(outcome->verdict))
			outcome_add_failure(outcome, VERDICT_ERROR, STAGE_EVIDENCE,
					    "the test's process could not hand over its evidence");
		evidence = attempt_blank_evidence(state, attempt);
		evidence->error = xstrdup(outcome->message);
	}
	discard_if_cpu_left(worker, evidence, outcome);
	return evidence;
}

/* kmemleak's line names no driver, but is then about this test's objects. */
static bool has_lost_memory(const struct evidence *evidence)
{
	vec_for(answer, &evidence->observations)
		if (answer->key.kind == OBSERVED_LOST_MEMORY && !observation_is_right(answer))
			return true;
	return false;
}

void attempt_sort_log(struct run_state *state, struct evidence *evidence, const struct outcome *outcome)
{
	/* The test may have used up a WARN_ONCE(), which the next test and the machine's owner still need. */
	if (log_has_driver_warning(&evidence->kernel_log))
		checkers_rearm_warnings();
	kernel_log_explain(&state->log, &evidence->kernel_log);
	if (!verdict_is_failure(outcome->verdict) && !has_lost_memory(evidence) &&
	    log_alarm_is_unrelated(&evidence->kernel_log, outcome))
		kernel_log_set_aside(&state->log, &evidence->kernel_log);
}

void attempt_note_recording_over(struct run_state *state)
{
	state->quiet_from = milliseconds_now() + SETTLING_MILLISECONDS;
}

void attempt_await_late_log(const struct run_state *state)
{
	long long left = state->quiet_from - milliseconds_now();

	if (left > 0)
		usleep(left * 1000);
}

struct evidence *attempt_run(struct run_state *state, struct attempt *attempt, struct outcome *outcome)
{
	struct worker worker = { 0 };
	struct evidence *evidence;

	attempt_start(state, attempt, &worker, NULL);
	while (!(evidence = attempt_collect(state, attempt, &worker, outcome))) {
		struct pollfd inputs[] = { { 0 }, { .fd = state->log.fd, .events = POLLIN } };

		isolate_await(&attempt->deadline, inputs, ARRAY_SIZE(inputs));
		if (inputs[1].revents)
			kernel_log_keep_up(&state->log);
	}
	evidence->not_restored = restore_machine(state, &attempt->test);
	attempt_note_recording_over(state);
	if (isolate_interruption()) {
		if (evidence->not_restored)
			complain("%s", evidence->not_restored);
		evidence_free(evidence);
		return NULL;
	}
	/* Read last, since the kernel takes a route down some time after we let go of it. */
	kernel_log_take(&state->log, &evidence->kernel_log);
	attempt_sort_log(state, evidence, outcome);
	return evidence;
}
