// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/clock_counts.h"

#include <stdio.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "harness/machine/devices.h"

#define SUMMARY_FILE "/sys/kernel/debug/clk/clk_summary"
#define SUMMARY_LIMIT (16 << 20)

struct clock {
	char name[128], count[128];
	bool used_by_us, used_by_others;
};

/* A clock's consumer is the device on the AMBA or platform bus, which is the CoreSight device's parent. */
static json_t *read_parents(const struct topology *topology)
{
	json_t *names = json_object();

	vec_for(device, &topology->devices) {
		autofree char *link = xasprintf(DEVICE_FOLDER "/%s/..", (*device)->name);
		autofree char *parent = realpath(link, NULL);

		if (parent)
			json_object_set_new(names, basename(parent), json_true());
	}
	return names;
}

static void put_clock(const struct clock *clock, json_t *state)
{
	autofree char *key = xasprintf(CLOCK_COUNT_KEY "%s", clock->name);

	if (clock->used_by_us && !clock->used_by_others)
		json_object_set_new(state, key, json_text(clock->count));
}

/* A clock's line has nine columns and then its first consumer. Each other consumer starts a line. */
void clock_counts_read(const struct topology *topology, json_t *state)
{
	struct error ignored;
	autofree char *summary = file_read(SUMMARY_FILE, SUMMARY_LIMIT, NULL, &ignored);
	json_auto_t *parents = read_parents(topology);
	struct clock clock = { 0 };

	for (char *rest = summary, *line; (line = strsep(&rest, "\n"));) {
		struct clock next = { 0 };
		char consumer[128], prepare_count[128];
		int found = sscanf(line, "%127s %127s %127s %*s %*s %*s %*s %*s %*s %127s", next.name,
				   next.count, prepare_count, consumer);

		if (found > 2) {
			put_clock(&clock, state);
			clock = next;
		}

		const char *user = found == 4 ? consumer : found == 2 ? next.name : "deviceless";

		if (json_object_get(parents, user))
			clock.used_by_us = true;
		else if (strcmp(user, "deviceless") != 0)
			clock.used_by_others = true;
	}
	put_clock(&clock, state);
}
