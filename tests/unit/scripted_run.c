// SPDX-License-Identifier: GPL-2.0-or-later
#include "tests/unit/scripted_run.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/run/timekeeper.h"
#include "harness/source/etm/etm.h"
#include "tests/unit/boards.h"

/* Each attempt has a process of its own, so what outlasts one lies in shared memory. */
static struct {
	unsigned attempts[SCRIPT_CPUS];
	_Atomic unsigned log_sequence;
} * progress;

static const struct script *playing;
static const struct step *step;
static int log_sockets[2];

static void log_line(int level, const char *text)
{
	autofree char *record = xasprintf("%d,%u,0,-;%s\n", level, ++progress->log_sequence, text);

	CHECK(write(log_sockets[1], record, strlen(record)) > 0);
}

static void write_log(enum logged logged)
{
	if (logged == LOGS_NOTHING)
		return;
	log_line(6, "eth0: link up");
	if (logged == LOGS_DRIVER_WARNING)
		log_line(3, "coresight tmc_etf0: timeout while waiting for completion of Manual Flush");
	if (logged == LOGS_OOPS) {
		log_line(1, "Unable to handle kernel NULL pointer dereference at virtual address 0");
		log_line(4, "pc : tmc_update_etf_buffer+0x2c/0x240 [coresight_tmc]");
	}
	if (logged == LOGS_OTHERS_BUG) {
		log_line(3, "BUG: sleeping function called from invalid context at mm/slab.h:1");
		log_line(4, "CPU: 1 PID: 77 Comm: wpa_supplicant");
	}
	if (logged == LOGS_OVERRUN) {
		progress->log_sequence += 50;
		log_line(6, "eth0: link down");
	}
}

static void record(const struct test *test, struct evidence *evidence)
{
	CHECK(progress->attempts[test->cpu] < SCRIPT_STEPS);
	step = &playing->steps[test->cpu][progress->attempts[test->cpu]++];
	for (unsigned line = 0; line < step->lines_before; line++)
		log_line(4, "eth0: dropped a packet");
	write_log(step->logged);
	if (step->signal) {
		kill(getppid(), step->signal);
		pause();
	}
	if (step->finding == RECORDING_CRASHES)
		raise(SIGKILL);
	if (step->finding == RECORDING_SKIPS)
		evidence_skip(evidence, SCRIPT_SKIP);
	if (step->finding == RECORDING_NEEDS)
		evidence_needs(evidence, "no perf");
	if (step->finding == RECORDING_DOES_NOT_APPLY)
		evidence_not_applicable(evidence, "the tracer lacks the option");
	if (step->finding == RECORDING_FAILS)
		evidence_error(evidence, "no memory");
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	enum judgement finding = step->finding;

	if (finding == JUDGE_CRASHES)
		raise(SIGKILL);
	if (finding == FINDS_SINK_UNCHECKED)
		outcome_unchecked(outcome, STAGE_SINK);
	if (finding == FINDS_SINK_UNKNOWABLE)
		outcome_unchecked_as(outcome, SKIP_UNMET_NEED, STAGE_SINK);
	if (finding == FINDS_NOTHING_HAPPENED)
		outcome_skip_by_chance(outcome, "no other task cut in");
	if (finding == FINDS_OVERFLOW || finding == FINDS_OVERFLOW_THEN_WRONG_FLOW)
		outcome_flagged_loss(outcome, LOSS_TRACER_OVERFLOW, VERDICT_FAIL, STAGE_PACKETS, "overflow");
	if (finding == FINDS_FULL_SINK)
		outcome_flagged_loss(outcome, LOSS_SINK_FULL, VERDICT_ERROR, STAGE_DATA, "full");
	if (finding == FINDS_KNOWN_BUG || finding == FINDS_KNOWN_BUG_THEN_WRONG_FLOW)
		outcome_saw(outcome, (struct symptom){ .kind = SYMPTOM_SAMPLES_DROPPED }, STAGE_PERF,
			    "samples are missing");
	if (finding == FINDS_WRONG_FLOW || finding == FINDS_OVERFLOW_THEN_WRONG_FLOW ||
	    finding == FINDS_KNOWN_BUG_THEN_WRONG_FLOW)
		outcome_fail(outcome, STAGE_FLOW, "wrong branch");
	if (finding == FINDS_NO_DATA)
		outcome_fail(outcome, STAGE_DATA, "no trace");
}

/* A test with a route would be pinned to a CPU that this machine may not have. */
static void list_unpinned_routes(const struct scope *scope, test_list *tests)
{
	each_route.list(scope, tests);
	vec_for(test, tests)
		test->route = NULL;
}

static const struct test_case scripted = {
	.name = "scripted",
	.purpose = "does what a unit test says",
	.phase = PHASE_RECHECK,
	.runs_in_parallel = true,
	.over = &(const struct subject){ "route", &etm_source, list_unpinned_routes, false },
	.record = record,
	.judge = judge,
};
REGISTER_CASE(scripted);

static struct expectations *load_expectations(const char *text)
{
	autofree char *path = xasprintf("%s/board.expect", unit_scratch());
	struct error error;

	CHECK(file_replace(path, text, strlen(text), &error));

	struct expectations *expectations = expect_load(path, &error);

	CHECK_TEXT(expectations ? "" : error.text, "");
	return expectations;
}

static _Noreturn void be_the_runner(const struct script *script, const char *folder)
{
	struct topology *topology = clustered_board(1, SCRIPT_CPUS);
	const struct test_case *named = &scripted;
	const struct device *sink = topology_find(topology, "etf0");
	struct cpus chosen = { 0 };
	struct selection selection = {
		.cases = { &named, 1, 1 },
		.jobs = script->jobs,
		.budget = script->budget,
		.shard = script->shard,
		.policy = { load_expectations(script->expectations), !script->lenient, script->named },
		.scope = { .cpus = &chosen, .sinks = { &sink, 1, 1 } },
	};

	topology->online = (struct cpus){ 0 };
	for (int cpu = 0; cpu < SCRIPT_CPUS; cpu++) {
		if (!script->offline[cpu])
			cpus_add(&topology->online, cpu);
		if (!script->outside_cpuset[cpu])
			cpus_add(&selection.scope.allowed, cpu);
		if (!script->left_out[cpu])
			cpus_add(&chosen, cpu);
	}
	CHECK(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, log_sockets) == 0);
	CHECK(fcntl(log_sockets[0], F_SETFL, O_NONBLOCK) == 0);
	playing = script;
	write_log(script->before_the_tests);
	CHECK(freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr));
	_exit(run_plan(plan_create(topology, &selection),
		       &(struct run_options){ .folder = folder,
					      .command = "csroute run scripted",
					      .repeats = script->repeats ?: 1,
					      .began = milliseconds_now() - script->spent,
					      .stop_on_failure = script->stop_on_failure,
					      .kernel_log = log_sockets[0] }));
}

struct scripted_run script_run(const struct script *script)
{
	static unsigned runs;
	struct scripted_run run = { .folder = xasprintf("%s/run-%u", unit_scratch(), ++runs) };
	struct error error;
	int status;

	progress = mmap(NULL, sizeof(*progress), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	CHECK(progress != MAP_FAILED);
	fflush(stdout);
	if (fork() == 0)
		be_the_runner(script, run.folder);
	CHECK(wait(&status) > 0);
	munmap(progress, sizeof(*progress));
	run.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
	run.saved = run_load(run.folder, &error);
	CHECK_TEXT(run.saved ? "" : error.text, "");
	return run;
}

void scripted_run_free(struct scripted_run *run)
{
	json_decref(run->saved);
	free(run->folder);
}

static const json_t *find_named(const json_t *list, const char *prefix, int cpu)
{
	autofree char *name = xasprintf("%scpu%d.etf0", prefix, cpu);

	for (size_t i = 0; i < json_array_size(list); i++)
		if (strcmp(member_text(json_array_get(list, i), "name"), name) == 0)
			return json_array_get(list, i);
	return NULL;
}

const json_t *scripted_result(const struct scripted_run *run, int cpu)
{
	return find_named(json_object_get(run->saved, "results"), "scripted.", cpu);
}

const json_t *scripted_account(const struct scripted_run *run, int cpu)
{
	return find_named(json_object_get(run->saved, "account"), "", cpu);
}
