// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The table of known bugs. docs/known-bugs.md has a section for each, and shows how to add one. The series
 * are those whose source we read: 5.10.223, 6.1.176, 6.12.117 and 7.3.8.
 */
#include "harness/test/known_bug.h"
#include "harness/test/known_bug_amounts.h"

/* A signature names only the members that narrow it. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

/* clang-format off */
const struct known_bug known_bugs[] = {
	/* Sinks */
	{
		.name = "etf-swallows-session",
		.summary = "an ETF that sysfs mode holds swallows a perf session without an error",
		.found_in = { "5.10", "6.1", "6.12", "7.3" },
		.symptom = { { SYMPTOM_SILENT_BUSY_LINK } },
	}, {
		.name = "etf-ignores-perf-user",
		.summary = "only its own claim tag keeps sysfs mode from an ETF that perf uses",
		.by_chance = true,
		.found_in = { "5.10", "6.1", "6.12", "7.3" },
		.reports = { { REPORT_LINE, "* tmc_et[bf]*: Invalid claim tag state: 2",
			       .situation = SITUATION_SYSFS_MET_PERF } },
	}, {
		.name = "etb10-splits-frame",
		.summary = "the ETB10 driver cuts trace that overflows the AUX buffer in the middle of a frame",
		.found_in = { "5.10", "6.1", "6.12", "7.3" },
		.symptom = { { SYMPTOM_SPLIT_FRAME, 4 }, .sink = "etb" },
	}, {
		.name = "etb10-misplaces-trace",
		.summary = "an ETB10 that several events share copies trace to the wrong place in the AUX buffer",
		.by_chance = true,
		.found_in = { "5.10", "6.1", "6.12", "7.3" },
		.symptom = { { SYMPTOM_UNWRITTEN_FRAGMENT }, .sink = "etb" },
	}, {
		.name = "smb-splits-frame",
		.summary = "the SMB driver cuts trace that overflows the AUX buffer in the middle of a frame",
		.found_in = { "6.12", "7.3" },
		.absent_from = { "5.10", "6.1" },
		.symptom = { { SYMPTOM_SPLIT_FRAME, 1 }, .sink = "ultra_smb" },
	}, {
		.name = "smb-lock-unsafe",
		.summary = "lockdep finds that sysfs mode takes an SMB's lock with interrupts on, and turns itself off",
		.by_chance = true,
		.found_in = { "6.12", "7.3" },
		.absent_from = { "5.10", "6.1" },
		.reports = { { REPORT_IRQ_UNSAFE_LOCK, .lock = "*(&drvdata->spinlock*, at: smb_enable+*" } },
		.spoils = SPOILS_CHECKERS, .met_by = ACTION_SYSFS_SESSION, .met_on = KIND_SMB,
	}, {
		.name = "trbe-snapshot-warning",
		.summary = "the TRBE errata workarounds warn in snapshot mode",
		.found_in = { "6.1", "6.12", "7.3" },
		.absent_from = { "5.10" },
		.symptom = { { SYMPTOM_TRACE_STOPPED }, .sink = "trbe", .needs_report = true },
		.reports = { { REPORT_WARNING, "*__arm_trbe_enable*", .situation = SITUATION_TRBE_ERRATA_SNAPSHOT } },
		.met_by = ACTION_ERRATA_SNAPSHOT,
	}, {
		.name = "trbe-lost-in-idle",
		.summary = "a CPU powers down with its TRBE enabled",
		.found_in = { "6.1", "6.12" },
		.absent_from = { "5.10" },
		.fixed_in = { "7.3" },
		.fix = "arm_trbe_save() and arm_trbe_restore() keep the TRBE's registers across an idle state",
		.breaches = { { "context-lost", "trbe-enabled-in-idle" } },
	},

	/* Helpers */
	{
		.name = "catu-left-enabled",
		.summary = "a session that an ETR refuses leaves its CATU enabled, with a stale table",
		.found_in = { "6.12" },
		.absent_from = { "5.10", "6.1" },
		.fixed_in = { "7.3" },
		.fix = "coresight_enable_path() disables a device's helpers when the device refuses",
		.answers = { { OBSERVED_HELPER_ENABLED, MOMENT_AFTER_REFUSAL, .fits = fits_enabled_catu } },
		.breaches = { { "stale-cache", "catu-never-disabled" },
			      { "no-clock", "suspended-while-enabled", .device = "*/catu@*" } },
		.spoils = SPOILS_ROUTE, .met_by = ACTION_SINK_IN_USE, .met_on = KIND_CATU,
	}, {
		.name = "catu-stays-claimed",
		.summary = "a CATU stays claimed when its ETR gets no buffer, and refuses every later session",
		.found_in = { "6.12", "7.3" },
		.absent_from = { "5.10", "6.1" },
		.answers = { { OBSERVED_START, MOMENT_AFTER_NO_BUFFER, .fits = fits_claimed_catu } },
		.reports = { { REPORT_LINE, "* catu*: Invalid claim tag state: 2",
			       .situation = SITUATION_SINK_GOT_NO_BUFFER } },
		.breaches = { { "left-claimed", "suspended-while-claimed", .device = "*/catu@*" } },
		.spoils = SPOILS_ROUTE, .met_by = ACTION_NO_BUFFER, .met_on = KIND_CATU,
	}, {
		.name = "catu-sleeps-in-lock",
		.summary = "in sysfs mode, a CATU allocates its ETR's buffer while it holds a spinlock",
		.by_chance = true,
		.found_in = { "6.12", "7.3" },
		.absent_from = { "5.10", "6.1" },
		.reports = { { REPORT_ATOMIC_SLEEP, .call_trace = { "tmc_etr_get_sysfs_buffer", "catu_enable" } },
			     { REPORT_IRQ_UNSAFE_LOCK, .call_trace = { "tmc_etr_get_sysfs_buffer", "catu_enable" } },
			     /* If sysfs mode came first, the report comes when perf takes the lock. */
			     { REPORT_IRQ_UNSAFE_LOCK, .lock = "*(&drvdata->spinlock*, at: catu_enable+*",
			       .mentions = "tmc_etr_get_sysfs_buffer" } },
		.spoils = SPOILS_CHECKERS, .met_by = ACTION_SYSFS_SESSION, .met_on = KIND_CATU,
	}, {
		.name = "cti-left-enabled",
		.summary = "a session that a sink or a tracer refuses leaves that device's CTI enabled",
		.found_in = { "6.12" },
		.absent_from = { "5.10", "6.1" },
		.fixed_in = { "7.3" },
		.fix = "coresight_enable_path() disables a device's helpers when the device refuses",
		.symptom = { { SYMPTOM_CTI_STILL_ENABLED } },
		.answers = { { OBSERVED_HELPER_ENABLED, MOMENT_AFTER_REFUSAL, .fits = fits_enabled_cti },
			     { OBSERVED_HELPER_ENABLED, MOMENT_AFTER_NO_BUFFER, .fits = fits_enabled_cti } },
		.breaches = { { "left-claimed", "suspended-while-claimed", .device = "*/cti@*" },
			      { "no-clock", "bus-clock-off", "cti_cpu_pm_notify" } },
		.spoils = SPOILS_HELPER, .met_by = ACTION_SINK_IN_USE | ACTION_NO_BUFFER | ACTION_SOURCE_REFUSES,
		.met_on = KIND_CTI,
	}, {
		.name = "cti-link-lost",
		.summary = "a device whose module is loaded again is not joined to its CTI again",
		.found_in = { "5.10", "6.1", "6.12", "7.3" },
		.answers = { { OBSERVED_LINK_COUNT, MOMENT_AFTER_RELOAD, .fits = fits_cti_links },
			     { OBSERVED_CONNECTION_FILES, MOMENT_AFTER_RELOAD, .fits = fits_cti_links } },
		.reports = { { REPORT_BAD_ACCESS, "* in strcmp+*", .call_trace = { "cti_add_assoc_to_csdev" } } },
		.spoils = SPOILS_CHECKERS, .met_by = ACTION_RELOAD, .met_on = KIND_CTI,
	}, {
		.name = "cti-lock-unsafe",
		.summary = "lockdep finds that sysfs takes a CTI's lock with interrupts on, and turns itself off",
		.by_chance = true,
		.found_in = { "5.10", "6.1", "6.12" },
		.fixed_in = { "7.3" },
		.fix = "the CTI driver always takes the lock with interrupts off",
		.reports = { { REPORT_IRQ_UNSAFE_LOCK, .lock = "*(&drvdata->spinlock*, at: cti_*" },
			     { REPORT_IRQ_UNSAFE_LOCK, .lock = "*(&drvdata->spinlock*, at: *[[]coresight_cti]" } },
		.spoils = SPOILS_CHECKERS, .met_by = ACTION_SYSFS_SESSION | ACTION_DEVICE_FILES, .met_on = KIND_CTI,
	},

	/* Tracers */
	{
		.name = "secure-state-traced",
		.summary = "the ETM driver does not exclude secure firmware from the trace",
		.by_chance = true,
		.found_in = { "6.1", "6.12", "7.3" },
		.absent_from = { "5.10" },
		.symptom = { { SYMPTOM_SECURE_CODE } },
	}, {
		.name = "perf-overwrites-sysfs-settings",
		.summary = "a perf session leaves its settings in the tracer's sysfs files",
		.found_in = { "5.10", "6.1", "6.12" },
		.fixed_in = { "7.3.6", "7.4" },
		.fix = "coresight: etm4x: fix inconsistencies with sysfs configuration",
		.symptom = { { SYMPTOM_PERF_SETTING_KEPT } },
	}, {
		.name = "configuration-lock-order",
		.summary = "lockdep finds that a perf session with a configuration can deadlock with sysfs, and turns itself off",
		.by_chance = true,
		.found_in = { "6.1", "6.12" },
		.absent_from = { "5.10" },
		.fixed_in = { "7.3.6", "7.4" },
		.fix = "a configuration no longer takes the tracer's spinlock",
		.reports = { { REPORT_IRQ_UNSAFE_LOCK, .lock = "*(&drvdata->spinlock*",
			       .mentions = "cscfg_csdev_enable_config" } },
		.spoils = SPOILS_CHECKERS, .met_by = ACTION_CONFIGURATION,
	}, {
		.name = "fixed-trace-ids",
		.summary = "the kernel numbers trace IDs by CPU, and runs out at CPU 48",
		.found_in = { "5.10", "6.1" },
		.fixed_in = { "6.3" },
		.fix = "coresight-trace-id.c hands out trace IDs as sessions need them",
		.symptom = { { SYMPTOM_RESERVED_FIXED_ID } },
		.breaches = { { "bad-setting", "trace-id-reserved", "etm4_enable_hw" } },
	}, {
		.name = "restore-after-disable",
		.summary = "a tracer that sysfs mode has just disabled is restored after its clock has stopped",
		.found_in = { "5.10", "6.1", "6.12" },
		.fixed_in = { "7.3" },
		.fix = "the tracer's own CPU marks it idle, in the call that disables it",
		.breaches = { { "no-clock", "bus-clock-off", "etm4_cpu_pm_notify" },
			      { "no-clock", "bus-clock-off", "etm4_cpu_restore" },
			      { "left-unlocked", "suspended-while-unlocked", "etm4_cpu_pm_notify" } },
		.spoils = SPOILS_ROUTE, .met_by = ACTION_REMOTE_SWITCH,
	}, {
		.name = "ete-lost-in-idle",
		.summary = "a tracer with system registers is not saved in idle unless the firmware asks for it",
		.found_in = { "6.1" },
		.absent_from = { "5.10" },
		.fixed_in = { "6.12.114", "7.3" },
		.fix = "coresight: ete: Always save state on power down",
		.breaches = { { "context-lost", "tracer-running-in-idle" } },
	}, {
		.name = "absent-comparator-written",
		.summary = "the ETM driver writes TRCSSPCICR0 on a tracer that has no PE comparator inputs",
		.found_in = { "5.10" },
		.fixed_in = { "6.1" },
		.fix = "etm4x_sspcicrn_present() guards the register",
		.breaches = { { "no-such-register", "absent-register", "etm4_*", 0x2c0 } },
	}, {
		.name = "power-read-from-afar",
		.summary = "sysfs reads TRCPDCR and TRCPDSR from any CPU",
		.found_in = { "5.10" },
		.fixed_in = { "6.1" },
		.fix = "every register in mgmt is read on the tracer's own CPU",
		.breaches = { { "wrong-cpu", "access-from-other-cpu", "*_show", 0x310 },
			      { "wrong-cpu", "access-from-other-cpu", "*_show", 0x314 } },
	}, {
		.name = "no-tsb-before-disable",
		.summary = "the ETM driver disables a tracer with no TSB CSYNC",
		.found_in = { "5.10" },
		.fixed_in = { "6.1" },
		.fix = "etm4_disable_hw() calls tsb_csync() first",
		.breaches = { { "no-barrier", "no-tsb-before-stop", "etm4_disable_hw" } },
	},

	/* Paths, clocks and modules */
	{
		.name = "refused-task-spins",
		.summary = "a task whose event cannot start spins in the kernel",
		.by_chance = true,
		.found_in = { "5.10", "6.1", "6.12", "7.3" },
		.symptom = { { SYMPTOM_REFUSED_TASK_SPUN } },
	}, {
		.name = "half-built-path-leaks",
		.summary = "a path that runs out of memory keeps its devices powered and their modules pinned",
		.found_in = { "5.10", "6.1", "6.12", "7.3" },
		.answers = { { OBSERVED_MODULE_REFERENCES, MOMENT_AFTER_FAILED_PATH, .fits = fits_grabbed_devices },
			     { OBSERVED_RUNTIME_USAGE, MOMENT_AFTER_FAILED_PATH, .fits = fits_grabbed_devices },
			     { OBSERVED_CLOCK_COUNT, MOMENT_AFTER_FAILED_PATH, .fits = fits_clocks_of_route },
			     { OBSERVED_HELD_MEMORY, MOMENT_AFTER_FAILED_PATH, "_coresight_build_path", fits_lost_nodes },
			     { OBSERVED_LOST_MEMORY, MOMENT_AFTER_FAILED_PATH, "_coresight_build_path", fits_lost_nodes } },
		.spoils = SPOILS_UNLOADING, .met_by = ACTION_FAILED_PATH,
	}, {
		.name = "atclk-never-enabled",
		.summary = "the TMC, CATU and ETM drivers start a device without enabling its trace clock",
		.found_in = { "5.10", "6.1" },
		.fixed_in = { "6.12.53", "7.3" },
		.fix = "coresight: tmc: Support atclk, and the same for catu and etm4x",
		.breaches = { { "no-clock", "atclk-off" } },
	}, {
		.name = "unload-leaves-clock-on",
		.summary = "a module that is unloaded leaves its devices' clocks running",
		.found_in = { "5.10", "6.1", "6.12" },
		.fixed_in = { "7.3" },
		.fix = "the drivers get their clocks with devm_clk_get_optional_enabled()",
		.answers = { { OBSERVED_CLOCK_COUNT, MOMENT_AFTER_RELOAD, .fits = fits_clocks_left_on } },
	}, {
		.name = "unload-leaks",
		.summary = "a sink that perf has named is not freed when its module is unloaded",
		.found_in = { "5.10", "6.1", "6.12", "7.3" },
		.answers = { { OBSERVED_LOST_MEMORY, MOMENT_AFTER_RELOAD, "coresight_register", fits_unloaded_sinks },
			     { OBSERVED_LOST_MEMORY, MOMENT_AFTER_RELOAD, UNLOADED_CODE, fits_sinks_and_name_lists } },
	}, {
		.name = "unload-leaks-name-list",
		.summary = "a module that is unloaded does not free the list that numbers its devices",
		.found_in = { "5.10", "6.1", "6.12" },
		.fixed_in = { "7.3" },
		.fix = "the core keeps the lists, and coresight_release_device_list() frees them",
		.answers = { { OBSERVED_LOST_MEMORY, MOMENT_AFTER_RELOAD, "coresight_alloc_device_name", fits_name_lists } },
	},

	/* STM, PTT and perf */
	{
		.name = "stm-shifts-too-far",
		.summary = "UBSAN finds that the STM driver rounds a flag's size of zero down to a power of two",
		.by_chance = true,
		.found_in = { "5.10", "6.1", "6.12", "7.3" },
		.reports = { { REPORT_BAD_SHIFT, "*log2.h*", .call_trace = { "stm_generic_packet" } } },
		.met_by = ACTION_STM_MESSAGES,
	}, {
		.name = "ptt-keeps-refused-filter",
		.summary = "a PTT event that is refused changes the kind of filter of the event that is open",
		.found_in = { "6.1", "6.12", "7.3" },
		.absent_from = { "5.10" },
		.symptom = { { SYMPTOM_EMPTY_AFTER_REFUSAL } },
	}, {
		.name = "perf-full-queue",
		.summary = "perf drops the last samples of a fragment when its packet queue fills",
		.program = PROGRAM_PERF,
		.by_chance = true,
		.found_in = { "6.1", "6.12", "7.3" },
		.symptom = { { SYMPTOM_SAMPLES_DROPPED } },
	},
	{ 0 },
};
/* clang-format on */
