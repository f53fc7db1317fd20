// SPDX-License-Identifier: GPL-2.0-or-later
/* The files are those of Documentation/ABI/testing/, and the registers those of coresight-tpda.h. */
#include <errno.h>

#include "harness/harness.h"

#define CR 0x000
#define SYNCR 0x08c
#define COUNT_BITS 12

static setting_list list_settings(uint64_t seed)
{
	static const struct {
		const char *file;
		unsigned offset, bit;
	} switches[] = {
		{ "freq_ts_enable", CR, 2 },      { "trig_freq_enable", CR, 3 },
		{ "trig_flag_ts_enable", CR, 4 }, { "trig_async_enable", CR, 5 },
		{ "cmbchan_mode", CR, 20 },       { "syncr_mode", SYNCR, COUNT_BITS },
	};
	setting_list settings = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(switches); i++)
		setting_add(&settings, &seed, switches[i].offset, (struct bit_field){ switches[i].bit, 1 },
			    "%s", switches[i].file);

	/* Zero stands for the largest count, and a small one would flood the sink with synchronisation. */
	struct register_setting *count =
		setting_add(&settings, &seed, SYNCR, (struct bit_field){ 0, COUNT_BITS }, "syncr_count");

	memcpy(count->values, (uint32_t[]){ 0x555, 0xaaa, 0x555 }, sizeof(count->values));
	count->limit = 1U << COUNT_BITS;
	return settings;
}

/* An idle TPDA has no clock, so the driver has to keep these files from its registers. */
static void try_flushes(const struct device *tpda, const struct route *route, bool is_open,
			struct evidence *evidence)
{
	static const char *const files[] = { "global_flush_req", "port_flush_req" };
	int port = 0;

	vec_for(link, &route->links)
		if ((*link)->to == tpda)
			port = (*link)->in & 31;

	autofree char *own_port = xasprintf("%#x", 1U << port);

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		observe_write(evidence, tpda, files[i], i ? own_port : "1", is_open ? 0 : EINVAL);
		observe_write(evidence, tpda, files[i], "0", EINVAL);

		autofree char *text = device_text(tpda, files[i]);

		observe_errno(evidence, is_open ? 0 : EINVAL, text ? 0 : errno,
			      "reading %s of %s while it is %s", files[i], tpda->label,
			      is_open ? "enabled" : "idle");
	}
}

static void record(const struct test *test, struct evidence *evidence)
{
	const struct device *tpda = test->unit;
	setting_list settings = list_settings(test->seed);

	if (!device_has(tpda, "port_flush_req")) {
		evidence_needs(evidence, "this kernel's TPDA driver has no settings");
	} else if (sysfs_is_idle(test->topology, evidence) && settings_note(tpda, test->route, evidence) &&
		   settings_try(tpda, test->route, &settings, evidence)) {
		try_flushes(tpda, test->route, false, evidence);
		register_facts_of(evidence)->refusal = route_open(test->route, evidence);
		try_flushes(tpda, test->route, true, evidence);
		route_close(test->route, evidence);
	}
	setting_list_free(&settings);
}

static const struct test_case tpda_settings = {
	.name = "tpda-settings",
	.purpose = "a TPDA's settings read back and reach its registers, and it takes a flush only while "
		   "enabled",
	.phase = PHASE_DEVICES,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_SYSFS_SESSION,
	.over = &each_tpda,
	.lacking = "no TPDA lies on a TPDM's route",
	.skips_only_by_name = true,
	.concerns = CONCERNS_SOFTWARE,
	.facts = &register_facts_table,
	.record = record,
	.judge = judge_register_settings,
};
REGISTER_CASE(tpda_settings);
