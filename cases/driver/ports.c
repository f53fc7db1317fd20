// SPDX-License-Identifier: GPL-2.0-or-later
/* A port left open does no harm to the next trace, but lets a source flood a sink that it was not meant for.
 */
#include "harness/harness.h"

#define FILTER_OPEN 0x00
#define FILTER_CLOSED 0xff
#define MOST_READINGS 4

/* The register's value at three moments. A replicator's two filters make one number, with this port's low. */
struct port {
	char *device;
	long long port;
	bool is_funnel;
	long long before, during, after;
};

struct ports {
	VEC(struct port) ports;
};

static const struct fact_table port_table = FACT_TABLE(
	struct port, FACT(struct port, device), FACT(struct port, port), FACT(struct port, is_funnel),
	FACT(struct port, before), FACT(struct port, during, .optional = true), FACT(struct port, after));
CASE_FACTS(struct ports, FACT_OF(FACT_LIST, struct ports, ports, .table = &port_table));

struct watch {
	const struct topology *topology;
	struct ports *found;
};

static bool applies(const struct test *test)
{
	return test->route->links.count;
}

/* Static funnels and replicators have no registers. */
static void find_programmable_ports(const struct route *route, struct ports *found)
{
	vec_for(link, &route->links) {
		if (device_has((*link)->from, "mgmt/idfilter0"))
			vec_push(&found->ports, (struct port){ .device = xstrdup((*link)->from->name),
							       .port = (*link)->out });
		if (device_has((*link)->to, "funnel_ctrl"))
			vec_push(&found->ports, (struct port){ .device = xstrdup((*link)->to->name),
							       .port = (*link)->in,
							       .is_funnel = true });
	}
}

static long long read_once(const struct topology *topology, const struct port *port)
{
	static const char *const filters[] = { "mgmt/idfilter0", "mgmt/idfilter1" };
	const struct device *device = topology_find(topology, port->device);

	if (port->is_funnel)
		return (long long)(device_number(device, "funnel_ctrl") & 0xff);
	return (long long)(device_number(device, filters[!port->port]) << 8 |
			   (device_number(device, filters[port->port != 0]) & 0xff));
}

/* A replicator may forget its filters between the reading of one and of the other, as its clock stops. */
static long long read_port(const struct topology *topology, const struct port *port)
{
	long long earlier = -1, value = read_once(topology, port);

	for (int readings = 1; !port->is_funnel && value != earlier && readings < MOST_READINGS; readings++) {
		earlier = value;
		value = read_once(topology, port);
	}
	return value;
}

static void read_during(void *context)
{
	const struct watch *watch = context;

	vec_for(port, &watch->found->ports)
		port->during = read_port(watch->topology, port);
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct ports *found = facts_of(evidence);
	struct trial trial = trial_for(test);

	find_programmable_ports(test->route, found);
	if (!found->ports.count)
		evidence_not_applicable(evidence, "no programmable link on the route");
	trial.binding = BIND_CPU;
	trial.filters_to_workload = true;
	trial.workload.bursts = 1;
	trial.after_burst = read_during;
	trial.context = &(struct watch){ test->topology, found };
	vec_for(port, &found->ports)
		port->before = read_port(test->topology, port);
	trial_run(&trial, evidence);
	vec_for(port, &found->ports)
		port->after = read_port(test->topology, port);
}

static void judge_port(const struct port *port, struct outcome *outcome)
{
	unsigned before = port->before, during = port->during, after = port->after,
		 number = (unsigned)port->port % 8;
	bool opened, closed, alone;

	if (port->is_funnel) {
		opened = during >> number & 1;
		closed = !(after >> number & 1);
		alone = !(during & ~before & ~(1U << number));
	} else {
		/* Some replicators forget both filters when their clock stops. */
		bool forgot = after == 0 && during >> 8 == FILTER_CLOSED;

		opened = (during & 0xff) == FILTER_OPEN;
		closed = (after & 0xff) == FILTER_CLOSED || forgot;
		alone = during >> 8 == FILTER_CLOSED || during >> 8 == before >> 8;
	}
	if (!opened || !closed || !alone)
		outcome_fail(outcome, STAGE_PORTS,
			     "%s port %u %s; its register read %#x before, %#x during and %#x after the run",
			     port->device, number,
			     !opened   ? "did not open"
			     : !closed ? "stayed open"
				       : "opened together with another",
			     before, during, after);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct ports *found = facts_of(evidence);
	struct recording recording;

	/* A port that did not open says more than the missing trace does. */
	if (recording_open(&recording, evidence, MAIN_TRIAL, outcome) && recording.capture &&
	    !start_was_refused(&recording))
		vec_for(port, &found->ports)
			judge_port(port, outcome);
	if (outcome_is_open(outcome))
		check_delivery(&recording, outcome);
	recording_close(&recording);
}

static const struct test_case ports = {
	.name = "ports",
	.purpose = "funnel and replicator ports are open during a run and closed after",
	.phase = PHASE_PERF,
	.over = &each_route,
	.applies = applies,
	.lacking = "no route has a link",
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(ports);
