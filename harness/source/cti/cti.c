// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/cti/cti.h"

#include <endian.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "harness/machine/devices.h"
#include "harness/machine/limits.h"

#define MAX_PROPERTY 4096

extern const struct source cti_source;

uint32_t cti_list(const struct device *cti, const char *file)
{
	autofree char *text = device_text(cti, file);
	struct cpus numbers = { 0 };
	uint32_t mask = 0;

	for (int number = 0; text && number < 32 && cpus_parse(&numbers, text); number++)
		mask |= (uint32_t)cpus_has(&numbers, number) << number;
	return mask;
}

uint32_t cti_described_signals(const struct device *cti, const char *property)
{
	autofree char *node = device_path(cti, "../of_node");
	name_list children = folder_list("%s", node);
	uint32_t mask = 0;

	vec_for(child, &children) {
		autofree char *path = xasprintf("%s/%s/%s", node, *child, property);
		struct error ignored;
		size_t size;
		autofree uint32_t *cells = text_starts_with(*child, "trig-conns")
						   ? (void *)file_read(path, MAX_PROPERTY, &size, &ignored)
						   : NULL;

		for (size_t i = 0; cells && i < size / sizeof(*cells); i++)
			mask |= be32toh(cells[i]) < 32 ? 1U << be32toh(cells[i]) : 0;
	}
	name_list_free(&children);
	return mask;
}

/* A CTI that firmware gives no matrix reads 0 too, whether or not anything joins it to the others. */
bool cti_is_architected(const struct device *cti)
{
	static const char compatible[] = "arm,coresight-cti-v8-arch";
	autofree char *path = device_path(cti, "../of_node/compatible");
	struct error ignored;
	size_t size = 0;
	autofree char *list = file_read(path, MAX_PROPERTY, &size, &ignored);

	return list && memmem(list, size, compatible, sizeof(compatible));
}

bool cti_matrix_is_described(const struct device *cti)
{
	return device_number(cti, "ctmid") || device_has(cti, "../of_node/arm,cti-ctm-id");
}

unsigned ctis_enabled(const struct topology *topology)
{
	unsigned count = 0;

	vec_for(device, &topology->devices)
		count += (*device)->kind == KIND_CTI && !(*device)->excluded &&
			 device_number(*device, "enable");
	return count;
}

unsigned ctis_links(const struct topology *topology)
{
	unsigned count = 0;

	vec_for(device, &topology->devices) {
		autofree char *links = (*device)->kind == KIND_CTI && !(*device)->excluded
					       ? device_text(*device, "connections/nr_links")
					       : NULL;

		count += strtoul(links ?: "", NULL, 0);
	}
	return count;
}

/* sysfs sorts the signals and not their types, so only the connection as a whole can be told. */
static bool only_flushes_and_triggers(const char *types)
{
	return types &&
	       (strcmp(types, "snk_flushin snk_trigin") == 0 || strcmp(types, "snk_trigin snk_flushin") == 0);
}

uint32_t cti_outputs_to_sink(const struct device *cti, const struct device *sink)
{
	uint32_t to_sink = 0, elsewhere = 0;

	for (int i = 0;; i++) {
		autofree char *name = xasprintf("triggers%d/name", i), *peer = device_text(cti, name);
		autofree char *kinds = xasprintf("triggers%d/out_types", i), *types = device_text(cti, kinds);
		autofree char *signals = xasprintf("triggers%d/out_signals", i);

		if (!peer)
			break;

		bool wanted = strcmp(peer, sink->name) == 0 && only_flushes_and_triggers(types);

		*(wanted ? &to_sink : &elsewhere) |= cti_list(cti, signals);
	}
	return to_sink & elsewhere ? 0 : to_sink;
}

static void list_sinks_of(const struct device *cti, const struct scope *scope, test_list *tests)
{
	autofree bool *seen = xcalloc(scope->topology->devices.count, sizeof(*seen));

	vec_for(route, &scope->usable) {
		const struct device *sink = (*route)->sink;

		if (!seen[sink->index] && sink->kind != KIND_TRBE && cti_outputs_to_sink(cti, sink))
			vec_push(tests, (struct test){ .cpu = -1,
						       .sink = sink,
						       .route = *route,
						       .unit = cti,
						       .target = xasprintf("%s.%s", cti->id, sink->id),
						       .part = xstrdup(cti->id),
						       .source_id = xstrdup(cti->id) });
		seen[sink->index] = true;
	}
}

static void list_ctis(const struct scope *scope, test_list *tests)
{
	vec_for(entry, &scope->topology->devices) {
		const struct device *cti = *entry;

		if (cti->kind != KIND_CTI || cti->excluded || scope_omits_cpu(scope, cti->cpu))
			continue;
		if (!scope_omits_unit(scope, cti->cpu))
			vec_push(tests, (struct test){ .cpu = cti->cpu,
						       .unit = cti,
						       .target = xstrdup(cti->id),
						       .part = xstrdup(cti->id),
						       .source_id = xstrdup(cti->id) });
		if (cti->cpu < 0)
			list_sinks_of(cti, scope, tests);
	}
}

const struct subject each_cti = { "CTI", &cti_source, list_ctis, false };

const struct device *cti_of_sink(const struct topology *topology, const struct device *peer,
				 const struct device *sink)
{
	vec_for(cti, &topology->devices)
		if ((*cti)->kind == KIND_CTI && !(*cti)->excluded && (*cti)->cpu < 0 &&
		    cti_outputs_to_sink(*cti, sink) &&
		    device_number(*cti, "ctmid") == device_number(peer, "ctmid"))
			return *cti;
	return NULL;
}

int cti_input_from_tracer(const struct device *cti, const struct device *tracer)
{
	for (int i = 0;; i++) {
		autofree char *name = xasprintf("triggers%d/name", i), *peer = device_text(cti, name);
		autofree char *kinds = xasprintf("triggers%d/in_types", i), *types = device_text(cti, kinds);
		autofree char *signals = xasprintf("triggers%d/in_signals", i);

		if (!peer)
			return -1;
		if (strcmp(peer, tracer->name) == 0 && text_starts_with(types ?: "", "etm_extout"))
			return __builtin_ffs((int)cti_list(cti, signals)) - 1;
	}
}

static void list_ctis_of_tracers(const struct scope *scope, test_list *tests)
{
	vec_for(entry, &scope->topology->devices) {
		const struct device *cti = *entry;

		if (cti->kind != KIND_CTI || cti->excluded || cti->cpu < 0)
			continue;
		vec_for(route, &scope->selected) {
			if ((*route)->cpu != cti->cpu || !device_has((*route)->sink, "mgmt/rsz") ||
			    cti_input_from_tracer(cti, (*route)->source) < 0 ||
			    !cti_of_sink(scope->topology, cti, (*route)->sink))
				continue;
			vec_push(tests, (struct test){ .cpu = cti->cpu,
						       .sink = (*route)->sink,
						       .route = *route,
						       .unit = cti,
						       .target = xstrdup(cti->id),
						       .part = xstrdup(cti->id),
						       .source_id = xstrdup(cti->id) });
			break;
		}
	}
}

const struct subject each_cti_of_a_tracer = { "CTI", &cti_source, list_ctis_of_tracers, false };

static void list_parts(const struct scope *scope, part_list *parts)
{
	vec_for(device, &scope->topology->devices)
		if ((*device)->kind == KIND_CTI)
			vec_push(parts,
				 (struct machine_part){
					 .kind = "cti",
					 .name = xstrdup((*device)->id),
					 .cpu = (*device)->cpu,
					 .left_out = (*device)->excluded
							     ? LEFT_OUT_BY_EXCLUDE
							     : scope_omits_unit(scope, (*device)->cpu) });
}

static bool blame(const json_t *result, char **id, char **description)
{
	const json_t *details = json_object_get(result, "details");
	const char *cti = member_text(result, "source");

	for (size_t i = json_array_size(details); i--;)
		if (text_starts_with(element_text(details, i), CTI_SUSPECT_DETAIL))
			cti = element_text(details, i) + strlen(CTI_SUSPECT_DETAIL);
	if (!*cti)
		return false;
	*id = xstrdup(cti);
	*description = xasprintf("the CTI %s", cti);
	return true;
}

static bool owns(const struct device *device)
{
	return device->kind == KIND_CTI;
}

const struct source cti_source = { .name = "CTI", .owns = owns, .list_parts = list_parts, .blame = blame };
REGISTER_SOURCE(cti_source);
