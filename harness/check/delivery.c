// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/delivery.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>

#include "base/text.h"
#include "harness/check/refusal.h"
#include "harness/isa/tracer.h"

#define LAST_SOURCE_ID 0x6f
/* What the FIFOs of a trace unit and of the links behind it may still hold when their session has ended. */
#define MOST_LEFTOVER_BYTES 256

static const struct route_facts *first_route(const struct recording *recording)
{
	return recording->facts->routes.items;
}

bool fragment_reports_loss(const struct fragment *fragment)
{
	return fragment->flags & (PERF_AUX_FLAG_TRUNCATED | PERF_AUX_FLAG_PARTIAL | PERF_AUX_FLAG_COLLISION);
}

bool start_was_refused(const struct recording *recording)
{
	vec_for(fragment, &recording->capture->fragments)
		if (fragment->flags & PERF_AUX_FLAG_TRUNCATED)
			return recording_bytes(recording) == 0;
	return false;
}

/* An empty TRUNCATED record also comes when the AUX buffer has no room, and is then an ordinary loss. */
static bool a_burst_was_refused(const struct recording *recording)
{
	const struct trial_facts *facts = recording->facts;
	long long peak = facts->aux_peak;
	bool refused = false, raw = false;

	vec_for(fragment, &recording->capture->fragments) {
		refused |= !fragment->size && fragment->flags & PERF_AUX_FLAG_TRUNCATED;
		raw |= fragment->size && !fragment->formatted;
	}
	/* Where the evidence does not say, take the most that it can have been. A TRBE skips parts of its
	 * buffer. */
	if (!peak)
		peak = raw ? facts->aux_size : facts->bytes;
	return refused && peak < facts->aux_size / 2;
}

static bool check_start(const struct recording *recording, struct outcome *outcome)
{
	const char *user = recording->facts->sysfs_user;

	/* An ETF that sysfs mode holds further up swallows the trace, and the start reports nothing. */
	if (user)
		return outcome_error(
			outcome, STAGE_START,
			"busy: sysfs mode holds a part of the route; write 0 to the enable_source of %s",
			user);
	if (start_was_refused(recording))
		return outcome_fail(
			outcome, STAGE_START,
			"the driver could not start the route, which it shows as an empty TRUNCATED "
			"record: a device on it refused to enable or is still claimed, by a debugger, "
			"another perf session or an earlier failure");
	return !a_burst_was_refused(recording) ||
	       outcome_fail(outcome, STAGE_START,
			    "the driver started the route for some bursts and not for others, which it shows "
			    "as an "
			    "empty TRUNCATED record while the AUX buffer had room");
}

static bool check_sink(const struct recording *recording, struct outcome *outcome)
{
	bool named = recording->facts->sink_named;

	vec_for(route, &recording->facts->routes) {
		const char *wanted = route->sink, *used = route->sink_used;

		if (!used)
			outcome_unchecked_as(outcome, SKIP_UNMET_NEED, STAGE_SINK);
		else if (strcmp(wanted, used) != 0)
			return outcome_fail(outcome, STAGE_SINK, "expected %s, %s, and the kernel used %s",
					    wanted, named ? "which we named" : "the documented default",
					    used);
	}
	return true;
}

/* Trace under a reserved ID is dropped or misread, so nothing more can be learnt from it. */
static bool check_fixed_ids(const struct recording *recording, struct outcome *outcome)
{
	/* A TRBE stores no ID. */
	if (text_starts_with(first_route(recording)->sink, "trbe"))
		return true;
	for (size_t i = 0; i < recording->facts->routes.count; i++) {
		int cpu = recording_cpu(recording, i),
		    id = recording_tracer(recording, cpu)->trace_id % TRACE_IDS;

		if (id == FIXED_TRACE_ID(cpu) && (!id || id > LAST_SOURCE_ID))
			return outcome_saw(
				outcome, (struct symptom){ .kind = SYMPTOM_RESERVED_FIXED_ID }, STAGE_ID,
				"CPU %d got the reserved trace ID %#x: before Linux 6.3 the ID is 0x10 plus "
				"twice the CPU's number, which is valid for the first %d CPUs",
				cpu, id, CPUS_WITH_FIXED_TRACE_IDS);
	}
	return true;
}

static bool check_data(const struct recording *recording, struct outcome *outcome)
{
	return recording_bytes(recording) ||
	       outcome_fail(outcome, STAGE_DATA, "the route started, but no byte from %s arrived in %s",
			    first_route(recording)->source, first_route(recording)->sink);
}

static bool fail_on_id(const struct recording *recording, size_t route, const uint64_t bytes[TRACE_IDS],
		       int stranger, struct outcome *outcome)
{
	int cpu = recording_cpu(recording, route),
	    id = recording_tracer(recording, cpu)->trace_id % TRACE_IDS;

	if (stranger)
		return outcome_fail(outcome, STAGE_ID,
				    "expected trace ID %#x of CPU %d and no other source's; seen %" PRIu64
				    " bytes under it and %" PRIu64 " under ID %#x",
				    id, cpu, bytes[id], bytes[stranger], stranger);
	return outcome_fail(outcome, STAGE_DATA,
			    "%s holds %" PRIu64 " bytes, but none is trace from CPU %d (ID %#x)",
			    first_route(recording)->sink, recording_bytes(recording), cpu, id);
}

static bool is_stranger(int id, const int owners[TRACE_IDS])
{
	return id >= 1 && id <= LAST_SOURCE_ID && !owners[id];
}

/*
 * A session's last bytes can stay on the trace bus, and then reach the sink ahead of the next session's first
 * A-sync. Adds those to `leftovers`, and returns their sum.
 */
static uint64_t count_leftovers(const struct recording *recording, const int owners[TRACE_IDS],
				uint64_t leftovers[TRACE_IDS])
{
	bool expected[TRACE_IDS];
	uint64_t total = 0;

	for (int id = 0; id < TRACE_IDS; id++)
		expected[id] = owners[id];
	vec_for(fragment, &recording->capture->fragments) {
		uint64_t early[TRACE_IDS] = { 0 }, sum = 0;

		/* In a sink that wrapped, the session's start is overwritten. */
		if (fragment_reports_loss(fragment))
			continue;
		etm_count_ids_before_sync(fragment, expected, early);
		for (int id = 0; id < TRACE_IDS; id++)
			sum += is_stranger(id, owners) ? early[id] : 0;
		for (int id = 0; sum <= MOST_LEFTOVER_BYTES && id < TRACE_IDS; id++)
			leftovers[id] += is_stranger(id, owners) ? early[id] : 0;
		total += sum <= MOST_LEFTOVER_BYTES ? sum : 0;
	}
	return total;
}

static bool check_ids(const struct recording *recording, struct outcome *outcome)
{
	uint64_t bytes[TRACE_IDS] = { 0 }, leftovers[TRACE_IDS] = { 0 };
	int owners[TRACE_IDS] = { 0 }, stranger = 0;
	size_t routes = recording->facts->routes.count, first_silent = routes;
	struct cpus silent = { 0 };
	bool wrapped = false;

	vec_for(fragment, &recording->capture->fragments) {
		/* Raw trace carries no ID, and can only be its CPU's. */
		if (fragment->size && !fragment->formatted)
			return true;
		etm_count_ids(fragment, bytes);
		wrapped |= fragment->size && fragment_reports_loss(fragment);
	}
	for (size_t i = 0; i < routes; i++) {
		int cpu = recording_cpu(recording, i),
		    id = recording_tracer(recording, cpu)->trace_id % TRACE_IDS;

		if (id < 1 || id > LAST_SOURCE_ID)
			return outcome_fail(outcome, STAGE_ID, "CPU %d got the reserved trace ID %#x", cpu,
					    id);
		if (owners[id])
			return outcome_fail(outcome, STAGE_ID, "CPUs %d and %d both got trace ID %#x",
					    owners[id] - 1, cpu, id);
		owners[id] = cpu + 1;
		/* In a sink that wrapped, one CPU's trace may have overwritten all of another's. */
		if (bytes[id] || (wrapped && routes > 1))
			continue;
		cpus_add(&silent, cpu);
		first_silent = first_silent < i ? first_silent : i;
	}

	int other_id = (int)(recording->facts->other_trace_id & (TRACE_IDS - 1));

	if (other_id && owners[other_id])
		return outcome_fail(outcome, STAGE_ID,
				    "CPU %d and the sink's other source both got trace ID %#x",
				    owners[other_id] - 1, other_id);
	if (other_id)
		owners[other_id] = -1;

	uint64_t left_over = first_silent == routes ? count_leftovers(recording, owners, leftovers) : 0;

	for (int id = 0; id < TRACE_IDS; id++)
		if (is_stranger(id, owners) && bytes[id] > leftovers[id] &&
		    (!stranger || bytes[id] > bytes[stranger]))
			stranger = id;
	if (!stranger && left_over)
		outcome_detail(outcome,
			       "%" PRIu64 " byte%s of an earlier session, left over under another trace ID, "
			       "came before the trace in %s",
			       left_over, left_over == 1 ? "" : "s", recording->facts->file);
	if (!stranger && first_silent == routes)
		return true;
	fail_on_id(recording, first_silent % routes, bytes, stranger, outcome);
	if (routes > 1)
		outcome->failing_cpus = silent;
	return false;
}

bool check_delivery(const struct recording *recording, struct outcome *outcome)
{
	struct asked asked = { first_route(recording)->source, first_route(recording)->sink,
			       recording->whole_cpu };

	return check_acceptance(recording->facts->refusal, &asked, outcome) &&
	       check_start(recording, outcome) && check_sink(recording, outcome) &&
	       check_fixed_ids(recording, outcome) && check_data(recording, outcome) &&
	       check_ids(recording, outcome);
}
