// SPDX-License-Identifier: GPL-2.0-or-later
/* What is wrong with a graph. An error costs a CPU a route; whatever lies off those routes is at most a
 * warning. */
#include <string.h>

#include "paths/build.h"
#include "paths/findings.h"

enum mark {
	FED = 1,      /* by any source */
	TRACED = 2,   /* by a CPU */
	STRANDED = 4, /* by a CPU that has no recordable route */
	ENTERED = 8,  /* by the search for loops */
	LEFT = 16,
	HAS_INPUT = 32,
};

struct survey {
	struct topology *topology;
	const struct gap *gaps;
	uint8_t *marks;
	struct cpus traced, routed, with_trbe;
};

static void spread(uint8_t *marks, const struct device *device, enum mark mark)
{
	if (marks[device->index] & mark)
		return;
	marks[device->index] |= mark;
	vec_for(link, &device->outputs)
		if (link_carries_trace(link))
			spread(marks, link->to, mark);
}

static void take_survey(struct survey *survey)
{
	vec_for(route, &survey->topology->routes) {
		if (route->recordable)
			cpus_add(&survey->routed, route->cpu);
		if (route->sink->kind == KIND_TRBE)
			cpus_add(&survey->with_trbe, route->cpu);
	}
	vec_for(link, &survey->topology->links)
		survey->marks[link->to->index] |= HAS_INPUT;
	vec_for(entry, &survey->topology->devices) {
		const struct device *device = *entry;

		/* A device that we do not know, and that nothing feeds, may well be a source. */
		if (device->class == CLASS_SOURCE ||
		    (device->class == CLASS_UNKNOWN && !(survey->marks[device->index] & HAS_INPUT)))
			spread(survey->marks, device, FED);
		if (!device_is_tracer(device))
			continue;
		cpus_add(&survey->traced, device->cpu);
		spread(survey->marks, device, TRACED);
		if (!cpus_has(&survey->routed, device->cpu))
			spread(survey->marks, device, STRANDED);
	}
}

static void find_loops(struct survey *survey, const struct device *device)
{
	survey->marks[device->index] |= ENTERED;
	vec_for(link, &device->outputs) {
		uint8_t mark = survey->marks[link->to->index];

		if (link->to->class == CLASS_SOURCE)
			topology_report(survey->topology, SEVERITY_WARNING, FINDING_BACKWARD_LINK, device,
					"output %d of %s leads into the source %s", link->out, device->label,
					link->to->label);
		if (!(mark & ENTERED))
			find_loops(survey, link->to);
		else if (!(mark & LEFT))
			topology_report(survey->topology, mark & TRACED ? SEVERITY_ERROR : SEVERITY_WARNING,
					FINDING_CYCLE, device, "output %d of %s leads back to %s", link->out,
					device->label, link->to->label);
	}
	survey->marks[device->index] |= LEFT;
}

static bool is_unfed_sink(const struct survey *survey, const struct device *device)
{
	return device_is_sink(device) && !sink_refusal(device) && device->kind != KIND_TRBE &&
	       !(survey->marks[device->index] & FED);
}

static bool passes_trace_on(const struct survey *survey, const struct device *device)
{
	vec_for(link, &device->outputs)
		if (link_carries_trace(link))
			return true;
	return device_is_tracer(device) && cpus_has(&survey->with_trbe, device->cpu);
}

static void check_dead_end(const struct survey *survey, const struct device *device,
			   const struct device *unfed)
{
	struct gap gap = survey->gaps ? survey->gaps[device->index] : (struct gap){ 0 };
	uint8_t mark = survey->marks[device->index];

	if (device->class == CLASS_SINK || device->class == CLASS_HELPER || !(mark & FED) ||
	    passes_trace_on(survey, device))
		return;

	/* An ETF may well be the last device. Without firmware's word, only a sink that nothing feeds says
	 * otherwise. */
	bool beyond_etf = device->class == CLASS_LINKSINK && !gap.next;

	if (beyond_etf && (survey->gaps || !unfed))
		return;

	bool costly = (mark & STRANDED) || gap.loses_route || (!survey->gaps && (mark & TRACED));
	autofree char *sequel = gap.next ? xasprintf("firmware continues to %s", gap.next->firmware_node)
				: beyond_etf
					? xasprintf("it has no output, and nothing feeds %s", unfed->label)
					: xstrdup("it has no output");

	topology_report(survey->topology, costly ? SEVERITY_ERROR : SEVERITY_WARNING, FINDING_DEAD_END,
			device, "the chain ends at %s: %s", device->label, sequel);
}

static void check_devices(struct survey *survey)
{
	struct topology *topology = survey->topology;
	const struct device *unfed = NULL;

	vec_for(device, &topology->devices)
		if ((*device)->class == CLASS_SINK && is_unfed_sink(survey, *device))
			unfed = *device;
	vec_for(entry, &topology->devices) {
		const struct device *device = *entry;

		if (!(survey->marks[device->index] & ENTERED))
			find_loops(survey, device);
		check_dead_end(survey, device, unfed);
		if (is_unfed_sink(survey, device) && cpus_count(&survey->traced))
			topology_report(topology, SEVERITY_WARNING, FINDING_UNFED_SINK, device,
					"no source reaches %s", device->label);
		if (!device->offered && device->kind >= KIND_ETF && device->kind <= KIND_TRBE)
			topology_report(topology, SEVERITY_ERROR, FINDING_SINK_NOT_OFFERED, device,
					"%s is missing from cs_etm/sinks", device->label)
				->absence = ABSENT_FROM_ROUTES;
		if (device->class == CLASS_UNKNOWN)
			topology_report(topology, SEVERITY_NOTE, FINDING_UNKNOWN_DEVICE, device,
					"%s is of an unknown type", device->label);
	}
}

static void check_cpus(const struct survey *survey, bool has_sink)
{
	struct topology *topology = survey->topology;

	for (int cpu = -1; (cpu = cpus_next(&topology->present, cpu)) >= 0;) {
		if (!cpus_has(&topology->online, cpu))
			topology_report(topology, SEVERITY_NOTE, FINDING_CPU_OFFLINE, NULL,
					"CPU %d is offline", cpu)
				->cpu = cpu;
		else if (!cpus_has(&survey->traced, cpu))
			topology_report(topology, SEVERITY_WARNING, FINDING_CPU_WITHOUT_SOURCE, NULL,
					"CPU %d has no tracer", cpu)
				->cpu = cpu;
	}
	vec_for(entry, &topology->devices) {
		const struct device *device = *entry;

		if (has_sink && device_is_tracer(device) && !cpus_has(&survey->routed, device->cpu))
			topology_report(topology, SEVERITY_ERROR, FINDING_CPU_WITHOUT_SINK, device,
					"CPU %d reaches no sink that perf can record into", device->cpu);
		if (device->kind == KIND_ETE && cpus_has(&topology->online, device->cpu) &&
		    !cpus_has(&survey->with_trbe, device->cpu) && !topology->firmware_only)
			topology_report(topology, SEVERITY_WARNING, FINDING_NO_TRBE, device,
					"CPU %d has an ETE and no TRBE", device->cpu);
	}
}

static void check_routes(const struct survey *survey)
{
	struct topology *topology = survey->topology;
	struct {
		int cpus, last_cpu;
		bool twice;
	} *sinks = xcalloc(topology->devices.count, sizeof(*sinks));
	int routed = cpus_count(&survey->routed), widest = cpus_count(&survey->with_trbe);

	vec_for(route, &topology->routes) {
		__auto_type sink = &sinks[route->sink->index];

		if (route->recordable && ++sink->cpus > widest)
			widest = sink->cpus;
		if (sink->last_cpu == route->cpu + 1 && !sink->twice && !sink_refusal(route->sink)) {
			sink->twice = true;
			topology_report(topology, SEVERITY_NOTE, FINDING_SECOND_ROUTE, route->sink,
					"there is more than one way to %s, and only one can be tested",
					route->sink->label);
		}
		sink->last_cpu = route->cpu + 1;
	}
	if (widest < routed)
		topology_report(topology, SEVERITY_WARNING, FINDING_NO_COMMON_SINK, NULL,
				"no sink serves every CPU: the widest serves %d of %d", widest, routed);
	free(sinks);
}

/* A source's routes follow one another. */
static void check_trace_ids(struct topology *topology)
{
	const struct device *reported = NULL;

	vec_for(route, &topology->cpuless_routes) {
		if (route->source == reported || !route_lacks_trace_id(route))
			continue;
		reported = route->source;
		topology_report(topology, SEVERITY_ERROR, FINDING_NO_TRACE_ID, reported,
				"%s has no TPDA or TNOC on its way to %s, so the kernel cannot enable it",
				reported->label, route->sink->label);
	}
}

void topology_examine_graph(struct topology *topology, const struct gap *gaps)
{
	autofree uint8_t *marks = xcalloc(topology->devices.count, 1);
	struct survey survey = { .topology = topology, .gaps = gaps, .marks = marks };
	bool has_sink = false;

	if (topology_needs_no_coresight(topology) && (topology->has_pmu || topology->firmware_only)) {
		topology_report(topology, SEVERITY_WARNING, FINDING_NO_SOURCES, NULL,
				"%sthe machine shows no CoreSight device",
				topology->has_pmu ? "the cs_etm PMU is loaded, but " : "");
		return;
	}
	if (!topology->has_pmu && !topology->firmware_only) {
		bool has_other = topology->spe.count || topology->ptt.count;

		topology_report(topology, has_other ? SEVERITY_WARNING : SEVERITY_ERROR, FINDING_NO_PMU, NULL,
				"the kernel has no cs_etm PMU");
		if (!topology->devices.count)
			return;
	}
	take_survey(&survey);
	vec_for(device, &topology->devices)
		has_sink |= device_is_sink(*device) && !sink_refusal(*device);
	if (!cpus_count(&survey.traced))
		topology_report(topology, SEVERITY_ERROR, FINDING_NO_SOURCES, NULL, "no CPU has a tracer");
	if (!has_sink)
		topology_report(topology, SEVERITY_ERROR, FINDING_NO_SINKS, NULL,
				"there is no sink that perf can record into");
	/* With the links unknown, every device would look like a dead end. */
	if (!gaps && topology_has_finding(topology, FINDING_NO_CONNECTIONS))
		return;
	check_devices(&survey);
	if (cpus_count(&survey.traced))
		check_cpus(&survey, has_sink);
	check_routes(&survey);
	check_trace_ids(topology);
}
