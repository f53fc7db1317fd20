// SPDX-License-Identifier: GPL-2.0-or-later
/* The graph as the kernel shows it in /sys/bus/coresight. Links are only read, never followed out of a copy.
 */
#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "paths/build.h"
#include "paths/compare.h"
#include "paths/findings.h"

/* One symlink in a connections folder. */
struct end {
	struct device *from, *to;
	bool is_input;
	int port;
};

struct reader {
	struct topology *topology;
	const char *root;
	int bus; /* the folder of devices */
	VEC(struct end) ends;
	bool shows_links;
	struct error *error;
};

/* What a word in a device's name suggests. The first match wins. */
static const struct hint {
	const char *word;
	enum device_class class;
	enum device_kind kind;
} hints[] = {
	{ "cti", CLASS_HELPER, KIND_CTI },
	{ "catu", CLASS_HELPER, KIND_CATU },
	{ "ctcu", CLASS_HELPER, KIND_CTCU },
	{ "funnel", CLASS_LINK, KIND_FUNNEL },
	{ "replicator", CLASS_LINK, KIND_REPLICATOR },
	{ "tpda", CLASS_LINK, KIND_TPDA },
	{ "traceNoc", CLASS_LINK, KIND_TNOC },
	{ "tpdm", CLASS_SOURCE, KIND_TPDM },
	{ "remote", CLASS_SOURCE, KIND_REMOTE },
	{ "dummy", CLASS_SINK, KIND_DUMMY },
	{ "dummy", CLASS_SOURCE, KIND_DUMMY },
	{ "trbe", CLASS_SINK, KIND_TRBE },
	{ "tpiu", CLASS_SINK, KIND_TPIU },
	{ "smb", CLASS_SINK, KIND_SMB },
	{ "etf", CLASS_LINKSINK, KIND_ETF },
	{ "etr", CLASS_SINK, KIND_ETR },
	{ "etb", CLASS_SINK, KIND_ETB },
	{ "stm", CLASS_SOURCE, KIND_STM },
	{ "ete", CLASS_SOURCE, KIND_ETE },
	{ "etm", CLASS_SOURCE, KIND_ETM },
	{ "ptm", CLASS_SOURCE, KIND_ETM },
};

/* A few system calls and no allocation for each attribute: a server has thousands. NULL if unreadable. */
static char *read_small(int folder, const char *name, char *text, size_t size)
{
	int fd = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);

	if (fd >= 0)
		close(fd);
	if (length < 0)
		return NULL;
	text[length] = '\0';
	return text_trim(text);
}

static char *read_link(int folder, const char *name, char target[PATH_MAX])
{
	ssize_t length = readlinkat(folder, name, target, PATH_MAX - 1);

	if (length <= 0)
		return NULL;
	while (length > 1 && target[length - 1] == '/')
		length--;
	target[length] = '\0';
	return target;
}

static bool has_entry(int folder, const char *name)
{
	return faccessat(folder, name, F_OK, 0) == 0;
}

static const struct hint *find_hint(const char *name, enum device_class class)
{
	for (const struct hint *hint = hints; hint < hints + ARRAY_SIZE(hints); hint++) {
		const char *at = strcasestr(name, hint->word);

		if (at && (at == name || !isalpha((unsigned char)at[-1])) &&
		    (class == CLASS_UNKNOWN || class == hint->class))
			return hint;
	}
	return NULL;
}

static enum device_class read_class(int folder, const char *name)
{
	char text[1024];
	char *type = read_small(folder, "uevent", text, sizeof(text)) ? strstr(text, "DEVTYPE=") : NULL;

	if (type) {
		type += strlen("DEVTYPE=");
		type[strcspn(type, "\r\n")] = '\0';
		for (enum device_class class = 0; class < CLASS_UNKNOWN; class ++)
			if (strcmp(type, device_class_names[class]) == 0)
				return class;
		return strcmp(type, "ect") == 0 ? CLASS_HELPER : CLASS_UNKNOWN;
	}

	/* Copies made with tar have empty attributes, so the files and the name have to tell. */
	const struct hint *hint = find_hint(name, CLASS_UNKNOWN);

	if (has_entry(folder, "enable_source"))
		return CLASS_SOURCE;
	if (has_entry(folder, "enable_sink"))
		return hint && hint->class == CLASS_LINKSINK ? CLASS_LINKSINK : CLASS_SINK;
	return hint ? hint->class : CLASS_UNKNOWN;
}

static bool parent_is_compatible(int folder, const char *compatible)
{
	char text[1024];

	return read_small(folder, "../uevent", text, sizeof(text)) && strstr(text, compatible);
}

static enum device_kind read_kind(int folder, const char *name, enum device_class class)
{
	const struct hint *hint = class == CLASS_UNKNOWN ? NULL : find_hint(name, class);

	if (hint && hint->kind == KIND_TPDM && parent_is_compatible(folder, "-static-tpdm"))
		return KIND_STATIC_TPDM;
	if (hint && hint->kind == KIND_TNOC && parent_is_compatible(folder, "coresight-itnoc"))
		return KIND_ITNOC;
	if (hint)
		return hint->kind;
	if (class == CLASS_LINKSINK)
		return KIND_ETF;
	/* A TMC named after its node. Only an ETR has a buffer address. */
	if (class == CLASS_SINK && has_entry(folder, "mgmt/rsz"))
		return has_entry(folder, "mgmt/dba") ? KIND_ETR : KIND_ETB;
	return KIND_OTHER;
}

/* False if the device belongs to no CPU. */
static bool read_cpu(int folder, const char *name, enum device_class class, enum device_kind kind,
		     uint64_t *cpu)
{
	static const char *const stems[] = { "etm", "ete", "trbe", "cti_cpu" };
	char text[32];

	if (class == CLASS_SOURCE && read_small(folder, "cpu", text, sizeof(text)) && *text)
		return text_to_number(text, cpu);
	for (size_t i = 0; kind != KIND_OTHER && i < ARRAY_SIZE(stems); i++)
		if (text_starts_with(name, stems[i]))
			return text_to_number(name + strlen(stems[i]), cpu);
	return false;
}

/* NULL for a copy in which the device is a folder on the bus, and not a link into its parent's folder. */
static const char *read_parent(int bus, const char *name, char target[PATH_MAX])
{
	char *slash = read_link(bus, name, target) ? strrchr(target, '/') : NULL;

	if (!slash)
		return NULL;
	*slash = '\0';
	return basename(target);
}

static char *read_firmware_node(int folder)
{
	static const char base[] = "firmware/devicetree/base";
	char text[PATH_MAX];

	if (read_link(folder, "../of_node", text))
		return strstr(text, base) ? xstrdup(strstr(text, base) + strlen(base)) : NULL;
	return read_small(folder, "../firmware_node/path", text, sizeof(text)) && *text ? xstrdup(text)
											: NULL;
}

static bool read_device(struct reader *reader, const char *name)
{
	int folder = openat(reader->bus, name, O_PATH | O_DIRECTORY | O_CLOEXEC);
	char target[PATH_MAX];
	uint64_t cpu;

	if (folder < 0)
		return error_set(reader->error, "%s/bus/coresight/devices/%s: %m%s", reader->root, name,
				 errno == ENOENT ? "; a copy of /sys needs the folders that the bus links to"
						 : "");

	enum device_class class = read_class(folder, name);
	enum device_kind kind = read_kind(folder, name, class);
	bool per_cpu = read_cpu(folder, name, class, kind, &cpu);
	const char *parent = read_parent(reader->bus, name, target);

	if (per_cpu && class == CLASS_SOURCE && kind != KIND_ETE)
		kind = KIND_ETM;
	if (!per_cpu && (kind == KIND_ETM || kind == KIND_ETE))
		kind = KIND_OTHER;
	if (!per_cpu || cpu < MAX_CPUS)
		topology_add_device(reader->topology, name, parent, class, kind, per_cpu ? (int)cpu : -1)
			->firmware_node = parent ? read_firmware_node(folder) : NULL;
	close(folder);
	return !per_cpu || cpu < MAX_CPUS ||
	       error_set(reader->error, "%s: %s is past the limit of 4,096 CPUs", reader->root, name);
}

static int by_name(const void *name, const void *device)
{
	return strverscmp(name, (*(struct device *const *)device)->name);
}

static struct device *find_by_name(const struct topology *topology, const char *name)
{
	struct device **found = topology->devices.count
					? bsearch(name, topology->devices.items, topology->devices.count,
						  sizeof(*found), by_name)
					: NULL;

	return found ? *found : NULL;
}

/* A CTI's links bear the peer's name and no port, and carry no trace. */
static void read_connection(struct reader *reader, struct device *device, int folder, const char *entry)
{
	bool is_input = text_starts_with(entry, "in:");
	char target[PATH_MAX];
	uint64_t port;

	if ((!is_input && !text_starts_with(entry, "out:")) ||
	    !text_to_number(strchr(entry, ':') + 1, &port) || port > INT_MAX)
		return;

	const char *name = read_link(folder, entry, target) ? basename(target) : "no device";
	struct device *peer = find_by_name(reader->topology, name);

	if (peer)
		vec_push(&reader->ends, (struct end){ is_input ? peer : device, is_input ? device : peer,
						      is_input, (int)port });
	else
		topology_report(reader->topology, SEVERITY_ERROR, FINDING_ONE_SIDED_LINK, device,
				"%s of %s leads to %s, which is not on the bus", entry, device->label, name);
}

static void read_connections(struct reader *reader, struct device *device)
{
	autofree char *path = xasprintf("%s/connections", device->name);
	int fd = openat(reader->bus, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	char entries[8192] __attribute__((aligned(8)));

	if (fd < 0)
		return;
	reader->shows_links = true;
	for (ssize_t size; (size = getdents64(fd, entries, sizeof(entries))) > 0;) {
		for (ssize_t at = 0; at < size;) {
			const struct dirent64 *entry = (const struct dirent64 *)(entries + at);

			read_connection(reader, device, fd, entry->d_name);
			at += entry->d_reclen;
		}
	}
	close(fd);
}

static int by_pair(const void *left, const void *right)
{
	const struct end *a = left, *b = right;

	return COMPARE(a->from->index, b->from->index) ?: COMPARE(a->to->index, b->to->index);
}

static int by_pair_and_port(const void *left, const void *right)
{
	const struct end *a = left, *b = right;

	return by_pair(a, b) ?: COMPARE(a->is_input, b->is_input) ?: COMPARE(a->port, b->port);
}

/* Where two devices are linked twice, sysfs does not say which output meets which input: they pair in order.
 */
static void join_pair(struct topology *topology, const struct end *ends, size_t outputs, size_t inputs)
{
	struct device *from = ends->from, *to = ends->to;

	for (size_t i = 0; i < outputs; i++) {
		topology_add_link(topology, from, ends[i].port, to, i < inputs ? ends[outputs + i].port : -1)
			->order = ends[i].port;
		if (i >= inputs)
			topology_report(topology, SEVERITY_ERROR, FINDING_ONE_SIDED_LINK, from,
					"out:%d of %s leads to %s, which shows no input from it",
					ends[i].port, from->label, to->label);
	}
	for (size_t i = outputs; i < inputs; i++)
		topology_report(topology, SEVERITY_ERROR, FINDING_ONE_SIDED_LINK, to,
				"in:%d of %s comes from %s, which shows no output to it",
				ends[outputs + i].port, to->label, from->label);
}

static void join_ends(struct reader *reader)
{
	struct end *ends = reader->ends.items;
	size_t count = reader->ends.count;

	if (count)
		qsort(ends, count, sizeof(*ends), by_pair_and_port);
	for (size_t first = 0, next = 0; first < count; first = next) {
		size_t inputs = 0;

		for (; next < count && by_pair(&ends[first], &ends[next]) == 0; next++)
			inputs += ends[next].is_input;
		join_pair(reader->topology, &ends[first], next - first - inputs, inputs);
	}
}

static void read_offered_sinks(const struct reader *reader)
{
	name_list names = folder_list("%s/bus/event_source/devices/cs_etm/sinks", reader->root);

	/* Kernels before 5.1 have no such list. */
	vec_for(device, &reader->topology->devices)
		(*device)->offered = !names.count || !device_is_sink(*device);
	vec_for(name, &names) {
		struct device *sink = find_by_name(reader->topology, *name);

		if (sink)
			sink->offered = true;
	}
	name_list_free(&names);
}

static bool read_cpu_list(const struct reader *reader, const char *name, struct cpus *cpus)
{
	autofree char *path = xasprintf("%s/devices/system/cpu/%s", reader->root, name);
	autofree char *list = attribute_text("%s", path);

	return !list || cpus_parse(cpus, list + byte_order_mark_length(list)) ||
	       error_set(reader->error, "%s: not a list of CPUs within the limit of 4,096", path);
}

/* A copy may lack either list. */
static bool read_cpus(const struct reader *reader)
{
	struct topology *topology = reader->topology;

	if (!read_cpu_list(reader, "present", &topology->present) ||
	    !read_cpu_list(reader, "online", &topology->online))
		return false;
	for (int cpu = -1; (cpu = cpus_next(&topology->online, cpu)) >= 0;)
		cpus_add(&topology->present, cpu);
	vec_for(device, &topology->devices)
		if (device_is_tracer(*device))
			cpus_add(&topology->present, (*device)->cpu);
	if (!cpus_count(&topology->online))
		topology->online = topology->present;
	return true;
}

static bool read_bus(struct reader *reader)
{
	autofree char *path = xasprintf("%s/bus/coresight/devices", reader->root);
	name_list names = folder_list("%s", path);
	bool needs_links = false, read = true;

	reader->bus = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (reader->bus < 0 && errno != ENOENT)
		read = error_set(reader->error, "%s: %m", path);
	if (names.count > MAX_DEVICES)
		read = error_set(reader->error, "%s: more than the limit of 16,384 trace devices", path);
	vec_for(name, &names)
		read = read && read_device(reader, *name);
	name_list_free(&names);
	if (!read || !topology_close_devices(reader->topology, reader->root, reader->error))
		return false;
	vec_for(device, &reader->topology->devices) {
		read_connections(reader, *device);
		needs_links |= (*device)->cpu < 0;
	}
	reader->shows_links |= !needs_links;
	join_ends(reader);
	read_offered_sinks(reader);
	return true;
}

static bool check_root(const char *root, struct error *error)
{
	if (path_exists("%s/bus", root) || path_exists("%s/devices/system", root))
		return true;

	DIR *folder = opendir(root);

	if (!folder)
		return error_set(error, "%s: %m", root);
	closedir(folder);
	if (path_exists("%s/sys/bus", root))
		return error_set(error, "%s: does not stand for /sys; try %s/sys", root, root);

	/* An empty folder is a machine with nothing, or a container without sysfs. */
	name_list names = folder_list("%s", root);
	bool empty = !names.count;

	name_list_free(&names);
	return empty || error_set(error, "%s: does not stand for /sys: it has no folder named bus", root);
}

struct topology *topology_from_sysfs(const char *root, struct error *error)
{
	struct topology *topology = xcalloc(1, sizeof(*topology));
	struct reader reader = { .topology = topology, .root = root, .bus = -1, .error = error };
	bool read = check_root(root, error) && read_bus(&reader) && read_cpus(&reader);

	if (reader.bus >= 0)
		close(reader.bus);
	vec_free(&reader.ends);
	if (read) {
		topology_read_pmus(topology, root);
		if (topology_finish_sysfs(topology, root, reader.shows_links, error)) {
			topology_fit_advice(topology);
			topology_explain_missing_pmu(topology, root);
			return topology;
		}
	}
	topology_free(topology);
	return NULL;
}
