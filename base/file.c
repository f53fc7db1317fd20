// SPDX-License-Identifier: GPL-2.0-or-later
#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

#define ATTRIBUTE_LIMIT (1 << 20)

/* Declares `path` from a function's trailing format and arguments. */
#define FORMAT_PATH(path, format)                                                                            \
	char(path)[PATH_MAX];                                                                                \
	va_list arguments;                                                                                   \
	va_start(arguments, format);                                                                         \
	vsnprintf(path, sizeof(path), format, arguments);                                                    \
	va_end(arguments)

static void close_keeping_errno(int fd)
{
	int saved_errno = errno;

	close(fd);
	errno = saved_errno;
}

/* st_size is only a hint, for a file that one small read does not hold: sysfs files and pipes have none. */
static char *read_all(int fd, size_t limit, size_t *size)
{
	size_t capacity = 256;
	char *bytes = xcalloc(capacity, 1);
	struct stat status;
	ssize_t got = 1;

	for (*size = 0; *size <= limit && (got = read(fd, bytes + *size, capacity - *size - 1)) > 0;) {
		*size += got;
		if (*size + 1 < capacity)
			continue;

		size_t stated = fstat(fd, &status) == 0 ? status.st_size : 0;

		if (stated > limit)
			break;
		bytes = xreallocarray(bytes, capacity = MAX(4 * capacity, stated + 2), 1);
	}
	if (got == 0) {
		bytes[*size] = '\0';
		return bytes;
	}
	if (got > 0)
		errno = EFBIG;
	free(bytes);
	return NULL;
}

static char *read_at(int folder, const char *path, size_t limit, size_t *size)
{
	int fd = openat(folder, path, O_RDONLY | O_CLOEXEC);
	char *bytes = NULL;
	size_t unused;

	if (fd >= 0) {
		bytes = read_all(fd, limit, size ? size : &unused);
		close_keeping_errno(fd);
	}
	return bytes;
}

char *file_read(const char *path, size_t limit, size_t *size, struct error *error)
{
	char *bytes = read_at(AT_FDCWD, path, limit, size);

	if (!bytes && errno == EFBIG)
		error_set(error, "%s: larger than the limit of %g MiB", path, (double)limit / (1 << 20));
	else if (!bytes)
		error_set(error, "%s: %m", path);
	return bytes;
}

char *path_beside(const char *path, const char *name)
{
	const char *slash = strrchr(path, '/');

	return xasprintf("%.*s%s", slash ? (int)(slash - path) + 1 : 0, path, name);
}

void folder_sync_parent(const char *path)
{
	autofree char *parent = path_beside(path, ".");
	int fd = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
}

bool write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t count = write(fd, (const char *)bytes + done, size - done);

		if (count < 0 && errno != EINTR)
			return false;
		done += MAX(count, 0);
	}
	return true;
}

int draft_create(const char *path, enum readers readers, char **draft)
{
	for (unsigned number = 0;; number++) {
		autofree char *name = xasprintf(".csroute-%d-%u.part", getpid(), number);
		autofree char *whole = path_beside(path, name);
		int fd = open(whole, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, readers);

		if (fd >= 0 || errno != EEXIST) {
			*draft = fd >= 0 ? xstrdup(whole) : NULL;
			return fd;
		}
	}
}

bool draft_commit(int fd, const char *draft, const char *path)
{
	if (fsync(fd) != 0 || rename(draft, path) != 0)
		return false;
	folder_sync_parent(path);
	return true;
}

bool file_replace_for(enum readers readers, const char *path, const void *bytes, size_t size,
		      struct error *error)
{
	autofree char *draft = NULL;
	int fd = draft_create(path, readers, &draft);

	if (fd < 0)
		return error_set(error, "%s: %m", path);

	bool done = write_all(fd, bytes, size) && draft_commit(fd, draft, path);

	if (!done) {
		error_set(error, "%s: %m", path);
		unlink(draft);
	}
	close(fd);
	return done;
}

bool file_replace(const char *path, const void *bytes, size_t size, struct error *error)
{
	return file_replace_for(FOR_ANYONE, path, bytes, size, error);
}

bool folder_create(const char *path, struct error *error)
{
	autofree char *prefix = xasprintf("%s/", path);

	for (char *slash = strchr(prefix + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (mkdir(prefix, 0777) != 0 && errno != EEXIST)
			return error_set(error, "%s: %m", prefix);
		*slash = '/';
	}
	return access(prefix, F_OK) == 0 || error_set(error, "%s: %m", path);
}

static int by_version(const void *left, const void *right)
{
	return strverscmp(*(char *const *)left, *(char *const *)right);
}

name_list folder_list(const char *path_format, ...)
{
	FORMAT_PATH(path, path_format);
	name_list names = { 0 };
	DIR *folder = opendir(path);

	if (!folder)
		return names;
	for (struct dirent *entry; (entry = readdir(folder));)
		if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
			vec_push(&names, xstrdup(entry->d_name));
	closedir(folder);
	if (names.count)
		qsort(names.items, names.count, sizeof(char *), by_version);
	return names;
}

void name_list_free(name_list *names)
{
	vec_for(name, names)
		free(*name);
	vec_free(names);
}

int folder_open(const char *path_format, ...)
{
	FORMAT_PATH(path, path_format);
	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

char *attribute_text_at(int folder, const char *path)
{
	char *text = read_at(folder, path, ATTRIBUTE_LIMIT, NULL);

	return text ? text_trim(text) : NULL;
}

char *attribute_text(const char *path_format, ...)
{
	FORMAT_PATH(path, path_format);
	return attribute_text_at(AT_FDCWD, path);
}

bool attribute_number_at(uint64_t *number, int folder, const char *path)
{
	autofree char *text = attribute_text_at(folder, path);

	return text && text_to_number(text, number);
}

bool attribute_number(uint64_t *number, const char *path_format, ...)
{
	FORMAT_PATH(path, path_format);
	return attribute_number_at(number, AT_FDCWD, path);
}

bool attribute_write(const char *value, const char *path_format, ...)
{
	FORMAT_PATH(path, path_format);
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return false;

	bool written = write(fd, value, strlen(value)) >= 0;

	close_keeping_errno(fd);
	return written;
}

bool path_exists(const char *path_format, ...)
{
	FORMAT_PATH(path, path_format);
	return access(path, F_OK) == 0;
}
