// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/machine.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "base/file.h"
#include "base/masking.h"
#include "base/text.h"
#include "harness/machine/pmu.h"

#define TREE "/sys/firmware/devicetree/base"
#define SMBIOS "/sys/class/dmi/id"

static int lock = -1;

/* Every user can open this folder, and none can replace it. */
void machine_lock(void)
{
	lock = open(PMU_FOLDER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0) {
		complain("waiting for another csroute to finish");
		flock(lock, LOCK_EX);
	}
}

void machine_leave_lock_to_parent(void)
{
	close(lock);
}

static void add_register(json_t *registers, int folder, const char *file)
{
	uint64_t value;

	if (attribute_number_at(&value, folder, file))
		json_object_set_new(registers, basename(file), json_hex(value));
}

/* For each online CPU, its own and its tracer's. An offline one reads as zeros. */
static json_t *id_registers(const struct topology *topology)
{
	static const char *const of_tracer[] = { "trcidr/trcidr0", "trcidr/trcidr1",     "trcidr/trcidr2",
						 "trcidr/trcidr3", "trcidr/trcidr4",     "trcidr/trcidr5",
						 "trcidr/trcidr8", "mgmt/trcauthstatus", "mgmt/trcdevarch" };
	json_t *cpus = json_object();
	struct cpus excluded = { 0 };

	vec_for(device, &topology->devices)
		if ((*device)->excluded && (*device)->class == CLASS_SOURCE && (*device)->cpu >= 0)
			cpus_add(&excluded, (*device)->cpu);
	for (int cpu = -1; (cpu = cpus_next(&topology->online, cpu)) >= 0;) {
		autofree char *name = xasprintf("cpu%d", cpu);
		int core = folder_open("/sys/devices/system/cpu/%s/regs/identification", name);
		int tracer = folder_open(PMU_FOLDER "/" ETM_PMU "/%s", name);
		json_t *registers = json_object();

		add_register(registers, core, "midr_el1");
		add_register(registers, core, "revidr_el1");
		for (size_t i = 0; i < ARRAY_SIZE(of_tracer) && !cpus_has(&excluded, cpu); i++)
			add_register(registers, tracer, of_tracer[i]);
		json_object_set_new(cpus, name, registers);
		close(core);
		close(tracer);
	}
	return cpus;
}

static bool is_virtual_board(void)
{
	autofree char *maker = attribute_text(SMBIOS "/sys_vendor");

	return path_exists(TREE "/csroute,virtual-board") || (maker && strcmp(maker, "csroute-vboard") == 0);
}

json_t *machine_describe(const struct topology *topology)
{
	autofree char *model = attribute_text(TREE "/model") ?: attribute_text(SMBIOS "/product_name");
	autofree char *command_line = attribute_text("/proc/cmdline");
	autofree char *masked = command_line ? text_masked(command_line) : NULL;
	struct utsname names;

	uname(&names);
	return json_pack("{s:o, s:o, s:o, s:b, s:o, s:o, s:i, s:o}", "kernel", json_text(names.release),
			 "machine", json_text(names.machine), "model", json_text(model), "virtual",
			 is_virtual_board(), "kernel_build", json_text(names.version), "kernel_command_line",
			 json_text(masked), "page_size", getpagesize(), "id_registers",
			 id_registers(topology));
}
