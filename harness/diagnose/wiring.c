// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/diagnose/wiring.h"

#include <stdarg.h>

#define FUNNEL_INPUTS 0xffU
#define TPDA_INPUTS 0xffffffffU
#define REPLICATOR_OUTPUTS 0x3U
#define CONFIRMATIONS 2

/* One end of a link, at a device that can close it. Sets of ports are bit masks. */
struct gate {
	const struct link *link;
	bool is_output;
	unsigned possible; /* where it may really be; none for an end that is always open */
};

struct survey {
	const struct topology *topology;
	const struct prober *prober;
	struct gate *gates;     /* two for each link */
	int real_cpu[MAX_CPUS]; /* of each described CPU's tracer, or -1 */
	struct cpus unclaimed;
	bool is_erratic;
	struct wiring wiring;
};

/* A gate on the route under study. */
struct hop {
	struct gate *gate;
	unsigned wanted, opened; /* in the next probe, and in the last */
	unsigned opened_at_first;
};

struct study {
	struct survey *survey;
	const struct route *route;
	VEC(struct hop) hops; /* from the sink backwards */
	bool has_verdict;     /* that the route is unresolved, or silent */
	bool is_silent;
};

static unsigned bit_of(int port)
{
	return port >= 0 && port < 32 ? 1U << port : 0;
}

static bool is_one_port(unsigned ports)
{
	return __builtin_popcount(ports) == 1;
}

static const struct device *holder_of(const struct gate *gate)
{
	return gate->is_output ? gate->link->from : gate->link->to;
}

static int described_port(const struct gate *gate)
{
	return gate->is_output ? gate->link->out : gate->link->in;
}

/* The port that a route has at the gate's device, on the gate's side. */
static unsigned port_used(const struct route *route, const struct gate *gate)
{
	vec_for(link, &route->links)
		if ((gate->is_output ? (*link)->from : (*link)->to) == holder_of(gate))
			return bit_of(gate->is_output ? (*link)->out : (*link)->in);
	return 0;
}

/* A port has one link, so where this one is found no other can be. */
static void narrow(struct survey *survey, struct gate *gate, unsigned ports)
{
	if (!(gate->possible & ~ports) || !(gate->possible & ports))
		return;
	gate->possible &= ports;
	for (size_t i = 0; is_one_port(gate->possible) && i < 2 * survey->topology->links.count; i++) {
		struct gate *other = &survey->gates[i];

		if (other != gate && other->is_output == gate->is_output &&
		    holder_of(other) == holder_of(gate))
			narrow(survey, other, ~gate->possible);
	}
}

PRINTF(2) static bool give_up(struct study *study, const char *format, ...)
{
	char message[2048];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	if (!study->has_verdict)
		vec_push(&study->survey->wiring.unresolved,
			 (struct unresolved){ study->route->source, xstrdup(message) });
	study->has_verdict = true;
	return false;
}

static size_t links_in_common(const struct route *one, const struct route *other)
{
	size_t count = 0;

	vec_for(link, &one->links)
		vec_for(twin, &other->links)
			count += *link == *twin;
	return count;
}

/* Whether the route could hold the port open. Its source must not be in use in this probe. */
static bool can_open(const struct study *study, const struct route *route, const struct gate *gate,
		     unsigned port, const bool *busy)
{
	bool same_sink = route->sink == study->route->sink;
	bool serves = gate->is_output ? !same_sink && (route->recordable || route->sink->kind == KIND_TPIU)
				      : same_sink && route->recordable;

	return serves && !busy[route->source->index] && port_used(route, gate) == port &&
	       (route->cpu < 0 || cpus_has(&study->survey->prober->usable, route->cpu));
}

static const struct route *closer_of(const struct study *study, const struct route *best,
				     const struct route *route)
{
	return !best || links_in_common(route, study->route) > links_in_common(best, study->route) ? route
												   : best;
}

/*
 * The more that a route shares with ours, the fewer other ports it opens. A CPU's route is followed with
 * perf, which cannot share its sink with the sysfs session that any other source needs.
 */
static const struct route *find_opener(const struct study *study, const struct gate *gate, unsigned port,
				       const bool *busy)
{
	const struct route *best = NULL;

	vec_for(route, &study->survey->topology->routes)
		if (can_open(study, route, gate, port, busy))
			best = closer_of(study, best, route);
	vec_for(route, &study->survey->topology->cpuless_routes)
		if (study->route->cpu < 0 && route->recordable && can_open(study, route, gate, port, busy))
			best = closer_of(study, best, route);
	return best;
}

static void note_opened(struct study *study, const struct route *route, bool *busy)
{
	busy[route->source->index] = true;
	vec_for(hop, &study->hops)
		hop->opened |= port_used(route, hop->gate);
}

/* Opens the wanted ports as far as there are routes for that. False if no trace could arrive even so. */
static bool arrange(struct study *study, struct probe *probe)
{
	autofree bool *busy = xcalloc(study->survey->topology->devices.count, sizeof(*busy));
	bool may_arrive = true;

	vec_for(hop, &study->hops)
		hop->opened = 0;
	note_opened(study, study->route, busy);
	for (int outputs = 1; outputs >= 0; outputs--) {
		vec_for(hop, &study->hops) {
			for (unsigned port = 1;
			     hop->gate->is_output == outputs && port && port <= hop->wanted; port <<= 1) {
				const struct route *opener =
					port & hop->wanted & ~hop->opened
						? find_opener(study, hop->gate, port, busy)
						: NULL;

				if (!opener)
					continue;
				vec_push(outputs ? &probe->held : &probe->beside, opener);
				note_opened(study, opener, busy);
			}
		}
	}
	vec_for(hop, &study->hops)
		may_arrive &= (hop->gate->possible & hop->opened) != 0;
	return may_arrive;
}

/* What the prober gives. */
static int run_probe(struct study *study, const struct cpus *suspects)
{
	const struct route *route = study->route;
	const struct prober *prober = study->survey->prober;
	struct probe probe = { .route = route, .suspects = *suspects };
	int cpu = NOTHING_ARRIVED;
	struct error error;

	if (!study->has_verdict && arrange(study, &probe)) {
		study->survey->wiring.probes++;
		if (!prober->run(prober->context, &probe, &cpu, &error))
			give_up(study, "csroute could not record from %s into %s: %s", route->source->label,
				route->sink->label, error.text);
	}
	vec_free(&probe.beside);
	vec_free(&probe.held);
	if (cpu == CANNOT_STIMULATE) {
		study->survey->wiring.probes--;
		study->has_verdict = study->is_silent = true;
	}
	return study->has_verdict ? NOTHING_ARRIVED : cpu;
}

/* Whether the tracer's exact trace arrives. Learns whose it is. */
static bool path_arrives(struct study *study, bool from_any_cpu)
{
	struct survey *survey = study->survey;
	const struct route *route = study->route;
	int *real_cpu = &survey->real_cpu[route->cpu];
	struct cpus suspects = { 0 };

	if (from_any_cpu && *real_cpu < 0)
		suspects = survey->unclaimed;
	else
		cpus_add(&suspects, *real_cpu < 0 ? route->cpu : *real_cpu);

	int cpu = run_probe(study, &suspects);

	if (cpu == NOTHING_ARRIVED)
		return false;
	if (*real_cpu < 0 ? !cpus_has(&survey->unclaimed, cpu) : cpu != *real_cpu)
		return give_up(study,
			       "trace from %s arrives in %s, but it is not the path that ran. That is a "
			       "fault and no "
			       "miswiring; 'csroute run' names the part to suspect",
			       route->source->label, route->sink->label);
	*real_cpu = cpu;
	cpus_remove(&survey->unclaimed, cpu);
	return true;
}

/* Whether the source's trace arrives with the wanted ports open. Learns all that its arrival proves. */
static bool arrives(struct study *study, bool from_any_cpu)
{
	if (study->route->cpu >= 0 ? !path_arrives(study, from_any_cpu)
				   : run_probe(study, &(struct cpus){ 0 }) != ITS_DATA_ARRIVED)
		return false;
	vec_for(hop, &study->hops)
		narrow(study->survey, hop->gate, hop->opened);
	return true;
}

static void want(struct study *study, bool every_possible_port)
{
	vec_for(hop, &study->hops)
		hop->wanted =
			every_possible_port || is_one_port(hop->gate->possible) ? hop->gate->possible : 0;
}

static bool arrives_without(struct study *study, struct hop *hop, unsigned port)
{
	want(study, true);
	hop->wanted &= ~port;
	return arrives(study, false);
}

static void report_erratic(struct study *study)
{
	study->survey->is_erratic |= !study->has_verdict;
	give_up(study,
		"trace from %s to %s comes and goes with the same ports open, which no miswiring explains. "
		"Missing trace then proves nothing, so no port is corrected",
		study->route->source->label, study->route->sink->label);
}

/* Trace that fails to come proves something only if that happens again, with trace in between. */
static void try_closing(struct study *study, struct hop *hop, unsigned port)
{
	if (arrives_without(study, hop, port))
		return;
	for (int round = 0; round < CONFIRMATIONS; round++)
		if (!arrives_without(study, hop, 0) || arrives_without(study, hop, port) ||
		    study->has_verdict)
			return report_erratic(study);
	vec_for(other, &study->hops)
		if (other != hop && other->gate->possible & ~other->opened)
			return;
	narrow(study->survey, hop->gate, ~hop->opened);
}

/* As in "funnel1 ports 4-7; replicator0 output 0", for the caller to free. */
static char *list_ports(const struct study *study, bool tried)
{
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	const char *separator = "";

	vec_for(hop, &study->hops) {
		unsigned ports = tried ? hop->opened : hop->gate->possible & ~hop->opened;
		autofree char *numbers = cpus_format(&(struct cpus){ { ports } });

		if (!ports)
			continue;
		fprintf(out, "%s%s %s%s %s", separator, holder_of(hop->gate)->name,
			hop->gate->is_output ? "output" : "port", is_one_port(ports) ? "" : "s", numbers);
		separator = "; ";
	}
	fclose(out);
	return text;
}

static void report_silence(struct study *study)
{
	for (int round = 0; round < CONFIRMATIONS; round++)
		if (arrives(study, true))
			return report_erratic(study);

	autofree char *tried = list_ports(study, true), *left = list_ports(study, false);

	give_up(study, "no trace from %s arrives in %s%s%s. %s%s", study->route->source->label,
		study->route->sink->label, *tried ? ", with these open: " : "", tried,
		*left && study->route->cpu < 0
			? "Either a part is broken, or the way lies through one that no route can open: "
		: *left ? "Either a part is broken, or the way lies through one that no CPU's route can "
			  "open: "
			: "No port is left to try, so a part is broken or the links are not those described",
		left);
}

static void follow(struct study *study)
{
	const struct route *route = study->route;
	bool knew_cpu = route->cpu < 0 || study->survey->real_cpu[route->cpu] >= 0;

	want(study, false);
	if (arrives(study, false))
		return;
	vec_for(hop, &study->hops)
		hop->opened_at_first = hop->opened;
	want(study, true);
	if (!arrives(study, true))
		return report_silence(study);
	want(study, false);

	bool is_explained = !knew_cpu && study->survey->real_cpu[route->cpu] != route->cpu;

	if (is_explained && arrives(study, false))
		return;
	vec_for(hop, &study->hops)
		for (unsigned port = 1; port; port <<= 1)
			if (port & hop->gate->possible & ~bit_of(described_port(hop->gate)) &&
			    !is_one_port(hop->gate->possible))
				try_closing(study, hop, port);
	vec_for(hop, &study->hops) {
		is_explained |= !(hop->gate->possible & hop->opened_at_first);
		if (!is_one_port(hop->gate->possible))
			give_up(study,
				"trace from %s arrives in %s, but too few %s are free to tell by which "
				"port of %s",
				route->source->label, route->sink->label, route->cpu < 0 ? "sources" : "CPUs",
				holder_of(hop->gate)->label);
	}
	if (!is_explained)
		report_erratic(study);
}

static void study_route(struct survey *survey, const struct route *route)
{
	struct study study = { .survey = survey, .route = route };

	for (size_t i = route->links.count; i > 0; i--) {
		struct gate *ends =
			&survey->gates[2 * (route->links.items[i - 1] - survey->topology->links.items)];

		for (int end = 0; end < 2; end++)
			if (ends[end].possible)
				vec_push(&study.hops, (struct hop){ .gate = &ends[end] });
	}
	if (route->cpu < 0 || cpus_has(&survey->prober->usable, route->cpu))
		follow(&study);
	else
		give_up(&study,
			"CPU %d is offline or outside csroute's cpuset, so the way from %s to %s was not "
			"followed",
			route->cpu, route->source->label, route->sink->label);
	*(study.is_silent ? &survey->wiring.silent_routes : &survey->wiring.routes) += 1;
	vec_free(&study.hops);
}

static struct gate gate_at(const struct prober *prober, const struct link *link, bool is_output)
{
	const struct device *device = is_output ? link->from : link->to;

	if (!is_output && device->kind == KIND_TPDA)
		return (struct gate){ link, is_output, TPDA_INPUTS };

	bool switches = device->kind == (is_output ? KIND_REPLICATOR : KIND_FUNNEL) &&
			prober->switches_ports(prober->context, device);

	return (struct gate){ link, is_output,
			      !switches   ? 0
			      : is_output ? REPLICATOR_OUTPUTS
					  : FUNNEL_INPUTS };
}

static void collect_corrections(struct survey *survey)
{
	correction_list *corrections = &survey->wiring.corrections;

	vec_for(entry, &survey->topology->devices) {
		const struct device *device = *entry;
		int found = device->class == CLASS_SOURCE && device->cpu >= 0 ? survey->real_cpu[device->cpu]
									      : -1;

		if (found >= 0 && found != device->cpu)
			vec_push(corrections,
				 (struct correction){ CORRECT_CPU, device, NULL, device->cpu, found });
	}
	for (size_t i = 0; !survey->is_erratic && i < 2 * survey->topology->links.count; i++) {
		const struct gate *gate = &survey->gates[i];

		if (is_one_port(gate->possible) && gate->possible != bit_of(described_port(gate)))
			vec_push(corrections,
				 (struct correction){ gate->is_output ? CORRECT_OUTPUT : CORRECT_PORT,
						      gate->is_output ? gate->link->to : gate->link->from,
						      gate->link, described_port(gate),
						      __builtin_ctz(gate->possible) });
	}
}

struct wiring wiring_discover(const struct topology *topology, const struct prober *prober)
{
	autofree struct gate *gates = xcalloc(2 * topology->links.count, sizeof(*gates));
	struct survey survey = {
		.topology = topology, .prober = prober, .gates = gates, .unclaimed = prober->usable
	};

	for (size_t i = 0; i < 2 * topology->links.count; i++)
		gates[i] = gate_at(prober, &topology->links.items[i / 2], i % 2);
	for (int cpu = 0; cpu < MAX_CPUS; cpu++)
		survey.real_cpu[cpu] = -1;
	vec_for(route, &topology->routes)
		if (route->recordable)
			study_route(&survey, route);
	vec_for(route, &topology->cpuless_routes)
		if (route->recordable)
			study_route(&survey, route);
	collect_corrections(&survey);
	return survey.wiring;
}

void wiring_free(struct wiring *wiring)
{
	vec_for(unresolved, &wiring->unresolved)
		free(unresolved->message);
	vec_free(&wiring->unresolved);
	vec_free(&wiring->corrections);
}
