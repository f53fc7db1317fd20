// SPDX-License-Identifier: GPL-2.0-or-later
/* Each line of the file is a path, a tab, and what to put back there. The path says what kind of change it
 * is. */
#include "harness/machine/undo.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

#define UNDO_FOLDER "/run/csroute"
#define UNDO_FILE UNDO_FOLDER "/undo"
#define UNDO_LIMIT (1 << 20)
#define MODULE_FOLDER "/sys/module/"
#define CONFIGFS "/sys/kernel/config/"
#define DRIVER_LINK "/driver"

static bool note(const char *path, const char *original, struct error *error)
{
	if (!folder_create(UNDO_FOLDER, error))
		return false;

	FILE *notes = fopen(UNDO_FILE, "ae");

	if (notes)
		fprintf(notes, "%s\t%s\n", path, original);
	return (notes && fclose(notes) == 0) || error_set(error, UNDO_FILE ": %m");
}

bool undo_note(const char *path, struct error *error)
{
	autofree char *original = attribute_text("%s", path);

	return original ? note(path, original, error) : error_set(error, "%s: %m", path);
}

bool undo_write(const char *path, const char *value, struct error *error)
{
	return undo_note(path, error) &&
	       (attribute_write(value, "%s", path) || error_set(error, "writing %s to %s: %m", value, path));
}

bool undo_note_command(const char *path, const char *value, struct error *error)
{
	return note(path, value, error);
}

bool undo_make_folder(const char *path, struct error *error)
{
	return note(path, "absent", error) &&
	       (mkdir(path, 0755) == 0 || error_set(error, "cannot make %s: %m", path));
}

bool undo_unbind(const char *device, struct error *error)
{
	autofree char *link = xasprintf("%s" DRIVER_LINK, device), *driver = realpath(link, NULL);

	if (!driver)
		return error_set(error, "%s: %m", link);
	return note(link, driver, error) && (attribute_write(basename(device), "%s/unbind", driver) ||
					     error_set(error, "cannot unbind %s: %m", basename(device)));
}

bool undo_unload(const char *module, struct error *error)
{
	autofree char *path = xasprintf(MODULE_FOLDER "%s", module);

	return note(path, "loaded", error) && (syscall(SYS_delete_module, module, O_NONBLOCK) == 0 ||
					       error_set(error, "cannot unload %s: %m", module));
}

bool undo_is_pending(void)
{
	return access(UNDO_FILE, F_OK) == 0;
}

static bool holds(const char *path, const char *value)
{
	autofree char *present = attribute_text("%s", path);

	/* A file that is gone took the change with it. */
	return present ? strcmp(present, value) == 0 : errno == ENOENT;
}

/* Enabling a source counts up, so a value that is already in place must not be written again. */
static bool write_back(const char *path, const char *original, struct error *error)
{
	if (holds(path, original))
		return true;
	if (!attribute_write(original, "%s", path))
		return error_set(error, "cannot restore %s to %s: %m", path, original);
	return holds(path, original) ||
	       error_set(error, "cannot restore %s to %s: the value does not stay", path, original);
}

static bool bind_again(const char *link, const char *driver, struct error *error)
{
	autofree char *device = xasprintf("%.*s", (int)(strlen(link) - strlen(DRIVER_LINK)), link);

	return path_exists("%s", link) || attribute_write(basename(device), "%s/bind", driver) ||
	       error_set(error, "cannot bind %s to %s again: %m", basename(device), basename(driver));
}

static bool load_again(const char *path, struct error *error)
{
	char *argv[] = { "modprobe", basename(path), NULL };
	pid_t pid;

	if (path_exists("%s", path))
		return true;
	errno = posix_spawnp(&pid, argv[0], NULL, NULL, argv, environ);
	if (errno)
		return error_set(error, "cannot load %s again: modprobe: %m", argv[1]);
	waitpid(pid, NULL, 0);
	return path_exists("%s", path) || error_set(error, "cannot load %s again: modprobe failed", argv[1]);
}

/* Such a file cannot be read, and a second write does no harm. */
static bool is_command(const char *path)
{
	const char *name = basename(path);

	return strcmp(name, "reset") == 0 || strcmp(name, "rescan") == 0 || strstr(path, "/channels/");
}

static bool take_back(const char *line, struct error *error)
{
	autofree char *path = xstrdup(line);
	char *original = strchr(path, '\t'), *last = NULL;

	*original++ = '\0';
	last = strrchr(path, '/');
	if (last && strcmp(last, DRIVER_LINK) == 0)
		return bind_again(path, original, error);
	if (text_starts_with(path, MODULE_FOLDER) && last + 1 == path + strlen(MODULE_FOLDER))
		return load_again(path, error);
	if (text_starts_with(path, CONFIGFS) && strcmp(original, "absent") == 0)
		return rmdir(path) == 0 || errno == ENOENT || error_set(error, "cannot remove %s: %m", path);
	if (is_command(path))
		return attribute_write(original, "%s", path) || errno == ENOENT ||
		       error_set(error, "cannot write to %s: %m", path);
	return write_back(path, original, error);
}

bool undo_all(struct error *error)
{
	if (!undo_is_pending())
		return true;

	autofree char *notes = file_read(UNDO_FILE, UNDO_LIMIT, NULL, error), *left = xstrdup("");
	name_list lines = { 0 };
	struct error ignored;

	if (!notes)
		return false;
	for (char *rest = notes, *line; (line = strsep(&rest, "\n"));)
		if (strchr(line, '\t'))
			vec_push(&lines, line);
	while (lines.count) {
		const char *line = lines.items[--lines.count];

		/* The newest failure is the one to tell, since older ones have been told already. */
		if (!take_back(line, *left ? &ignored : error)) {
			autofree char *later = left;

			left = xasprintf("%s\n%s", line, later);
		}
	}
	vec_free(&lines);
	if (!*left)
		return unlink(UNDO_FILE) == 0 || error_set(error, UNDO_FILE ": %m");
	file_replace(UNDO_FILE, left, strlen(left), &ignored);
	return false;
}
