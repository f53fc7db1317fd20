// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/diagnose/cpuless_probe.h"

#include <string.h>

#include "harness/check/messages.h"
#include "harness/decode/etm/etm.h"
#include "harness/machine/devices.h"
#include "harness/record/senders.h"
#include "harness/record/sysfs_mode.h"
#include "harness/source/stm/writer.h"

/* ns_exlevel_vinst has a bit for each exception level that is not to be traced. */
#define WITHOUT_ANY_LEVEL "0x7"
#define FEW_MESSAGES 8

/* perf cannot use a TPIU, so sysfs mode holds it. A source takes the first sink that is switched on. */
bool route_hold_open(const struct route *route, struct evidence *evidence)
{
	int refusal;

	if (route->cpu >= 0)
		return sysfs_make_plain(route->source, evidence) &&
		       device_set(route->source, "ns_exlevel_vinst", WITHOUT_ANY_LEVEL, evidence) &&
		       sysfs_hold_as_set(route, evidence) &&
		       device_set(route->sink, "enable_sink", "0", evidence);
	return !(refusal = route_open(route, evidence)) ||
	       evidence_error(evidence, "the drivers refused to enable %s: %s", route->source->label,
			      strerror(refusal));
}

/* What the sink has taken since it was last read: under that ID, or under any if it is zero. */
static uint64_t bytes_arrived(const struct device *sink, uint64_t id, struct evidence *evidence)
{
	uint64_t bytes[TRACE_IDS] = { 0 }, sum = 0;
	size_t size;
	autofree char *content = sysfs_read_sink(sink, 0, &size);

	if (!content)
		return evidence_error(evidence, "/dev/%s: %m", sink->name);
	etm_count_ids(&(struct fragment){ .bytes = (uint8_t *)content, .size = size, .formatted = true },
		      bytes);
	for (unsigned other = 1; other < FIRST_RESERVED_ID; other++)
		sum += !id || other == id ? bytes[other] : 0;
	return sum;
}

static bool hold_others(const struct probe *probe, struct evidence *evidence)
{
	bool held = true;

	vec_for(route, &probe->held)
		held = held && route_hold_open(*route, evidence);
	vec_for(route, &probe->beside)
		held = held && route_hold_open(*route, evidence);
	return held;
}

static bool has_namesake(const struct probe *probe)
{
	vec_for(route, &probe->beside)
		if (route_aggregator(*route) == route_aggregator(probe->route))
			return true;
	return false;
}

static bool tpdm_arrives(const struct probe *probe, struct evidence *evidence)
{
	const struct route *route = probe->route;

	if (!hold_others(probe, evidence) || !route_hold_open(route, evidence))
		return false;

	uint64_t id = device_optional_number(route->source, "traceid");

	sink_drain(route->sink);
	/* Another source's events of its own would pass for ours. */
	if (bytes_arrived(route->sink, id, evidence) && (has_namesake(probe) || (!id && probe->beside.count)))
		return evidence_error(evidence,
				      "data arrives unasked, and its source cannot be told by the trace ID");
	return tpdm_stimulate(route->source) == 0
		       ? bytes_arrived(route->sink, id, evidence)
		       : evidence_error(evidence, "its driver refused integration_test");
}

static bool stm_arrives(const struct test *test, const struct probe *probe, struct evidence *evidence)
{
	struct stm_writer writer;

	if (!stm_writer_prepare(&writer, test, evidence) || !hold_others(probe, evidence) ||
	    !device_set(test->sink, "enable_sink", "1", evidence))
		return false;
	stm_writer_open(&writer);
	stm_writer_write(&writer, FEW_MESSAGES);
	stm_writer_close(&writer);
	return writer.facts->refused
		       ? evidence_error(evidence, "the driver refused %s", writer.facts->refused)
		       : bytes_arrived(test->sink, writer.facts->trace_id, evidence);
}

bool cpuless_probe_run(const struct topology *topology, uint64_t seed, const struct probe *probe, int *result,
		       struct error *error)
{
	static const struct test_case discover = { .name = "discover", .facts = &stm_facts_table };
	const struct route *route = probe->route;
	struct test test = {
		.cpu = -1, .route = route, .sink = route->sink, .topology = topology, .seed = seed
	};

	*result = CANNOT_STIMULATE;
	if (route->source->kind != KIND_TPDM && route->source->kind != KIND_STM)
		return true;

	struct evidence *evidence = evidence_create(&discover);
	bool arrived = route->source->kind == KIND_TPDM ? tpdm_arrives(probe, evidence)
							: stm_arrives(&test, probe, evidence);

	sysfs_release(evidence);
	sink_drain(route->sink);
	/* An STM needs a protocol driver, which distributions leave out. */
	if (!evidence->skip)
		*result = arrived ? ITS_DATA_ARRIVED : NOTHING_ARRIVED;

	bool made = !evidence->error || error_set(error, "%s", evidence->error);

	evidence_free(evidence);
	return made;
}
