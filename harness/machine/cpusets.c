// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/cpusets.h"

#include <mntent.h>
#include <string.h>
#include <unistd.h>

#include "base/cpus.h"
#include "base/file.h"
#include "harness/machine/undo.h"

/* Children first: the undoing goes backwards, and a cpuset can have only CPUs that its parent has. */
static bool note_tree(const char *folder, const char *file, int cpu, struct evidence *evidence)
{
	autofree char *path = xasprintf("%s/%s", folder, file), *list = attribute_text("%s", path);
	struct cpus cpus = { 0 };
	struct error error;
	bool noted = true;

	if (!list || !cpus_parse(&cpus, list) || !cpus_has(&cpus, cpu))
		return true;
	/* The kernel would move its tasks out for good. */
	if (cpus_count(&cpus) == 1)
		return evidence_skip(evidence, "the CPU is the only one of a cpuset");
	if (access(path, W_OK) != 0)
		return evidence_skip(evidence, "a read-only cpuset would lose the CPU");

	name_list children = folder_list("%s", folder);

	vec_for(name, &children) {
		autofree char *child = xasprintf("%s/%s", folder, *name);

		noted = noted && note_tree(child, file, cpu, evidence);
	}
	name_list_free(&children);
	return noted && (undo_note(path, &error) || evidence_error(evidence, "%s", error.text));
}

bool cpusets_note(int cpu, struct evidence *evidence)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	bool noted = true;

	if (!mounts)
		return evidence_error(evidence, "/proc/self/mounts: %m");
	for (struct mntent *mount; noted && (mount = getmntent(mounts));)
		if (strcmp(mount->mnt_type, "cgroup") == 0 && hasmntopt(mount, "cpuset") &&
		    !hasmntopt(mount, "cpuset_v2_mode"))
			noted = note_tree(mount->mnt_dir,
					  hasmntopt(mount, "noprefix") ? "cpus" : "cpuset.cpus", cpu,
					  evidence);
	endmntent(mounts);
	return noted;
}
