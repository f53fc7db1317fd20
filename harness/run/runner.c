// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/runner.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "harness/check/log_check.h"
#include "harness/diagnose/suspects.h"
#include "harness/machine/builds.h"
#include "harness/machine/limits.h"
#include "harness/machine/machine.h"
#include "harness/machine/stray_ctis.h"
#include "harness/machine/undo.h"
#include "harness/run/account.h"
#include "harness/run/choice.h"
#include "harness/run/conclude.h"
#include "harness/run/isolate.h"
#include "harness/run/repeats.h"
#include "harness/run/timekeeper.h"
#include "results/diff.h"
#include "results/embed.h"
#include "results/report.h"

struct runner {
	const struct plan *plan;
	const struct run_options *options;
	char *folder;
	struct journal *journal;
	struct run_state state;
	struct rounds *rounds;
	struct timekeeper *keeper;
	struct embedder *embedder; /* NULL without --embed */
	json_t *announced;         /* the names of the tests that began to record last */
	json_t *tested_parts;      /* under their names; --budget may leave out their other tests */
	size_t finished;           /* tests */
	bool stopped_at_failure;
	struct error error;
};

static char *new_dated_folder(void)
{
	time_t now = time(NULL);
	char stem[64];

	strftime(stem, sizeof(stem), "csroute-%Y%m%d-%H%M%S", localtime(&now));
	for (int number = 1;; number++) {
		char *folder = number == 1 ? xstrdup(stem) : xasprintf("%s-%d", stem, number);

		/* Any other error is the journal's to report. */
		if (mkdir(folder, 0777) == 0 || errno != EEXIST)
			return folder;
		free(folder);
	}
}

/* The case whose results the summary counts as "Routes". */
static const char *route_case(void)
{
	case_list cases = cases_all();
	const char *name = "";

	vec_for(test_case, &cases)
		if (!*name && (*test_case)->plainness == PLAIN_ONLY)
			name = (*test_case)->name;
	vec_free(&cases);
	return name;
}

static bool open_journal(struct runner *runner)
{
	const struct run_options *options = runner->options;
	time_t now = time(NULL);
	char started[32];

	strftime(started, sizeof(started), "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));

	json_auto_t *header = json_pack(
		"{s:s, s:s, s:o, s:I, s:I, s:b, s:s, s:o, s:o}", "version", CSROUTE_VERSION, "started",
		started, "command", json_text(options->command), "seed", (json_int_t)options->seed, "planned",
		(json_int_t)runner->plan->tests.count, "partial",
		runner->plan->shard || selection_is_partial(runner->plan->selection), "route_case",
		route_case(), "system", machine_describe(runner->plan->scope.topology), "topology",
		topology_to_json(runner->plan->scope.topology));
	json_t *names = json_array();

	vec_for(test, &runner->plan->tests)
		json_array_append_new(names, json_text(test->name));
	json_object_set_new(header, "repeats", json_integer(options->repeats));
	json_object_set_new(header, "planned_tests", names);
	json_object_set_new(header, "limits", limits_to_json());
	if (json_object_size(options->labels))
		json_object_set(header, "labels", options->labels);
	if (runner->plan->shard) {
		json_object_set_new(runner->plan->shard, "builds",
				    builds_describe(runner->plan->scope.topology));
		json_object_set(header, "shard", runner->plan->shard);
	}
	runner->folder = options->folder ? xstrdup(options->folder) : new_dated_folder();
	runner->journal = journal_create(runner->folder, header, &runner->error);
	return runner->journal;
}

/* A bad route can lock the bus, so its name is on the disk and the console before it records. */
static void announce(void *context, const json_t *names)
{
	struct runner *runner = context;
	struct error reported_with_the_result;

	if (json_equal(names, runner->announced))
		return;
	json_decref(runner->announced);
	runner->announced = json_deep_copy(names);
	journal_update(runner->journal, NULL, names, &reported_with_the_result);
	for (size_t i = 0; i < json_array_size(names); i++) {
		tap_comment(stdout, "Starting %s", element_text(names, i));
		if (runner->options->marks_log)
			kernel_log_announce(element_text(names, i));
	}
	embed_running(runner->embedder, names);
}

static bool may_start(void *context, const struct test *test)
{
	return timekeeper_fits(((struct runner *)context)->keeper, test, milliseconds_now());
}

static json_t *run_test(struct runner *runner, const struct test *test)
{
	const struct run_options *options = runner->options;
	const struct repeat_options repeats = {
		.policy = &runner->plan->selection->policy,
		.folder = runner->folder,
		.repeats = options->repeats,
		.keeps_all = options->keep,
		.embeds = options->embed,
	};
	struct test skipped = *test;

	if (!test->skip && !rounds_has_started(runner->rounds, test) && !may_start(runner, test)) {
		skipped.skip = BUDGET_SKIP;
		skipped.left_out = !test->part || json_object_get(runner->tested_parts, test->part);
	}

	json_int_t began = milliseconds_now();
	json_t *result = skipped.skip ? repeats_skip(&runner->state, &skipped, repeats.policy)
				      : repeats_run(runner->rounds, test, &repeats);
	json_int_t taken = milliseconds_now() - began;

	if (test->part && !skipped.skip && result_judged(result) != VERDICT_SKIP)
		json_object_set_new_nocheck(runner->tested_parts, test->part, json_true());
	json_object_set_new(result, "milliseconds", json_integer(taken));
	timekeeper_count(runner->keeper, test, skipped.skip ? -1 : taken);
	return result;
}

static const char *name_at(const struct plan *plan, size_t index)
{
	return index < plan->tests.count ? plan->tests.items[index].name : NULL;
}

static void print_result(const struct runner *runner, size_t number, const json_t *result)
{
	tap_result(stdout, number, result);
	if (runner->options->lava)
		lava_signal(stdout, result);
	embed_result(runner->embedder, number - 1, result);
}

/* A whole line, since the terminal may be a serial console whose log a program reads. */
static void show_progress(const struct runner *runner)
{
	autofree char *line = timekeeper_progress(runner->keeper, milliseconds_now());

	if (line && (isatty(STDOUT_FILENO) || isatty(STDERR_FILENO)))
		tap_comment(isatty(STDOUT_FILENO) ? stdout : stderr, "%s", line);
}

static bool note_interruption(struct runner *runner, const char *test)
{
	return error_set(&runner->error, "%s during %s", strsignal(isolate_interruption()),
			 test ?: "the summary");
}

/* The same write that saves a result names what runs next, which mostly spares announce() its own. */
static bool save(struct runner *runner, json_t *result)
{
	const char *next = runner->stopped_at_failure || runner->state.drivers_are_stuck
				   ? NULL
				   : name_at(runner->plan, runner->finished);
	json_auto_t *running = rounds_is_recording(runner->rounds) ? json_incref(runner->announced)
			       : next                              ? json_pack("[o]", json_text(next))
								   : NULL;

	return journal_update(runner->journal, result, running, &runner->error);
}

static bool run_tests(struct runner *runner)
{
	const struct plan *plan = runner->plan;

	if (!save(runner, NULL))
		return false;
	for (size_t i = 0; i < plan->tests.count; i++) {
		json_auto_t *result = isolate_interruption() ? NULL : run_test(runner, &plan->tests.items[i]);

		if (!result)
			return note_interruption(runner, name_at(plan, i));
		runner->finished++;
		runner->stopped_at_failure = runner->options->stop_on_failure && name_at(plan, i + 1) &&
					     verdict_is_failure(result_verdict(result));

		bool saved = save(runner, result);

		print_result(runner, i + 1, result);
		show_progress(runner);
		if (!saved)
			return false;
		if (isolate_interruption())
			return note_interruption(runner, name_at(plan, i));
		if (runner->state.drivers_are_stuck)
			return error_set(&runner->error, "stopped after %s: " DRIVERS_STUCK,
					 name_at(plan, i));
		if (runner->stopped_at_failure)
			return error_set(&runner->error, "stopped at the first failure, %s",
					 name_at(plan, i));
		if (ferror(stdout))
			return error_set(&runner->error, "stopped after %s, with nowhere to report to",
					 name_at(plan, i));
	}
	return true;
}

/* What the kernel logged that belongs to no test. It becomes a result only if there is something to tell. */
static void judge_machine_log(struct runner *runner)
{
	const struct log_facts *log = &runner->state.log.of_machine;
	json_auto_t *result = json_pack("{s:s, s:s, s:b}", "name", MACHINE_LOG_RESULT, "case",
					MACHINE_LOG_RESULT, "unplanned", true);
	struct outcome outcome = { 0 };

	attempt_await_late_log(&runner->state);
	kernel_log_finish(&runner->state.log);
	if (!log_has_alarm(log) && !log->lost)
		return;
	outcome_detail(&outcome,
		       "this came between tests or while several recorded, or names no trace driver");
	verdict_conclude_into(result,
			      &(struct evidence){ .kernel_log = *log, .software = runner->plan->software },
			      &outcome);
	policy_apply(&runner->plan->selection->policy, result);

	enum verdict verdict = result_verdict(result);
	autofree char *summary = result_summary(result);

	/* A line past TAP's plan makes its readers fail the run, so only a failure gets one. */
	if (verdict_is_failure(verdict))
		print_result(runner, runner->finished + 1, result);
	else if (verdict == VERDICT_XFAIL)
		tap_comment(stdout, "Note: " MACHINE_LOG_RESULT " failed as declared: %s", summary);
	else
		tap_comment(stdout, "Note: the kernel's log overran between tests, and lines were lost");
	if (verdict == VERDICT_XFAIL)
		embed_result(runner->embedder, runner->finished, result);
	if (verdict_is_failure(verdict) || verdict == VERDICT_XFAIL)
		json_array_append(json_object_get(journal_run(runner->journal), "results"), result);
}

/* The archive goes beside the folder, and holds no path of this machine. */
static void say_how_to_pack(const struct runner *runner)
{
	autofree char *path = realpath(runner->folder, NULL);

	if (!path || !path[1] ||
	    !results_totals(json_object_get(journal_run(runner->journal), "results")).failures)
		return;

	autofree char *folder = text_shell_word(path), *name = text_shell_word(basename(path));

	tap_comment(stdout,
		    "To have this run judged elsewhere, send one file: tar -czf %s.tar.gz -C %s/.. -- %s",
		    folder, folder, name);
}

/* Returns whether the run is complete. One that is not still gets its suspects and its account. */
static bool conclude(struct runner *runner, bool ran_all)
{
	const struct plan *plan = runner->plan;
	const json_t *run = journal_run(runner->journal), *results = json_object_get(run, "results");
	struct error ignored;

	judge_machine_log(runner);

	json_auto_t *trailer =
		json_pack("{s:o, s:o}", "suspects", suspects_find(plan->scope.topology, results), "account",
			  account_create(plan, results, runner->finished));

	if (!ran_all || (isolate_interruption() && !note_interruption(runner, NULL))) {
		journal_abandon(runner->journal, trailer, &ignored);
		embed_end(runner->embedder, run);
		say_how_to_pack(runner);
		tap_suspects(stdout, run);
		tap_account(stdout, run);
		return false;
	}
	expect_note_unmatched(stdout, plan->selection->policy.expectations, run);
	if (runner->options->baseline)
		json_object_set_new(trailer, "baseline",
				    baseline_compare(runner->options->baseline, run, stdout));
	if (!journal_complete(runner->journal, trailer, &runner->error))
		return false;
	embed_end(runner->embedder, run);
	tap_comment(stdout, "Results: %s/" RESULTS_FILE, runner->folder);
	say_how_to_pack(runner);
	tap_summary(stdout, run);
	return true;
}

/* Only the cases that write to sysfs have sessions refused on purpose. */
static bool release_ctis(struct runner *runner)
{
	bool writes = false;

	vec_for(test, &runner->plan->tests)
		writes |= test->test_case->disturbs & DISTURBS_SYSFS && !test->skip;
	if (!writes || geteuid() != 0)
		return true;
	attempt_await_late_log(&runner->state);
	kernel_log_between_tests(&runner->state.log);

	bool released = stray_ctis_release(runner->plan->scope.topology, &runner->error);

	kernel_log_forget(&runner->state.log, STRAY_CTI_WARNING);
	return released;
}

/* A change that a test could not take back has been reported with that test. */
static bool give_back_machine(struct runner *runner)
{
	bool released = release_ctis(runner);
	struct error error;

	if (undo_end_tracing(&error) || strcmp(error.text, runner->state.not_undone.text) == 0)
		return released;
	runner->error = error;
	return false;
}

enum status run_plan(const struct plan *plan, const struct run_options *options)
{
	struct runner runner = {
		.plan = plan,
		.options = options,
		.state = { .seed = options->seed, .log.fd = options->kernel_log, .software = &plan->software }
	};

	isolate_prepare();
	if (!open_journal(&runner)) {
		free(runner.folder);
		complain("%s", runner.error.text);
		return options->bisect ? STATUS_UNTESTABLE : STATUS_USAGE;
	}
	/* What an earlier run could not put back is no fault of the first test. */
	if (geteuid() == 0)
		undo_all(&runner.state.not_undone);
	tap_plan(stdout, plan->tests.count);
	run_facts(journal_run(runner.journal), tap_fact, stdout);

	if (options->embed)
		runner.embedder = embed_begin(stdout, journal_run(runner.journal), runner.folder,
					      options->embed_kib << 10);
	runner.tested_parts = json_object();
	runner.keeper = timekeeper_create(&plan->tests, plan->selection->budget, options->began);
	runner.rounds = rounds_open(&(struct rounds_setup){
		.state = &runner.state,
		.tests = &plan->tests,
		.repeats = options->repeats,
		.seconds = options->seconds,
		.jobs = options->stop_on_failure ? 0 : plan->selection->jobs,
		/* Where only the console comes back, a hang must not take a finished test with it. */
		.reports_first = options->lava || options->embed,
		.may_start = may_start,
		.announce = announce,
		.context = &runner,
	});

	bool ran_all = undo_begin_tracing(&plan->scope.usable, &runner.error) && run_tests(&runner);

	rounds_close(runner.rounds);

	bool restored = !runner.state.drivers_are_stuck && give_back_machine(&runner);
	bool finished = conclude(&runner, ran_all && restored);
	const json_t *run = journal_run(runner.journal);
	enum status status = options->bisect ? run_bisect_status(run)
			     : finished      ? run_status(run)
					     : STATUS_FAILED;

	if (!finished) {
		fputs("Bail out! ", stdout);
		console_put_text(stdout, runner.error.text);
		putchar('\n');
		console_flush(stdout);
		complain("%s", runner.error.text);
		status = status == STATUS_OK ? STATUS_UNTESTABLE : status;
	}
	kernel_log_release(&runner.state.log);
	journal_close(runner.journal);
	json_decref(runner.announced);
	json_decref(runner.tested_parts);
	timekeeper_free(runner.keeper);
	embed_close(runner.embedder);
	free(runner.folder);
	if (!finished && isolate_interruption())
		isolate_die();
	return status;
}
