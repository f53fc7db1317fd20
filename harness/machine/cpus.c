// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/cpus.h"

#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <string.h>
#include <unistd.h>

#include "base/cpus.h"
#include "base/file.h"
#include "harness/machine/limits.h"
#include "harness/machine/undo.h"

#define ONLINE_FILE "/sys/devices/system/cpu/cpu%d/online"

/* Where the notes stood before the last CPU went offline. */
static undo_mark before_offline;

/* What keeps a CPU online: a constant reason, or else an error of our own. */
struct obstacle {
	const char *reason;
	struct error error;
};

static bool stay_online(struct obstacle *obstacle, const char *reason)
{
	obstacle->reason = reason;
	return false;
}

/* Children first: the undoing goes backwards, and a cpuset can have only CPUs that its parent has. */
static bool note_tree(const char *folder, const char *file, int cpu, struct obstacle *obstacle)
{
	autofree char *path = xasprintf("%s/%s", folder, file), *list = attribute_text("%s", path);
	struct cpus cpus = { 0 };
	bool noted = true;

	if (!list || !cpus_parse(&cpus, list) || !cpus_has(&cpus, cpu))
		return true;
	/* The kernel would move its tasks out for good. */
	if (cpus_count(&cpus) == 1)
		return stay_online(obstacle, "the CPU is the only one of a cpuset");
	if (access(path, W_OK) != 0)
		return stay_online(obstacle, "a read-only cpuset would lose the CPU");

	name_list children = folder_list("%s", folder);

	vec_for(name, &children) {
		autofree char *child = xasprintf("%s/%s", folder, *name);

		noted = noted && note_tree(child, file, cpu, obstacle);
	}
	name_list_free(&children);
	return noted && undo_note(path, &obstacle->error);
}

static bool note_cpusets(int cpu, struct obstacle *obstacle)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	bool noted = true;

	if (!mounts)
		return error_set(&obstacle->error, "/proc/self/mounts: %m");
	for (struct mntent *mount; noted && (mount = getmntent(mounts));)
		if (strcmp(mount->mnt_type, "cgroup") == 0 && hasmntopt(mount, "cpuset") &&
		    !hasmntopt(mount, "cpuset_v2_mode"))
			noted = note_tree(mount->mnt_dir,
					  hasmntopt(mount, "noprefix") ? "cpus" : "cpuset.cpus", cpu,
					  obstacle);
	endmntent(mounts);
	return noted;
}

static bool has_excluded_device(const struct topology *topology, int cpu)
{
	vec_for(device, &topology->devices)
		if ((*device)->cpu == cpu && (*device)->excluded)
			return true;
	return false;
}

/* Its tracer, its TRBE and its CTI are touched when a CPU comes back. */
bool cpu_may_go_offline(const struct topology *topology, int cpu)
{
	autofree char *name = xasprintf("cpu%d", cpu);

	return limits_allow(DISTURBS_HOTPLUG, name) && limits_allow_cpu(cpu) &&
	       !has_excluded_device(topology, cpu);
}

static bool go_offline(int cpu, struct obstacle *obstacle)
{
	autofree char *path = xasprintf(ONLINE_FILE, cpu);

	before_offline = undo_mark_now();
	if (!note_cpusets(cpu, obstacle))
		return false;
	if (undo_write(path, "0", &obstacle->error))
		return true;
	if (errno == ENOENT || errno == EBUSY || errno == EPERM || errno == EOPNOTSUPP)
		obstacle->reason = "the CPU cannot go offline";
	return false;
}

bool cpu_take_offline(const struct topology *topology, int cpu, struct evidence *evidence)
{
	autofree char *name = xasprintf("cpu%d", cpu);
	struct obstacle obstacle = { 0 };

	if (!limits_require(DISTURBS_HOTPLUG, name, evidence))
		return false;
	if (!cpu_may_go_offline(topology, cpu))
		return evidence_leave_out(evidence, "hotplug would touch a device that --exclude rules out");
	if (go_offline(cpu, &obstacle))
		return true;
	return obstacle.reason ? evidence_needs(evidence, obstacle.reason)
			       : evidence_error(evidence, "%s", obstacle.error.text);
}

bool cpu_try_offline(const struct topology *topology, int cpu)
{
	return cpu_may_go_offline(topology, cpu) && go_offline(cpu, &(struct obstacle){ 0 });
}

int cpu_bring_back(int cpu, struct evidence *evidence)
{
	struct error error;

	if (!attribute_write("1", ONLINE_FILE, cpu))
		return errno;
	if (!undo_back_to(before_offline, &error))
		evidence_error(evidence, "%s", error.text);
	return 0;
}

int cpus_keep_awake(void)
{
	int fd = open("/dev/cpu_dma_latency", O_WRONLY | O_CLOEXEC);

	if (fd < 0 || write(fd, &(int32_t){ 0 }, sizeof(int32_t)) > 0)
		return fd;
	close(fd);
	return -1;
}
