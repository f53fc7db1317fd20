// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/builds.h"

#include <zlib.h>

#include "base/file.h"
#include "harness/machine/modules.h"

#define LARGEST_PROGRAM (1 << 30)

/* A driver that is built in has no such file. */
static void add_checksum(json_t *builds, const char *name, const char *path)
{
	struct error ignored;
	size_t size;
	autofree char *bytes = file_read(path, LARGEST_PROGRAM, &size, &ignored);

	if (bytes)
		json_object_set_new(builds, name,
				    json_sprintf("%08lx", crc32(0, (const Bytef *)bytes, size)));
}

static void add_module(json_t *builds, const char *module)
{
	autofree char *path = module ? xasprintf("/sys/module/%s/notes/.note.gnu.build-id", module) : NULL;

	if (module && !json_object_get(builds, module))
		add_checksum(builds, module, path);
}

json_t *builds_describe(const struct topology *topology)
{
	static const char *const without_device[] = { CORE_MODULE, "arm_spe_pmu", "hisi_ptt" };
	json_t *builds = json_object();

	add_checksum(builds, "csroute", "/proc/self/exe");
	add_checksum(builds, "kernel", "/sys/kernel/notes");
	for (size_t i = 0; i < ARRAY_SIZE(without_device); i++)
		add_module(builds, without_device[i]);
	vec_for(device, &topology->devices)
		add_module(builds, module_of(*device));
	return builds;
}
