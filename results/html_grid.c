// SPDX-License-Identifier: GPL-2.0-or-later
/* CPUs by sinks. A server's CPUs come in bands, each with only the sinks that it reaches. */
#include <string.h>

#include "base/cpus.h"
#include "results/html.h"

#define BAND_CPUS 32
#define STAGES_SHOWN_UP_TO_CPUS 12
#define UNTESTED (-1)

struct grid {
	const json_t *results;
	json_t *devices; /* by name */
	json_t *rows;    /* label -> CPU -> the number of the result to show, or UNTESTED */
	struct cpus cpus;
};

/* The grid is about the hardware, so a gap that --strict failed shows as its judge left it. */
static enum verdict verdict_shown(const json_t *result)
{
	return result_is_strict_failure(result) ? result_judged(result) : result_verdict(result);
}

/* Of several tests on one route, the cell shows the gravest. */
static int precedence(const json_t *result)
{
	static const int gravities[VERDICT_COUNT] = {
		[VERDICT_SKIP] = 1,  [VERDICT_PASS] = 2,    [VERDICT_XPASS] = 3, [VERDICT_XFAIL] = 4,
		[VERDICT_ERROR] = 5, [VERDICT_TIMEOUT] = 6, [VERDICT_FAIL] = 7,
	};

	return result ? gravities[verdict_shown(result)] : 0;
}

static char *sink_label(const struct grid *grid, const json_t *route_or_result)
{
	const char *name = member_text(route_or_result, "sink");
	const json_t *sink = json_object_get(grid->devices, name);

	if (member_number(sink, "cpu", -1) >= 0)
		return xstrdup("each CPU's own TRBE");
	return device_label(name, member_text(sink, "id"));
}

static const json_t *result_in(const struct grid *grid, const json_t *cell)
{
	return json_is_integer(cell) ? json_array_get(grid->results, json_integer_value(cell)) : NULL;
}

static json_t *cell_at(const json_t *row, int cpu)
{
	autofree char *key = xasprintf("%d", cpu);

	return json_object_get(row, key);
}

/* A test that is of no route, such as SPE's or one of an unreachable sink, has a row for its case. */
static char *row_label(const struct grid *grid, const json_t *route_or_result, int cpu, bool is_route)
{
	autofree char *sink = sink_label(grid, route_or_result);

	if (is_route || cell_at(json_object_get(grid->rows, sink), cpu))
		return xstrdup(sink);
	return xasprintf("case %s", member_text(route_or_result, "case"));
}

static void enter(struct grid *grid, const json_t *route_or_result, json_int_t cpu, json_int_t number)
{
	autofree char *label = row_label(grid, route_or_result, (int)cpu, number == UNTESTED),
		      *key = xasprintf("%lld", cpu);

	if (cpu < 0 || cpu >= MAX_CPUS)
		return;
	cpus_add(&grid->cpus, (int)cpu);
	if (!json_object_get(grid->rows, label))
		json_object_set_new(grid->rows, label, json_object());

	json_t *row = json_object_get(grid->rows, label);

	if (number == UNTESTED ||
	    precedence(route_or_result) > precedence(result_in(grid, json_object_get(row, key))))
		json_object_set_new(row, key, json_integer(number));
}

static void put_cell(FILE *out, const struct grid *grid, const json_t *cell)
{
	const json_t *result = result_in(grid, cell);
	enum verdict verdict = verdict_shown(result);
	const char *stage = result_is_strict_failure(result) ? "" : member_text(result, "stage");

	if (!result) {
		fputs(cell ? "<td class=\"untested\" title=\"not tested\">·</td>" : "<td></td>", out);
		return;
	}
	markup(out, "<td class=\"%s\" title=\"%s: %s%s%s\">", verdict_name(verdict),
	       member_text(result, "name"), verdict_name(verdict), *stage ? " at " : "", stage);
	if (verdict_is_failure(verdict) || verdict == VERDICT_XFAIL)
		markup(out, "<a href=\"#result-%zu\">%s %s</a></td>", (size_t)json_integer_value(cell) + 1,
		       verdict_sign(verdict),
		       cpus_count(&grid->cpus) <= STAGES_SHOWN_UP_TO_CPUS ? stage : "");
	else
		markup(out, "%s</td>", verdict_sign(verdict));
}

static void put_band(FILE *out, const struct grid *grid, const int *cpus, size_t count)
{
	const char *label;
	json_t *row;

	fputs("<tbody><tr><th class=\"corner\">CPU</th>", out);
	for (size_t i = 0; i < count; i++)
		markup(out, "<th scope=\"col\">%d</th>", cpus[i]);
	fputs("</tr>\n", out);
	json_object_foreach(grid->rows, label, row) {
		bool reached = false;

		for (size_t i = 0; i < count; i++)
			reached |= cell_at(row, cpus[i]) != NULL;
		if (!reached)
			continue;
		markup(out, "<tr><th scope=\"row\">%s</th>", label);
		for (size_t i = 0; i < count; i++)
			put_cell(out, grid, cell_at(row, cpus[i]));
		fputs("</tr>\n", out);
	}
	fputs("</tbody>\n", out);
}

static void put_grid(FILE *out, const struct grid *grid)
{
	int band[BAND_CPUS];
	size_t count = 0;

	markup(out, "<h2>CPUs by sink</h2>\n<div class=\"wide\"><table class=\"grid%s\">\n",
	       cpus_count(&grid->cpus) <= STAGES_SHOWN_UP_TO_CPUS ? " roomy" : "");
	for (int cpu = cpus_next(&grid->cpus, -1); cpu >= 0;) {
		band[count++] = cpu;
		cpu = cpus_next(&grid->cpus, cpu);
		if (count == BAND_CPUS || cpu < 0) {
			put_band(out, grid, band, count);
			count = 0;
		}
	}
	fputs("</table></div>\n<p class=\"legend\">", out);
	for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
		markup(out, "<span>%s %s</span> ", verdict_sign(verdict), verdict_name(verdict));
	fputs("<span>· not tested</span> <span>blank: no route</span></p>\n", out);
}

static bool ends_the_line(const struct grid *grid, const json_t *route)
{
	return strcmp(member_text(json_object_get(grid->devices, member_text(route, "sink")), "class"),
		      "sink") == 0;
}

void html_grid(FILE *out, const json_t *run)
{
	const json_t *topology = json_object_get(run, "topology");
	json_auto_t *devices = index_by(json_object_get(topology, "devices"), "name"), *rows = json_object();
	struct grid grid = { .results = json_object_get(run, "results"), .devices = devices, .rows = rows };
	json_t *item;
	size_t i;

	/* Its boards have nothing in common but the numbers of their CPUs. */
	if (run_is_driver_check(run))
		return;
	/* Rows come in the order of entry, and the sinks that pass trace on belong above those that they
	 * feed. */
	for (int final = 0; final < 2; final++)
		json_array_foreach(json_object_get(topology, "routes"), i, item)
			if (!json_is_false(json_object_get(item, "recordable")) &&
			    final == ends_the_line(&grid, item))
				enter(&grid, item, member_number(item, "cpu", -1), UNTESTED);
	json_array_foreach(grid.results, i, item) {
		json_auto_t *cpus = result_cpus(item);

		for (size_t j = 0; j < json_array_size(cpus); j++)
			enter(&grid, item, json_integer_value(json_array_get(cpus, j)), (json_int_t)i);
	}
	if (json_object_size(rows))
		put_grid(out, &grid);
}
