// SPDX-License-Identifier: GPL-2.0-or-later
#include "paths/show.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "base/text.h"
#include "paths/build.h"

/* Past these counts, lines are folded. */
#define MOST_WAYS 24
#define MOST_SINKS_OF_A_KIND 4
#define MOST_DEVICES 24
#define MOST_FINDINGS_OF_A_CODE 6

typedef VEC(const struct device *) device_list;

enum detail {
	EACH_ROUTE,
	EACH_WAY,   /* CPUs that cross the same devices share a line */
	EACH_SHAPE, /* so do CPUs that cross the same kinds of device */
};

struct view {
	enum detail detail;
	size_t sinks_of_kind[KIND_DUMMY + 1];
};

/* Names come from boards, so every line is made safe for a terminal. */
static PRINTF(2) void put(FILE *out, const char *format, ...)
{
	autofree char *text = NULL;
	va_list arguments;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	text_put_line(out, text ?: "");
}

static const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

static void put_cpus(FILE *out, const struct cpus *cpus)
{
	autofree char *list = cpus_format(cpus);

	fprintf(out, "CPU%s %s", plural(cpus_count(cpus)), *list ? list : "unknown");
}

static size_t stem_length(const char *name)
{
	size_t length = strlen(name);

	while (length && isdigit((unsigned char)name[length - 1]))
		length--;
	return length;
}

static bool share_stem(const struct device *a, const struct device *b)
{
	size_t length = stem_length(a->name);

	return stem_length(b->name) == length && strncmp(a->name, b->name, length) == 0;
}

/* funnel[1-4,7], or the first name and an ellipsis if they are not numbered alike. Empties the list. */
static void put_folded(FILE *out, device_list *devices, bool with_id)
{
	if (!devices->count)
		return;

	const struct device *first = devices->items[0];
	size_t stem = stem_length(first->name);
	bool alone = true, numbered = true;
	struct cpus numbers = { 0 };
	uint64_t number;

	vec_for(device, devices) {
		alone &= *device == first;
		numbered = numbered && share_stem(first, *device) &&
			   text_to_number((*device)->name + stem, &number) && number < MAX_CPUS;
		if (numbered)
			cpus_add(&numbers, (int)number);
	}
	vec_free(devices);

	autofree char *list = cpus_format(&numbers);

	if (alone)
		put(out, "%s", with_id ? first->label : first->name);
	else if (numbered)
		put(out, "%.*s[%s]", (int)stem, first->name, list);
	else
		put(out, "{%s, ...}", first->name);
}

/* Routes that compare equal come under one heading. */
static int by_heading(const struct route *a, const struct route *b, const struct view *view)
{
	enum device_kind kind = a->sink->kind;
	bool folded = view->detail != EACH_ROUTE &&
		      (kind == KIND_TRBE ||
		       (view->detail == EACH_SHAPE && view->sinks_of_kind[kind] > MOST_SINKS_OF_A_KIND));

	return COMPARE(b->recordable, a->recordable) ?: COMPARE(kind, b->sink->kind)
	       ?: (folded ? 0 : COMPARE(a->sink->index, b->sink->index)) ?: strcmp(a->reason ?: "", b->reason ?: "");
}

/* Routes that compare equal share a line. */
static int by_line(const struct route *a, const struct route *b, const struct view *view)
{
	int order = by_heading(a, b, view);

	if (order || view->detail == EACH_ROUTE)
		return order ?: COMPARE(a, b);
	order = COMPARE(a->links.count, b->links.count);
	if (a->cpu < 0)
		order = COMPARE(a->source->kind, b->source->kind) ?: order;
	for (size_t i = 1; !order && i < a->links.count; i++) {
		const struct device *left = a->links.items[i]->from, *right = b->links.items[i]->from;

		order = view->detail == EACH_WAY ? COMPARE(left->index, right->index)
						 : COMPARE(left->kind, right->kind);
	}
	return order;
}

static int by_place(const void *left, const void *right, void *view)
{
	const struct route *a = *(const struct route *const *)left, *b = *(const struct route *const *)right;

	return by_line(a, b, view) ?: COMPARE(a, b);
}

/* Returns the number of lines that the routes take. */
static size_t sort_routes(const struct route **routes, size_t count, struct view *view)
{
	size_t lines = 0;

	qsort_r(routes, count, sizeof(*routes), by_place, view);
	for (size_t i = 0; i < count; i++)
		lines += !i || by_line(routes[i - 1], routes[i], view);
	return lines;
}

static void write_heading(FILE *out, const struct route *const *routes, size_t count,
			  const struct route *const *defaults)
{
	device_list sinks = { 0 };
	struct cpus defaulting = { 0 };

	for (size_t i = 0; i < count; i++) {
		vec_push(&sinks, routes[i]->sink);
		if (routes[i]->cpu >= 0 && defaults[routes[i]->cpu] == routes[i])
			cpus_add(&defaulting, routes[i]->cpu);
	}
	fputs("\nTo ", out);
	put_folded(out, &sinks, true);
	fprintf(out, ": %zu route%s", count, plural(count));
	if (!routes[0]->recordable)
		fprintf(out, ", not recordable: %s", routes[0]->reason);
	if (cpus_count(&defaulting)) {
		fputs(", the default for ", out);
		put_cpus(out, &defaulting);
	}
	fputc('\n', out);
}

static const struct device *stop_of(const struct route *route, size_t step)
{
	return !step ? route->source : route->links.count ? route->links.items[step - 1]->to : route->sink;
}

static void write_line(FILE *out, const struct route *const *routes, size_t count, enum detail detail)
{
	size_t links = routes[0]->links.count;

	for (size_t step = 0; step <= (links ?: 1); step++) {
		device_list devices = { 0 };

		for (size_t i = 0; i < count; i++)
			vec_push(&devices, stop_of(routes[i], step));
		if (step && links && detail == EACH_ROUTE)
			fprintf(out, " -%d:%d-> ", routes[0]->links.items[step - 1]->out,
				routes[0]->links.items[step - 1]->in);
		else
			fputs(step ? " -> " : "  ", out);
		put_folded(out, &devices, false);
	}
	fputc('\n', out);
}

static void write_routes(FILE *out, const struct topology *topology, const struct route *first, size_t count,
			 bool all)
{
	autofree const struct route **routes = xcalloc(count, sizeof(*routes));
	autofree const struct route **defaults = xcalloc(MAX_CPUS, sizeof(*defaults));
	struct view view = { .detail = all ? EACH_ROUTE : EACH_WAY };

	for (size_t i = 0; i < count; i++) {
		routes[i] = &first[i];
		if (routes[i]->cpu >= 0 && (!i || routes[i - 1]->cpu != routes[i]->cpu))
			defaults[routes[i]->cpu] = topology_default_route(topology, routes[i]->cpu);
	}
	vec_for(device, &topology->devices)
		view.sinks_of_kind[(*device)->kind]++;
	if (sort_routes(routes, count, &view) > MOST_WAYS && !all) {
		view.detail = EACH_SHAPE;
		sort_routes(routes, count, &view);
	}
	for (size_t line = 0, line_end = 0, heading_end = 0; line < count; line = line_end) {
		if (line == heading_end) {
			while (heading_end < count && !by_heading(routes[line], routes[heading_end], &view))
				heading_end++;
			write_heading(out, routes + line, heading_end - line, defaults);
		}
		while (line_end < count && !by_line(routes[line], routes[line_end], &view))
			line_end++;
		write_line(out, routes + line, line_end - line, view.detail);
	}
}

static void write_device_table(FILE *out, const struct topology *topology, bool all)
{
	int name_width = 0, id_width = 0;

	vec_for(device, &topology->devices) {
		int name = (int)strnlen((*device)->name, 40), id = (int)strnlen((*device)->id, 40);

		name_width = name > name_width ? name : name_width;
		id_width = id > id_width ? id : id_width;
	}
	vec_for(entry, &topology->devices) {
		const struct device *device = *entry;

		if (device->cpu >= 0 && !all)
			continue;
		put(out, "  %-*s  %-8s  %-*s%s%s", name_width, device->name,
		    device_class_names[device->class], device->firmware_node ? id_width : 0, device->id,
		    device->firmware_node ? "  " : "", device->firmware_node ?: "");
		fputs(device->kind_is_guess ? "  (its kind is a guess)" : "", out);
		fputc('\n', out);
	}
}

static int by_family(const void *left, const void *right)
{
	const struct device *a = *(const struct device *const *)left,
			    *b = *(const struct device *const *)right;

	return COMPARE(a->class, b->class) ?: COMPARE(a->kind, b->kind) ?: strverscmp(a->name, b->name);
}

/* Vendors' names share no stem, so those of one kind fold together. */
static bool fold_together(const struct device *a, const struct device *b)
{
	return a->class == b->class && a->kind == b->kind &&
	       (share_stem(a, b) || isdigit((unsigned char)*a->name));
}

static void write_devices(FILE *out, const struct topology *topology, bool all)
{
	device_list folded = { 0 }, family = { 0 };
	size_t shared = 0;

	vec_for(device, &topology->devices)
		shared += (*device)->cpu < 0;
	fputs("\nDevices\n", out);
	if (all || shared <= MOST_DEVICES)
		write_device_table(out, topology, all);
	vec_for(device, &topology->devices)
		if (!all && (shared > MOST_DEVICES || (*device)->cpu >= 0))
			vec_push(&folded, *device);
	if (!folded.count)
		return;
	qsort(folded.items, folded.count, sizeof(*folded.items), by_family);
	for (size_t i = 0; i < folded.count; i++) {
		vec_push(&family, folded.items[i]);
		if (i + 1 == folded.count || !fold_together(folded.items[i], folded.items[i + 1])) {
			fputs("  ", out);
			put_folded(out, &family, true);
			fputc('\n', out);
		}
	}
	vec_free(&folded);
}

static void write_ptt(FILE *out, const struct ptt_pmu *pmu)
{
	size_t ports = 0;

	vec_for(filter, &pmu->filters)
		ports += filter->root_port;
	put(out, "PTT: %s, with %zu root port%s and %zu requester%s", pmu->name, ports, plural(ports),
	    pmu->filters.count - ports, plural(pmu->filters.count - ports));
	fputc('\n', out);
}

static void put_route_counts(FILE *out, const struct route *routes, size_t count, const char *origin)
{
	size_t recordable = 0;

	for (size_t i = 0; i < count; i++)
		recordable += routes[i].recordable;
	fprintf(out, "%zu route%s%s, %zu recordable\n", count, plural(count), origin, recordable);
}

void topology_write_summary(FILE *out, const struct topology *topology)
{
	size_t cpus = cpus_count(&topology->present), online = cpus_count(&topology->online);

	fprintf(out, "%zu CPU%s", cpus, plural(cpus));
	if (online < cpus)
		fprintf(out, " (%zu online)", online);
	fprintf(out, ", %zu CoreSight device%s, ", topology->devices.count, plural(topology->devices.count));
	if (!topology_needs_no_tracer(topology) || !topology->cpuless_routes.count) {
		put_route_counts(out, topology->routes.items, topology->routes.count, "");
		fputs(topology->cpuless_routes.count ? "Also " : "", out);
	}
	if (topology->cpuless_routes.count)
		put_route_counts(out, topology->cpuless_routes.items, topology->cpuless_routes.count,
				 " from sources other than CPUs");
	vec_for(pmu, &topology->spe) {
		put(out, "SPE: %s, on ", pmu->name);
		put_cpus(out, &pmu->cpus);
		if (pmu->min_interval)
			fprintf(out, ", with a period of %" PRIu64 " or more", pmu->min_interval);
		fputc('\n', out);
	}
	vec_for(pmu, &topology->ptt)
		write_ptt(out, pmu);
}

static void write_filters(FILE *out, const struct ptt_pmu *pmu, bool all)
{
	size_t listed = 0;

	vec_for(filter, &pmu->filters) {
		if (!listed) {
			fputc('\n', out);
			put(out, "Filters of %s", pmu->name);
			fputc('\n', out);
		}
		if (listed++ == MOST_DEVICES && !all) {
			fprintf(out, "  and %zu more; --all lists them\n", pmu->filters.count - MOST_DEVICES);
			break;
		}
		put(out, "  %s  %s  0x%05" PRIx32, filter->address,
		    filter->root_port ? "root port" : "requester", filter->value);
		fputc('\n', out);
	}
}

static void write_findings_like(FILE *out, const struct topology *topology, size_t first, bool *written,
				bool explain, bool all)
{
	const struct finding *model = &topology->findings.items[first];
	size_t count = 0;

	for (size_t i = first; i < topology->findings.count; i++) {
		const struct finding *finding = &topology->findings.items[i];

		if (finding->severity != model->severity || strcmp(finding->code, model->code) != 0)
			continue;
		written[i] = true;
		if (count++ < MOST_FINDINGS_OF_A_CODE || all) {
			put(out, "%s %s: %s", severity_names[finding->severity], finding->code,
			    finding->message);
			fputc('\n', out);
		}
	}
	if (count > MOST_FINDINGS_OF_A_CODE && !all)
		fprintf(out, "  and %zu more; --all lists them\n", count - MOST_FINDINGS_OF_A_CODE);
	if (explain)
		fprintf(out, "  Likely cause: %s\n  Try: %s\n\n", model->cause, model->advice);
}

void findings_write_text(FILE *out, const struct topology *topology, bool explain, bool all)
{
	autofree bool *written = xcalloc(topology->findings.count, sizeof(*written));

	for (int severity = SEVERITY_ERROR; severity >= SEVERITY_NOTE; severity--)
		for (size_t i = 0; i < topology->findings.count; i++)
			if (!written[i] && (int)topology->findings.items[i].severity == severity)
				write_findings_like(out, topology, i, written, explain, all);
}

void topology_write_text(FILE *out, const struct topology *topology, bool all)
{
	topology_write_summary(out, topology);
	write_routes(out, topology, topology->routes.items, topology->routes.count, all);
	if (topology->routes.count && topology->cpuless_routes.count)
		fputs("\nFrom sources other than CPUs\n", out);
	write_routes(out, topology, topology->cpuless_routes.items, topology->cpuless_routes.count, all);
	if (topology->devices.count)
		write_devices(out, topology, all);
	vec_for(pmu, &topology->ptt)
		write_filters(out, pmu, all);
	if (topology->findings.count) {
		fputc('\n', out);
		findings_write_text(out, topology, false, all);
		fputs("'csroute doctor' gives the likely causes and what to try.\n", out);
	}
}
