// SPDX-License-Identifier: GPL-2.0-or-later
/* The files are those of Documentation/ABI/testing/, and the registers those of coresight-tpdm.h. */
#include <errno.h>

#include "harness/harness.h"

/* The lowest byte of the peripheral ID says which datasets a TPDM has. */
#define HAS_DSB 0x02
#define HAS_CMB 0x04
#define HAS_MCMB 0x40

#define DSB_CR 0x780
#define DSB_TIER 0x784
#define DSB_EDCR 0x808
#define DSB_EDCMR 0x848
#define CMB_CR 0xa00
#define CMB_TIER 0xa04
#define EDGE_LINES 256
#define MOST_MSRS 32

struct plan {
	const struct device *tpdm;
	setting_list settings;
	uint64_t seed;
};

static struct register_setting *add_field(struct plan *plan, const char *name, unsigned offset,
					  unsigned shift, unsigned width)
{
	struct register_setting *setting = setting_add(&plan->settings, &plan->seed, offset,
						       (struct bit_field){ shift, width }, "%s", name);

	setting->limit = 1U << width;
	return setting;
}

static void set_values(struct register_setting *setting, uint32_t first, uint32_t second, uint32_t third)
{
	memcpy(setting->values, (uint32_t[]){ first, second, third }, sizeof(setting->values));
}

static void add_array(struct plan *plan, const char *stem, unsigned offset, unsigned count)
{
	for (unsigned i = 0; i < count; i++)
		setting_add(&plan->settings, &plan->seed, offset + 4 * i, (struct bit_field){ 0, 32 }, "%s%u",
			    stem, i)
			->may_be_absent = i > 0;
}

static unsigned count_msrs(const struct device *tpdm, const char *folder)
{
	autofree char *path = device_path(tpdm, folder);
	name_list names = folder_list("%s", path);
	unsigned count = names.count;

	name_list_free(&names);
	return count;
}

static struct register_setting *add_mode_bits(struct plan *plan, const char *name, unsigned shift,
					      struct bit_field stored)
{
	struct register_setting *setting = add_field(plan, name, DSB_CR, stored.shift, stored.width);

	setting->file = "dsb_mode";
	setting->is_written_with_previous = shift > 0;
	setting->limit = 0x200;
	setting->shown = (struct bit_field){ shift, stored.width };
	setting->is_shown_in_hex = true;
	return setting;
}

/* A line has two bits in the edge control registers, and one in the mask registers. */
static void add_edge(struct plan *plan, unsigned line, bool is_mask)
{
	unsigned width = is_mask ? 1 : 2, word = line * width / 32;
	struct bit_field field = { line * width % 32, width };
	struct register_setting *setting =
		setting_add(&plan->settings, &plan->seed, (is_mask ? DSB_EDCMR : DSB_EDCR) + 4 * word, field,
			    "the edge %s of line %u", is_mask ? "mask" : "control", line);

	setting->file = is_mask ? "dsb_edge/ctrl_mask" : "dsb_edge/ctrl_val";
	setting->index_file = "dsb_edge/ctrl_idx";
	setting->index = line;
	setting->limit = is_mask ? 2 : 3;
	setting->shown_in = xasprintf("dsb_edge/%s%u", is_mask ? "edcmr" : "edcr", word);
	setting->shown = field;
	setting->may_be_absent = word > 0;
	if (!is_mask)
		set_values(setting, 1, 2, 1);
}

static void add_dsb(struct plan *plan)
{
	add_mode_bits(plan, "dsb_mode bits 1:0", 0, (struct bit_field){ 9, 2 });
	add_mode_bits(plan, "dsb_mode bit 3", 3, (struct bit_field){ 1, 1 });
	set_values(add_mode_bits(plan, BYTE_LANE_FIELD, 4, (struct bit_field){ 2, 5 }), 0x05, 0x1a, 0x05);
	add_field(plan, "dsb_trig_type", DSB_CR, 12, 1);
	add_field(plan, "dsb_trig_ts", DSB_TIER, 1, 1);
	/* The pattern's type goes to the register only together with its timestamp. */
	set_values(add_field(plan, "dsb_patt/enable_ts", DSB_TIER, 0, 1), 1, 1, 0);

	struct register_setting *type = add_field(plan, "dsb_patt/set_type", DSB_TIER, 2, 1);

	set_values(type, 1, 0, 1);
	type->held_back_in = 1U << 2;
	add_array(plan, "dsb_patt/tpr", 0x788, 8);
	add_array(plan, "dsb_patt/tpmr", 0x7a8, 8);
	add_array(plan, "dsb_trig_patt/xpr", 0x7c8, 8);
	add_array(plan, "dsb_trig_patt/xpmr", 0x7e8, 8);
	add_array(plan, "dsb_msr/msr", 0x980, count_msrs(plan->tpdm, "dsb_msr"));

	/* Two neighbours in the first register, and one line far from them. */
	unsigned low = random_below(&plan->seed, 15), high = 32 + random_below(&plan->seed, EDGE_LINES - 32);

	for (int is_mask = 0; is_mask <= 1; is_mask++) {
		add_edge(plan, low, is_mask);
		add_edge(plan, low + 1, is_mask);
		add_edge(plan, high, is_mask);
	}

	struct register_setting *index = add_field(plan, "dsb_edge/ctrl_idx", 0, 0, 8);

	index->stored.width = 0;
}

static void add_cmb(struct plan *plan)
{
	add_field(plan, "cmb_mode", CMB_CR, 1, 1);
	add_field(plan, "cmb_patt/enable_ts", CMB_TIER, 0, 1);
	add_field(plan, "cmb_trig_ts", CMB_TIER, 1, 1);
	add_field(plan, "cmb_ts_all", CMB_TIER, 2, 1);
	add_array(plan, "cmb_patt/tpr", 0xa08, 2);
	add_array(plan, "cmb_patt/tpmr", 0xa10, 2);
	add_array(plan, "cmb_trig_patt/xpr", 0xa18, 2);
	add_array(plan, "cmb_trig_patt/xpmr", 0xa20, 2);
	add_array(plan, "cmb_msr/msr", 0xa80, count_msrs(plan->tpdm, "cmb_msr"));
	if (device_has(plan->tpdm, "mcmb_trig_lane")) {
		add_field(plan, "mcmb_trig_lane", CMB_CR, 18, 3);
		add_field(plan, "mcmb_lanes_select", CMB_CR, 10, 8);
	}
}

static void observe_files(const struct device *tpdm, const char *file, bool expected,
			  struct evidence *evidence)
{
	observe_text(evidence, expected ? "there" : "absent", device_has(tpdm, file) ? "there" : "absent",
		     "%s of %s, going by its peripheral ID", file, tpdm->label);
}

static void observe_msrs(const struct device *tpdm, const char *dataset, bool has_it,
			 struct evidence *evidence)
{
	autofree char *property = xasprintf("qcom,%s-msrs-num", dataset),
		      *folder = xasprintf("%s_msr", dataset);
	uint32_t stated = 0;

	device_property(tpdm, property, &stated);
	observe_number(evidence,
		       !has_it              ? 0
		       : stated < MOST_MSRS ? stated
					    : MOST_MSRS,
		       count_msrs(tpdm, folder), "the number of files in %s of %s", folder, tpdm->label);
}

/* The driver got its files over several releases, so each is demanded only of those whose source we know. */
static void observe_datasets(const struct device *tpdm, struct evidence *evidence)
{
	autofree char *text = device_text(tpdm, "../id");
	uint64_t id;

	if (kernel_is_before(6, 12) || device_has(tpdm, "../of_node/arm,primecell-periphid") || !text ||
	    !text_to_hex(text, &id))
		return;

	bool has_lanes = id & HAS_MCMB && (!kernel_is_before(7, 3) || device_has(tpdm, "mcmb_trig_lane"));

	observe_files(tpdm, "dsb_mode", id & HAS_DSB, evidence);
	observe_files(tpdm, "cmb_mode", id & HAS_CMB || has_lanes, evidence);
	observe_files(tpdm, "mcmb_trig_lane", has_lanes, evidence);
	observe_msrs(tpdm, "dsb", id & HAS_DSB, evidence);
	observe_msrs(tpdm, "cmb", id & HAS_CMB, evidence);
}

static void try_settings(const struct plan *plan, const struct route *route, struct evidence *evidence)
{
	const struct device *tpdm = plan->tpdm;
	autofree uint64_t *defaults = xcalloc(plan->settings.count, sizeof(*defaults));

	observe_write(evidence, tpdm, "reset_dataset", "0", EINVAL);
	observe_write(evidence, tpdm, "reset_dataset", "1", 0);
	for (size_t i = 0; i < plan->settings.count; i++)
		defaults[i] = setting_read(tpdm, &plan->settings.items[i]);
	if (!settings_try(tpdm, route, &plan->settings, evidence))
		return;
	observe_write(evidence, tpdm, "reset_dataset", "1", 0);
	for (size_t i = 0; i < plan->settings.count; i++) {
		uint64_t seen = setting_read(tpdm, &plan->settings.items[i]);

		if (seen != defaults[i])
			observe_number(evidence, defaults[i], seen,
				       "%s of %s after a second write to reset_dataset",
				       plan->settings.items[i].name, tpdm->label);
	}
	if (route_open(route, evidence) == 0) {
		observe_write(evidence, tpdm, "integration_test", "3", EINVAL);
		observe_write(evidence, tpdm, "integration_test", "z", EINVAL);
		route_close(route, evidence);
	}
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct plan plan = { .tpdm = test->unit, .seed = test->seed };

	if (device_has(plan.tpdm, "dsb_mode"))
		add_dsb(&plan);
	if (device_has(plan.tpdm, "cmb_mode"))
		add_cmb(&plan);
	if (!plan.settings.count)
		evidence_needs(evidence, "the driver has no setting for this TPDM's datasets");
	else if (sysfs_is_idle(test->topology, evidence) && settings_note(plan.tpdm, test->route, evidence)) {
		observe_datasets(plan.tpdm, evidence);
		try_settings(&plan, test->route, evidence);
	}
	setting_list_free(&plan.settings);
}

static const struct test_case tpdm_settings = {
	.name = "tpdm-settings",
	.purpose = "a TPDM's settings read back, reach its registers, and are cleared by reset_dataset",
	.phase = PHASE_DEVICES,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_SYSFS_SESSION,
	.over = &each_tpdm,
	.lacking = "no TPDM reaches a sink",
	.skips_only_by_name = true,
	.concerns = CONCERNS_SOFTWARE,
	.facts = &register_facts_table,
	.record = record,
	.judge = judge_register_settings,
};
REGISTER_CASE(tpdm_settings);
