// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/lockdep.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "harness/workload/image.h"

bool kernel_has_lockdep(void)
{
	return path_exists("/proc/lockdep");
}

bool named_workload_create(struct named_workload *copy, struct evidence *evidence)
{
	char *path = xasprintf("%s/csroute-workload-XXXXXX", getenv("TMPDIR") ?: "/tmp");
	ssize_t size = workload_image_end - workload_image;
	int out = mkostemp(path, O_CLOEXEC);

	if (out < 0) {
		evidence_error(evidence, "cannot create %s: %m; set TMPDIR to a folder that is writable",
			       path);
		free(path);
		return false;
	}

	bool written = write(out, workload_image, size) == size && fchmod(out, 0700) == 0;

	/* A file cannot be run while it is open for writing. */
	close(out);
	*copy = (struct named_workload){ path, -1 };
	if (written && access(path, X_OK) == 0)
		copy->fd = open(path, O_RDONLY | O_CLOEXEC);
	return copy->fd >= 0 ||
	       evidence_error(evidence, "cannot run %s: %m; set TMPDIR to a folder that allows programs",
			      path);
}

void named_workload_remove(struct named_workload *copy)
{
	if (!copy->path)
		return;
	close(copy->fd);
	unlink(copy->path);
	free(copy->path);
}
