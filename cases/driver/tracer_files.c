// SPDX-License-Identifier: GPL-2.0-or-later
/* The files that set a tracer up for sysfs mode. No trace is read; `sysfs-options` does that. */
#include <errno.h>
#include <unistd.h>

#include "harness/harness.h"

#define JUNK "z"
#define MODE_LOW_POWER_OVERRIDE "0x100000"
#define IDLE_MICROSECONDS 20000
#define TRCCONFIGR_OPTIONS                                                                                   \
	(TRCCONFIGR_BROADCAST | TRCCONFIGR_CYCLES | TRCCONFIGR_RETURN_STACK | TRCCONFIGR_Q_WITH_COUNTS |     \
	 TRCCONFIGR_Q_WITHOUT_COUNTS)

static const struct setting {
	const char *file, *value;
	const char *after_reset; /* NULL if reset leaves it alone */
	const char *index;       /* of its bank, if it is in one */
	const char *needs;       /* a count that must not be zero */
	const char *too_large;
} settings[] = {
	{ "mode", "0x8001050", "0x8000000", .needs = "nr_addr_cmp" },
	{ "mode", "0x46a008c0", "0x8000000", .needs = "nr_addr_cmp" },
	{ "pe", "0x0", .too_large = "0x8" },
	{ "event", "0x5", .after_reset = "0x0" },
	{ "event_instren", "0x2", .after_reset = "0x0" },
	{ "event_ts", "0x3", .after_reset = "0x0" },
	{ "event_vinst", "0x4", .after_reset = "0x1" },
	{ "ns_exlevel_vinst", "0x2", .after_reset = "0x0" },
	{ "s_exlevel_vinst", "0x0", .after_reset = "0x0" },
	{ "syncfreq", "0xa", .after_reset = "0x8" },
	{ "bb_ctrl", "0x101", .needs = "nr_addr_cmp", .too_large = "0x100" },
	{ "seq_state", "0x2", "0x0", .needs = "nrseqstate", .too_large = "0x4" },
	{ "seq_reset_event", "0x6", "0x0", .needs = "nrseqstate" },
	{ "vinst_pe_cmp_start_stop", "0x1", "0x0", .needs = "nr_pe_cmp" },
	{ "seq_event", "0x302", "0x0", .index = "seq_idx" },
	{ "cntrldvr", "0x1234", "0x0", "cntr_idx", .too_large = "0x10000" },
	{ "cntr_val", "0x4321", "0x0", "cntr_idx", .too_large = "0x10000" },
	{ "cntr_ctrl", "0x10001", "0x0", .index = "cntr_idx" },
	{ "res_ctrl", "0x120001", "0x0", .index = "res_idx" },
	{ "sshot_ctrl", "0x1", "0x0", .index = "sshot_idx" },
	{ "sshot_pe_ctrl", "0x1", "0x0", .index = "sshot_idx" },
	{ "ctxid_pid", "0x1234", "0x0", .index = "ctxid_idx" },
	{ "vmid_val", "0x12", "0x0", .index = "vmid_idx" },
	{ "addr_exlevel_s_ns", "0x60", "0x0", "addr_idx", .too_large = "0x100" },
	{ "addr_single", "0x5a5a00100", "0x0", .index = "addr_idx" },
};

/* What reading gives for a comparator that is in use as something else. */
#define OF_ANOTHER_KIND "Operation not permitted"

/* In order, from a reset. A step with a value writes it; one without reads. */
static const struct step {
	const char *needs, *file, *value, *reads;
	int refusal;
} steps[] = {
	{ "nr_addr_cmp", "addr_cmp_view", .reads = "addr_cmp[0] unused" },
	{ "nr_addr_cmp", "addr_range", "0x2000 0x1000", .refusal = EINVAL },
	{ "nr_addr_cmp", "addr_range", "0x1000", .refusal = EINVAL },
	{ "nr_addr_cmp", "addr_range", "0x1000 0x2000 1", .reads = "0x1000 0x2000" },
	{ "nr_addr_cmp", "addr_cmp_view", .reads = "addr_cmp[0] range 0x1000 0x2000 exclude ctrl(0x0)" },
	{ "nr_addr_cmp", "addr_range", "0x3000 0x4000", .reads = "0x3000 0x4000" },
	{ "nr_addr_cmp", "addr_single", "0x1000", .refusal = EPERM },
	{ "nr_addr_cmp", "addr_start", "0x1000", .refusal = EPERM },
	{ "nr_addr_cmp", "addr_stop", "0x1000", .refusal = EPERM },
	{ "nr_addr_cmp", "addr_idx", "0x1", .reads = "0x1" },
	{ "nr_addr_cmp", "addr_cmp_view", .reads = "addr_cmp[0] range 0x3000 0x4000 include ctrl(0x0)" },
	{ "nr_addr_cmp", "addr_range", "0x1000 0x2000", .refusal = EPERM },
	{ "nr_addr_cmp", "reset", .value = "1" },
	{ "nr_addr_cmp", "addr_start", "0x1000", .reads = "0x1000" },
	{ "nr_addr_cmp", "addr_range", "0x1000 0x2000", .refusal = EPERM },
	{ "nr_addr_cmp", "addr_range", .reads = OF_ANOTHER_KIND },
	{ "nr_addr_cmp", "addr_stop", .reads = OF_ANOTHER_KIND },
	{ "nr_addr_cmp", "addr_idx", "0x1", .reads = "0x1" },
	{ "nr_addr_cmp", "addr_stop", "0x2000", .reads = "0x2000" },
	{ "nr_addr_cmp", "addr_range", .reads = OF_ANOTHER_KIND },
	{ "nr_addr_cmp", "addr_single", .reads = OF_ANOTHER_KIND },
	{ "nr_addr_cmp", "addr_start", .reads = OF_ANOTHER_KIND },
	{ "nr_addr_cmp", "addr_cmp_view", .reads = "addr_cmp[1] stop 0x2000 ctrl(0x0)" },
	{ "nr_addr_cmp", "addr_instdatatype", "instr", .reads = "instr" },
	{ "nr_addr_cmp", "addr_context", "0x8", "0x0", EINVAL },
	{ "numcidc", "addr_ctxtype", "ctxid", .reads = "ctxid" },
	{ "numvmidc", "addr_ctxtype", "vmid", .reads = "vmid" },
	{ "nr_addr_cmp", "addr_ctxtype", "none", .reads = "none" },
	{ "numcidc", "ctxid_pid", "0x1234", .reads = "0x1234" },
	{ "numcidc", "ctxid_masks", "0x1 0x0", .reads = "0x1 0x0" },
	{ "numcidc", "ctxid_pid", .reads = "0x1200" },
	{ "numvmidc", "vmid_val", "0x1234", .reads = "0x1234" },
	{ "numvmidc", "vmid_masks", "0x2 0x0", .reads = "0x2 0x0" },
	{ "numvmidc", "vmid_val", .reads = "0x34" },
	{ NULL, "cyc_threshold", JUNK, .refusal = EINVAL },
};

/* Where the ID registers have each count. */
static const struct count {
	const char *file, *id_register;
	unsigned shift, mask;
} counts[] = {
	{ "nr_addr_cmp", "trcidr/trcidr4", 0, 0xf }, { "nr_pe_cmp", "trcidr/trcidr4", 12, 0xf },
	{ "nr_ss_cmp", "trcidr/trcidr4", 20, 0xf },  { "numcidc", "trcidr/trcidr4", 24, 0xf },
	{ "numvmidc", "trcidr/trcidr4", 28, 0xf },   { "nrseqstate", "trcidr/trcidr5", 25, 0x7 },
	{ "nr_cntr", "trcidr/trcidr5", 28, 0x7 },
};

/* What each option in `mode` sets in TRCCONFIGR, if TRCIDR0 has all the bits of `needs`. */
static const struct option {
	uint32_t mode, needs, config;
} options[] = {
	{ 1 << 4, TRCIDR0_BROADCAST, TRCCONFIGR_BROADCAST },
	{ 1 << 5, TRCIDR0_CYCLES, TRCCONFIGR_CYCLES },
	{ 1 << 12, TRCIDR0_RETURN_STACK, TRCCONFIGR_RETURN_STACK },
	{ 1 << 13, TRCIDR0_Q_ELEMENTS, TRCCONFIGR_Q_WITH_COUNTS },
	/* The second kind alone would be a reserved value. */
	{ 2 << 13, TRCIDR0_Q_ELEMENTS, TRCCONFIGR_Q_WITH_COUNTS | TRCCONFIGR_Q_WITHOUT_COUNTS },
};

static void take_step(const struct device *tracer, const struct step *step, struct evidence *evidence)
{
	if (step->value)
		observe_write(evidence, tracer, step->file, step->value, step->refusal);
	if (step->reads)
		observe_file(evidence, tracer, step->file, step->reads,
			     step->value ? "after that write" : "then");
}

static int units_in(const struct device *tracer, const struct tracer_bank *bank)
{
	return (int)device_number(tracer, bank->count) * bank->per_count - bank->spare;
}

static void choose_unit(const struct device *tracer, const struct tracer_bank *bank, int unit,
			struct evidence *evidence)
{
	autofree char *number = xasprintf("0x%x", unit);
	bool exists = unit < units_in(tracer, bank);

	take_step(tracer,
		  &(struct step){ NULL, bank->index, number, exists ? number : NULL, exists ? 0 : EINVAL },
		  evidence);
}

/* Whether the ID registers rule out what the driver would otherwise accept. */
static bool is_fixed(const struct device *tracer, const char *file)
{
	uint64_t id0 = device_number(tracer, "trcidr/trcidr0"), id3 = device_number(tracer, "trcidr/trcidr3");

	return (strcmp(file, "syncfreq") == 0 && id3 & TRCIDR3_FIXED_SYNC) ||
	       (strcmp(file, "event_ts") == 0 && !(id0 & TRCIDR0_TIMESTAMP_SIZE)) ||
	       (strcmp(file, "bb_ctrl") == 0 && !(id0 & TRCIDR0_BROADCAST));
}

static void try_setting(const struct device *tracer, const struct setting *setting, struct evidence *evidence)
{
	const struct tracer_bank *bank = NULL;

	for (size_t i = 0; setting->index && tracer_banks[i].index; i++)
		bank = strcmp(tracer_banks[i].index, setting->index) == 0 ? &tracer_banks[i] : bank;

	int last = bank ? units_in(tracer, bank) - 1 : 0;

	if ((bank && last < bank->first) || (setting->needs && !device_number(tracer, setting->needs)) ||
	    is_fixed(tracer, setting->file) || tracer_file_is_hidden(setting->file))
		return;
	if (bank) {
		choose_unit(tracer, bank, last + 1, evidence);
		choose_unit(tracer, bank, last, evidence);
	}
	observe_write(evidence, tracer, setting->file, setting->value, 0);
	observe_write(evidence, tracer, setting->file, JUNK, EINVAL);
	if (setting->too_large)
		observe_write(evidence, tracer, setting->file, setting->too_large, EINVAL);
	observe_file(evidence, tracer, setting->file, setting->value, "after that was written");
	if (bank && last > bank->first) {
		choose_unit(tracer, bank, bank->first, evidence);
		observe_file(evidence, tracer, setting->file, "0x0", "for a unit that was not written");
	}
	observe_write(evidence, tracer, "reset", "1", 0);
	if (bank)
		choose_unit(tracer, bank, last, evidence);
	if (setting->after_reset)
		observe_file(evidence, tracer, setting->file, setting->after_reset, "after a reset");
}

/* An address comparator can be tied to any one of the context comparators, and to both kinds at once. */
static void try_contexts(const struct device *tracer, struct evidence *evidence)
{
	uint64_t ids = device_number(tracer, "numcidc"), vmids = device_number(tracer, "numvmidc");
	autofree char *last = xasprintf("%#" PRIx64, (ids > vmids ? ids : vmids) - 1);

	if (ids && vmids)
		take_step(tracer, &(struct step){ .file = "addr_ctxtype", "all", "all" }, evidence);
	if (ids > 1 || vmids > 1)
		take_step(tracer, &(struct step){ .file = "addr_context", last, last }, evidence);
}

/* The driver writes the register only when it enables the tracer. */
static void try_option(const struct route *route, const struct option *option, struct evidence *evidence)
{
	const struct device *tracer = route->source;
	autofree char *mode = xasprintf("%#x", option->mode);

	if ((device_number(tracer, "trcidr/trcidr0") & option->needs) != option->needs ||
	    !sysfs_reset_tracer(tracer, evidence))
		return;
	observe_write(evidence, tracer, "mode", mode, 0);
	if (sysfs_hold_as_set(route, evidence))
		observe_number(evidence, option->config,
			       device_number(tracer, "mgmt/trcconfig") & TRCCONFIGR_OPTIONS,
			       "the options in TRCCONFIGR of %s with mode %s", tracer->label, mode);
	if (sysfs_release(evidence))
		exercise_release_buffer(route->sink);
}

/* Such a tracer must never keep its CPU's power on. Since Linux 6.8 the driver drops the option for it. */
static bool override_may_reset_machine(const struct device *tracer)
{
	return kernel_is_before(6, 8) && device_has(tracer, "../of_node/qcom,skip-power-up");
}

/*
 * These settings change no trace, and so stay zero in every other test. With other values the virtual board
 * can see a register that is saved in another's place, or an option that the driver should have dropped.
 */
static void idle_with_rare_settings(const struct route *route, struct evidence *evidence)
{
	const struct device *tracer = route->source;

	if (!sysfs_reset_tracer(tracer, evidence))
		return;
	if (!override_may_reset_machine(tracer))
		observe_write(evidence, tracer, "mode", MODE_LOW_POWER_OVERRIDE, 0);
	if (device_number(tracer, "numcidc") && !tracer_file_is_hidden("ctxid_masks"))
		observe_write(evidence, tracer, "ctxid_masks", "0x1 0x2", 0);
	if (device_number(tracer, "numvmidc") && !tracer_file_is_hidden("vmid_masks"))
		observe_write(evidence, tracer, "vmid_masks", "0x4 0x8", 0);
	if (sysfs_hold_as_set(route, evidence))
		usleep(IDLE_MICROSECONDS);
	if (sysfs_release(evidence))
		exercise_release_buffer(route->sink);
}

static void record(const struct test *test, struct evidence *evidence)
{
	const struct device *tracer = test->route->source;

	if (!sysfs_is_idle(test->topology, evidence) || !sysfs_reset_tracer(tracer, evidence))
		return;
	observe_number(evidence, test->cpu, device_number(tracer, "cpu"), "cpu of %s", tracer->label);
	for (const struct count *count = counts; count < counts + ARRAY_SIZE(counts); count++)
		observe_number(evidence,
			       device_number(tracer, count->id_register) >> count->shift & count->mask,
			       device_number(tracer, count->file), "%s of %s, going by %s", count->file,
			       tracer->label, count->id_register);
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		try_setting(tracer, &settings[i], evidence);
	observe_write(evidence, tracer, "reset", "1", 0);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
		if ((!steps[i].needs || device_number(tracer, steps[i].needs)) &&
		    !tracer_file_is_hidden(steps[i].file))
			take_step(tracer, &steps[i], evidence);
	if (device_number(tracer, "nr_addr_cmp"))
		try_contexts(tracer, evidence);
	if (!sysfs_release(evidence) || !route_has_sysfs_mode(test->route))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(options); i++)
		try_option(test->route, &options[i], evidence);
	idle_with_rare_settings(test->route, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_observations(evidence, STAGE_SYSFS, outcome);
}

static const struct test_case tracer_files = {
	.name = "tracer-files",
	.purpose = "each of a tracer's settings reads back, refuses bad values, and is cleared by reset",
	.phase = PHASE_DEVICES,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_SYSFS_SESSION,
	.over = &each_cpu,
	.effort = 4,
	.concerns = CONCERNS_SOFTWARE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(tracer_files);
