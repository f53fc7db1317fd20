// SPDX-License-Identifier: GPL-2.0-or-later
/* SLUB's record of who allocated each object stands in for kmemleak, which distributions' kernels lack. */
#include "harness/record/driver_memory.h"

#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "harness/record/driver_state.h"

#define SLAB_FOLDER "/sys/kernel/debug/slab"
#define KMEMLEAK_FILE "/sys/kernel/debug/kmemleak"
#define LISTING_LIMIT (256 << 20)
/* Some objects are freed after an RCU grace period. */
#define MOST_READINGS 3
/* kmemleak reports an object once it is this old, and two scans have seen the same contents. */
#define KMEMLEAK_LEAST_AGE_SECONDS 5

static json_int_t count_of(const json_t *counts, const char *function)
{
	return json_integer_value(json_object_get(counts, function));
}

/* Every listing names a caller as "FUNCTION+0x8c/0x108 [MODULE]". False if the line names no trace driver. */
static bool add_caller(json_t *counts, char *line, json_int_t count)
{
	char *offset = strchr(line, '+'), *module = offset ? strstr(offset, " [") : NULL;

	if (!count || !module || !module_is_trace_driver(module + strlen(" [")))
		return false;
	*offset = '\0';

	const char *function = strrchr(line, ' ') ? strrchr(line, ' ') + 1 : line;

	json_object_set_new(counts, function, json_integer(count + count_of(counts, function)));
	return true;
}

static char *read_listing(const char *path)
{
	struct error ignored;

	return file_read(path, LISTING_LIMIT, NULL, &ignored);
}

/*
 * A line of alloc_traces starts with a count, and is followed by the rest of its stack. One of vmallocinfo
 * starts with an address, and is one area.
 */
static void count_callers(json_t *counts, const char *path)
{
	autofree char *listing = read_listing(path);

	for (char *rest = listing, *line; (line = strsep(&rest, "\n"));)
		add_caller(counts, line, text_starts_with(line, "0x") ? 1 : strtoll(line, NULL, 10));
}

static json_t *read_held(void)
{
	name_list caches = folder_list(SLAB_FOLDER);
	json_auto_t *counts = json_object();

	vec_for(cache, &caches) {
		autofree char *path = xasprintf(SLAB_FOLDER "/%s/alloc_traces", *cache);

		/* The drivers use neither the accounted caches nor the reclaimable ones. */
		if (!text_starts_with(*cache, "kmalloc-") || strchr(*cache + strlen("kmalloc-"), '-'))
			continue;
		/* KASAN keeps freed objects from SLUB until their cache is shrunk. */
		attribute_write("1", "/sys/kernel/slab/%s/shrink", *cache);
		count_callers(counts, path);
	}
	name_list_free(&caches);
	if (!json_object_size(counts))
		return NULL;
	count_callers(counts, "/proc/vmallocinfo");
	return json_incref(counts);
}

/* A frame ends with its module, or with its bare address if no code is there any more. */
static bool is_in_unloaded_code(const char *frame, const name_list *unloaded)
{
	const char *last_word = strrchr(frame, ' ');

	if (!unloaded || !last_word)
		return false;
	vec_for(module, unloaded) {
		autofree char *ending = xasprintf(" [%s]", *module);

		if (strcmp(last_word, ending) == 0)
			return true;
	}
	return text_starts_with(last_word, " 0x");
}

/* An object counts for the innermost driver function of its backtrace. It cuts `listing` up. */
static json_t *count_lost(char *listing, const name_list *unloaded)
{
	json_t *counts = listing ? json_object() : NULL;
	bool counted = false;

	for (char *rest = listing, *line; (line = strsep(&rest, "\n"));) {
		if (text_starts_with(line, "unreferenced ")) {
			counted = false;
		} else if (!counted && is_in_unloaded_code(line, unloaded)) {
			json_object_set_new(counts, UNLOADED_CODE,
					    json_integer(count_of(counts, UNLOADED_CODE) + 1));
			counted = true;
		} else {
			counted = counted || add_caller(counts, line, 1);
		}
	}
	return counts;
}

char *lost_objects_list(void)
{
	return read_listing(KMEMLEAK_FILE);
}

static json_t *read_lost(const name_list *unloaded)
{
	autofree char *listing = lost_objects_list();

	return count_lost(listing, unloaded);
}

struct driver_memory driver_memory_read(void)
{
	return (struct driver_memory){ read_held(), read_lost(NULL) };
}

static bool has_grown(const json_t *before, json_t *now)
{
	const char *function;
	json_t *count;

	json_object_foreach(now, function, count)
		if (json_integer_value(count) > count_of(before, function))
			return true;
	return false;
}

/* A function allocates for any of the devices, so they are all listed. */
static void observe_growth(const struct occasion *occasion, enum observation_kind kind, const json_t *before,
			   json_t *now, struct evidence *evidence)
{
	const char *function;
	json_t *count;

	json_object_foreach(now, function, count) {
		json_int_t more = json_integer_value(count) - count_of(before, function);

		observe_number(
			evidence, 0, more > 0 ? more : 0, "the allocations that %s() made and %s", function,
			kind == OBSERVED_HELD_MEMORY ? "nobody freed" : "kmemleak finds no pointer to");

		struct observation_key *key = observation_set_key(evidence, kind, function, occasion->moment);

		if (more > 0)
			vec_for(device, &occasion->test->topology->devices)
				occasion_add_device(occasion, *device, NULL, key);
	}
}

static void observe_held(const struct occasion *occasion, const json_t *before, struct evidence *evidence)
{
	json_auto_t *now = read_held();

	for (int i = 1; i < MOST_READINGS && has_grown(before, now); i++) {
		json_decref(now);
		now = read_held();
	}
	if (!now)
		evidence_error(evidence, "cannot read SLUB's alloc_traces again");
	observe_growth(occasion, OBSERVED_HELD_MEMORY, before, now, evidence);
}

/* NULL after abandoning the evidence. */
static json_t *scan_for_lost(const name_list *unloaded, struct evidence *evidence)
{
	bool scanned = attribute_write("scan", KMEMLEAK_FILE);

	sleep(KMEMLEAK_LEAST_AGE_SECONDS);

	json_t *lost = scanned && attribute_write("scan", KMEMLEAK_FILE) ? read_lost(unloaded) : NULL;

	if (!lost)
		evidence_error(evidence, "kmemleak does not scan: %m");
	return lost;
}

void driver_memory_observe(const struct occasion *occasion, const struct driver_memory *before,
			   struct evidence *evidence)
{
	if (before->held)
		observe_held(occasion, before->held, evidence);

	json_auto_t *lost = before->lost ? scan_for_lost(NULL, evidence) : NULL;

	observe_growth(occasion, OBSERVED_LOST_MEMORY, before->lost, lost, evidence);
}

void driver_memory_free(struct driver_memory *memory)
{
	json_decref(memory->held);
	json_decref(memory->lost);
}

void lost_objects_observe(const struct occasion *occasion, char *listed_before, struct evidence *evidence)
{
	json_auto_t *before = count_lost(listed_before, occasion->unloaded);
	json_auto_t *now = before ? scan_for_lost(occasion->unloaded, evidence) : NULL;

	observe_growth(occasion, OBSERVED_LOST_MEMORY, before, now, evidence);
}
