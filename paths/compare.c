// SPDX-License-Identifier: GPL-2.0-or-later
#include "paths/compare.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "paths/build.h"
#include "paths/findings.h"
#include "paths/lost_routes.h"

struct comparison {
	struct topology *kernel, *firmware;
	struct device **registered; /* for each of firmware's devices, the kernel's or NULL */
	struct device **described;  /* the other way */
};

/* One node gives every CPU's TRBE. */
static int by_node(const void *left, const void *right)
{
	const struct device *a = *(struct device *const *)left, *b = *(struct device *const *)right;

	return strcmp(a->firmware_node, b->firmware_node)
		       ?: a->kind == KIND_TRBE || b->kind == KIND_TRBE ? COMPARE(a->cpu, b->cpu)
								       : 0;
}

static void pair_devices(const struct comparison *comparison)
{
	size_t count = comparison->firmware->devices.count;
	autofree struct device **sorted = xcalloc(count, sizeof(*sorted));

	for (size_t i = 0; i < count; i++)
		sorted[i] = comparison->firmware->devices.items[i];
	qsort(sorted, count, sizeof(*sorted), by_node);
	vec_for(entry, &comparison->kernel->devices) {
		struct device *device = *entry, *twin;

		if (device->firmware_node) {
			struct device **found = bsearch(entry, sorted, count, sizeof(*sorted), by_node);

			twin = found ? *found : NULL;
		} else if ((twin = topology_find(comparison->firmware, device->id))) {
			device->firmware_node = xstrdup(twin->firmware_node);
		}
		comparison->described[device->index] = twin;
		if (twin)
			comparison->registered[twin->index] = device;
	}
}

static void copy_restriction(struct link *link, const struct link *described)
{
	/* Where two devices are linked more than once, sysfs does not say which output meets which input. */
	if (described->only_source && link->in >= 0)
		link->in = described->in;
	link->order = described->order;
	link->only_source = described->only_source ? xstrdup(described->only_source) : NULL;
}

static void borrow_links(const struct comparison *comparison)
{
	vec_for(link, &comparison->firmware->links) {
		struct device *from = comparison->registered[link->from->index];
		struct device *to = comparison->registered[link->to->index];

		if (from && to)
			copy_restriction(topology_add_link(comparison->kernel, from, link->out, to, link->in),
					 link);
	}
}

/* Sysfs shows neither the order in which the kernel tries outputs nor a replicator's filter. */
static void compare_links(const struct comparison *comparison)
{
	const struct topology *firmware = comparison->firmware;
	autofree bool *seen = xcalloc(firmware->links.count, sizeof(*seen));

	vec_for(link, &comparison->kernel->links) {
		const struct device *from = comparison->described[link->from->index];
		const struct link *twin = NULL;

		if (from) {
			vec_for(output, &from->outputs)
				if (output->out == link->out &&
				    output->to == comparison->described[link->to->index])
					twin = output;
		}
		if (!twin) {
			topology_report(comparison->kernel, SEVERITY_WARNING, FINDING_FIRMWARE_MISMATCH,
					link->from,
					"the kernel links output %d of %s to %s, and firmware does not",
					link->out, link->from->label, link->to->label);
			continue;
		}
		seen[twin - firmware->links.items] = true;
		copy_restriction(link, twin);
	}
	vec_for(link, &firmware->links) {
		const struct device *from = comparison->registered[link->from->index];
		const struct device *to = comparison->registered[link->to->index];

		if (from && to && !seen[link - firmware->links.items])
			topology_report(comparison->kernel, SEVERITY_WARNING, FINDING_FIRMWARE_MISMATCH, from,
					"firmware links output %d of %s to %s, and the kernel does not",
					link->out, from->label, to->label);
	}
}

bool topology_traces_every_online_cpu(const struct topology *topology)
{
	struct cpus traced = { 0 };

	vec_for(device, &topology->devices)
		if (device_is_tracer(*device))
			cpus_add(&traced, (*device)->cpu);
	for (int cpu = -1; (cpu = cpus_next(&topology->online, cpu)) >= 0;)
		if (!cpus_has(&traced, cpu))
			return false;
	return true;
}

static void report_absent(const struct comparison *comparison, const char *root, const bool *on_route)
{
	/* Firmware's order of CPUs need not be the kernel's, so an absent tracer is judged by what is online.
	 */
	bool all_traced = topology_traces_every_online_cpu(comparison->kernel);
	bool all_online =
		cpus_count(&comparison->kernel->online) >= cpus_count(&comparison->firmware->present);
	autofree bool *on_any_route = topology_mark_any_route(comparison->firmware);
	VEC(struct absentee) absentees = { 0 };

	comparison->kernel->described.is_known = true;
	vec_for(entry, &comparison->firmware->devices) {
		const struct device *device = *entry;
		bool asleep = device->cpu >= 0 && all_traced && !all_online;

		comparison->kernel->describes_trbe |= device->kind == KIND_TRBE;
		topology_note_described(comparison->kernel, device->class, device->kind);
		/* A TRBE has a finding of its own, with other causes. */
		if (comparison->registered[device->index] || device->kind == KIND_TRBE || asleep)
			continue;

		enum severity severity = on_route[device->index]    ? SEVERITY_ERROR
					 : device->kind == KIND_CTI ? SEVERITY_NOTE
								    : SEVERITY_WARNING;
		bool carries_trace = on_any_route[device->index] && device->kind >= KIND_FUNNEL &&
				     device->kind <= KIND_SMB;

		vec_push(&absentees,
			 (struct absentee){ device->bus_id, device->firmware_node, device->driver, severity,
					    device_is_tracer(device) ? device->cpu : -1,
					    on_route[device->index], device->kind, carries_trace });
	}
	topology_report_absent(comparison->kernel, root, absentees.items, absentees.count);
	vec_free(&absentees);
}

static void adopt(const struct comparison *comparison, const struct finding *finding, enum finding_code code,
		  bool needs_driver)
{
	if (!finding_is(finding, code))
		return;

	const struct device *device =
		comparison->registered[topology_find(comparison->firmware, finding->device)->index];

	topology_report(comparison->kernel, needs_driver && !device ? SEVERITY_WARNING : finding->severity,
			code, device, "%s", finding->message);
}

/* Of the faults within firmware, those that explain why the kernel dropped a device or will refuse a route.
 */
static void adopt_findings(const struct comparison *comparison)
{
	vec_for(finding, &comparison->firmware->findings) {
		adopt(comparison, finding, FINDING_PORT_CLASH, false);
		adopt(comparison, finding, FINDING_SOURCE_WITHOUT_CPU, false);
		adopt(comparison, finding, FINDING_ELEMENT_SIZE, true);
		adopt(comparison, finding, FINDING_TPDA_INPUT, true);
		adopt(comparison, finding, FINDING_BAD_PROPERTY, true);
	}
	if (comparison->firmware->spe.count && !comparison->kernel->spe.count)
		topology_report(comparison->kernel, SEVERITY_WARNING, FINDING_NO_SPE, NULL,
				"firmware describes SPE, and the kernel has no arm_spe PMU");
}

static void examine(const struct comparison *comparison, const char *root)
{
	autofree bool *on_route = topology_mark_recordable(comparison->firmware);
	autofree struct gap *gaps = xcalloc(comparison->kernel->devices.count, sizeof(*gaps));

	vec_for(link, &comparison->firmware->links) {
		const struct device *from = comparison->registered[link->from->index];

		if (from && link_carries_trace(link) && !gaps[from->index].loses_route)
			gaps[from->index] = (struct gap){ link->to, on_route[link->from->index] &&
									    on_route[link->to->index] };
	}
	topology_examine_graph(comparison->kernel, gaps);
	report_absent(comparison, root, on_route);
	lost_routes_from_firmware(comparison->kernel, comparison->firmware, comparison->registered);
	adopt_findings(comparison);
}

/* With ACPI the file is absent, or holds a stub tree that describes no CPU. */
static struct topology *read_firmware(struct topology *topology, const char *root)
{
	autofree char *path = xasprintf("%s/firmware/fdt", root);
	struct error error;

	if (access(path, R_OK) != 0 || path_exists("%s/firmware/acpi", root))
		return NULL;

	struct topology *firmware = firmware_read(path, &error);

	if (!firmware)
		topology_report(topology, SEVERITY_WARNING, FINDING_FIRMWARE_UNREADABLE, NULL, "%s",
				error.text);
	return firmware;
}

bool topology_finish_sysfs(struct topology *topology, const char *root, bool shows_links, struct error *error)
{
	struct topology *firmware = read_firmware(topology, root);

	if (!shows_links)
		topology_report(topology, firmware ? SEVERITY_NOTE : SEVERITY_ERROR, FINDING_NO_CONNECTIONS,
				NULL, "sysfs shows no links; %s",
				firmware ? "they are taken from the device tree" : "no route can be found");
	if (!firmware) {
		if (!topology_find_routes(topology, root, error))
			return false;
		topology_examine_graph(topology, NULL);
		topology_report_unbound(topology, root);
		return true;
	}

	autofree struct device **registered = xcalloc(firmware->devices.count, sizeof(*registered));
	autofree struct device **described = xcalloc(topology->devices.count, sizeof(*described));
	struct comparison comparison = { topology, firmware, registered, described };

	pair_devices(&comparison);
	if (shows_links)
		compare_links(&comparison);
	else
		borrow_links(&comparison);

	bool found = topology_find_routes(topology, root, error);

	if (found)
		examine(&comparison, root);
	topology_free(firmware);
	return found;
}
