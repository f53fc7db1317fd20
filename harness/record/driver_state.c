// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/driver_state.h"

#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "harness/machine/devices.h"
#include "harness/machine/modules.h"
#include "harness/machine/pmu.h"
#include "harness/record/clock_counts.h"

/* perf frees a session's path in a work item, and runtime PM suspends in another. */
#define FIRST_PAUSE_MICROSECONDS 5000
#define LAST_PAUSE_MICROSECONDS 2000000
#define STM_CLASS_FOLDER "/sys/class/stm"
#define STM_AWAKE_MICROSECONDS 3000000
#define STM_POLL_MICROSECONDS 50000

/* In microseconds. What has not settled after the first few is mostly there to stay. */
static const useconds_t settling_pauses[] = { FIRST_PAUSE_MICROSECONDS, 30000, 300000, 2250000 };

/* The parent's power comes first, since reading a register resumes it. */
static const struct {
	const char *name;
	enum observation_kind kind;
} device_files[] = {
	{ "../power/runtime_usage", OBSERVED_RUNTIME_USAGE },
	{ "enable_source", OBSERVED_OTHER },
	{ "enable_sink", OBSERVED_OTHER },
	{ "connections/nr_links", OBSERVED_LINK_COUNT },
	{ "mgmt/ctl", OBSERVED_OTHER },
	{ "mgmt/control", OBSERVED_HELPER_ENABLED }, /* a CATU's */
	{ "enable", OBSERVED_HELPER_ENABLED },       /* a CTI's */
};

/* Takes over `what` and `text`. A file that this kernel lacks is left out. */
static void put(json_t *state, enum observation_kind kind, const char *subject, char *what, char *text)
{
	if (text)
		json_object_set_new(state, what,
				    json_pack("{s:o, s:i, s:o}", "text", json_text(text), "kind", kind,
					      "subject", json_text(subject)));
	free(what);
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
	autofree char *connections = device_path(device, "connections"), *path = device_path(device, ".");
	int folder = folder_open("%s", path);

	for (size_t i = 0; i < ARRAY_SIZE(device_files); i++)
		put(state, device_files[i].kind, device->id,
		    xasprintf("%s of %s", basename(device_files[i].name), device->id),
		    attribute_text_at(folder, device_files[i].name));
	/* The rest of the register is the hold time, which the first session sets. */
	if (faccessat(folder, "funnel_ctrl", F_OK, 0) == 0)
		put(state, OBSERVED_OTHER, device->id, xasprintf("the open ports of %s", device->id),
		    xasprintf("%#x", (uint8_t)device_number(device, "funnel_ctrl")));
	put(state, OBSERVED_CONNECTION_FILES, device->id,
	    xasprintf("the number of files in connections of %s", device->id),
	    count_entries(folder_list("%s", connections)));
	put(state, OBSERVED_OTHER, device->id, xasprintf("the file of %s in /dev", device->id),
	    xstrdup(path_exists("/dev/%s", device->name) ? "there" : "absent"));
	close(folder);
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
	clock_list clocks = clocks_read(topology);

	vec_for(clock, &clocks)
		put(state, OBSERVED_CLOCK_COUNT, clock->name,
		    xasprintf("the enable count of clock %s", clock->name), xstrdup(clock->count));
	clocks_free(&clocks);
	vec_for(module, &modules)
		if (module_is_trace_driver(*module))
			put(state, OBSERVED_MODULE_REFERENCES, *module,
			    xasprintf("the reference count of module %s", *module),
			    attribute_text("/sys/module/%s/refcnt", *module));
	name_list_free(&modules);
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		put(state, OBSERVED_OTHER, folders[i], xasprintf("the number of files in %s", folders[i]),
		    count_entries(folder_list("%s", folders[i])));
	vec_for(device, &topology->devices)
		if (!(*device)->excluded)
			read_device(state, *device);
	return state;
}

static bool is_awake(const char *stm, const char *folder)
{
	autofree char *status = attribute_text(STM_CLASS_FOLDER "/%s/%s/runtime_status", stm, folder);

	return status && (strcmp(status, "active") == 0 || strcmp(status, "suspending") == 0);
}

/* The clocks belong to the parent, which a work item suspends some time after the STM itself. */
static bool an_stm_is_awake(void)
{
	name_list names = folder_list(STM_CLASS_FOLDER);
	bool awake = false;

	vec_for(name, &names)
		awake |= is_awake(*name, "power") || is_awake(*name, "device/power");
	name_list_free(&names);
	return awake;
}

json_t *driver_state_read(const struct topology *topology)
{
	/* An STM keeps its clocks for two seconds after its last write, which two quick readings would not
	 * show. */
	for (useconds_t waited = 0; waited < STM_AWAKE_MICROSECONDS && an_stm_is_awake();
	     waited += STM_POLL_MICROSECONDS)
		usleep(STM_POLL_MICROSECONDS);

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

static void add_users_of_clock(const struct occasion *occasion, struct observation_key *key)
{
	clock_list clocks = clocks_read(occasion->test->topology);

	/* A device counts once for each of its lives. */
	for (unsigned life = 0; life <= occasion->further_reloads; life++)
		vec_for(clock, &clocks)
			if (strcmp(clock->name, key->subject) == 0)
				vec_for(user, &clock->users)
					occasion_add_device(occasion, user->device, user->role, key);
	clocks_free(&clocks);
}

static bool share_a_parent(const struct device *one, const struct device *other)
{
	return one && one->bus_id && other->bus_id && strcmp(one->bus_id, other->bus_id) == 0;
}

/* Runtime PM counts for a device's parent, which all TRBEs have in common. */
static void add_devices(const struct occasion *occasion, struct observation_key *key)
{
	const struct topology *topology = occasion->test->topology;
	const struct device *subject = NULL;

	vec_for(device, &topology->devices)
		if (strcmp((*device)->id, key->subject) == 0)
			subject = *device;
	vec_for(device, &topology->devices)
		if (*device == subject ||
		    (key->kind == OBSERVED_RUNTIME_USAGE && share_a_parent(subject, *device)) ||
		    (key->kind == OBSERVED_MODULE_REFERENCES &&
		     strcmp(module_of(*device) ?: "", key->subject) == 0))
			occasion_add_device(occasion, *device, NULL, key);
	if (key->kind == OBSERVED_CLOCK_COUNT)
		add_users_of_clock(occasion, key);
}

void driver_state_observe(const struct occasion *occasion, json_t *before, struct evidence *evidence)
{
	const struct topology *topology = occasion->test->topology;
	json_auto_t *now = read_once(topology);
	const char *what;
	json_t *part;

	for (size_t i = 0; i < ARRAY_SIZE(settling_pauses) && !json_equal(now, before); i++) {
		usleep(settling_pauses[i]);
		json_decref(now);
		now = read_once(topology);
	}
	json_object_foreach(before, what, part) {
		const json_t *seen = json_object_get(now, what);
		bool right = observe_text(evidence, member_text(part, "text"),
					  seen ? member_text(seen, "text") : "absent", "%s %s", what,
					  occasion_words(occasion));
		struct observation_key *key =
			observation_set_key(evidence, (enum observation_kind)member_number(part, "kind", 0),
					    member_text(part, "subject"), occasion->moment);

		if (!right)
			add_devices(occasion, key);
	}
}
