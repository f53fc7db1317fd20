// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/folder_copy.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

static bool copy_file(const char *from, const char *to, mode_t mode, struct error *error)
{
	int source = open(from, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);

	if (source < 0)
		return error_set(error, "%s: %m", from);

	int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
	ssize_t copied = -1;

	while (target >= 0 && (copied = sendfile(target, source, NULL, 1 << 30)) > 0)
		continue;
	if (copied < 0)
		error_set(error, "%s: %m", to);
	close(source);
	if (target >= 0)
		close(target);
	return copied == 0;
}

bool folder_copy(const char *from, const char *to, struct error *error)
{
	struct stat status;

	if (lstat(from, &status) != 0)
		return error_set(error, "%s: %m", from);
	if (!S_ISDIR(status.st_mode))
		return !S_ISREG(status.st_mode) || copy_file(from, to, status.st_mode & ACCESSPERMS, error);
	if (access(from, R_OK | X_OK) != 0)
		return error_set(error, "%s: %m", from);
	if (mkdir(to, (status.st_mode & ACCESSPERMS) | S_IRWXU) != 0)
		return error_set(error, "%s: %m", to);

	name_list names = folder_list("%s", from);
	bool copied = true;

	vec_for(name, &names) {
		autofree char *source = xasprintf("%s/%s", from, *name),
			      *target = xasprintf("%s/%s", to, *name);

		copied = copied && folder_copy(source, target, error);
	}
	name_list_free(&names);
	return copied;
}

bool folder_is_empty(const char *folder)
{
	name_list entries = folder_list("%s", folder);
	bool empty = !entries.count;

	name_list_free(&entries);
	return empty;
}
