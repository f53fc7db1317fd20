// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/test/known_bug_amounts.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"

/* A sink's struct coresight_device, its map of trace IDs, its name, and the driver core's private part. */
#define OBJECTS_OF_A_DEVICE 4

/* Zero unless both answers are numbers. */
static long long rise(const struct observation *answer)
{
	uint64_t expected, seen;

	if (!text_to_number(answer->expected, &expected) || !text_to_number(answer->seen, &seen))
		return 0;
	return (long long)(seen - expected);
}

static bool rose_by_at_most(const struct observation *answer, long long most)
{
	return rise(answer) > 0 && rise(answer) <= most;
}

static bool is_about(const struct observation *answer, enum device_kind kind)
{
	vec_for(device, &answer->key.devices)
		if (device->kind == kind)
			return true;
	return false;
}

/*
 * A path is built from the sink back, and the test fails each node's allocation once. So the source is left
 * grabbed once, the next device twice, and so on.
 */
bool fits_grabbed_devices(const struct observation *answer, const observation_list *all)
{
	long long grabs = 0;

	vec_for(device, &answer->key.devices)
		grabs += device->place;
	return rose_by_at_most(answer, grabs);
}

/*
 * A device that stays powered holds each of its clocks once, however often it was grabbed. The AMBA bus and
 * the driver may each hold the bus clock.
 */
bool fits_clocks_of_route(const struct observation *answer, const observation_list *all)
{
	long long holders = 0;

	vec_for(device, &answer->key.devices)
		if (device->place)
			holders += strcmp(device->clock ?: "", "apb_pclk") == 0 ? 2 : 1;
	return rose_by_at_most(answer, holders);
}

/* Each failure loses the nodes of the devices that are nearer to the sink. */
bool fits_lost_nodes(const struct observation *answer, const observation_list *all)
{
	long long nodes = 0;

	vec_for(device, &answer->key.devices)
		if (device->place && device->kind != KIND_CTI && device->kind != KIND_CATU)
			nodes += device->place - 1;
	return rose_by_at_most(answer, nodes);
}

/* A buffer is several objects, and which depends on how the ETR addresses it. */
bool fits_etr_buffer(const struct observation *answer, const observation_list *all)
{
	const char *function = answer->key.subject ?: "";

	return text_starts_with(function, "tmc_") || text_starts_with(function, "catu_");
}

static bool keeps_clock(const struct observed_device *device)
{
	static const char *const modules[] = { "coresight_funnel", "coresight_replicator", "coresight_tpiu",
					       "coresight_stm" };

	for (size_t i = 0; i < ARRAY_SIZE(modules); i++)
		if (strcmp(device->module ?: "", modules[i]) == 0)
			return true;
	return strcmp(device->module ?: "", "coresight_etb10") == 0 &&
	       strcmp(device->clock ?: "", "atclk") == 0;
}

/* Each such device keeps each of its clocks once. */
bool fits_clocks_left_on(const struct observation *answer, const observation_list *all)
{
	long long left_on = 0;

	vec_for(device, &answer->key.devices)
		left_on += device->reloaded && keeps_clock(device);
	return rose_by_at_most(answer, left_on);
}

static long long objects_of_sinks(const struct observation *answer, bool only_reloaded)
{
	long long sinks = 0;

	vec_for(device, &answer->key.devices)
		sinks += (device->reloaded || !only_reloaded) &&
			 (device->kind == KIND_ETF || device->kind == KIND_ETB || device->kind == KIND_ETR ||
			  device->kind == KIND_SMB || device->kind == KIND_TRBE);
	return sinks * OBJECTS_OF_A_DEVICE;
}

/* A stale pointer can hide a whole sink from kmemleak until the test of a later module, or one of its
 * objects. */
static long long stragglers(const struct observation *answer)
{
	return objects_of_sinks(answer, false) ? 1 : 0;
}

bool fits_unloaded_sinks(const struct observation *answer, const observation_list *all)
{
	return rose_by_at_most(answer, objects_of_sinks(answer, rise(answer) % OBJECTS_OF_A_DEVICE) +
					       stragglers(answer));
}

/* A driver keeps one list for each prefix of its devices' names. Those named by their CPU are on none. */
static long long name_lists(const struct observation *answer)
{
	unsigned kinds = 0;
	bool has_etb10 = false, has_dummy_sink = false;

	vec_for(device, &answer->key.devices) {
		if (!device->reloaded || device->kind == KIND_ETM || device->kind == KIND_ETE ||
		    device->kind == KIND_TRBE)
			continue;
		if (strcmp(device->module ?: "", "coresight_etb10") == 0)
			has_etb10 = true;
		else if (device->kind == KIND_DUMMY && device->is_sink)
			has_dummy_sink = true;
		else
			kinds |= 1U << device->kind;
	}
	return __builtin_popcount(kinds) + has_etb10 + has_dummy_sink;
}

bool fits_name_lists(const struct observation *answer, const observation_list *all)
{
	return rose_by_at_most(answer, name_lists(answer));
}

static bool all_were_reloaded(const struct observation *answer)
{
	vec_for(device, &answer->key.devices)
		if (device->module && !device->reloaded)
			return false;
	return true;
}

/* The core allocates sinks and lists alike, so once it has been unloaded too, only their number is left to go
 * by. */
bool fits_only_sinks(const struct observation *answer, const observation_list *all)
{
	return all_were_reloaded(answer) &&
	       rose_by_at_most(answer, objects_of_sinks(answer, true) + stragglers(answer));
}

bool fits_sinks_and_name_lists(const struct observation *answer, const observation_list *all)
{
	return all_were_reloaded(answer) &&
	       rose_by_at_most(answer,
			       objects_of_sinks(answer, true) + name_lists(answer) + stragglers(answer));
}

/*
 * A link counts at both of its ends, so the other devices change by as much as the CTIs. Reloading the CTIs'
 * own module brings back the links that an earlier test lost.
 */
bool fits_cti_links(const struct observation *answer, const observation_list *all)
{
	long long of_ctis = 0, of_others = 0;
	bool ctis_reloaded = false;

	vec_for(other, all) {
		if (other->key.kind != answer->key.kind || other->key.moment != answer->key.moment)
			continue;
		*(is_about(other, KIND_CTI) ? &of_ctis : &of_others) += rise(other);
		vec_for(device, &other->key.devices)
			ctis_reloaded |= device->kind == KIND_CTI && device->reloaded;
	}
	return of_ctis == of_others && (ctis_reloaded ? rise(answer) > 0 : rise(answer) < 0);
}

static bool enabled_helper_of_route(const struct observation *answer, enum device_kind kind)
{
	vec_for(device, &answer->key.devices)
		if (device->kind == kind && device->place)
			return rise(answer) == 1;
	return false;
}

bool fits_enabled_cti(const struct observation *answer, const observation_list *all)
{
	return enabled_helper_of_route(answer, KIND_CTI);
}

bool fits_enabled_catu(const struct observation *answer, const observation_list *all)
{
	return enabled_helper_of_route(answer, KIND_CATU);
}

/* No file shows a claim tag, but a device that is claimed refuses with EBUSY. */
bool fits_claimed_catu(const struct observation *answer, const observation_list *all)
{
	return is_about(answer, KIND_CATU) && answer->errnum == EBUSY;
}

bool fits_accepted(const struct observation *answer, const observation_list *all)
{
	return strcmp(answer->seen, "success") == 0;
}

bool fits_capturing(const struct observation *answer, const observation_list *all)
{
	return strcmp(answer->seen, SINK_IS_CAPTURING) == 0;
}

bool fits_stopped(const struct observation *answer, const observation_list *all)
{
	return strcmp(answer->expected, SINK_IS_CAPTURING) == 0 && strcmp(answer->seen, SINK_IS_STOPPED) == 0;
}
