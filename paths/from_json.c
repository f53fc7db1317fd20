// SPDX-License-Identifier: GPL-2.0-or-later
/* A saved topology. The routes are found again from the links, which are saved in the kernel's order. */
#include <string.h>

#include "base/text.h"
#include "paths/build.h"

struct reader {
	struct topology *topology;
	json_t *index_of; /* each device's name */
	json_error_t problem;
};

static bool refuse(struct reader *reader, const char *problem)
{
	snprintf(reader->problem.text, sizeof(reader->problem.text), "%s", problem);
	return false;
}

#define UNPACK(reader, json, ...) (json_unpack_ex(json, &(reader)->problem, 0, __VA_ARGS__) == 0)

static int choose(const char *const *names, const char *name, int fallback)
{
	for (int i = 0; names[i]; i++)
		if (strcmp(names[i], name) == 0)
			return i;
	return fallback;
}

static char *copy_text(const json_t *json, const char *key)
{
	const char *text = json_string_value(json_object_get(json, key));

	return text ? xstrdup(text) : NULL;
}

static bool read_device(struct reader *reader, json_t *json)
{
	const char *name, *class, *id, *kind = "";
	int cpu = -1, offered = true;

	if (!UNPACK(reader, json, "{ss ss ss s?s s?i s?b}", "name", &name, "class", &class, "id", &id, "kind",
		    &kind, "cpu", &cpu, "offered", &offered))
		return false;
	if (cpu >= MAX_CPUS)
		return refuse(reader, "past the limit of 4,096 CPUs");

	struct device *device = topology_add_device(reader->topology, name, id,
						    choose(device_class_names, class, CLASS_UNKNOWN),
						    choose(device_kind_names, kind, KIND_OTHER), cpu);

	device->firmware_node = copy_text(json, "firmware_node");
	device->offered = offered;
	device->kind_is_guess = json_is_true(json_object_get(json, "kind_is_guess"));
	json_object_set_new(reader->index_of, name, json_integer((json_int_t)device->index));
	return true;
}

static struct device *find(const struct reader *reader, const char *name)
{
	const json_t *index = json_object_get(reader->index_of, name);

	return index ? reader->topology->devices.items[json_integer_value(index)] : NULL;
}

static bool read_link(struct reader *reader, json_t *json)
{
	const char *from, *to;
	int out, in;

	if (!UNPACK(reader, json, "{ss si ss si}", "from", &from, "out", &out, "to", &to, "in", &in))
		return false;
	if (!find(reader, from) || !find(reader, to))
		return refuse(reader, "it names a device that is not listed");
	topology_add_link(reader->topology, find(reader, from), out, find(reader, to), in)->only_source =
		copy_text(json, "only_source");
	return true;
}

static bool read_finding(struct reader *reader, json_t *json)
{
	const char *severity, *code, *message, *cause = "", *advice = "";
	int cpu = -1;

	if (!UNPACK(reader, json, "{ss ss ss s?s s?s s?i}", "severity", &severity, "code", &code, "message",
		    &message, "cause", &cause, "advice", &advice, "cpu", &cpu))
		return false;
	vec_push(&reader->topology->findings,
		 (struct finding){ choose(severity_names, severity, SEVERITY_ERROR), ABSENT_NOT,
				   xstrdup(code), copy_text(json, "device"), cpu, xstrdup(message),
				   xstrdup(cause), xstrdup(advice), KIND_OTHER });
	return true;
}

static bool read_spe(struct reader *reader, json_t *json)
{
	const char *name, *cpus, *midr = "0";
	json_int_t min_interval = 0;
	struct spe_pmu pmu = { 0 };

	if (!UNPACK(reader, json, "{ss ss s?I s?s}", "name", &name, "cpus", &cpus, "min_interval",
		    &min_interval, "midr", &midr))
		return false;
	if (!cpus_parse(&pmu.cpus, cpus) || !text_to_number(midr, &pmu.midr))
		return refuse(reader, "bad cpus or midr");
	pmu.name = xstrdup(name);
	pmu.min_interval = min_interval;
	vec_push(&reader->topology->spe, pmu);
	return true;
}

static bool read_ptt(struct reader *reader, json_t *json)
{
	const char *name, *address, *text;
	json_t *filters, *filter;
	int cpu = -1, root_port;
	uint64_t value;
	size_t i;

	if (!UNPACK(reader, json, "{ss s?i so}", "name", &name, "cpu", &cpu, "filters", &filters))
		return false;
	vec_push(&reader->topology->ptt, (struct ptt_pmu){ .name = xstrdup(name), .cpu = cpu });

	struct ptt_pmu *pmu = &reader->topology->ptt.items[reader->topology->ptt.count - 1];

	json_array_foreach(filters, i, filter) {
		if (!UNPACK(reader, filter, "{ss ss sb}", "address", &address, "value", &text, "root_port",
			    &root_port))
			return false;
		if (!text_to_number(text, &value))
			return refuse(reader, "a filter's value is not a number");
		vec_push(&pmu->filters, (struct ptt_filter){ xstrdup(address), value, root_port });
	}
	return true;
}

static bool read_topology(struct reader *reader, const json_t *json, struct error *error)
{
	static const struct {
		const char *key;
		bool (*read)(struct reader *reader, json_t *json);
	} lists[] = {
		{ "devices", read_device }, { "links", read_link }, { "findings", read_finding },
		{ "spe", read_spe },        { "ptt", read_ptt },
	};
	struct topology *topology = reader->topology;
	const char *origin = "", *present = "", *online = "";
	json_t *devices, *item;
	int has_pmu = true;
	size_t i;

	if (!UNPACK(reader, (json_t *)json, "{so s?s s?b s?{ss ss}}", "devices", &devices, "origin", &origin,
		    "pmu", &has_pmu, "cpus", "present", &present, "online", &online))
		return error_set(error, "topology: %s", reader->problem.text);
	if (!json_is_array(devices))
		return error_set(error, "topology: devices is not a list");
	if (!cpus_parse(&topology->present, present) || !cpus_parse(&topology->online, online))
		return error_set(error, "topology: cpus holds a bad list of CPUs");
	topology->from_acpi = strcmp(origin, "acpi") == 0;
	topology->firmware_only = topology->from_acpi || strcmp(origin, "device-tree") == 0;
	topology->has_pmu = has_pmu;
	for (size_t list = 0; list < ARRAY_SIZE(lists); list++)
		json_array_foreach(json_object_get(json, lists[list].key), i, item)
			if (!lists[list].read(reader, item))
				return error_set(error, "topology: %s[%zu]: %s", lists[list].key, i,
						 reader->problem.text);
	return topology_close_devices(topology, "topology", error) &&
	       topology_find_routes(topology, "topology", error);
}

struct topology *topology_from_json(const json_t *json, struct error *error)
{
	json_auto_t *index_of = json_object();
	struct reader reader = { .topology = xcalloc(1, sizeof(struct topology)), .index_of = index_of };

	if (read_topology(&reader, json, error))
		return reader.topology;
	topology_free(reader.topology);
	return NULL;
}
