// SPDX-License-Identifier: GPL-2.0-or-later
/* The graph for Graphviz. Dashes mark what no recordable route crosses; red and orange mark findings. */
#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "paths/build.h"
#include "paths/show.h"

/* Graphviz gives meaning to backslashes and to HTML entities inside a quoted label. */
static void put_label(FILE *out, const char *text)
{
	autofree char *valid = text_valid_utf8(text);

	for (const char *at = valid; *at; at++) {
		if (*at == '"' || *at == '\\')
			fputc('\\', out);
		if (*at == '&')
			fputs("&amp;", out);
		else if (text_starts_with(at, LAVA_MARK))
			fputs("&lt;", out);
		else
			fputc(iscntrl((unsigned char)*at) ? ' ' : *at, out);
	}
}

static void write_device(FILE *out, const struct device *device, bool on_route, const json_t *colours)
{
	static const char *const shapes[] = {
		[CLASS_SOURCE] = "ellipse",    [CLASS_LINK] = "box",    [CLASS_SINK] = "cylinder",
		[CLASS_LINKSINK] = "cylinder", [CLASS_HELPER] = "note", [CLASS_UNKNOWN] = "octagon",
	};
	const char *colour = json_string_value(json_object_get(colours, device->name));

	fprintf(out, "\td%zu [label=\"", device->index);
	put_label(out, device->name);
	if (strcmp(device->name, device->id) != 0)
		fprintf(out, "\\n%s", device->id);
	if (device_is_tracer(device))
		fprintf(out, "\\nCPU %d", device->cpu);
	fprintf(out, "\", shape=%s%s%s%s];\n", shapes[device->class], on_route ? "" : ", style=dashed",
		colour ? ", color=" : "", colour ?: "");
}

void topology_write_dot(FILE *out, const struct topology *topology)
{
	autofree bool *on_route = topology_mark_any_route(topology);
	autofree bool *crossed = xcalloc(topology->links.count, sizeof(*crossed));
	json_auto_t *colours = json_object();

	vec_for(finding, &topology->findings) {
		if (!finding->device || finding->severity == SEVERITY_NOTE)
			continue;
		if (finding->severity == SEVERITY_ERROR || !json_object_get(colours, finding->device))
			json_object_set_new_nocheck(
				colours, finding->device,
				json_string(finding->severity == SEVERITY_ERROR ? "red" : "orange"));
	}
	fputs("digraph coresight {\n\trankdir=LR;\n\tnode [fontname=sans];\n\tedge [fontname=sans, "
	      "fontsize=9];\n",
	      out);
	/* A CTI carries no trace, and a board has dozens. */
	vec_for(device, &topology->devices)
		if ((*device)->kind != KIND_CTI)
			write_device(out, *device, on_route[(*device)->index], colours);
	vec_for(route, &topology->routes) {
		if (!route->links.count)
			fprintf(out, "\td%zu -> d%zu;\n", route->source->index, route->sink->index);
		vec_for(link, &route->links)
			crossed[*link - topology->links.items] |= route->recordable;
	}
	vec_for(route, &topology->cpuless_routes)
		vec_for(link, &route->links)
			crossed[*link - topology->links.items] |= route->recordable;
	vec_for(link, &topology->links)
		fprintf(out, "\td%zu -> d%zu [taillabel=\"%d\", headlabel=\"%d\"%s];\n", link->from->index,
			link->to->index, link->out, link->in,
			crossed[link - topology->links.items] ? "" : ", style=dashed");
	fputs("}\n", out);
}
