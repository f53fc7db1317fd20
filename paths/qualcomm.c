// SPDX-License-Identifier: GPL-2.0-or-later
#include "paths/qualcomm.h"

#include <stdarg.h>
#include <string.h>

#include "paths/build.h"
#include "paths/findings.h"

#define DSB_BITS "qcom,dsb-element-bits"
#define CMB_BITS "qcom,cmb-element-bits"
#define STATIC_ID "arm,static-trace-id"
#define CTCU_COMPATIBLE "qcom,sa8775p-ctcu"
#define MOST_MSRS 32
#define LAST_TRACE_ID 0x6f

/* Of a link into a TPDA: the first two TPDMs whose data takes it, and any other source. */
struct tpda_input {
	const struct device *tpdms[2], *other;
};

struct inspector {
	struct topology *topology;
	const struct tree *tree;
	const bool *on_route;
	bool *feeds_tpda;
	const struct device *id_owners[LAST_TRACE_ID + 1];
};

/* `worst` is the severity for a device that a recordable route crosses. */
PRINTF(5)
static void report(const struct inspector *inspector, const struct device *device, enum severity worst,
		   enum finding_code code, const char *format, ...)
{
	char rest[1536];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(rest, sizeof(rest), format, arguments);
	va_end(arguments);
	topology_report(inspector->topology, inspector->on_route[device->index] ? worst : SEVERITY_WARNING,
			code, device, "%s %s", device->firmware_node, rest);
}

static void note_source(struct tpda_input *input, const struct device *source)
{
	if (!kind_is_tpdm(source->kind))
		input->other = source;
	else if (!input->tpdms[0] || input->tpdms[0] == source)
		input->tpdms[0] = source;
	else if (!input->tpdms[1])
		input->tpdms[1] = source;
}

static void check_tpda_inputs(const struct inspector *inspector)
{
	const struct topology *topology = inspector->topology;
	autofree struct tpda_input *inputs = xcalloc(topology->links.count, sizeof(*inputs));

	vec_for(route, &topology->cpuless_routes) {
		vec_for(link, &route->links) {
			if ((*link)->to->kind != KIND_TPDA || route->source->kind == KIND_REMOTE)
				continue;
			inspector->feeds_tpda[route->source->index] = true;
			note_source(&inputs[*link - topology->links.items], route->source);
		}
	}
	vec_for(link, &topology->links) {
		const struct tpda_input *input = &inputs[link - topology->links.items];

		if (input->tpdms[1])
			report(inspector, link->to, SEVERITY_ERROR, FINDING_TPDA_INPUT,
			       "has both %s and %s behind input %d, so its driver refuses them (error -17)",
			       input->tpdms[0]->firmware_node, input->tpdms[1]->firmware_node, link->in);
		else if (input->other && !input->tpdms[0])
			report(inspector, link->to, SEVERITY_WARNING, FINDING_TPDA_INPUT,
			       "has %s and no TPDM behind input %d, so its driver leaves that input closed",
			       input->other->firmware_node, link->in);
	}
}

static void check_element_size(const struct inspector *inspector, const struct node *node,
			       const char *property, bool may_be_8)
{
	uint32_t bits = 0;

	if (!node_has(node, property))
		return;
	if (!node_cell(node, property, 0, &bits))
		report(inspector, node->device,
		       inspector->feeds_tpda[node->device->index] ? SEVERITY_ERROR : SEVERITY_WARNING,
		       FINDING_ELEMENT_SIZE,
		       "has a %s that is no cell of 32 bits, which a TPDA's driver cannot read", property);
	else if (bits != 32 && bits != 64 && !(bits == 8 && may_be_8))
		report(inspector, node->device,
		       inspector->feeds_tpda[node->device->index] ? SEVERITY_ERROR : SEVERITY_WARNING,
		       FINDING_ELEMENT_SIZE, "has %u for %s, a size that a TPDA cannot be set to", bits,
		       property);
}

/* Only the hardware says which datasets a TPDM has, but a count of their MSRs gives one away. */
static void check_dataset(const struct inspector *inspector, const struct node *node, const char *msrs,
			  const char *bits)
{
	uint32_t count = node_number(node, msrs, 0);

	if (count > MOST_MSRS)
		report(inspector, node->device, SEVERITY_ERROR, FINDING_BAD_PROPERTY,
		       "has %u for %s, and the driver overruns its array past %d", count, msrs, MOST_MSRS);
	if (count && !node_has(node, bits) && inspector->feeds_tpda[node->device->index] &&
	    (node_has(node, DSB_BITS) || node_has(node, CMB_BITS)))
		report(inspector, node->device, SEVERITY_WARNING, FINDING_ELEMENT_SIZE,
		       "has %s and no %s; if it has that dataset, its TPDA's driver refuses it", msrs, bits);
}

static void check_tpdm(const struct inspector *inspector, const struct node *node)
{
	if (inspector->feeds_tpda[node->device->index] && !node_has(node, DSB_BITS) &&
	    !node_has(node, CMB_BITS))
		report(inspector, node->device, SEVERITY_ERROR, FINDING_ELEMENT_SIZE,
		       "has neither " DSB_BITS " nor " CMB_BITS
		       ", so its TPDA's driver refuses it (error -22)");
	check_element_size(inspector, node, DSB_BITS, false);
	check_element_size(inspector, node, CMB_BITS, true);
	check_dataset(inspector, node, "qcom,dsb-msrs-num", DSB_BITS);
	check_dataset(inspector, node, "qcom,cmb-msrs-num", CMB_BITS);
	if (node->device->kind == KIND_STATIC_TPDM && node_has(node, "reg"))
		report(inspector, node->device, SEVERITY_WARNING, FINDING_BAD_PROPERTY,
		       "is a static TPDM with a reg, so the driver accesses registers there with no clock");
}

static void check_static_id(struct inspector *inspector, const struct node *node)
{
	uint32_t id;

	if (!node_cell(node, STATIC_ID, 0, &id))
		return;
	if (!id || id > LAST_TRACE_ID)
		report(inspector, node->device, SEVERITY_ERROR, FINDING_BAD_PROPERTY,
		       "has the reserved ID %#x for " STATIC_ID ", so its probe fails", id);
	else if (inspector->id_owners[id])
		report(inspector, node->device, SEVERITY_ERROR, FINDING_BAD_PROPERTY,
		       "has the same " STATIC_ID " as %s, so one of their probes fails",
		       inspector->id_owners[id]->firmware_node);
	else
		inspector->id_owners[id] = node->device;
}

static void check_node(struct inspector *inspector, const struct node *node)
{
	const struct device *device = node->device;

	/* Qualcomm's own kernels have other drivers, and their trees other compatibles and properties. */
	if (node_is_compatible(node, "qcom,coresight-tpdm") ||
	    node_is_compatible(node, "qcom,coresight-static-tpdm"))
		check_tpdm(inspector, node);
	if (device->kind == KIND_DUMMY && device->class == CLASS_SOURCE)
		check_static_id(inspector, node);
	if (device->kind == KIND_CTCU && !node_is_compatible(node, CTCU_COMPATIBLE))
		report(inspector, device, SEVERITY_WARNING, FINDING_BAD_PROPERTY,
		       "is not compatible with " CTCU_COMPATIBLE
		       ", the only compatible that the driver matches");
}

static bool leads_to(const struct device *device, const struct device *wanted, bool *visited)
{
	bool leads = device == wanted;

	visited[device->index] = true;
	vec_for(link, &device->outputs)
		leads = leads || (!visited[link->to->index] && leads_to(link->to, wanted, visited));
	return leads;
}

static void check_link(const struct inspector *inspector, const struct link *link)
{
	const struct node *named =
		link->only_source ? tree_find_path(inspector->tree, link->only_source) : NULL;

	if (link->to->kind == KIND_CTCU && link->from->kind != KIND_ETR)
		report(inspector, link->to, SEVERITY_WARNING, FINDING_BAD_PROPERTY,
		       "has an input from %s, which is no ETR", link->from->firmware_node);
	if (!named || !named->device)
		return;

	autofree bool *visited = xcalloc(inspector->topology->devices.count, sizeof(*visited));

	if (named->device->class != CLASS_SOURCE && named->device->class != CLASS_UNKNOWN)
		report(inspector, link->from, SEVERITY_WARNING, FINDING_BAD_PROPERTY,
		       "has %s, which is no source, for the filter-source of output %d", link->only_source,
		       link->out);
	else if (!leads_to(named->device, link->from, visited))
		report(inspector, link->from, SEVERITY_WARNING, FINDING_BAD_PROPERTY,
		       "has %s, which does not feed it, for the filter-source of output %d",
		       link->only_source, link->out);
}

void topology_check_qualcomm_nodes(struct topology *topology, const struct tree *tree)
{
	autofree bool *on_route = topology_mark_any_route(topology);
	autofree bool *feeds_tpda = xcalloc(topology->devices.count, sizeof(*feeds_tpda));
	struct inspector inspector = {
		.topology = topology, .tree = tree, .on_route = on_route, .feeds_tpda = feeds_tpda
	};

	check_tpda_inputs(&inspector);
	vec_for(node, &tree->nodes)
		if (node->device)
			check_node(&inspector, node);
	vec_for(link, &topology->links)
		check_link(&inspector, link);
}
