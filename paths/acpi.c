// SPDX-License-Identifier: GPL-2.0-or-later
/* The graph as ACPI describes it, read by the rules of the kernel's CoreSight drivers. */
#include <limits.h>
#include <string.h>

#include "paths/acpi_tables.h"
#include "paths/build.h"
#include "paths/compare.h"
#include "paths/findings.h"
#include "paths/hardware.h"

/* The UUIDs, byte by byte. */
#define GRAPH_UUID "6B A4 02 AB C7 74 A2 45 BD 68 F7 D3 44 EF 21 53"
#define CORESIGHT_GRAPH_UUID "B6 C8 CB 3E 0E 1D B3 4F 81 07 E6 27 F8 05 C6 CD"
#define FIRST_LINK 3
#define STATUS_PRESENT 1

struct reader {
	struct topology *topology;
	struct acpi_tables tables;
	json_t *counts; /* of the devices so far with each _HID, and with each stem of a kernel name */
	struct cpus traced;
	json_t *sure_tracers; /* its keys are the paths of their parents */
	bool every_cpu_has_tracer;
};

/* One entry of a device's graph. */
struct end {
	int port, peer_port;
	const char *peer;
	bool is_output;
};

static const char *text_of(const json_t *value)
{
	return json_string_value(value) ?: "";
}

/* -1 for anything but a number. */
static json_int_t number_at(const json_t *package, size_t index)
{
	return json_is_integer(json_array_get(package, index))
		       ? json_integer_value(json_array_get(package, index))
		       : -1;
}

static int count_one(const struct reader *reader, const char *key)
{
	json_int_t count = json_integer_value(json_object_get(reader->counts, key));

	json_object_set_new(reader->counts, key, json_integer(count + 1));
	return (int)count;
}

static const struct hardware *hardware_of(const json_t *node)
{
	const json_t *compatible = json_object_get(node, "_CID");
	const struct hardware *hardware = hardware_by_acpi_name(text_of(json_object_get(node, "_HID")))
						  ?: hardware_by_acpi_name(text_of(compatible));

	for (size_t i = 0; !hardware && i < json_array_size(compatible); i++)
		hardware = hardware_by_acpi_name(text_of(json_array_get(compatible, i)));
	return hardware;
}

static bool is_present(const json_t *node)
{
	const json_t *status = json_object_get(node, "_STA");

	return !status || json_integer_value(status) & STATUS_PRESENT;
}

/* NULL if there is none. Then `fault` is set if that is because the kernel would not accept it. */
static const json_t *graph_of(const json_t *node, const char **fault)
{
	const json_t *data = json_object_get(node, "_DSD");

	for (size_t i = 0; i + 1 < json_array_size(data); i += 2) {
		const json_t *graphs = json_array_get(data, i + 1), *graph = json_array_get(graphs, 2);

		if (strcmp(text_of(json_array_get(data, i)), GRAPH_UUID) != 0)
			continue;
		if (number_at(graphs, 0) != 0 || number_at(graphs, 1) != 1 || json_array_size(graphs) != 3)
			*fault = "it does not hold exactly one graph of revision 0";
		else if (strcmp(text_of(json_array_get(graph, 1)), CORESIGHT_GRAPH_UUID) != 0)
			*fault = "its graph lacks the CoreSight UUID";
		else if (number_at(graph, 2) != (json_int_t)json_array_size(graph) - FIRST_LINK)
			*fault = "its graph has another number of links than it states";
		else
			return graph;
	}
	return NULL;
}

/* `peer` is NULL if the entry is malformed. */
static struct end end_at(const json_t *graph, size_t index)
{
	const json_t *entry = json_array_get(graph, index);
	json_int_t port = number_at(entry, 0), peer_port = number_at(entry, 1),
		   direction = number_at(entry, 3);

	if (json_array_size(entry) != 4 || port < 0 || peer_port < 0 || (direction != 0 && direction != 1))
		return (struct end){ 0 };
	return (struct end){ (int)(port & INT_MAX), (int)(peer_port & INT_MAX),
			     json_string_value(json_object_get(json_array_get(entry, 2), "path")),
			     direction };
}

static const json_t *graph_at(const struct reader *reader, const char *path)
{
	return graph_of(json_object_get(reader->tables.devices, path), &(const char *){ NULL });
}

/* The kernel numbers the CPUs in the MADT's order. -1 for one that is not there. */
static int number_of_processor(struct reader *reader, const json_t *node)
{
	if (!reader->tables.cpus.count)
		return is_present(node) ? count_one(reader, "cpu") : -1;
	vec_for(cpu, &reader->tables.cpus)
		if (json_integer_value(json_object_get(node, "_UID")) == cpu->uid)
			return (int)(cpu - reader->tables.cpus.items);
	return -1;
}

static bool read_cpus(struct reader *reader, struct error *error)
{
	size_t count = reader->tables.cpus.count;
	const char *path;
	json_t *node;

	json_object_foreach(reader->tables.devices, path, node)
		if (count <= MAX_CPUS && strcmp(text_of(json_object_get(node, "_HID")), ACPI_PROCESSOR) == 0)
			json_object_set_new(node, "cpu", json_integer(number_of_processor(reader, node)));
	count = count ?: (size_t)count_one(reader, "cpu");
	if (count > MAX_CPUS)
		return error_set(error, "--acpi: more than the limit of 4,096 CPUs");
	while (count)
		cpus_add(&reader->topology->present, (int)--count);
	reader->topology->online = reader->topology->present;
	return true;
}

static char *parent_of(const char *path)
{
	return xasprintf("%.*s", (int)((strrchr(path, '.') ?: path) - path), path);
}

/* A tracer is a child of its processor. NULL if the parent is no processor. */
static const json_t *processor_above(const struct reader *reader, const char *path)
{
	autofree char *parent = parent_of(path);

	return json_object_get(json_object_get(reader->tables.devices, parent), "cpu");
}

static int cpu_above(const struct reader *reader, const char *path)
{
	const json_t *cpu = processor_above(reader, path);

	return cpu ? (int)json_integer_value(cpu) : -1;
}

static bool has_trbe(const struct reader *reader, int cpu)
{
	return cpu >= 0 && (size_t)cpu < reader->tables.cpus.count && reader->tables.cpus.items[cpu].has_trbe;
}

/* Only the hardware's DEVID register says how a TMC was built. */
static enum device_kind guess_tmc(const struct reader *reader, const char *path)
{
	const json_t *graph = graph_at(reader, path);
	const char *name = strrchr(path, '.') ?: path;

	for (size_t i = FIRST_LINK; i < json_array_size(graph); i++) {
		struct end end = end_at(graph, i);
		const struct hardware *next =
			hardware_of(json_object_get(reader->tables.devices, end.peer ?: ""));

		if (end.is_output && next)
			return next->class == CLASS_HELPER ? KIND_ETR : KIND_ETF;
	}
	return strstr(name, "ETF") ? KIND_ETF : strstr(name, "ETB") ? KIND_ETB : KIND_ETR;
}

static void add_device(struct reader *reader, const char *path, json_t *node, struct hardware hardware,
		       int instance)
{
	bool is_tracer = hardware.kind == KIND_ETM, is_tmc = hardware.kind == KIND_ETR;
	int cpu = is_tracer ? cpu_above(reader, path) : -1;

	if (cpus_has(&reader->traced, cpu))
		cpu = -1;
	if (is_tracer && cpu < 0)
		hardware.stem = "stray_tracer";
	if (is_tracer && !processor_above(reader, path) && reader->every_cpu_has_tracer) {
		hardware = *hardware_by_compatible(REMOTE_COMPATIBLE);
		is_tracer = false;
	}
	if (has_trbe(reader, cpu) && !json_object_get(node, "_CRS"))
		hardware = *hardware_by_compatible("arm,embedded-trace-extension");
	if (is_tmc) {
		hardware.kind = guess_tmc(reader, path);
		hardware.class = hardware.kind == KIND_ETF ? CLASS_LINKSINK : CLASS_SINK;
	}

	autofree char *stem =
		xasprintf("%s%s", hardware.stem, is_tmc ? device_kind_names[hardware.kind] : "");
	autofree char *name = xasprintf("%s%d", stem, cpu >= 0 ? cpu : count_one(reader, stem));
	autofree char *parent = xasprintf("%s:%02x", text_of(json_object_get(node, "_HID")), instance);
	struct device *device =
		topology_add_device(reader->topology, name, parent, hardware.class, hardware.kind, cpu);

	device->firmware_node = xstrdup(path);
	device->driver = hardware.driver;
	device->kind_is_guess = is_tmc && hardware.kind != KIND_ETF;
	json_object_set_new(node, "device", json_integer((json_int_t)device->index));
	if (cpu >= 0)
		cpus_add(&reader->traced, cpu);
	else if (is_tracer)
		topology_report(reader->topology, SEVERITY_WARNING, FINDING_SOURCE_WITHOUT_CPU, device,
				"the tracer %s is not the one tracer under a processor that the machine has",
				path);
	if (hardware.kind == KIND_REMOTE)
		topology_report(reader->topology, SEVERITY_NOTE, FINDING_REMOTE_TRACER, device,
				"%s is another processor's tracer", path);
	if (is_tmc)
		topology_report(reader->topology, SEVERITY_NOTE, FINDING_ASSUMED, device,
				"the TMC %s is guessed to be %s, going by its outputs and its name", path,
				hardware.kind == KIND_ETF   ? "an ETF"
				: hardware.kind == KIND_ETB ? "an ETB"
							    : "an ETR");
}

static bool has_id_of_tracer(const json_t *node)
{
	const struct hardware *hardware = hardware_of(node);

	return hardware && hardware->kind == KIND_ETM && is_present(node);
}

/* A CTI has the same ID. It always has registers, and sends no trace. */
static bool is_surely_tracer(const json_t *node)
{
	const char *fault = NULL;
	const json_t *graph = graph_of(node, &fault);
	bool has_output = false;

	for (size_t i = FIRST_LINK; i < json_array_size(graph); i++)
		has_output |= end_at(graph, i).is_output || !end_at(graph, i).peer;
	return !json_object_get(node, "_CRS") || has_output || fault;
}

static void find_sure_tracers(struct reader *reader)
{
	struct cpus traced = { 0 };
	const char *path;
	json_t *node;

	json_object_foreach(reader->tables.devices, path, node) {
		autofree char *parent = parent_of(path);

		if (!has_id_of_tracer(node) || !is_surely_tracer(node))
			continue;
		json_object_set_new(reader->sure_tracers, parent, json_true());

		int cpu = cpu_above(reader, path);

		if (cpu >= 0)
			cpus_add(&traced, cpu);
	}
	reader->every_cpu_has_tracer = cpus_count(&traced) == cpus_count(&reader->topology->present);
}

/* The one such device under a processor is its tracer, even if its graph was left out. */
static bool is_cti(const struct reader *reader, const char *path, const json_t *node)
{
	autofree char *parent = parent_of(path);

	return has_id_of_tracer(node) && !is_surely_tracer(node) &&
	       (!processor_above(reader, path) || json_object_get(reader->sure_tracers, parent) ||
		cpus_has(&reader->traced, cpu_above(reader, path)) || strstr(path + strlen(parent), "CTI"));
}

static void read_devices(struct reader *reader)
{
	const char *path;
	json_t *node;

	find_sure_tracers(reader);
	json_object_foreach(reader->tables.devices, path, node) {
		const struct hardware *hardware = hardware_of(node);
		int instance = count_one(reader, text_of(json_object_get(node, "_HID")));

		if (is_cti(reader, path, node))
			topology_report_acpi_cti(reader->topology, path);
		else if (hardware && !is_present(node))
			topology_report(reader->topology, SEVERITY_NOTE, FINDING_ASSUMED, NULL,
					"%s is left out: its _STA says so, when all hardware reads as zero",
					path);
		else if (hardware && reader->topology->devices.count <= MAX_DEVICES)
			add_device(reader, path, node, *hardware, instance);
	}
}

static void read_buffers_of_cpus(struct reader *reader)
{
	struct cpus sampled = { 0 };

	for (int cpu = 0; (size_t)cpu < reader->tables.cpus.count; cpu++) {
		autofree char *name = xasprintf("trbe%d", cpu);

		if (has_trbe(reader, cpu) && cpus_has(&reader->traced, cpu))
			topology_add_device(reader->topology, name, NULL, CLASS_SINK, KIND_TRBE, cpu);
		if (reader->tables.cpus.items[cpu].has_spe)
			cpus_add(&sampled, cpu);
	}
	if (cpus_count(&sampled))
		vec_push(&reader->topology->spe,
			 (struct spe_pmu){ .name = xstrdup("arm_spe_0"), .cpus = sampled });
	if (!reader->tables.cpus.count)
		topology_report(
			reader->topology, SEVERITY_NOTE, FINDING_ASSUMED, NULL,
			"without the MADT (the table APIC), CPUs are numbered in the namespace's order, and "
			"TRBE and SPE are not seen");
}

static bool names_back(const struct reader *reader, const struct device *device, struct end end)
{
	const json_t *graph = graph_at(reader, end.peer);

	for (size_t i = FIRST_LINK; i < json_array_size(graph); i++) {
		struct end other = end_at(graph, i);

		if (other.peer && strcmp(other.peer, device->firmware_node) == 0 &&
		    other.port == end.peer_port && other.peer_port == end.port &&
		    other.is_output != end.is_output)
			return true;
	}
	return false;
}

static void read_links(struct reader *reader, struct device *device)
{
	struct topology *topology = reader->topology;
	const char *fault = NULL, *path = device->firmware_node;
	const json_t *graph = graph_of(json_object_get(reader->tables.devices, path), &fault);

	if (!graph && fault)
		topology_report(topology, SEVERITY_WARNING, FINDING_BAD_GRAPH, device,
				"the kernel ignores the _DSD of %s: %s", path, fault);
	for (size_t i = FIRST_LINK; i < json_array_size(graph); i++) {
		struct end end = end_at(graph, i);
		const json_t *peer =
			json_object_get(json_object_get(reader->tables.devices, end.peer ?: ""), "device");

		if (!end.peer)
			topology_report(topology, SEVERITY_ERROR, FINDING_BAD_GRAPH, device,
					"link %zu of %s is malformed or names nothing, so its probe fails",
					i - FIRST_LINK + 1, path);
		else if (peer && !names_back(reader, device, end))
			topology_report(topology, SEVERITY_WARNING, FINDING_ONE_SIDED_LINK, device,
					"%s %d of %s names port %d of %s, which does not name it back",
					end.is_output ? "output" : "input", end.port, path, end.peer_port,
					end.peer);
		if (peer && end.is_output)
			topology_add_link(topology, device, end.port,
					  topology->devices.items[json_integer_value(peer)], end.peer_port);
	}
}

static bool read_graph(struct reader *reader, struct error *error)
{
	struct topology *topology = reader->topology;

	if (!read_cpus(reader, error))
		return false;
	read_devices(reader);
	read_buffers_of_cpus(reader);
	if (!topology_close_devices(topology, "--acpi", error))
		return false;
	vec_for(device, &topology->devices)
		if ((*device)->firmware_node)
			read_links(reader, *device);
	if (!topology_find_routes(topology, "--acpi", error))
		return false;

	autofree struct gap *no_gaps = xcalloc(topology->devices.count, sizeof(*no_gaps));

	topology_find_port_clashes(topology);
	topology_examine_graph(topology, no_gaps);
	topology_fit_advice(topology);
	return true;
}

struct topology *topology_from_acpi(char *const *paths, size_t count, struct error *error)
{
	json_auto_t *counts = json_object(), *sure_tracers = json_object();
	struct reader reader = { .topology = xcalloc(1, sizeof(struct topology)),
				 .counts = counts,
				 .sure_tracers = sure_tracers };

	reader.topology->firmware_only = reader.topology->from_acpi = true;

	bool read = acpi_tables_load(&reader.tables, paths, count, error) && read_graph(&reader, error);

	acpi_tables_free(&reader.tables);
	if (read)
		return reader.topology;
	topology_free(reader.topology);
	return NULL;
}
