// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/clock_counts.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "harness/machine/devices.h"

#define SUMMARY_FILE "/sys/kernel/debug/clk/clk_summary"
#define SUMMARY_LIMIT (16 << 20)

/* A clock's consumer is the device on the AMBA or platform bus, which is the CoreSight device's parent. */
static json_t *read_parents(const struct topology *topology)
{
	json_t *names = json_object();

	vec_for(device, &topology->devices) {
		autofree char *link = xasprintf(DEVICE_FOLDER "/%s", (*device)->name);
		char target[PATH_MAX] = "";

		if (readlink(link, target, sizeof(target) - 1) > 0)
			json_object_set_new(names, basename(dirname(target)),
					    json_integer((json_int_t)(*device)->index));
	}
	return names;
}

/* A device is listed again for each time that its driver has asked for the clock. */
static void add_user(struct clock *clock, struct clock_user user)
{
	vec_for(known, &clock->users)
		if (known->device == user.device && strcmp(known->role, user.role) == 0)
			return;
	vec_push(&clock->users, user);
}

static void finish_clock(struct clock *clock, bool used_by_others, clock_list *clocks)
{
	if (clock->users.count && !used_by_others)
		vec_push(clocks, *clock);
	else
		vec_free(&clock->users);
}

/* A clock's line has nine columns, and then its first consumer and role. Each other consumer starts a line.
 */
clock_list clocks_read(const struct topology *topology)
{
	struct error ignored;
	autofree char *summary = file_read(SUMMARY_FILE, SUMMARY_LIMIT, NULL, &ignored);
	json_auto_t *parents = read_parents(topology);
	clock_list clocks = { 0 };
	struct clock clock = { 0 };
	bool used_by_others = false;

	for (char *rest = summary, *line; (line = strsep(&rest, "\n"));) {
		struct clock next = { 0 };
		struct clock_user user = { 0 };
		char consumer[128] = "deviceless", prepare_count[128];
		int found = sscanf(line, "%127s %127s %127s %*s %*s %*s %*s %*s %*s %127s %31s", next.name,
				   next.count, prepare_count, consumer, user.role);

		if (found > 2) {
			finish_clock(&clock, used_by_others, &clocks);
			clock = next;
			used_by_others = false;
		} else if (found == 2) {
			sscanf(line, "%127s %31s", consumer, user.role);
		}

		const json_t *index = json_object_get(parents, consumer);

		if (index) {
			user.device = topology->devices.items[json_integer_value(index)];
			add_user(&clock, user);
		} else if (strcmp(consumer, "deviceless") != 0) {
			used_by_others = true;
		}
	}
	finish_clock(&clock, used_by_others, &clocks);
	return clocks;
}

void clocks_free(clock_list *clocks)
{
	vec_for(clock, clocks)
		vec_free(&clock->users);
	vec_free(clocks);
}
