// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of known bugs and the step that applies it, on constructed facts. */
#include <errno.h>

#include "base/text.h"
#include "harness/check/observation_check.h"
#include "harness/run/conclude.h"
#include "harness/test/known_bug.h"
#include "harness/test/release.h"
#include "tests/unit/unit.h"

#define OLD_KERNEL "6.12.117+deb13-arm64"
#define NEW_KERNEL "7.3.8+deb13-arm64"

/* A test as its judge leaves it. */
struct judged {
	struct evidence *evidence;
	struct outcome outcome;
};

static struct judged *blank(void)
{
	struct judged *test = xcalloc(1, sizeof(*test));

	test->evidence = evidence_create(case_find("route"));
	test->evidence->kernel_log.readable = true;
	return test;
}

static json_t *conclude_on(const struct judged *test, const char *kernel)
{
	struct outcome outcome = test->outcome;

	free(test->evidence->software.kernel);
	test->evidence->software.kernel = kernel ? xstrdup(kernel) : NULL;
	return verdict_conclude(test->evidence, &outcome);
}

static void discard(struct judged *test)
{
	evidence_free(test->evidence);
	free(test);
}

/* The bug is an xfail on every series that has it, and has returned on every release that has its fix. */
static void check_bug(struct judged *test, const char *name)
{
	const struct known_bug *bug = known_bug_find(name);

	CHECK(bug);
	for (const char *const *series = bug->found_in; series < bug->found_in + MAX_RELEASES && *series;
	     series++) {
		json_auto_t *result = conclude_on(test, *series);

		CHECK_TEXT(member_text(result, "verdict"), "xfail");
		CHECK_TEXT(member_text(result, "known_bug"), name);
		CHECK(!json_object_get(result, "returned_bugs"));
		CHECK_EQUAL(member_flag(result, "by_chance"), bug->by_chance);
	}
	for (const char *const *release = bug->fixed_in; *release; release++) {
		json_auto_t *result = conclude_on(test, *release);
		autofree char *says = xasprintf("the known bug %s has returned: ", name);

		CHECK_TEXT(member_text(result, "verdict"), "fail");
		CHECK_TEXT(element_text(json_object_get(result, "returned_bugs"), 0), name);
		CHECK_CONTAINS(member_text(result, "message"), says);
		CHECK(!json_object_get(result, "known_bug"));
	}
	discard(test);
}

static void check_new_bug(struct judged *test)
{
	json_auto_t *result = conclude_on(test, OLD_KERNEL);

	CHECK_TEXT(member_text(result, "verdict"), "fail");
	CHECK(!json_object_get(result, "returned_bugs") && !json_object_get(result, "known_bug"));
	discard(test);
}

TEST(each_record_is_whole)
{
	for (const struct known_bug *bug = known_bugs; bug->name; bug++) {
		CHECK(known_bug_find(bug->name) == bug);
		CHECK(bug->summary && bug->found_in[0]);
		CHECK(bug->symptom.symptom.kind || bug->answers->kind || bug->reports->kind ||
		      bug->breaches->rule || bug->findings->line);
		CHECK_EQUAL(!bug->fix, !bug->fixed_in[0]);
		CHECK(!bug->spoils || bug->met_by);
		/* Each list ends within its array. */
		CHECK(!bug->answers[MAX_SIGNATURES - 1].kind && !bug->reports[MAX_SIGNATURES - 1].kind &&
		      !bug->breaches[MAX_SIGNATURES - 1].rule && !bug->fixed_in[MAX_RELEASES - 1]);
		for (size_t i = 0; i < MAX_RELEASES; i++) {
			CHECK(!bug->found_in[i] || known_bug_may_be_in(bug, bug->found_in[i]));
			CHECK(!bug->fixed_in[i] || release_parse(bug->fixed_in[i], &(struct release){ 0 }));
		}
	}
}

TEST(a_release_has_only_the_fixes_that_are_known_to_be_in_it)
{
	static const struct {
		const char *bug, *release;
		bool fixed;
	} rows[] = {
		{ "cti-left-enabled", OLD_KERNEL, false },
		{ "cti-left-enabled", "6.18.4", false },
		{ "cti-left-enabled", "7.3.0-rc1-next-20260901", false },
		{ "cti-left-enabled", "7.3.0-0.rc2.21.fc46.aarch64", false },
		{ "cti-left-enabled", "7.3.0", true },
		{ "cti-left-enabled", "7.4.0-rc1", true },
		{ "cti-left-enabled", "7.10.1", true },
		{ "cti-left-enabled", "10.0.0", true },
		{ "cti-left-enabled", "vendor-7.3", false },
		{ "cti-left-enabled", "", false },
		{ "cti-left-enabled", NULL, false },
		/* A backport says nothing of the series between it and the mainline fix. */
		{ "atclk-never-enabled", "6.12.52-android16-5-gabcdef", false },
		{ "atclk-never-enabled", "6.12.53", true },
		{ "atclk-never-enabled", "6.12.0-55.9.1.el10_0.aarch64", false },
		{ "atclk-never-enabled", "6.14.0-27-generic", false },
		{ "perf-overwrites-sysfs-settings", "7.3.5+deb14-arm64", false },
		{ "perf-overwrites-sysfs-settings", NEW_KERNEL, true },
		{ "perf-overwrites-sysfs-settings", "7.4.0-rc2", false },
		{ "perf-overwrites-sysfs-settings", "7.4.0", true },
		{ "no-tsb-before-disable", "6.1.0-49-arm64", true },
		{ "secure-state-traced", "99.0.0", false },
	};

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
		if (known_bug_is_fixed(known_bug_find(rows[i].bug), rows[i].release) != rows[i].fixed)
			unit_fail(__FILE__, __LINE__, "%s on %s", rows[i].bug, rows[i].release);
}

static struct judged *showing(enum symptom_kind kind, long long number, const char *sink)
{
	struct judged *test = blank();

	test->evidence->sink = xstrdup(sink);
	outcome_saw(&test->outcome, (struct symptom){ kind, number }, STAGE_DATA, "what the judge saw");
	return test;
}

TEST(a_symptom_is_its_bug)
{
	check_bug(showing(SYMPTOM_SILENT_BUSY_LINK, 0, "tmc_etr0"), "etf-swallows-session");
	check_bug(showing(SYMPTOM_NOTHING_AFTER_PAUSE, 0, "tmc_etf0"), "tmc-stops-at-pause");
	check_bug(showing(SYMPTOM_NOTHING_AFTER_PAUSE, 0, "ultra_smb0"), "smb-stops-at-pause");
	check_bug(showing(SYMPTOM_OVERWRITTEN_AFTER_PAUSE, 0, "tmc_etf0"), "pause-overwrites-trace");
	check_new_bug(showing(SYMPTOM_NOTHING_AFTER_PAUSE, 0, "etb0"));
	check_bug(showing(SYMPTOM_SEQUENCER_STATE_KEPT, 0, "tmc_etf0"), "sequencer-state-not-read");
	check_bug(showing(SYMPTOM_SPLIT_FRAME, 4, "etb0"), "etb10-splits-frame");
	check_bug(showing(SYMPTOM_SPLIT_FRAME, 1, "ultra_smb0"), "smb-splits-frame");
	check_bug(showing(SYMPTOM_UNWRITTEN_FRAGMENT, 0, "etb0"), "etb10-misplaces-trace");
	check_bug(showing(SYMPTOM_CTI_STILL_ENABLED, 0, "tmc_etf0"), "cti-left-enabled");
	check_bug(showing(SYMPTOM_SECURE_CODE, 0, "tmc_etf0"), "secure-state-traced");
	check_bug(showing(SYMPTOM_PERF_SETTING_KEPT, 0, "tmc_etf0"), "perf-overwrites-sysfs-settings");
	check_bug(showing(SYMPTOM_RESERVED_FIXED_ID, 0, "tmc_etf0"), "fixed-trace-ids");
	check_bug(showing(SYMPTOM_REFUSED_TASK_SPUN, 0, "tmc_etf0"), "refused-task-spins");
	check_bug(showing(SYMPTOM_EMPTY_AFTER_REFUSAL, 0, ""), "ptt-keeps-refused-filter");
	check_bug(showing(SYMPTOM_SAMPLES_DROPPED, 0, "tmc_etf0"), "perf-full-queue");
}

TEST(the_same_symptom_in_another_driver_is_a_new_bug)
{
	check_new_bug(showing(SYMPTOM_SPLIT_FRAME, 4, "tmc_etb0"));
	check_new_bug(showing(SYMPTOM_SPLIT_FRAME, 8, "etb0"));
	check_new_bug(showing(SYMPTOM_UNWRITTEN_FRAGMENT, 0, "tmc_etr0"));
}

TEST(a_returned_bug_is_named_beside_another_failure_and_outweighs_flagged_loss)
{
	struct judged *failing = showing(SYMPTOM_PERF_SETTING_KEPT, 0, ""),
		      *losing = showing(SYMPTOM_PERF_SETTING_KEPT, 0, "");

	outcome_fail(&failing->outcome, STAGE_FLOW, "wrong path");
	outcome_flagged_loss(&losing->outcome, LOSS_SINK_FULL, VERDICT_ERROR, STAGE_FLOW, "full");

	json_auto_t *failed = conclude_on(failing, NEW_KERNEL), *lost = conclude_on(losing, NEW_KERNEL);

	CHECK_TEXT(member_text(failed, "message"), "wrong path");
	CHECK_EQUAL(json_array_size(json_object_get(failed, "returned_bugs")), 1);
	CHECK_TEXT(member_text(lost, "verdict"), "fail");
	CHECK_CONTAINS(member_text(lost, "message"), "has returned");
	discard(failing);
	discard(losing);
}

TEST(a_declared_bug_is_excused_whatever_the_release)
{
	struct judged *test = showing(SYMPTOM_PERF_SETTING_KEPT, 0, "");

	vec_push(&test->evidence->software.declared_bugs, xstrdup("perf-overwrites-sysfs-settings"));

	json_auto_t *result = conclude_on(test, NEW_KERNEL);

	CHECK_TEXT(member_text(result, "verdict"), "xfail");
	discard(test);
}

TEST(a_checker_that_has_gone_quiet_is_unchecked)
{
	struct judged *test = blank();

	vec_push(&test->evidence->software.quiet_checkers, xstrdup("lockdep"));

	json_auto_t *result = conclude_on(test, OLD_KERNEL);

	CHECK_TEXT(element_text(json_object_get(result, "unchecked"), 0), "lockdep");
	discard(test);
}

#define LOGGING(situations, ...) logging(situations, (const char *const[]){ __VA_ARGS__, NULL })

static struct judged *logging(unsigned situations, const char *const *lines)
{
	struct judged *test = blank();

	test->outcome.situations = situations;
	for (; *lines; lines++)
		vec_push(&test->evidence->kernel_log.lines, (struct log_line){ 4, xstrdup(*lines) });
	return test;
}

static struct judged *unsafe_lock(const char *lock, const char *frame)
{
	return LOGGING(0, "WARNING: inconsistent lock state", lock, "Call trace:", frame);
}

static struct judged *inversion(const char *unsafe)
{
	return LOGGING(0, "WARNING: possible irq lock inversion dependency detected",
		       "(&cpuctx_lock){-...}-{2:2}, at: perf_ctx_lock+0x18/0xa8",
		       "but this lock took another, HARDIRQ-unsafe lock in the past:", unsafe,
		       " cscfg_csdev_enable_config+0x1cc/0xa04 [coresight]",
		       "Call trace:", " perf_ctx_lock+0x18/0xa8");
}

static struct judged *use_after_free(const char *frame, const char *later)
{
	return LOGGING(0, "BUG: KASAN: slab-use-after-free in strcmp+0xa8/0xbc", "Call trace:", frame,
		       "Freed by task 1:", " coresight_unregister+0x10/0x20 [coresight]", "======", later);
}

static struct judged *bad_shift(const char *frame)
{
	return LOGGING(0, "UBSAN: shift-out-of-bounds in ./include/linux/log2.h:67:13", "Call trace:", frame);
}

static struct judged *trbe_warning(unsigned situations, const char *later)
{
	return LOGGING(situations, "WARNING: CPU: 0 PID: 9 at coresight-trbe.c:975 __arm_trbe_enable+0x1/0x2",
		       "Call trace:", " arm_trbe_irq_handler+0x1/0x2 [coresight_trbe]",
		       "---[ end trace 0 ]---", later);
}

TEST(a_report_in_the_log_is_its_bug)
{
	const char *frame = " vfs_write+0x5c4/0xbac";

	check_bug(unsafe_lock("(&drvdata->spinlock#2), at: smb_enable+0x68", frame), "smb-lock-unsafe");
	check_bug(LOGGING(0, "[ BUG: Invalid wait context ]",
			  "(&dma_entry_hash[i].lock), at: check_sync+0x74", "Call trace:", frame),
		  "dma-debug-lock-nesting");
	check_bug(LOGGING(0, "[ BUG: Invalid wait context ]",
			  "(&hisi_ptt->pmu_lock), at: hisi_ptt_pmu_start+0x34", "Call trace:", frame),
		  "ptt-lock-nesting");
	check_new_bug(LOGGING(0, "[ BUG: Invalid wait context ]", "(&drvdata->lock), at: tmc_enable+0x74",
			      "Call trace:", frame));
	check_bug(unsafe_lock("(&drvdata->spinlock), at: enable_show+0x60 [coresight_cti]", frame),
		  "cti-lock-unsafe");
	check_bug(unsafe_lock("(&drvdata->spinlock), at: cti_disable+0x74", frame), "cti-lock-unsafe");
	check_bug(unsafe_lock("(&drvdata->spinlock), at: reset_store+0x74",
			      " cscfg_csdev_enable_config+0x1/0x2"),
		  "configuration-lock-order");
	check_bug(inversion("(&drvdata->spinlock){+.+.}-{2:2}"), "configuration-lock-order");
	check_new_bug(inversion("(&cscfg_csdev_lock){+.+.}-{2:2}"));
	check_bug(LOGGING(0, "BUG: sleeping function called from invalid context", "Call trace:",
			  " tmc_etr_get_sysfs_buffer+0x1/0x2 [coresight_tmc]", " catu_enable+0x1/0x2"),
		  "catu-sleeps-in-lock");
	check_bug(use_after_free(" cti_add_assoc_to_csdev+0x104/0x2ac", "eth0: up"), "cti-link-lost");
	check_bug(bad_shift(" stm_generic_packet+0x1/0x2 [coresight_stm]"), "stm-shifts-too-far");
	check_bug(trbe_warning(SITUATION_TRBE_ERRATA_SNAPSHOT, "eth0: up"), "trbe-snapshot-warning");
	check_bug(LOGGING(SITUATION_SYSFS_MET_PERF, "coresight tmc_etf0: Invalid claim tag state: 2"),
		  "etf-ignores-perf-user");
	check_bug(LOGGING(SITUATION_SINK_GOT_NO_BUFFER, "coresight catu0: Invalid claim tag state: 2"),
		  "catu-stays-claimed");
}

TEST(a_report_of_the_same_checker_from_another_place_is_a_new_bug)
{
	const char *frame = " vfs_write+0x5c4/0xbac", *alarm = "coresight tmc_etf0: timeout";

	check_new_bug(unsafe_lock("(&drvdata->spinlock), at: funnel_enable+0x74 [coresight_funnel]", frame));
	check_new_bug(unsafe_lock("(&id_map->lock), at: smb_enable+0x68", frame));
	check_new_bug(use_after_free(" coresight_register+0x598/0x7f0", "eth0: up"));
	check_new_bug(use_after_free(" cti_add_assoc_to_csdev+0x104/0x2ac", alarm));
	check_new_bug(bad_shift(" stm_enable+0x1/0x2 [coresight_stm]"));
	check_new_bug(trbe_warning(0, "eth0: up"));
	check_new_bug(trbe_warning(SITUATION_TRBE_ERRATA_SNAPSHOT, alarm));
	check_new_bug(LOGGING(0, "coresight tmc_etf0: Invalid claim tag state: 2"));
	check_new_bug(LOGGING(SITUATION_SYSFS_MET_PERF, "coresight funnel0: Invalid claim tag state: 2"));
}

static struct judged *stopping(struct judged *test)
{
	test->evidence->sink = xstrdup("trbe0");
	outcome_fail(&test->outcome, STAGE_DATA, "the trace does not go on");
	outcome_classify(&test->outcome, (struct symptom){ .kind = SYMPTOM_TRACE_STOPPED });
	return test;
}

TEST(a_trbe_that_stops_is_the_known_bug_only_with_its_warning)
{
	check_bug(stopping(trbe_warning(SITUATION_TRBE_ERRATA_SNAPSHOT, "eth0: up")),
		  "trbe-snapshot-warning");
	check_new_bug(stopping(blank()));

	struct judged *blind = stopping(blank());

	blind->evidence->kernel_log.readable = false;

	json_auto_t *result = conclude_on(blind, OLD_KERNEL);

	CHECK_TEXT(member_text(result, "verdict"), "error");
	discard(blind);
}

static struct judged *losing_claim(void)
{
	return LOGGING(
		0,
		"WARNING: CPU: 0 PID: 9 at coresight-core.c:188 coresight_disclaim_device_unlocked+0x1/0x2",
		"Call trace:", " etm4_disable_hw+0x1/0x2 [coresight_etm4x]", "---[ end trace 0 ]---");
}

static struct judged *ending_early(struct judged *test, const char *source, const char *sink_id)
{
	struct outcome of_cpu = { 0 };

	test->evidence->source = xstrdup(source);
	test->evidence->sink_id = xstrdup(sink_id);
	outcome_fail(&of_cpu, STAGE_FLOW, "the trace ends early");
	outcome_classify(&of_cpu, (struct symptom){ .kind = SYMPTOM_ENDS_EARLY });
	outcome_add_cpu(&test->outcome, 1, &of_cpu);
	return test;
}

static void check_fails_on(struct judged *test, const char *kernel)
{
	json_auto_t *result = conclude_on(test, kernel);

	CHECK_TEXT(member_text(result, "verdict"), "fail");
	discard(test);
}

TEST(a_trace_that_ends_early_is_the_bug_of_idle_only_with_a_lost_claim_on_an_ete_or_under_acpi)
{
	struct judged *mixed = losing_claim(), *blind = ending_early(blank(), "ete0", "trbe0");
	struct outcome other_cpu = { 0 };

	check_bug(ending_early(losing_claim(), "ete0", "trbe0"), "ete-lost-in-idle");
	check_bug(ending_early(losing_claim(), "etm0", "ARMHC97C-03"), "ete-lost-in-idle");
	check_fails_on(ending_early(losing_claim(), "etm0", "20070000-etr"), "6.1");
	check_fails_on(ending_early(blank(), "ete0", "trbe0"), "6.1");

	outcome_fail(&other_cpu, STAGE_FLOW, "a branch went the other way");
	outcome_add_cpu(&mixed->outcome, 0, &other_cpu);
	check_fails_on(ending_early(mixed, "ete0", "trbe0"), "6.1");

	blind->evidence->kernel_log.readable = false;
	check_fails_on(blind, NEW_KERNEL);
}

#define DEVICES(...) ((const struct observed_device[]){ __VA_ARGS__, { 0 } })

static void add_devices(struct observation_key *key, const struct observed_device *devices)
{
	for (; devices->kind; devices++) {
		struct observed_device copy = *devices;

		copy.id = xstrdup("device");
		copy.module = copy.module ? xstrdup(copy.module) : NULL;
		copy.clock = copy.clock ? xstrdup(copy.clock) : NULL;
		vec_push(&key->devices, copy);
	}
}

/* Adds a count that was 5 before, and judges the observations again. */
static struct judged *counting(struct judged *test, enum observation_kind kind, const char *subject,
			       enum moment moment, int rise, const struct observed_device *devices)
{
	observe_number(test->evidence, 5, 5 + rise, "any words");
	add_devices(observation_set_key(test->evidence, kind, subject, moment), devices);
	judge_observations(test->evidence, STAGE_BALANCE, &test->outcome);
	return test;
}

static struct judged *after_reload(enum observation_kind kind, const char *subject, int rise,
				   const struct observed_device *devices)
{
	return counting(blank(), kind, subject, MOMENT_AFTER_RELOAD, rise, devices);
}

TEST(only_the_known_clocks_may_stay_on_after_a_reload)
{
	struct observed_device funnel = {
		.kind = KIND_FUNNEL, .module = "coresight_funnel", .reloaded = true, .clock = "atclk"
	};
	struct observed_device bus = funnel, bystander = funnel, tmc = funnel;

	bus.clock = "apb_pclk";
	bus.module = "coresight_etb10";
	bystander.reloaded = false;
	tmc.module = "coresight_tmc";
	check_bug(after_reload(OBSERVED_CLOCK_COUNT, "clk", 2, DEVICES(funnel, funnel)),
		  "unload-leaves-clock-on");
	check_new_bug(after_reload(OBSERVED_CLOCK_COUNT, "clk", 2, DEVICES(funnel, bus, bystander, tmc)));
	check_new_bug(after_reload(OBSERVED_CLOCK_COUNT, "clk", -1, DEVICES(funnel)));
	check_new_bug(
		counting(blank(), OBSERVED_CLOCK_COUNT, "clk", MOMENT_AFTER_SESSIONS, 1, DEVICES(funnel)));
}

TEST(only_the_known_objects_may_be_lost_in_a_reload)
{
	struct observed_device etf = { .kind = KIND_ETF, .reloaded = true },
			       funnel = { .kind = KIND_FUNNEL, .reloaded = true };

	check_bug(after_reload(OBSERVED_LOST_MEMORY, "coresight_register", 4, DEVICES(etf)), "unload-leaks");
	check_bug(after_reload(OBSERVED_LOST_MEMORY, "coresight_alloc_device_name", 1, DEVICES(funnel)),
		  "unload-leaks-name-list");
	check_bug(after_reload(OBSERVED_LOST_MEMORY, UNLOADED_CODE, 5, DEVICES(etf, funnel)), "unload-leaks");
	check_bug(after_reload(OBSERVED_LOST_MEMORY, UNLOADED_CODE, 6, DEVICES(etf, funnel)),
		  "unload-leaks-name-list");
	check_new_bug(after_reload(OBSERVED_LOST_MEMORY, UNLOADED_CODE, 8, DEVICES(etf, funnel)));
	check_new_bug(after_reload(OBSERVED_LOST_MEMORY, UNLOADED_CODE, 1,
				   DEVICES(etf, { .kind = KIND_ETM, .module = "coresight_etm4x" })));
	check_new_bug(after_reload(OBSERVED_LOST_MEMORY, "tmc_probe", 1, DEVICES(etf)));
	check_new_bug(after_reload(OBSERVED_LOST_MEMORY, "coresight_register", 6, DEVICES(etf)));
	check_new_bug(after_reload(OBSERVED_LOST_MEMORY, "coresight_register", 1, DEVICES(funnel)));
	check_new_bug(after_reload(OBSERVED_LOST_MEMORY, "coresight_alloc_device_name", 2,
				   DEVICES(funnel, funnel)));
}

TEST(dummy_sources_and_dummy_sinks_each_have_a_list_of_names)
{
	struct observed_device source = { .kind = KIND_DUMMY, .reloaded = true },
			       sink = { .kind = KIND_DUMMY, .is_sink = true, .reloaded = true };
	const char *function = "coresight_alloc_device_name";

	check_bug(after_reload(OBSERVED_LOST_MEMORY, function, 2, DEVICES(source, sink)),
		  "unload-leaks-name-list");
	check_new_bug(after_reload(OBSERVED_LOST_MEMORY, function, 3, DEVICES(source, source, sink)));
	check_new_bug(after_reload(OBSERVED_LOST_MEMORY, function, 2, DEVICES(source, source)));
}

static struct judged *with_kmemleak(enum observation_kind kind, const char *subject)
{
	return counting(LOGGING(0, "kmemleak: 1 new suspected memory leaks"), kind, subject,
			MOMENT_AFTER_RELOAD, 1,
			DEVICES({ .kind = KIND_FUNNEL, .module = "coresight_funnel", .reloaded = true }));
}

TEST(only_known_lost_memory_excuses_the_line_of_kmemleak)
{
	check_bug(with_kmemleak(OBSERVED_LOST_MEMORY, "coresight_alloc_device_name"),
		  "unload-leaks-name-list");
	check_new_bug(with_kmemleak(OBSERVED_CLOCK_COUNT, "clk"));
}

static struct judged *changing_links(int of_cti, int of_sink)
{
	struct observed_device cti = { .kind = KIND_CTI }, etf = { .kind = KIND_ETF, .reloaded = true };

	return counting(after_reload(OBSERVED_LINK_COUNT, "cti", of_cti, DEVICES(cti)), OBSERVED_LINK_COUNT,
			"etf", MOMENT_AFTER_RELOAD, of_sink, DEVICES(etf));
}

TEST(only_links_to_a_cti_may_be_lost_in_a_reload)
{
	check_bug(changing_links(-1, -1), "cti-link-lost");
	check_new_bug(changing_links(-1, -2));
	check_new_bug(changing_links(0, -1));
	check_new_bug(changing_links(1, 1));
}

static struct judged *after_failed_path(enum observation_kind kind, const char *subject, int rise,
					const struct observed_device *devices)
{
	return counting(blank(), kind, subject, MOMENT_AFTER_FAILED_PATH, rise, devices);
}

TEST(a_half_built_path_may_keep_only_what_it_had_grabbed)
{
	const char *bug = "half-built-path-leaks", *builder = "_coresight_build_path";
	struct observed_device etm = { .kind = KIND_ETM, .place = 1 },
			       funnel = { .kind = KIND_FUNNEL, .place = 2 },
			       etf = { .kind = KIND_ETF, .place = 3 }, elsewhere = { .kind = KIND_ETR };

	check_bug(after_failed_path(OBSERVED_RUNTIME_USAGE, "etf", 3, DEVICES(etf)), bug);
	check_bug(after_failed_path(OBSERVED_MODULE_REFERENCES, "tmc", 3, DEVICES(etf, elsewhere)), bug);
	check_bug(after_failed_path(OBSERVED_CLOCK_COUNT, "clk", 2, DEVICES(etm, etf, elsewhere)), bug);
	check_bug(after_failed_path(OBSERVED_HELD_MEMORY, builder, 3, DEVICES(etm, funnel, etf)), bug);
	check_new_bug(after_failed_path(OBSERVED_RUNTIME_USAGE, "etf", 4, DEVICES(etf)));
	check_new_bug(after_failed_path(OBSERVED_RUNTIME_USAGE, "etf", -1, DEVICES(etf)));
	check_new_bug(after_failed_path(OBSERVED_RUNTIME_USAGE, "etr", 1, DEVICES(elsewhere)));
	check_new_bug(after_failed_path(OBSERVED_CLOCK_COUNT, "clk", 3, DEVICES(etm, etf, elsewhere)));
	check_new_bug(after_failed_path(OBSERVED_HELD_MEMORY, builder, 4, DEVICES(etm, funnel, etf)));
	check_new_bug(after_failed_path(OBSERVED_HELD_MEMORY, "coresight_build_path", 1,
					DEVICES(etm, funnel, etf)));
	/* Nor does the bug hide a wrong answer that comes after it. */
	check_new_bug(counting(after_failed_path(OBSERVED_RUNTIME_USAGE, "etf", 3, DEVICES(etf)),
			       OBSERVED_OTHER, "etf", MOMENT_AFTER_FAILED_PATH, 1, DEVICES(etf)));
}

static struct judged *refusing(int errnum, enum device_kind helper)
{
	struct judged *test = blank();

	observe_errno(test->evidence, 0, errnum, "any words");
	add_devices(observation_set_key(test->evidence, OBSERVED_START, "etr", MOMENT_AFTER_NO_BUFFER),
		    DEVICES({ .kind = KIND_ETR, .place = 3 }, { .kind = helper, .place = 3 }));
	judge_observations(test->evidence, STAGE_BALANCE, &test->outcome);
	return test;
}

static struct judged *leaving_enabled(enum device_kind helper, long long place, enum moment moment)
{
	return counting(blank(), OBSERVED_HELPER_ENABLED, "helper", moment, 1,
			DEVICES({ .kind = helper, .place = place }));
}

TEST(a_helper_may_be_stuck_only_after_its_sink_refused)
{
	check_bug(leaving_enabled(KIND_CATU, 3, MOMENT_AFTER_REFUSAL), "catu-left-enabled");
	check_bug(leaving_enabled(KIND_CTI, 3, MOMENT_AFTER_REFUSAL), "cti-left-enabled");
	check_bug(refusing(EBUSY, KIND_CATU), "catu-stays-claimed");
	check_new_bug(leaving_enabled(KIND_CATU, 3, MOMENT_AFTER_SESSIONS));
	check_new_bug(leaving_enabled(KIND_CTI, 0, MOMENT_AFTER_REFUSAL));
	check_new_bug(refusing(ENOMEM, KIND_CATU));
	check_new_bug(refusing(EBUSY, KIND_CTI));
}

static struct judged *among_steps(enum observation_kind kind, const char *after, const char *expected,
				  const char *seen)
{
	struct judged *test = blank();

	observe_text(test->evidence, expected, seen, "any words");
	observation_set_key(test->evidence, kind, after, MOMENT_AMONG_STEPS);
	judge_observations(test->evidence, STAGE_STEPS, &test->outcome);
	return test;
}

TEST(a_step_may_go_wrong_only_as_the_bug_that_was_provoked)
{
	check_bug(among_steps(OBSERVED_STEP_ANSWER, AFTER_ETF_WITHOUT_BUFFER, "EINVAL", "success"),
		  "etf-keeps-freed-buffer");
	check_bug(among_steps(OBSERVED_STEP_ANSWER, AFTER_LINK_AS_SINK, "EBUSY", "success"),
		  "etf-link-taken-as-sink");
	check_bug(among_steps(OBSERVED_CAPTURE, AFTER_STOP_WHILE_READ, SINK_IS_DISABLED, SINK_IS_CAPTURING),
		  "tmc-stuck-after-read");
	check_bug(
		among_steps(OBSERVED_CAPTURE, AFTER_START_RACES_READER, SINK_IS_DISABLED, SINK_IS_CAPTURING),
		"etr-start-races-reader");
	check_bug(among_steps(OBSERVED_CAPTURE, AFTER_START_RACES_STOP, SINK_IS_CAPTURING, SINK_IS_STOPPED),
		  "sink-stops-under-joiner");
	check_new_bug(among_steps(OBSERVED_STEP_ANSWER, "", "EBUSY", "success"));
	check_new_bug(among_steps(OBSERVED_STEP_ANSWER, AFTER_LINK_AS_SINK, "EBUSY", "EINVAL"));
	check_new_bug(
		among_steps(OBSERVED_CAPTURE, AFTER_START_RACES_STOP, SINK_IS_CAPTURING, SINK_IS_DISABLED));
	check_new_bug(LOGGING(0, "coresight tmc_etr0: Failed to enable : TMC not ready"));
}
