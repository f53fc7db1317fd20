// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/cpu_watch.h"

#include <sys/stat.h>

#define CPU_FOLDER "%s/devices/system/cpu/cpu%d"

/* Reading the file waits for a change of state that is under way. A CPU that cannot go offline has none. */
static bool is_offline(const char *root, int cpu)
{
	uint64_t online;

	return attribute_number(&online, CPU_FOLDER "/online", root, cpu) && !online;
}

/* The kernel removes this folder when the CPU goes offline, and makes a new one when it comes back. */
static ino_t spell_of(const char *root, int cpu)
{
	autofree char *path = xasprintf(CPU_FOLDER "/topology", root, cpu);
	struct stat status;

	return stat(path, &status) == 0 ? status.st_ino : 0;
}

cpu_watch cpu_watch_start(const char *root, const struct test *test)
{
	struct cpus cpus = { 0 };
	cpu_watch watch = { 0 };

	/* A reload and a list of steps can do without, but take a CPU offline if they may. */
	if (test_needed_disturbances(test) & DISTURBS_HOTPLUG ||
	    test->test_case->disturbs & DISTURBS_MODULES ||
	    (test->test_case->phase == PHASE_STEPS && test->test_case->disturbs & DISTURBS_HOTPLUG))
		return watch;
	if (test->cpu >= 0)
		cpus_add(&cpus, test->cpu);
	if (test->route && (test->cpu < 0 || test->test_case->over->needs_other_cpus))
		vec_for(route, test->usable)
			if (!test->sink || (*route)->sink == test->sink)
				cpus_add(&cpus, (*route)->cpu);
	for (int cpu = -1; (cpu = cpus_next(&cpus, cpu)) >= 0;)
		vec_push(&watch, (struct watched_cpu){ cpu, spell_of(root, cpu) });
	return watch;
}

int cpu_watch_end(const char *root, cpu_watch *watch)
{
	int cpu = -1;

	vec_for(watched, watch)
		if (cpu < 0 &&
		    (is_offline(root, watched->cpu) || spell_of(root, watched->cpu) != watched->spell))
			cpu = watched->cpu;
	vec_free(watch);
	*watch = (cpu_watch){ 0 };
	return cpu;
}
