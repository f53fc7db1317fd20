// SPDX-License-Identifier: GPL-2.0-or-later
/* The graph as a device tree describes it, read by the rules of the kernel's CoreSight drivers. */
#include <string.h>

#include "base/text.h"
#include "paths/build.h"
#include "paths/findings.h"
#include "paths/hardware.h"
#include "paths/nodes.h"
#include "paths/ports.h"
#include "paths/qualcomm.h"

struct reader {
	struct topology *topology;
	struct tree tree;
	int *cpu_of;     /* for each node, its CPU's number plus one, or zero */
	node_list nodes; /* that became devices */
	struct cpus traced;
	const char *tracer_driver; /* of the CPUs' tracers */
	bool has_iommu;
	json_t *next_number; /* for each stem of a kernel name */
};

static const struct hardware unknown_hardware = { .stem = "unknown", .class = CLASS_UNKNOWN };

static const struct hardware *hardware_of(const struct node *node)
{
	const struct hardware *hardware = NULL;
	const char *compatible;

	for (int i = 0; !hardware && i < 16 && (compatible = node_string(node, "compatible", i)); i++)
		hardware = hardware_by_compatible(compatible);
	if (hardware || !node_is_compatible(node, PRIMECELL))
		return hardware;

	node_list outputs = endpoints_of(node, false);

	hardware = hardware_of_primecell(node_number(node, "arm,primecell-periphid", 0),
					 outputs.count && node_has(node, "cpu"));
	vec_free(&outputs);
	return hardware;
}

static struct node *remote_of(const struct reader *reader, const struct node *endpoint)
{
	return tree_follow(&reader->tree, endpoint, "remote-endpoint");
}

static bool read_cpus(struct reader *reader, const char *path, struct error *error)
{
	const struct node *cpus = node_child(reader->tree.nodes.items, "cpus");
	int count = 0;

	for (const struct node *node = cpus ? cpus->child : NULL; node; node = node->sibling) {
		bool is_cpu = node_is_named(node, "cpu") ||
			      strcmp(node_string(node, "device_type", 0) ?: "", "cpu") == 0;

		/* For a CPU, "disabled" means only that it has yet to be started. */
		if (!is_cpu || text_starts_with(node_string(node, "status", 0) ?: "", "fail"))
			continue;
		if (count == MAX_CPUS)
			return error_set(error, "%s: more than the limit of 4,096 CPUs", path);
		cpus_add(&reader->topology->present, count);
		reader->cpu_of[node - reader->tree.nodes.items] = ++count;
	}
	reader->topology->online = reader->topology->present;
	return true;
}

static bool writes_to_memory(const struct node *node)
{
	static const char *const properties[] = { "iommus", "arm,scatter-gather", "arm,buffer-size",
						  "arm,max-burst-size", "dma-coherent" };

	for (size_t i = 0; i < ARRAY_SIZE(properties); i++)
		if (node_has(node, properties[i]))
			return true;
	return false;
}

/* Only the hardware's DEVID register says how a TMC was built. */
static enum device_kind guess_tmc(const struct reader *reader, const struct node *node, const char **why,
				  bool *is_guess)
{
	node_list outputs = endpoints_of(node, false);
	bool feeds_trace = false, feeds_helper = false;

	vec_for(output, &outputs) {
		const struct node *next = owner_of(remote_of(reader, *output));
		const struct hardware *hardware = next ? hardware_of(next) : NULL;

		*(hardware && hardware->class == CLASS_HELPER ? &feeds_helper : &feeds_trace) |= next != NULL;
	}
	vec_free(&outputs);
	*why = "it has a trace output";
	if (feeds_trace)
		return KIND_ETF;
	*why = "it is set up to write to memory";
	if (feeds_helper || writes_to_memory(node))
		return KIND_ETR;
	*why = "of its name";
	for (enum device_kind kind = KIND_ETF; kind <= KIND_ETR; kind++)
		if (strstr(node->name, device_kind_names[kind]) ||
		    strcasestr(node_string(node, "label", 0) ?: "", device_kind_names[kind]))
			return kind;
	*is_guess = true;
	*why = reader->has_iommu ? "an ETR would be behind the tree's IOMMU" : "it has no output";
	return reader->has_iommu ? KIND_ETF : KIND_ETR;
}

static struct device *add_device(struct reader *reader, const struct node *node,
				 const struct hardware *hardware, const char *stem, int cpu)
{
	json_int_t number = cpu >= 0 ? cpu : json_integer_value(json_object_get(reader->next_number, stem));
	autofree char *name = xasprintf("%s%d", stem, (int)number), *parent = node_bus_name(node);
	struct device *device =
		topology_add_device(reader->topology, name, parent, hardware->class, hardware->kind, cpu);

	if (cpu < 0)
		json_object_set_new(reader->next_number, stem, json_integer(number + 1));
	device->firmware_node = node_path(node);
	device->driver = hardware->driver;
	return device;
}

static struct device *add_tmc(struct reader *reader, const struct node *node, struct hardware hardware)
{
	static const char *const titles[] = { [KIND_ETF] = "ETF", [KIND_ETB] = "ETB", [KIND_ETR] = "ETR" };
	const char *why;
	bool is_guess = false;

	hardware.kind = guess_tmc(reader, node, &why, &is_guess);
	hardware.class = hardware.kind == KIND_ETF ? CLASS_LINKSINK : CLASS_SINK;

	autofree char *stem = xasprintf("%s%s", hardware.stem, device_kind_names[hardware.kind]);
	struct device *device = add_device(reader, node, &hardware, stem, -1);

	device->kind_is_guess = is_guess;
	topology_report(reader->topology, SEVERITY_NOTE, FINDING_ASSUMED, device,
			"the TMC %s is %s an %s, because %s", device->firmware_node,
			is_guess ? "guessed to be" : "taken for", titles[hardware.kind], why);
	return device;
}

static struct device *add_remote_tracer(struct reader *reader, const struct node *node)
{
	const struct hardware *remote = hardware_by_compatible(REMOTE_COMPATIBLE);
	struct device *device = add_device(reader, node, remote, remote->stem, -1);

	topology_report(reader->topology, SEVERITY_NOTE, FINDING_REMOTE_TRACER, device,
			"%s is another processor's tracer", device->firmware_node);
	return device;
}

/* For a tracer that names no CPU, once those that do are known: could it be one whose property was forgotten?
 */
static bool may_trace_a_cpu(const struct reader *reader, const struct hardware *hardware)
{
	return cpus_count(&reader->traced) < cpus_count(&reader->topology->present) &&
	       (!reader->tracer_driver || strcmp(reader->tracer_driver, hardware->driver) == 0);
}

static struct device *add_tracer(struct reader *reader, const struct node *node,
				 const struct hardware *hardware, int cpu)
{
	if (cpu >= 0 && !cpus_has(&reader->traced, cpu)) {
		cpus_add(&reader->traced, cpu);
		reader->tracer_driver = hardware->driver;
		return add_device(reader, node, hardware, hardware->stem, cpu);
	}
	if (!node_has(node, "cpu") && !may_trace_a_cpu(reader, hardware))
		return add_remote_tracer(reader, node);

	struct device *device = add_device(reader, node, hardware, "stray_tracer", -1);
	/* A tree shared by several chips may keep the tracer of a CPU that this one lacks. */
	enum severity severity = cpu < 0 && node_has(node, "cpu") ? SEVERITY_WARNING : SEVERITY_ERROR;

	topology_report(reader->topology, severity, FINDING_SOURCE_WITHOUT_CPU, device, "the tracer %s %s",
			device->firmware_node, cpu < 0 ? "names no CPU" : "names a CPU that already has one");
	return device;
}

static void add_node(struct reader *reader, struct node *node, const struct hardware *hardware)
{
	const struct node *cpu_node = tree_follow(&reader->tree, node, "cpu");
	int cpu = cpu_node ? reader->cpu_of[cpu_node - reader->tree.nodes.items] - 1 : -1;

	if (hardware->kind == KIND_ETM || hardware->kind == KIND_ETE)
		node->device = add_tracer(reader, node, hardware, cpu);
	else if (hardware->kind == KIND_REMOTE)
		node->device = add_remote_tracer(reader, node);
	else if (hardware->kind == KIND_ETR)
		node->device = add_tmc(reader, node, *hardware);
	else if (hardware->kind == KIND_CTI)
		node->device = add_device(reader, node, hardware, cpu < 0 ? "cti_sys" : "cti_cpu", cpu);
	else
		node->device = add_device(reader, node, hardware, hardware->stem, -1);
	vec_push(&reader->nodes, node);
}

static void add_trbes(struct reader *reader, const struct node *node)
{
	for (int cpu = -1; (cpu = cpus_next(&reader->traced, cpu)) >= 0;)
		add_device(reader, node, hardware_of(node), "trbe", cpu);
	topology_report(reader->topology, SEVERITY_NOTE, FINDING_ASSUMED, NULL,
			"every CPU with a tracer is taken to have a TRBE");
}

static bool is_spe(const struct node *node)
{
	return text_starts_with(node_string(node, "compatible", 0) ?: "", SPE_COMPATIBLE);
}

static size_t group_of(size_t *groups, size_t node)
{
	while (groups[node] != node)
		node = groups[node] = groups[groups[node]];
	return node;
}

/* Whatever is linked to a trace device is one too, known or not. Displays and cameras have graphs of their
 * own. */
static void add_unknown_devices(struct reader *reader)
{
	struct node *first = reader->tree.nodes.items;
	size_t count = reader->tree.nodes.count;
	autofree size_t *groups = xcalloc(count, sizeof(*groups));
	autofree bool *is_trace = xcalloc(count, sizeof(*is_trace));

	for (size_t i = 0; i < count; i++)
		groups[i] = i;
	vec_for(node, &reader->tree.nodes) {
		node_list outputs = endpoints_of(node, false);

		vec_for(output, &outputs) {
			const struct node *next = owner_of(remote_of(reader, *output));

			if (next && next->enabled && node->enabled && node_has(next, "compatible") &&
			    node_has(node, "compatible"))
				groups[group_of(groups, next - first)] = group_of(groups, node - first);
		}
		vec_free(&outputs);
	}
	vec_for(node, &reader->nodes)
		is_trace[group_of(groups, *node - first)] = true;
	for (size_t i = 0; i < count && reader->topology->devices.count <= MAX_DEVICES; i++)
		if (!first[i].device && is_trace[group_of(groups, i)])
			add_node(reader, &first[i], &unknown_hardware);
}

static void read_devices(struct reader *reader)
{
	struct topology *topology = reader->topology;
	const struct node *trbe = NULL;
	node_list without_cpu = { 0 };

	vec_for(node, &reader->tree.nodes)
		reader->has_iommu |= node->enabled && node_has(node, "#iommu-cells");
	vec_for(node, &reader->tree.nodes) {
		const struct hardware *hardware = node->enabled ? hardware_of(node) : NULL;

		if (hardware && hardware->kind == KIND_TRBE)
			trbe = node;
		else if (hardware && (hardware->kind == KIND_ETM || hardware->kind == KIND_ETE) &&
			 !node_has(node, "cpu"))
			vec_push(&without_cpu, node);
		else if (hardware && topology->devices.count <= MAX_DEVICES)
			add_node(reader, node, hardware);
		else if (node->enabled && is_spe(node) && !topology->spe.count)
			vec_push(&topology->spe,
				 (struct spe_pmu){ .name = xstrdup("arm_spe_0"), .cpus = topology->present });
	}
	vec_for(node, &without_cpu)
		if (topology->devices.count <= MAX_DEVICES)
			add_node(reader, *node, hardware_of(*node));
	vec_free(&without_cpu);
	if (reader->nodes.count)
		add_unknown_devices(reader);
	if (trbe)
		add_trbes(reader, trbe);
}

static void read_endpoint(struct reader *reader, struct device *device, const struct node *endpoint,
			  bool is_input)
{
	const struct node *remote = remote_of(reader, endpoint), *owner = owner_of(remote);
	const char *side = is_input ? "input" : "output";

	if (!node_has(endpoint, "remote-endpoint") || (owner && !owner->enabled))
		return;
	if (!owner || (!owner->device && !is_input)) {
		topology_report(reader->topology, SEVERITY_WARNING, FINDING_ONE_SIDED_LINK, device,
				"%s %d of %s names no endpoint of a device", side, port_of(endpoint),
				device->firmware_node);
		return;
	}
	if (remote_of(reader, remote) != endpoint) {
		autofree char *path = node_path(remote);

		topology_report(reader->topology, SEVERITY_WARNING, FINDING_ONE_SIDED_LINK, device,
				"%s %d of %s names %s, which does not name it back", side, port_of(endpoint),
				device->firmware_node, path);
	}
	if (is_input)
		return;

	const struct node *source = tree_follow(&reader->tree, endpoint, "filter-source");

	topology_add_link(reader->topology, device, port_of(endpoint), owner->device, port_of(remote))
		->only_source = source ? node_path(source) : NULL;
}

static void read_links(struct reader *reader)
{
	vec_for(entry, &reader->nodes) {
		const struct node *node = *entry;

		for (int inputs = 0; inputs <= 1; inputs++) {
			node_list endpoints = endpoints_of(node, inputs);

			vec_for(endpoint, &endpoints)
				read_endpoint(reader, node->device, *endpoint, inputs);
			vec_free(&endpoints);
		}
		if (node_child(node, "port") || node_child(node, "ports"))
			topology_report(reader->topology, SEVERITY_NOTE, FINDING_OLD_BINDING, node->device,
					"%s uses the old port binding", node->device->firmware_node);
	}
}

static bool read_graph(struct reader *reader, const char *path, struct error *error)
{
	autofree int *cpu_of = xcalloc(reader->tree.nodes.count, sizeof(*cpu_of));
	json_auto_t *next_number = json_object();

	reader->cpu_of = cpu_of;
	reader->next_number = next_number;
	if (!read_cpus(reader, path, error))
		return false;
	read_devices(reader);
	if (!topology_close_devices(reader->topology, path, error))
		return false;
	read_links(reader);
	if (!topology_find_routes(reader->topology, path, error))
		return false;
	topology_find_port_clashes(reader->topology);
	topology_check_qualcomm_nodes(reader->topology, &reader->tree);
	return true;
}

static struct topology *read_tree(const char *path, bool checks_nodes, struct error *error)
{
	struct reader reader = { .topology = xcalloc(1, sizeof(struct topology)) };
	bool read = tree_load(&reader.tree, path, error) && read_graph(&reader, path, error);

	if (read && checks_nodes)
		topology_check_nodes(reader.topology, &reader.tree);
	tree_free(&reader.tree);
	vec_free(&reader.nodes);
	reader.topology->firmware_only = true;
	if (read)
		return reader.topology;
	topology_free(reader.topology);
	return NULL;
}

struct topology *firmware_read(const char *path, struct error *error)
{
	return read_tree(path, false, error);
}

struct topology *topology_from_dtb(const char *path, struct error *error)
{
	struct topology *topology = read_tree(path, true, error);

	if (!topology)
		return NULL;

	autofree struct gap *no_gaps = xcalloc(topology->devices.count, sizeof(*no_gaps));

	if (topology->devices.count)
		topology_report(topology, SEVERITY_NOTE, FINDING_ASSUMED, NULL,
				"CPUs and kernel names are numbered in the tree's order; the kernel may "
				"number them otherwise");
	topology_examine_graph(topology, no_gaps);
	topology_fit_advice(topology);
	return topology;
}
