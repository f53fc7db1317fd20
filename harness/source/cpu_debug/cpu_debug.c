// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/cpu_debug/cpu_debug.h"

#include <glob.h>
#include <string.h>

#include "base/file.h"
#include "results/results.h"

#define CPU_FOLDER "/sys/devices/system/cpu/cpu"
#define COMPATIBLE "arm,coresight-cpu-debug"
#define MAX_PROPERTY 4096

static const struct source cpu_debug_source;

static char *read_property(const char *device, const char *name, size_t *size)
{
	autofree char *path = xasprintf("%s/of_node/%s", device, name);
	struct error ignored;

	return file_read(path, MAX_PROPERTY, size, &ignored);
}

/* Zero if the property is not one. */
static uint32_t read_phandle(const char *device, const char *name)
{
	size_t size;
	autofree char *bytes = read_property(device, name, &size);
	uint32_t phandle = 0;

	if (bytes && size == sizeof(phandle))
		memcpy(&phandle, bytes, size);
	return phandle;
}

static bool is_unit(const char *device)
{
	size_t size;
	autofree char *list = read_property(device, "compatible", &size);

	return list && memmem(list, size, COMPATIBLE, sizeof(COMPATIBLE));
}

/* Of any CPU if `phandle` is zero. */
static char *find_unit(uint32_t phandle)
{
	char *folder = NULL;
	glob_t found;

	glob("/sys/bus/amba/devices/*", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && !folder; i++)
		if (is_unit(found.gl_pathv[i]) &&
		    (!phandle || read_phandle(found.gl_pathv[i], "cpu") == phandle))
			folder = xstrdup(found.gl_pathv[i]);
	globfree(&found);
	return folder;
}

char *cpu_debug_folder(int cpu)
{
	autofree char *device = xasprintf(CPU_FOLDER "%d", cpu);
	uint32_t phandle = read_phandle(device, "phandle");

	return phandle ? find_unit(phandle) : NULL;
}

bool cpu_debug_is_described(void)
{
	autofree char *folder = find_unit(0);

	return folder;
}

static void list_cpus(const struct scope *scope, test_list *tests)
{
	for (int cpu = 0; path_exists(CPU_FOLDER "%d", cpu); cpu++) {
		autofree char *folder = cpu_debug_folder(cpu);

		if (folder && !scope_omits_unit(scope, cpu))
			vec_push(tests, (struct test){ .cpu = cpu,
						       .target = xasprintf("cpu%d", cpu),
						       .source_id = xasprintf("debug_cpu%d", cpu) });
	}
}

const struct subject each_debugged_cpu = { "cpu", &cpu_debug_source, list_cpus, false };

/* Only a panic shows anything of it, so the account of an ordinary run does not miss it. */
static void list_parts(const struct scope *scope, part_list *parts)
{
}

static bool blame(const json_t *result, char **id, char **description)
{
	int cpu = (int)member_number(result, "cpu", -1);

	if (cpu < 0)
		return false;
	*id = xasprintf("debug_cpu%d", cpu);
	*description = xasprintf("the debug unit of CPU %d", cpu);
	return true;
}

static const struct source cpu_debug_source = { .name = "CPU debug",
						.list_parts = list_parts,
						.blame = blame };
REGISTER_SOURCE(cpu_debug_source);
