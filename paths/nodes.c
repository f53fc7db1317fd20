// SPDX-License-Identifier: GPL-2.0-or-later
#include "paths/nodes.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "base/text.h"
#include "paths/build.h"
#include "paths/findings.h"
#include "paths/hardware.h"
#include "paths/ports.h"

#define COMPONENT_SIZE 0x1000
#define FUNNEL_INPUTS 8
#define REPLICATOR_OUTPUTS 2
#define TPDA_INPUTS 32
#define CTCU_INPUTS 2
#define NO_DEVICE "so the kernel creates no device"
#define NO_PROBE "so its driver never gets it"

struct claim {
	const struct node *node;
	struct region region;
};

struct inspector {
	struct topology *topology;
	const struct tree *tree;
	const bool *on_route;
	VEC(struct claim) claims;
};

/* `worst` is the severity for a device that a recordable route crosses. */
PRINTF(5)
static void report(const struct inspector *inspector, const struct node *node, enum severity worst,
		   enum finding_code code, const char *format, ...)
{
	bool costs_route = node->device ? inspector->on_route[node->device->index] : worst == SEVERITY_ERROR;
	autofree char *path = node_path(node);
	char rest[1536];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(rest, sizeof(rest), format, arguments);
	va_end(arguments);
	topology_report(inspector->topology, costs_route ? worst : SEVERITY_WARNING, code, node->device,
			"%s %s", path, rest);
}

static bool needs_amba(const struct node *node)
{
	static const char *const on_platform_bus[] = {
		"arm,coresight-static-funnel", "arm,coresight-static-replicator", "arm,coresight-replicator",
		"arm,coresight-etm4x-sysreg",  "qcom,coresight-static-tpdm",      "qcom,coresight-itnoc",
	};
	const struct device *device = node->device;

	for (size_t i = 0; i < ARRAY_SIZE(on_platform_bus); i++)
		if (node_is_compatible(node, on_platform_bus[i]))
			return false;
	return device->driver && device->kind != KIND_ETE && device->kind != KIND_DUMMY &&
	       device->kind != KIND_SMB && device->kind != KIND_CTCU;
}

static void check_parents(const struct inspector *inspector, const struct node *node)
{
	for (const struct node *bus = node->parent; bus && bus->parent; bus = bus->parent)
		if (!node_has(bus, "compatible"))
			return report(inspector, node, SEVERITY_ERROR, FINDING_NOT_ON_A_BUS,
				      "lies under %s, which has no compatible, " NO_DEVICE, bus->name);
}

static void check_region(struct inspector *inspector, const struct node *node)
{
	static const char *const faults[] = {
		[REGION_ABSENT] = "has no reg",
		[REGION_CUT_SHORT] =
			"has a reg that does not fit its parent's #address-cells and #size-cells",
		[REGION_OUTSIDE_RANGES] = "has an address that the ranges of a bus above it do not cover",
	};
	struct region region = node_region(node);
	const char *unit = strchr(node->name, '@');
	uint64_t named;

	if (region.state != REGION_SOUND)
		return report(inspector, node, SEVERITY_ERROR, FINDING_BAD_REG, "%s, " NO_DEVICE,
			      faults[region.state]);
	/* A vendor's own part may keep its ID elsewhere, and a node may state it. */
	if (node->device->kind != KIND_OTHER && !kind_is_qualcomms(node->device->kind) &&
	    !node_has(node, "arm,primecell-periphid") &&
	    (!region.size || (region.address | region.size) % COMPONENT_SIZE))
		return report(inspector, node, SEVERITY_ERROR, FINDING_BAD_REG,
			      "has %#" PRIx64 " bytes at %#" PRIx64
			      ", which are no whole blocks of 4 KiB, so the kernel "
			      "misses its ID registers",
			      region.size, region.address);
	vec_push(&inspector->claims, (struct claim){ node, region });
	if (unit && text_to_hex(unit + 1, &named) && named != region.on_bus && named != region.address)
		report(inspector, node, SEVERITY_WARNING, FINDING_UNIT_ADDRESS,
		       "has %#" PRIx64 " in its reg, and that is the address that the kernel uses",
		       region.on_bus);
}

static int by_address(const void *left, const void *right)
{
	const struct claim *a = left, *b = right;

	return COMPARE(a->region.address, b->region.address) ?: COMPARE(a->node, b->node);
}

static void check_overlaps(struct inspector *inspector)
{
	struct claim *claims = inspector->claims.items;

	if (claims)
		qsort(claims, inspector->claims.count, sizeof(*claims), by_address);
	for (size_t i = 1; claims && i < inspector->claims.count; i++) {
		const struct node *one = claims[i - 1].node, *other = claims[i].node;

		if (claims[i].region.address - claims[i - 1].region.address >= claims[i - 1].region.size)
			continue;

		autofree char *first = node_path(one < other ? one : other);

		report(inspector, one < other ? other : one, SEVERITY_ERROR, FINDING_REG_CLASH,
		       "overlaps %s at %#" PRIx64 ", " NO_DEVICE " for it (error -16)", first,
		       claims[i].region.address);
	}
}

/* Walks a list of phandles with their arguments. Gives its length, or -1 after reporting on it. */
static int check_suppliers(const struct inspector *inspector, const struct node *node, const char *property,
			   const char *cells)
{
	uint32_t phandle, argument;
	int count = 0;

	for (size_t at = 0; node_cell(node, property, at, &phandle); at++, count++) {
		const struct node *supplier = tree_find_phandle(inspector->tree, phandle);

		/* Zero leaves an entry empty. */
		if (!phandle)
			continue;
		at += supplier ? node_number(supplier, cells, 0) : 0;

		autofree char *fault =
			!supplier ? xstrdup("names a node that does not exist")
			: !node_has(supplier, cells)
				? xasprintf("names %s, which has no %s", supplier->name, cells)
			: !supplier->enabled ? xasprintf("names %s, which is disabled", supplier->name)
			: !node_cell(node, property, at, &argument)
				? xasprintf("is shorter than the %s of %s asks", cells, supplier->name)
				: NULL;

		if (fault) {
			report(inspector, node, SEVERITY_ERROR, FINDING_BAD_SUPPLIER,
			       "has a property %s that %s, so its probe may wait for ever or fail", property,
			       fault);
			return -1;
		}
	}
	return count;
}

static void check_clocks(const struct inspector *inspector, const struct node *node)
{
	int count = check_suppliers(inspector, node, "clocks", "#clock-cells");
	int index = node_string_index(node, "clock-names", "apb_pclk");

	if (count < 0 || (index >= 0 && index < count) ||
	    (node->parent && node_has(node->parent, "clock-ranges")))
		return;
	report(inspector, node, SEVERITY_ERROR, FINDING_MISSING_CLOCK, "%s, " NO_PROBE,
	       !count      ? "has no clocks"
	       : index < 0 ? "has no apb_pclk among its clock-names"
			   : "has fewer clocks than clock-names, and none is left for apb_pclk");
}

static void check_endpoint(const struct inspector *inspector, const struct node *node,
			   const struct node *endpoint, bool is_input)
{
	const struct node *peer = owner_of(tree_follow(inspector->tree, endpoint, "remote-endpoint"));
	enum device_kind kind = node_is_compatible(node, PRIMECELL) ? node->device->kind : KIND_OTHER;
	int port = port_of(endpoint);

	if (is_input && kind == KIND_FUNNEL && port >= FUNNEL_INPUTS)
		report(inspector, node, SEVERITY_ERROR, FINDING_BAD_PORT,
		       "has input port %d, and a funnel has 0 to 7, so the driver sets a bit that opens "
		       "nothing",
		       port);
	if (is_input && kind == KIND_TPDA && port >= TPDA_INPUTS)
		report(inspector, node, SEVERITY_ERROR, FINDING_BAD_PORT,
		       "has input port %d, and a TPDA has 0 to 31, so the driver writes to another register",
		       port);
	if (is_input && node->device->kind == KIND_CTCU && port >= CTCU_INPUTS)
		report(inspector, node, SEVERITY_ERROR, FINDING_BAD_PORT,
		       "has input port %d, and a CTCU has 0 and 1, so the driver overruns its arrays", port);
	if (!is_input && kind == KIND_REPLICATOR && port >= REPLICATOR_OUTPUTS)
		report(inspector, node, SEVERITY_ERROR, FINDING_BAD_PORT,
		       "has output port %d, and a replicator has 0 and 1, so the driver warns and refuses "
		       "the route",
		       port);
	if (!is_input && peer && !peer->enabled)
		report(inspector, node, SEVERITY_WARNING, FINDING_DISABLED_PEER,
		       "has an output to %s, which is disabled; Linux 7.3 leaves the link out, but 6.12 "
		       "defers the "
		       "probe for ever",
		       peer->name);
}

static void check_ports(const struct inspector *inspector, const struct node *node)
{
	for (int inputs = 0; inputs <= 1; inputs++) {
		node_list endpoints = endpoints_of(node, inputs);

		vec_for(endpoint, &endpoints)
			check_endpoint(inspector, node, *endpoint, inputs);
		vec_free(&endpoints);
	}
}

static void check_device(struct inspector *inspector, const struct node *node)
{
	check_parents(inspector, node);
	check_ports(inspector, node);
	check_suppliers(inspector, node, "power-domains", "#power-domain-cells");
	check_suppliers(inspector, node, "iommus", "#iommu-cells");
	if (node_is_compatible(node, PRIMECELL)) {
		check_region(inspector, node);
		check_clocks(inspector, node);
	} else if (needs_amba(node)) {
		report(inspector, node, SEVERITY_ERROR, FINDING_NO_PRIMECELL,
		       "is not compatible with " PRIMECELL ", " NO_PROBE);
	} else if (node->device->kind == KIND_CTCU || node->device->kind == KIND_ITNOC) {
		check_region(inspector, node);
		check_suppliers(inspector, node, "clocks", "#clock-cells");
	}
	if (node->device->kind == KIND_STM && node_string_index(node, "reg-names", "stm-stimulus-base") < 0)
		report(inspector, node, SEVERITY_WARNING, FINDING_BAD_REG,
		       "has no stm-stimulus-base among its reg-names, so its probe fails");
}

/* TRBE and SPE have one node for all CPUs, and a node that is switched off has no device either. */
static void check_node_without_device(const struct inspector *inspector, const struct node *node)
{
	const char *compatible = node_string(node, "compatible", 0) ?: "",
		   *status = node_string(node, "status", 0);
	const struct hardware *hardware = hardware_by_compatible(compatible);
	bool is_trbe = hardware && hardware->kind == KIND_TRBE,
	     is_spe = text_starts_with(compatible, SPE_COMPATIBLE);

	if (node->enabled && (is_trbe || is_spe) && !node_has(node, "interrupts") &&
	    !node_has(node, "interrupts-extended"))
		report(inspector, node, is_trbe ? SEVERITY_ERROR : SEVERITY_WARNING,
		       FINDING_MISSING_INTERRUPT, "has no interrupt, so its probe fails");
	if ((hardware || is_spe) && status && !node->enabled && (!node->parent || node->parent->enabled) &&
	    strcmp(status, "disabled") != 0 && strcmp(status, "reserved") != 0 &&
	    !text_starts_with(status, "fail"))
		report(inspector, node, SEVERITY_WARNING, FINDING_BAD_STATUS,
		       "has the status '%s', which the kernel takes as disabled", status);
}

void topology_check_nodes(struct topology *topology, const struct tree *tree)
{
	autofree bool *on_route = topology_mark_any_route(topology);
	struct inspector inspector = { .topology = topology, .tree = tree, .on_route = on_route };
	bool is_whole = false;

	/* The kernel enables a CTCU with its ETR. */
	vec_for(link, &topology->links)
		on_route[link->to->index] |= link->to->kind == KIND_CTCU && on_route[link->from->index];
	vec_for(node, &tree->nodes)
		is_whole |= node_has(node, "#clock-cells") || node_has(node, "interrupt-controller");
	/* Such a tree is a sketch of the trace graph, and could boot no kernel. */
	if (!is_whole) {
		if (topology->devices.count)
			topology_report(topology, SEVERITY_NOTE, FINDING_ASSUMED, NULL,
					"the tree has no clock and no interrupt controller, so only its "
					"graph is checked");
		return;
	}
	vec_for(node, &tree->nodes) {
		if (node->device)
			check_device(&inspector, node);
		else
			check_node_without_device(&inspector, node);
	}
	check_overlaps(&inspector);
	vec_free(&inspector.claims);
}
