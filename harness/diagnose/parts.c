// SPDX-License-Identifier: GPL-2.0-or-later
/* Parts are numbered in three runs: devices at a route's ends, devices that it passes through, links. */
#include "harness/diagnose/parts.h"

#include <string.h>

#include "base/text.h"

size_t parts_count(const struct topology *topology)
{
	return 2 * topology->devices.count + topology->links.count;
}

index_list parts_of_route(const struct topology *topology, const struct route *route, enum concern concern)
{
	size_t devices = topology->devices.count;
	index_list parts = { 0 };

	if (concern == CONCERNS_ROUTE || concern == CONCERNS_SOURCE)
		vec_push(&parts, route->source->index);
	for (size_t i = 0; concern == CONCERNS_ROUTE && i < route->links.count; i++) {
		const struct link *link = route->links.items[i];

		if (i)
			vec_push(&parts, devices + link->from->index);
		vec_push(&parts, 2 * devices + (link - topology->links.items));
	}
	if (concern == CONCERNS_ROUTE || concern == CONCERNS_SINK)
		vec_push(&parts, route->sink->index);
	return parts;
}

static void add_device(json_t *suspect, const struct device *device)
{
	json_t *names = json_object_get(suspect, "devices");
	json_auto_t *name = json_text(device->name);

	for (size_t i = 0; i < json_array_size(names); i++)
		if (json_equal(json_array_get(names, i), name))
			return;
	json_array_append(names, name);
	json_array_append_new(json_object_get(suspect, "ids"), json_text(device->id));
}

static void add_link(json_t *suspect, const struct link *link, FILE *message)
{
	add_device(suspect, link->from);
	add_device(suspect, link->to);
	json_array_append_new(json_object_get(suspect, "links"),
			      json_pack("{s:o, s:o, s:i, s:i}", "from", json_text(link->from->name), "to",
					json_text(link->to->name), "out", link->out, "in", link->in));
	fprintf(message, "the link from %s", link->from->name);
	if (link->from->outputs.count > 1)
		fprintf(message, " port %d", link->out);
	fprintf(message, " to %s", link->to->name);
	if (link->to->kind == KIND_FUNNEL || link->to->kind == KIND_TPDA || link->in > 0)
		fprintf(message, " port %d", link->in);
}

json_t *parts_describe(const struct topology *topology, const index_list *parts)
{
	json_t *suspect = json_pack("{s:[], s:[], s:[]}", "devices", "ids", "links");
	size_t devices = topology->devices.count, size;
	autofree char *text = NULL;
	FILE *message = open_memstream(&text, &size);

	for (size_t i = 0; i < parts->count; i++) {
		size_t part = parts->items[i];

		fputs(i == 0 ? "" : i + 1 < parts->count ? ", " : " or ", message);
		if (part >= 2 * devices) {
			add_link(suspect, &topology->links.items[part - 2 * devices], message);
			continue;
		}

		const struct device *device = topology->devices.items[part % devices];

		add_device(suspect, device);
		fputs(device->label, message);
		if (device->class == CLASS_LINKSINK)
			fputs(part < devices ? " as a buffer" : " as a FIFO", message);
	}
	fclose(message);
	json_object_set_new(suspect, "message", json_text(text));
	return suspect;
}
