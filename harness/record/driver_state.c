// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/driver_state.h"

#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "harness/machine/devices.h"
#include "harness/machine/pmu.h"
#include "harness/record/clock_counts.h"

/* perf frees a session's path in a work item, and runtime PM suspends in another. */
#define FIRST_PAUSE_MICROSECONDS 5000
#define LAST_PAUSE_MICROSECONDS 2000000

/* The parent's power comes first, since reading a register resumes it. */
static const char *const device_files[] = {
	"../power/runtime_usage", "enable_source", "enable_sink",
	"connections/nr_links",   "mgmt/ctl",      "mgmt/control",
};

/* Takes over both. A file that this kernel lacks is left out. */
static void put(json_t *state, char *key, char *text)
{
	if (text)
		json_object_set_new(state, key, json_text(text));
	free(key);
	free(text);
}

static char *count_entries(name_list entries)
{
	char *count = xasprintf("%zu", entries.count);

	name_list_free(&entries);
	return count;
}

static void read_device(json_t *state, const struct device *device)
{
	autofree char *connections = device_path(device, "connections");

	for (size_t i = 0; i < ARRAY_SIZE(device_files); i++)
		put(state, xasprintf("%s of %s", basename(device_files[i]), device->id),
		    device_text(device, device_files[i]));
	/* The rest of the register is the hold time, which the first session sets. */
	if (device_has(device, "funnel_ctrl"))
		put(state, xasprintf("the open ports of %s", device->id),
		    xasprintf("%#x", (uint8_t)device_number(device, "funnel_ctrl")));
	put(state, xasprintf("the number of files in connections of %s", device->id),
	    count_entries(folder_list("%s", connections)));
	put(state, xasprintf("the file of %s in /dev", device->id),
	    xstrdup(path_exists("/dev/%s", device->name) ? "there" : "absent"));
}

bool module_is_trace_driver(const char *name)
{
	return text_starts_with(name, "coresight") || text_starts_with(name, "arm_spe_pmu") ||
	       text_starts_with(name, "ultrasoc_smb") || text_starts_with(name, "hisi_ptt");
}

static json_t *read_once(const struct topology *topology)
{
	static const char *const folders[] = { PMU_FOLDER,
					       PMU_FOLDER "/" ETM_PMU,
					       PMU_FOLDER "/" ETM_PMU "/sinks",
					       PMU_FOLDER "/" ETM_PMU "/events",
					       DEVICE_FOLDER,
					       CONFIGURATIONS_FOLDER "/configurations",
					       CONFIGURATIONS_FOLDER "/features" };
	name_list modules = folder_list("/sys/module");
	json_t *state = json_object();

	/* First, since reading a register starts its clocks. */
	clock_counts_read(topology, state);
	vec_for(module, &modules)
		if (module_is_trace_driver(*module))
			put(state, xasprintf("the reference count of module %s", *module),
			    attribute_text("/sys/module/%s/refcnt", *module));
	name_list_free(&modules);
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		put(state, xasprintf("the number of files in %s", folders[i]),
		    count_entries(folder_list("%s", folders[i])));
	vec_for(device, &topology->devices)
		if (!(*device)->excluded)
			read_device(state, *device);
	return state;
}

json_t *driver_state_read(const struct topology *topology)
{
	json_t *state = read_once(topology);

	for (useconds_t pause = 4 * FIRST_PAUSE_MICROSECONDS; pause < LAST_PAUSE_MICROSECONDS; pause *= 2) {
		json_auto_t *earlier = state;

		usleep(pause);
		state = read_once(topology);
		if (json_equal(state, earlier))
			break;
	}
	return state;
}

void driver_state_observe(const struct topology *topology, json_t *before, const char *moment,
			  struct evidence *evidence)
{
	json_auto_t *now = read_once(topology);
	const char *key;
	json_t *text;

	for (useconds_t pause = FIRST_PAUSE_MICROSECONDS;
	     !json_equal(now, before) && pause < LAST_PAUSE_MICROSECONDS; pause *= 2) {
		usleep(pause);
		json_decref(now);
		now = read_once(topology);
	}
	json_object_foreach(before, key, text)
		observe_text(evidence, json_string_value(text),
			     json_string_value(json_object_get(now, key)) ?: "absent", "%s %s", key, moment);
}
