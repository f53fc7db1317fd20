// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/brbe/brbe.h"

#include <string.h>

#include "base/file.h"
#include "harness/machine/kernel_version.h"
#include "harness/machine/pmu.h"
#include "results/results.h"

static const struct source brbe_source;

/* Adds the CPUs of each PMU that has a buffer. Returns the depth of the one that has `cpu`. */
static unsigned find_buffers(struct cpus *all, int cpu)
{
	name_list pmus = folder_list(PMU_FOLDER);
	unsigned found = 0;

	vec_for(pmu, &pmus) {
		struct cpus cpus = { 0 };
		uint64_t depth = 0;
		autofree char *list =
			strncmp(*pmu, "armv", strlen("armv")) == 0 &&
					attribute_number(&depth, PMU_FOLDER "/%s/caps/branches", *pmu)
				? attribute_text(PMU_FOLDER "/%s/cpus", *pmu)
				: NULL;

		if (!list || !depth || !cpus_parse(&cpus, list))
			continue;
		for (int each = -1; (each = cpus_next(&cpus, each)) >= 0;) {
			cpus_add(all, each);
			found = each == cpu ? depth : found;
		}
	}
	name_list_free(&pmus);
	return found;
}

unsigned brbe_depth(int cpu)
{
	return find_buffers(&(struct cpus){ 0 }, cpu);
}

bool brbe_came_late(int cpu)
{
	return cpu > 0 && (uint64_t)cpu >= kernel_parameter("maxcpus", 0, UINT64_MAX) &&
	       path_exists("/sys/firmware/acpi");
}

static void list_cpus(const struct scope *scope, test_list *tests)
{
	struct cpus cpus = { 0 };

	find_buffers(&cpus, -1);
	for (int cpu = -1; (cpu = cpus_next(&cpus, cpu)) >= 0;)
		if (!scope_omits_unit(scope, cpu))
			vec_push(tests, (struct test){ .cpu = cpu,
						       .target = xasprintf("cpu%d", cpu),
						       .source_id = xasprintf("brbe%d", cpu) });
}

const struct subject each_brbe_cpu = { "cpu", &brbe_source, list_cpus, false };

/* It is a part of the CPU's PMU, and no trace device that the account would miss. */
static void list_parts(const struct scope *scope, part_list *parts)
{
}

static bool blame(const json_t *result, char **id, char **description)
{
	int cpu = (int)member_number(result, "cpu", -1);

	if (cpu < 0)
		return false;
	*id = xasprintf("brbe%d", cpu);
	*description = xasprintf("the branch record buffer of CPU %d", cpu);
	return true;
}

static const struct source brbe_source = { .name = "BRBE", .list_parts = list_parts, .blame = blame };
REGISTER_SOURCE(brbe_source);
