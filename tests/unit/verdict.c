// SPDX-License-Identifier: GPL-2.0-or-later
/* The stages that need no capture, and the isolation of tests. */
#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "harness/check/refusal.h"
#include "harness/run/conclude.h"
#include "harness/run/isolate.h"
#include "tests/unit/unit.h"

static void expect_from_log(int level, const char *text, const char *verdict)
{
	struct evidence *evidence = evidence_create(case_find("route"));
	struct outcome outcome = { .provoked_line = "provoked line" };

	evidence->kernel_log.readable = true;
	vec_push(&evidence->kernel_log.lines, (struct log_line){ level, xstrdup(text) });

	json_auto_t *result = verdict_conclude(evidence, &outcome);

	CHECK_TEXT(member_text(result, "verdict"), verdict);

	evidence_free(evidence);
}

TEST(the_kernel_log_fails_a_test_only_for_trace_drivers_and_oopses)
{
	expect_from_log(3, "coresight tmc_etf0: timeout while waiting for TMC to be Ready", "fail");
	expect_from_log(4, " tmc_update_etr_buffer+0x2c/0x240 [coresight_tmc]", "fail");
	expect_from_log(1, "Unable to handle kernel NULL pointer dereference", "fail");
	expect_from_log(4, "WARNING: coresight-trbe.c:965 at __arm_trbe_enable+0x1/0x2", "fail");
	expect_from_log(4, " etm_event_start+0x40/0x1c0", "fail");
	expect_from_log(3, "eth0: DEBUG: intr_sem[0]", "pass");
	expect_from_log(6, "coresight etm3: CPU3: etm v4.0 initialized", "pass");
	expect_from_log(4, "hrtimer: interrupt took 4000000 ns", "pass");
	expect_from_log(4, "Modules linked in: coresight_tmc coresight", "pass");
	expect_from_log(4, " coresight_funnel coresight configfs", "pass");
}

/* As Linux 6.12 words it, cut down to the lines that tell one report from another. */
static void expect_from_lockdep(const char *lock, const char *caller, const char *next_line,
				const char *verdict)
{
	struct evidence *evidence = evidence_create(case_find("route"));
	struct outcome outcome = { 0 };
	char *const report[] = {
		xstrdup("WARNING: possible irq lock inversion dependency detected"),
		xasprintf("ffff000005aa38b8 (%s){+...}-{2:2}, at: etm4_enable+0x59c/0x23b4 [coresight_etm4x]",
			  lock),
		xasprintf("   %s+0x1cc/0xa04 [coresight]", caller),
		xstrdup("Call trace:"),
		xstrdup(" etm4_enable+0x59c/0x23b4 [coresight_etm4x]"),
		xstrdup(next_line),
	};

	evidence->kernel_log.readable = true;
	for (size_t i = 0; i < ARRAY_SIZE(report); i++)
		vec_push(&evidence->kernel_log.lines, (struct log_line){ 4, report[i] });

	json_auto_t *result = verdict_conclude(evidence, &outcome);

	CHECK_TEXT(member_text(result, "verdict"), verdict);
	evidence_free(evidence);
}

TEST(the_known_report_of_lockdep_excuses_no_other_and_no_later_line)
{
	const char *lock = "&drvdata->spinlock#4", *caller = "cscfg_csdev_enable_config";

	expect_from_lockdep(lock, caller, "eth0: link down", "xfail");
	expect_from_lockdep("&id_map->lock", caller, "eth0: link down", "fail");
	expect_from_lockdep(lock, "funnel_enable", "eth0: link down", "fail");
	expect_from_lockdep(lock, caller, "coresight tmc_etf0: timeout", "fail");
	expect_from_log(4, "WARNING: HARDIRQ-safe -> HARDIRQ-unsafe lock order detected", "fail");
}

static void expect_from_sleep_report(const char *inside, const char *caller, const char *verdict)
{
	struct evidence *evidence = evidence_create(case_find("route"));
	struct outcome outcome = { 0 };
	const char *const report[] = {
		"BUG: sleeping function called from invalid context at include/linux/sched/mm.h:321",
		inside,
		"Call trace:",
		" tmc_etr_get_sysfs_buffer+0x144/0x3b4 [coresight_tmc]",
		caller,
	};

	evidence->kernel_log.readable = true;
	/* The kernel reports each allocation that comes a second after the last. */
	for (size_t i = 0; i < 2 * ARRAY_SIZE(report); i++)
		vec_push(&evidence->kernel_log.lines,
			 (struct log_line){ 3, xstrdup(report[i % ARRAY_SIZE(report)]) });

	json_auto_t *result = verdict_conclude(evidence, &outcome);

	CHECK_TEXT(member_text(result, "verdict"), verdict);
	evidence_free(evidence);
}

TEST(only_the_catu_may_sleep_in_a_lock_and_its_report_hides_no_other)
{
	const char *catu = " catu_enable+0x1cc/0xcd0 [coresight_catu]";

	expect_from_sleep_report("preempt_count: 1, expected: 0", catu, "xfail");
	expect_from_sleep_report("preempt_count: 1, expected: 0", " tmc_enable_etr_sink+0x1/0x2", "fail");
	expect_from_sleep_report("BUG: KASAN: slab-use-after-free in catu_enable", catu, "fail");
}

TEST(a_line_that_the_test_provoked_is_no_alarm_but_its_neighbour_is)
{
	expect_from_log(3, "coresight: provoked line", "pass");
	expect_from_log(3, "coresight: another line", "fail");
}

static void expect_from_refusal(const char *step, int errnum, enum verdict verdict, const char *says)
{
	struct refusal refusal = { .step = strcmp(step, "map") == 0 ? REFUSED_MAP : REFUSED_OPEN,
				   .errnum = errnum,
				   .aux_size = 131072,
				   .locked_limit = 65536,
				   .paranoid = "3" };
	struct outcome outcome = { 0 };

	CHECK(!check_acceptance(&refusal, &(struct asked){ .source = "etm0", .sink = "tmc_etr0" }, &outcome));
	CHECK_EQUAL(outcome.verdict, verdict);
	CHECK_TEXT(stage_name(outcome.stage), step);
	CHECK_CONTAINS(outcome.message, says);
}

TEST(a_refusal_is_the_boards_fault_only_if_it_is_not_ours)
{
	expect_from_refusal("open", EACCES, VERDICT_ERROR, "CAP_PERFMON");
	expect_from_refusal("open", EBUSY, VERDICT_ERROR, "another program");
	expect_from_refusal("open", EINVAL, VERDICT_FAIL, "Invalid argument");
	expect_from_refusal("map", EPERM, VERDICT_ERROR, "128 KiB buffer is over the locked-memory limit");
	expect_from_refusal("map", ENOMEM, VERDICT_FAIL, "from etm0 to tmc_etr0");
}

static void answer(void *pipe_end)
{
	CHECK(write(*(int *)pipe_end, "!", 1) == 1);
}

static void crash(void *context)
{
	raise(SIGKILL);
}

static struct isolated isolated(void (*work)(void *context), void *context, unsigned seconds)
{
	return isolate(
		&(struct isolation){ .work = work, .context = context, .deadline = deadline_in(seconds) });
}

/* It leaves a child that holds a pipe open, and may ask its parent to stop. */
static void hang(void *signal_number)
{
	pid_t runner = getppid();

	if (fork() != 0 && signal_number)
		kill(runner, *(int *)signal_number);
	pause();
}

TEST(a_crash_a_hang_and_a_signal_each_end_one_test_and_its_children)
{
	int alive[2];
	char byte;

	isolate_prepare();
	CHECK(pipe(alive) == 0);
	CHECK_EQUAL(isolated(answer, &alive[1], 60).ending, ENDED_NORMALLY);
	CHECK_EQUAL(read(alive[0], &byte, 1), 1);

	struct isolated ended = isolated(crash, NULL, 60);

	CHECK_EQUAL(ended.ending, ENDED_BY_CRASH);
	CHECK_EQUAL(ended.signal, SIGKILL);
	CHECK_EQUAL(isolated(hang, NULL, 1).ending, ENDED_BY_TIMEOUT);
	CHECK_EQUAL(isolated(hang, &(int){ SIGTERM }, 60).ending, ENDED_BY_INTERRUPT);
	CHECK_EQUAL(isolate_interruption(), SIGTERM);
	close(alive[1]);
	CHECK_EQUAL(read(alive[0], &byte, 1), 0);
}
