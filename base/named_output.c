// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/named_output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define MOST_LINKS 40

static bool is_same_file(const struct stat *status, const char *path)
{
	struct stat other;

	return path && stat(path, &other) == 0 && other.st_dev == status->st_dev &&
	       other.st_ino == status->st_ino;
}

bool named_output_check(const char *path, const name_list *inputs, struct error *error)
{
	struct stat status;

	if (!*path)
		return error_set(error, "the name of the output is empty");
	if (stat(path, &status) != 0) {
		autofree char *folder = path_beside(path, ".");

		return (errno == ENOENT && access(folder, W_OK) == 0) || error_set(error, "%s: %m", path);
	}
	if (S_ISDIR(status.st_mode))
		return error_set(error, "%s: is a folder; name a file", path);
	for (size_t i = 0; inputs && i < inputs->count; i++)
		if (is_same_file(&status, inputs->items[i]))
			return error_set(error, "%s: is also the input %s; name another file", path,
					 inputs->items[i]);
	/* access() alone would let root write to any file. */
	if (!(status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)))
		return error_set(error, "%s: is read-only; name another file", path);
	return access(path, W_OK) == 0 || error_set(error, "%s: %m", path);
}

/*
 * The name at the end of the symlinks, which need not exist. NULL for one such as /dev/stdout, which leads
 * through /proc to a file that somebody has open.
 */
static char *follow_links(const char *path)
{
	char *name = xstrdup(path), link[PATH_MAX];
	ssize_t length;

	for (int i = 0; name && i < MOST_LINKS && (length = readlink(name, link, sizeof(link) - 1)) > 0;
	     i++) {
		autofree char *folder = path_beside(name, "."), *followed = name;
		struct statfs system;

		link[length] = '\0';
		if (statfs(folder, &system) == 0 && system.f_type == PROC_SUPER_MAGIC)
			name = NULL;
		else
			name = *link == '/' ? xstrdup(link) : path_beside(followed, link);
	}
	return name;
}

static bool open_stream(struct named_output *output)
{
	FILE *spool = tmpfile();

	if (!spool)
		return false;
	output->fd = fcntl(fileno(spool), F_DUPFD_CLOEXEC, 0);
	fclose(spool);

	struct stat status;
	int append = stat(output->path, &status) == 0 && S_ISREG(status.st_mode) ? O_APPEND : 0;

	output->stream = open(output->path, O_WRONLY | O_NOCTTY | O_CLOEXEC | append);
	return output->fd >= 0 && output->stream >= 0;
}

static bool open_draft(struct named_output *output, enum readers readers, const struct stat *earlier)
{
	output->fd = draft_create(output->target, earlier ? FOR_OWNER : readers, &output->draft);
	/* Only root may give a file away. For others it becomes their own, with the same mode. */
	if (output->fd >= 0 && earlier && readers == FOR_ANYONE &&
	    (fchown(output->fd, earlier->st_uid, earlier->st_gid) == 0 || errno == EPERM))
		fchmod(output->fd, earlier->st_mode & ACCESSPERMS);
	return output->fd >= 0;
}

bool named_output_open(struct named_output *output, const char *path, enum readers readers,
		       const name_list *inputs, struct error *error)
{
	struct stat status;
	bool exists = stat(path, &status) == 0;

	*output = (struct named_output){ .fd = -1, .stream = -1, .path = path };
	if (!named_output_check(path, inputs, error))
		return false;
	if (!exists || S_ISREG(status.st_mode))
		output->target = follow_links(path);
	if (output->target ? open_draft(output, readers, exists ? &status : NULL) : open_stream(output))
		return true;
	error_set(error, "%s: %m", path);
	named_output_abandon(output);
	return false;
}

static bool copy_to_stream(const struct named_output *output)
{
	char block[1 << 16];
	ssize_t count;

	for (off_t at = 0; (count = pread(output->fd, block, sizeof(block), at)) > 0; at += count)
		if (!write_all(output->stream, block, count))
			return false;
	return count == 0;
}

bool named_output_commit(struct named_output *output, struct error *error)
{
	bool done = output->draft ? draft_commit(output->fd, output->draft, output->target)
				  : copy_to_stream(output);

	if (done) {
		free(output->draft);
		output->draft = NULL;
	} else {
		error_set(error, "%s: %m", output->path);
	}
	named_output_abandon(output);
	return done;
}

void named_output_abandon(struct named_output *output)
{
	if (output->draft)
		unlink(output->draft);
	if (output->fd >= 0)
		close(output->fd);
	if (output->stream >= 0)
		close(output->stream);
	free(output->draft);
	free(output->target);
}

bool named_output_write(const char *path, const void *bytes, size_t size, const name_list *inputs,
			struct error *error)
{
	struct named_output output;

	if (!named_output_open(&output, path, FOR_ANYONE, inputs, error))
		return false;
	if (write_all(output.fd, bytes, size))
		return named_output_commit(&output, error);
	error_set(error, "%s: %m", path);
	named_output_abandon(&output);
	return false;
}
