// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/devices.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "harness/machine/limits.h"
#include "harness/machine/pmu.h"
#include "harness/machine/undo.h"

#define SMALLEST_SINK 4096
#define TRCIDR2_CIDSIZE 5
#define TRCIDR2_VMIDSIZE 10
#define FIRST_PID_NAMESPACE 0xeffffffc
#define ETE_ARCHITECTURE 0x5a13

static struct error read_failure;

static bool may_touch(const struct device *device)
{
	if (device->excluded && !*read_failure.text)
		error_set(&read_failure, "the case asked for %s, which --exclude rules out", device->label);
	return !device->excluded;
}

bool device_has(const struct device *device, const char *file)
{
	return path_exists(DEVICE_FOLDER "/%s/%s", device->name, file);
}

/* No file has the empty path. */
char *device_path(const struct device *device, const char *file)
{
	return may_touch(device) ? xasprintf(DEVICE_FOLDER "/%s/%s", device->name, file) : xstrdup("");
}

char *device_text(const struct device *device, const char *file)
{
	autofree char *path = device_path(device, file);

	return attribute_text("%s", path);
}

int device_open(const struct device *device, int flags)
{
	autofree char *path = may_touch(device) ? xasprintf("/dev/%s", device->name) : xstrdup("");

	return open(path, flags | O_CLOEXEC);
}

bool device_set(const struct device *device, const char *file, const char *value, struct evidence *evidence)
{
	autofree char *path = device_path(device, file);
	struct error error;

	return limits_require(DISTURBS_SYSFS, NULL, evidence) &&
	       (undo_write(path, value, &error) || evidence_error(evidence, "%s", error.text));
}

bool device_is_enabled(const struct device *device)
{
	uint64_t enabled = 0;

	attribute_number(&enabled, DEVICE_FOLDER "/%s/%s", device->name,
			 device->class == CLASS_SOURCE ? "enable_source" : "enable_sink");
	return enabled;
}

const struct device *devices_find_enabled(const struct topology *topology)
{
	vec_for(device, &topology->devices)
		if (device_is_enabled(*device))
			return *device;
	return NULL;
}

bool devices_are_associated(const struct device *helper, const struct device *device)
{
	return path_exists(DEVICE_FOLDER "/%s/connections/%s", helper->name, device->name);
}

/* `folder` is the device's, or negative if it is not open. */
static uint64_t read_number(const struct device *device, int folder, const char *file, bool optional)
{
	autofree char *text = folder >= 0 ? attribute_text_at(folder, file) : device_text(device, file);
	uint64_t number;

	if (text && text_to_number(text, &number))
		return number;
	if (*read_failure.text || (!text && optional && errno == ENOENT))
		return 0;
	if (text)
		error_set(&read_failure, "%s of %s reads '%s', which is no number", file, device->label,
			  text);
	else
		error_set(&read_failure, "cannot read %s of %s: %m", file, device->label);
	return 0;
}

uint64_t device_number(const struct device *device, const char *file)
{
	return read_number(device, -1, file, false);
}

uint64_t device_optional_number(const struct device *device, const char *file)
{
	return read_number(device, -1, file, true);
}

bool device_property(const struct device *device, const char *name, uint32_t *value)
{
	autofree char *file = xasprintf("../of_node/%s", name), *path = device_path(device, file);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	bool has = fd >= 0 && read(fd, value, sizeof(*value)) == sizeof(*value);

	if (fd >= 0)
		close(fd);
	if (has)
		*value = be32toh(*value);
	return has;
}

const char *device_read_failure(void)
{
	return *read_failure.text ? read_failure.text : NULL;
}

int device_write(const struct device *device, const char *file, const char *value)
{
	autofree char *path = device_path(device, file);

	if (limits_allow(DISTURBS_SYSFS, NULL))
		return attribute_write(value, "%s", path) ? 0 : errno;
	if (!*read_failure.text)
		error_set(&read_failure, "the case may not write to %s of %s", file, device->label);
	return EPERM;
}

char *device_answer(const struct device *device, const char *file)
{
	return device_text(device, file) ?: xstrdup(strerror(errno));
}

struct tracer tracer_read(const struct route *route)
{
	const struct device *source = route->source;
	autofree char *path = device_path(source, ".");
	int folder = folder_open("%s", path);
	autofree char *ts_source = attribute_text_at(folder, "ts_source");
	uint32_t devarch = read_number(source, folder, "mgmt/trcdevarch", true);
	struct tracer tracer = {
		.protocol = (devarch & 0xffff) == ETE_ARCHITECTURE ? PROTOCOL_ETE : PROTOCOL_ETMV4,
		.cpu = route->cpu,
		.trace_id = FIXED_TRACE_ID(route->cpu),
		.idr0 = read_number(source, folder, "trcidr/trcidr0", false),
		.idr1 = read_number(source, folder, "trcidr/trcidr1", false),
		.idr2 = read_number(source, folder, "trcidr/trcidr2", false),
		.idr8 = read_number(source, folder, "trcidr/trcidr8", false),
		.authstatus = read_number(source, folder, "mgmt/trcauthstatus", false),
		.devarch = devarch,
		.ts_source = ts_source ? strtol(ts_source, NULL, 10) : -1,
	};

	close(folder);
	return tracer;
}

bool tracer_has_thread_ids(const struct device *source)
{
	struct perf_event_attr attr = { 0 };
	struct error ignored;

	/* A kernel at EL2 keeps the thread's ID where the tracer finds the VMID. */
	pmu_configure(ETM_PMU, "contextid", &attr, &ignored);

	unsigned size_shift = tracer_config(&attr) & TRCCONFIGR_VMID ? TRCIDR2_VMIDSIZE : TRCIDR2_CIDSIZE;

	return (device_number(source, "trcidr/trcidr2") >> size_shift & 0x1f) == sizeof(uint32_t);
}

bool kernel_runs_at_el2(void)
{
	struct perf_event_attr attr = { 0 };
	struct error ignored;

	return pmu_configure(ETM_PMU, "contextid", &attr, &ignored) &&
	       pmu_term_value(ETM_PMU, "contextid2", &attr);
}

bool in_first_pid_namespace(void)
{
	struct stat pids;

	return stat("/proc/self/ns/pid", &pids) != 0 || pids.st_ino == FIRST_PID_NAMESPACE;
}

bool tracer_file_is_hidden(const char *file)
{
	return (text_starts_with(file, "ctxid_") || text_starts_with(file, "vmid_")) &&
	       !strstr(file, "_idx") && !in_first_pid_namespace();
}

bool kernel_may_trace_no_thread_ids(void)
{
	return !path_exists(PMU_FOLDER "/" ETM_PMU "/format/contextid2");
}

uint32_t tracer_config(const struct perf_event_attr *attr)
{
	const struct {
		const char *term;
		uint32_t bits;
	} options[] = {
		{ "branch_broadcast", TRCCONFIGR_BROADCAST },
		{ "cycacc", TRCCONFIGR_CYCLES },
		{ kernel_may_trace_no_thread_ids() ? "contextid" : "contextid1", TRCCONFIGR_CONTEXT_ID },
		{ "contextid2", TRCCONFIGR_VMID | TRCCONFIGR_VMID_IS_CONTEXT },
		{ "timestamp", TRCCONFIGR_TIMESTAMPS },
		{ "retstack", TRCCONFIGR_RETURN_STACK },
	};
	uint32_t config = 0;

	for (size_t i = 0; attr->config && i < ARRAY_SIZE(options); i++)
		if (pmu_term_value(ETM_PMU, options[i].term, attr))
			config |= options[i].bits;
	return config;
}

bool sink_hash(const struct device *sink, uint64_t *hash, struct error *error)
{
	return attribute_number(hash, PMU_FOLDER "/" ETM_PMU "/sinks/%s", sink->name) ||
	       error_set(error, "perf cannot name %s: it is not under " ETM_PMU "/sinks", sink->name);
}

char *sink_name(const struct topology *topology, const struct device *likeliest, uint32_t wanted)
{
	struct error ignored;
	uint64_t hash;

	if (sink_hash(likeliest, &hash, &ignored) && hash == wanted)
		return xstrdup(likeliest->name);
	vec_for(device, &topology->devices)
		if (sink_hash(*device, &hash, &ignored) && hash == wanted)
			return xstrdup((*device)->name);
	return xasprintf("%#x", wanted);
}

size_t sink_capacity(const struct device *sink, size_t aux_size)
{
	size_t size;

	switch (sink->kind) {
	case KIND_TRBE:
		return aux_size;
	case KIND_ETR:
		size = device_optional_number(sink, "buffer_size");
		return size > aux_size ? size : aux_size;
	case KIND_SMB:
		size = device_number(sink, "mgmt/buf_size");
		break;
	default:
		size = sizeof(uint32_t) *
		       (device_optional_number(sink, "mgmt/rsz") ?: device_number(sink, "mgmt/rdp"));
	}
	return size ?: SMALLEST_SINK;
}

bool sink_has_catu(const struct device *sink)
{
	for (size_t i = 0; i < sink->outputs.count; i++)
		if (sink->outputs.items[i].to->kind == KIND_CATU)
			return true;
	return false;
}

static bool helps(const struct device *helper, const struct device *device)
{
	for (size_t i = 0; helper->class == CLASS_HELPER && i < device->outputs.count; i++)
		if (device->outputs.items[i].to == helper)
			return true;
	return helper->kind == KIND_CTI && devices_are_associated(helper, device);
}

bool device_has_helper(const struct topology *topology, const struct device *device)
{
	vec_for(other, &topology->devices)
		if (helps(*other, device))
			return true;
	return false;
}

unsigned route_place_of(const struct route *route, const struct device *device)
{
	/* A TRBE has no link from its tracer. */
	unsigned length = route ? (route->links.count ?: 1) + 1 : 0, sum = 0;

	for (unsigned place = 1; place <= length; place++) {
		const struct device *step = place == 1        ? route->source
					    : place == length ? route->sink
							      : route->links.items[place - 2]->to;

		if (step == device || helps(device, step))
			sum += place;
	}
	return sum;
}

bool route_gets_thread_trace_id(const struct topology *topology, const struct route *route)
{
	int earlier = 0;

	vec_for(other, &topology->routes)
		earlier += other->recordable && other->sink == route->sink && other->cpu < route->cpu;
	return earlier < TRACE_IDS_OF_A_SINK;
}

/* The enabled sink that sysfs mode sends this device's trace to. Sets `*passes` if `watched` is on the way.
 */
static const struct device *enabled_sink_from(const struct device *device, const struct device *watched,
					      bool *visited, bool *passes)
{
	const struct device *sink = NULL;

	if (visited[device->index])
		return NULL;
	visited[device->index] = true;
	if (device->class != CLASS_SOURCE && device_is_enabled(device))
		sink = device;
	for (size_t i = 0; !sink && i < device->outputs.count; i++)
		sink = enabled_sink_from(device->outputs.items[i].to, watched, visited, passes);
	*passes |= sink && device == watched;
	return sink;
}

const struct device *route_sysfs_user(const struct topology *topology, const struct route *route)
{
	vec_for(source, &topology->devices) {
		if ((*source)->class != CLASS_SOURCE || !device_is_enabled(*source))
			continue;

		autofree bool *visited = xcalloc(topology->devices.count, sizeof(*visited));
		bool takes_our_sink = false; /* an ETF is also taken while it passes trace on */
		const struct device *sink = enabled_sink_from(*source, route->sink, visited, &takes_our_sink);

		if (*source == route->source || takes_our_sink || (sink && route_crosses(route, sink)))
			return *source;
	}
	return NULL;
}

char *stm_policy_folder(const struct device *stm)
{
	name_list names = folder_list(STM_POLICIES_FOLDER);
	char *path = NULL;

	vec_for(name, &names)
		if (!path && text_starts_with(*name, stm->name) && strchr(".:", (*name)[strlen(stm->name)]))
			path = xasprintf(STM_POLICIES_FOLDER "/%s", *name);
	name_list_free(&names);
	return path;
}
