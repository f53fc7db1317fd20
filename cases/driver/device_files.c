// SPDX-License-Identifier: GPL-2.0-or-later
/* Reading a register through sysfs powers the device up, and has to power it down again. */
#include <errno.h>
#include <sys/stat.h>

#include "harness/harness.h"

#define AUTOFDO CONFIGURATIONS_FOLDER "/configurations/autofdo"
#define STROBING CONFIGURATIONS_FOLDER "/features/strobing"
#define WINDOW STROBING "/params/window/value"

/* Those of the driver core, and those that a tracer refuses while its comparator has another use or none. */
static bool may_be_unreadable(const char *name)
{
	return strcmp(name, "power") == 0 || text_starts_with(name, "addr_") ||
	       strcmp(name, "vinst_pe_cmp_start_stop") == 0;
}

/* Reading it takes one of the kernel's 111 trace IDs, so read_trace_ids() does that with care. */
#define TRACE_ID_FILE "trctraceid"

static void read_all(const char *folder, struct evidence *evidence)
{
	name_list names = folder_list("%s", folder);

	vec_for(name, &names) {
		autofree char *path = xasprintf("%s/%s", folder, *name), *text = NULL;
		struct stat status;

		if (may_be_unreadable(*name) || tracer_file_is_hidden(*name) ||
		    strcmp(*name, TRACE_ID_FILE) == 0 || lstat(path, &status) != 0)
			continue;
		if (S_ISDIR(status.st_mode))
			read_all(path, evidence);
		if (!S_ISREG(status.st_mode) || !(status.st_mode & S_IRUSR))
			continue;
		text = attribute_text("%s", path);
		observe_errno(evidence, 0, text ? 0 : errno, "reading %s", path);
	}
	name_list_free(&names);
}

static void observe_path(const char *path, const char *expected, struct evidence *evidence)
{
	autofree char *seen = attribute_text("%s", path);

	observe_text(evidence, expected, seen ?: "unreadable", "%s", path);
}

static void observe_refusal(const char *path, const char *value, int expected, struct evidence *evidence)
{
	observe_errno(evidence, expected, attribute_write(value, "%s", path) ? 0 : errno, "writing %s to %s",
		      value, path);
}

static void observe_change(const char *path, const char *value, struct evidence *evidence)
{
	struct error error;

	if (observe_errno(evidence, 0, undo_write(path, value, &error) ? 0 : errno, "writing %s to %s", value,
			  path))
		observe_path(path, value, evidence);
}

static void try_configuration(struct evidence *evidence)
{
	if (!sysfs_disable_configurations(evidence))
		return;
	read_all(CONFIGURATIONS_FOLDER, evidence);
	observe_path(AUTOFDO "/feature_refs", "strobing", evidence);
	observe_path(AUTOFDO "/preset1/values", "strobing.window = 0x1388 strobing.period = 0x2", evidence);
	observe_path(STROBING "/matches", "SRC_ETMV4", evidence);
	observe_path(STROBING "/nr_params", "2", evidence);
	observe_refusal(AUTOFDO "/preset", "100", EINVAL, evidence);
	observe_refusal(WINDOW, "z", EINVAL, evidence);
	observe_change(WINDOW, "0x123", evidence);
	observe_change(AUTOFDO "/enable", "1", evidence);
	/* A parameter is fixed while a configuration is active. */
	observe_refusal(WINDOW, "0x456", EBUSY, evidence);
}

static void try_sink(const struct device *sink, struct evidence *evidence)
{
	autofree char *counter = device_path(sink, "trigger_cntr");

	if (!path_exists("%s", counter))
		return;
	observe_change(counter, "0x40", evidence);
	observe_write(evidence, sink, "trigger_cntr", "z", EINVAL);
	observe_write(evidence, sink, "enable_sink", "z", EINVAL);
	if (device_has(sink, "buffer_size"))
		observe_write(evidence, sink, "buffer_size", "0x1001",
			      sink->kind == KIND_ETR ? EINVAL : EPERM);
	if (device_has(sink, "buf_mode_preferred"))
		observe_write(evidence, sink, "buf_mode_preferred", "z", EINVAL);
}

static void try_funnel(const struct device *funnel, struct evidence *evidence)
{
	autofree char *priority = device_path(funnel, "priority");

	if (!path_exists("%s", priority))
		return;
	observe_change(priority, "0x11", evidence);
	observe_write(evidence, funnel, "priority", "z", EINVAL);
}

/* The driver only stores these while the STM is idle. */
static void try_stm(const struct device *stm, struct evidence *evidence)
{
	static const char *const settings[] = { "hwevent_enable", "hwevent_select", "port_enable",
						"port_select" };
	autofree char *in_class = xasprintf("/sys/class/stm/%s", stm->name);

	read_all(in_class, evidence);
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++) {
		autofree char *path = device_path(stm, settings[i]);

		observe_change(path, "0x5", evidence);
		observe_refusal(path, "z", EINVAL, evidence);
	}
}

static uint32_t signals_in_sysfs(const struct device *cti, const char *file)
{
	uint32_t mask = 0;

	for (int i = 0;; i++) {
		autofree char *path = xasprintf("triggers%d/%s", i, file);

		if (!device_has(cti, path))
			return mask;
		mask |= cti_list(cti, path);
	}
}

static void observe_signals(const struct device *cti, const char *property, uint32_t shown,
			    struct evidence *evidence)
{
	uint32_t described = cti_described_signals(cti, property);

	observe_number(evidence, described, shown & described, "the signals of %s that the driver of %s took",
		       property, cti->id);
}

/* The driver has to take all that the device tree says. A filter keeps users from a trigger that halts a CPU.
 */
static void compare_cti_with_tree(const struct device *cti, struct evidence *evidence)
{
	/* The driver reads no connection where the architecture fixes the signals. */
	if (cti_is_architected(cti))
		return;
	observe_signals(cti, "arm,trig-in-sigs", signals_in_sysfs(cti, "in_signals"), evidence);
	observe_signals(cti, "arm,trig-out-sigs", signals_in_sysfs(cti, "out_signals"), evidence);
	observe_signals(cti, "arm,trig-filters", cti_list(cti, "channels/trigout_filtered"), evidence);
	observation_set_key(evidence, OBSERVED_TRIGGER_FILTER, cti->id, MOMENT_OTHER);
}

/* Only the reset that undoing writes gives the ID back. The run restores the settings of the tracers that it
 * can use. */
static void read_trace_ids(const struct test *test, struct evidence *evidence)
{
	const struct device *last = NULL;

	vec_for(route, test->usable) {
		const struct device *tracer = (*route)->source;

		if (tracer == last || !sysfs_make_plain(tracer, evidence))
			continue;

		autofree char *id = device_text(tracer, "mgmt/" TRACE_ID_FILE);

		observe_errno(evidence, 0, id ? 0 : errno, "reading mgmt/" TRACE_ID_FILE " of %s",
			      tracer->label);
		sysfs_release(evidence);
		last = tracer;
	}
}

static void record(const struct test *test, struct evidence *evidence)
{
	if (!sysfs_is_idle(test->topology, evidence))
		return;

	json_auto_t *before = driver_state_read(test->topology);

	read_trace_ids(test, evidence);
	vec_for(entry, &test->topology->devices) {
		const struct device *device = *entry;
		autofree char *folder = device->excluded ? NULL : device_path(device, ".");

		/* The files of other drivers have not been tried, and some of them act when read. */
		if (device->kind == KIND_OTHER || device->kind == KIND_REMOTE)
			continue;
		/* Those of a TPDM and a TPDA have cases of their own, since some refuse while the device is
		 * idle. */
		if (kind_is_tpdm(device->kind) || device->kind == KIND_TPDA || device->excluded ||
		    !limits_allow_cpu(device->cpu))
			continue;
		read_all(folder, evidence);
		try_sink(device, evidence);
		try_funnel(device, evidence);
		if (device->kind == KIND_STM)
			try_stm(device, evidence);
		if (device->kind == KIND_CTI)
			compare_cti_with_tree(device, evidence);
	}
	read_all(PMU_FOLDER "/" ETM_PMU, evidence);
	vec_for(spe, &test->topology->spe) {
		autofree char *folder = xasprintf(PMU_FOLDER "/%s", spe->name);

		read_all(folder, evidence);
	}
	vec_for(ptt, &test->topology->ptt) {
		autofree char *folder = xasprintf(PMU_FOLDER "/%s", ptt->name);

		read_all(folder, evidence);
	}
	if (path_exists(AUTOFDO "/enable"))
		try_configuration(evidence);
	if (sysfs_release(evidence))
		driver_state_observe(&(struct occasion){ .test = test, .moment = MOMENT_AFTER_READING },
				     before, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_observations(evidence, STAGE_SYSFS, outcome);
}

static const struct test_case device_files = {
	.name = "device-files",
	.purpose = "every device's files can be read, and the sinks' and configurations' settings read back",
	.phase = PHASE_DEVICES,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_DEVICE_FILES,
	.over = &first_route_or_machine,
	.effort = 12,
	.concerns = CONCERNS_SOFTWARE,
	.seconds = 300,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(device_files);
