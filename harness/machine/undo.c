// SPDX-License-Identifier: GPL-2.0-or-later
/* Each note is a line of three fields, with tabs between them: a path, what to put back there, and how. */
#include "harness/machine/undo.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "harness/machine/devices.h"
#include "harness/machine/settings.h"

#define BUSY_WAITS 20
#define BUSY_WAIT_MICROSECONDS 50000
#define COPY_FOLDER "/run/csroute"
#define COPY_FILE COPY_FOLDER "/undo"
#define NOTES_LIMIT (64 << 20)
#define NOTES_FAILURE "cannot note how to undo a change: %m"

/* A mark is an offset in the notes. Those before this one are undone only when tracing ends. */
static undo_mark tracing_began;

/* A file in memory, which starts with what a killed run has left. */
static int notes(void)
{
	static int fd = -1;
	struct error ignored;

	if (fd < 0 && (fd = memfd_create("undo", MFD_CLOEXEC)) >= 0) {
		autofree char *left = file_read(COPY_FILE, NOTES_LIMIT, NULL, &ignored);

		fcntl(fd, F_SETFL, O_APPEND);
		dprintf(fd, "%s", left ?: "");
	}
	return fd;
}

undo_mark undo_mark_now(void)
{
	off_t size = lseek(notes(), 0, SEEK_END);

	return size < 0 ? 0 : size;
}

/* The copy is a convenience, which a read-only or full /run has to do without. */
static bool note(const char *path, const char *original, const char *way, struct error *error)
{
	autofree char *line = xasprintf("%s\t%s\t%s\n", path, original, way);

	if (write(notes(), line, strlen(line)) != (ssize_t)strlen(line))
		return error_set(error, NOTES_FAILURE);
	mkdir(COPY_FOLDER, 0755);

	FILE *copy = fopen(COPY_FILE, "ae");

	if (copy) {
		fputs(line, copy);
		fclose(copy);
	}
	return true;
}

bool undo_note(const char *path, struct error *error)
{
	autofree char *original = attribute_text("%s", path);

	return original ? note(path, original, "value", error) : error_set(error, "%s: %m", path);
}

bool undo_write(const char *path, const char *value, struct error *error)
{
	return undo_note(path, error) &&
	       (attribute_write(value, "%s", path) || error_set(error, "writing %s to %s: %m", value, path));
}

bool undo_note_command(const char *path, const char *value, struct error *error)
{
	return note(path, value, "command", error);
}

/* The kernel numbers most devices in the order of probing, but a device keeps its parent. */
bool undo_note_settings(const struct device *device, struct error *error)
{
	autofree char *link = device_path(device, "."), *folder = realpath(link, NULL);

	/* A device that is gone has no settings to lose. */
	if (!folder)
		return errno == ENOENT ||
		       error_set(error, "cannot read the settings of %s: %m", device->label);

	autofree char *settings = settings_read(folder);
	size_t length = strlen(folder);

	while (isdigit((unsigned char)folder[length - 1]))
		length--;

	autofree char *pattern = xasprintf("%.*s%s", (int)length, folder, folder[length] ? "[0-9]*" : "");

	return !*settings || note(pattern, settings, "settings", error);
}

bool undo_note_module(const char *module, const char *parameters, struct error *error)
{
	autofree char *path = xasprintf("/sys/module/%s", module);

	return note(path, parameters, "module", error);
}

bool undo_note_new_module(const char *module, struct error *error)
{
	autofree char *path = xasprintf("/sys/module/%s", module);

	return note(path, "absent", "new-module", error);
}

bool undo_make_folder(const char *path, struct error *error)
{
	return note(path, "absent", "folder", error) &&
	       (mkdir(path, 0755) == 0 || error_set(error, "cannot make %s: %m", path));
}

static bool holds(const char *path, const char *value)
{
	autofree char *present = attribute_text("%s", path);

	/* A file that is gone took the change with it. */
	return present ? strcmp(present, value) == 0 : errno == ENOENT;
}

/* perf lets go of a configuration some time after its event has closed. */
static bool write_when_free(const char *path, const char *value)
{
	for (int waited = 0; !attribute_write(value, "%s", path); waited++) {
		if (errno != EBUSY || waited == BUSY_WAITS)
			return false;
		usleep(BUSY_WAIT_MICROSECONDS);
	}
	return true;
}

/* Enabling a source counts up, so a value that is already in place must not be written again. */
static bool write_back(const char *path, char *original, struct error *error)
{
	if (holds(path, original))
		return true;
	/* An STM's source takes "<none>" for a device that does not exist, and drops its link all the same.
	 */
	if (!write_when_free(path, original)) {
		int errnum = errno;

		return holds(path, original) ||
		       error_set(error, "cannot restore %s to %s: %s", path, original, strerror(errnum));
	}
	return holds(path, original) ||
	       error_set(error, "cannot restore %s to %s: the value does not stay", path, original);
}

static bool write_command(const char *path, char *value, struct error *error)
{
	return attribute_write(value, "%s", path) || errno == ENOENT ||
	       error_set(error, "cannot write to %s: %m", path);
}

static bool write_settings(const char *pattern, char *settings, struct error *error)
{
	glob_t found;
	bool restored = glob(pattern, GLOB_ONLYDIR, NULL, &found) != 0 ||
			settings_restore(found.gl_pathv[0], settings, error);

	globfree(&found);
	return restored;
}

static bool load_again(const char *path, char *parameters, struct error *error)
{
	name_list argv = { 0 };
	pid_t pid;

	if (path_exists("%s", path))
		return true;
	vec_push(&argv, "modprobe");
	vec_push(&argv, basename(path));
	for (char *word; (word = strsep(&parameters, " "));)
		if (*word)
			vec_push(&argv, word);
	vec_push(&argv, NULL);

	int failure = posix_spawnp(&pid, argv.items[0], NULL, NULL, argv.items, environ);

	vec_free(&argv);
	if (failure)
		return error_set(error, "cannot load %s again: modprobe: %s", basename(path),
				 strerror(failure));
	waitpid(pid, NULL, 0);
	return path_exists("%s", path) ||
	       error_set(error, "cannot load %s again: modprobe failed", basename(path));
}

static bool unload_again(const char *path, char *unused, struct error *error)
{
	return !path_exists("%s", path) || syscall(SYS_delete_module, basename(path), O_NONBLOCK) == 0 ||
	       error_set(error, "cannot unload %s again: %m", basename(path));
}

static bool remove_folder(const char *path, char *unused, struct error *error)
{
	return rmdir(path) == 0 || errno == ENOENT || error_set(error, "cannot remove %s: %m", path);
}

static bool take_back(const char *line, struct error *error)
{
	static const struct {
		const char *name;
		bool (*undo)(const char *path, char *original, struct error *error);
	} ways[] = {
		{ "command", write_command },   { "settings", write_settings }, { "module", load_again },
		{ "new-module", unload_again }, { "folder", remove_folder },
	};
	autofree char *fields = xstrdup(line);
	char *way = fields, *path = strsep(&way, "\t"), *original = strsep(&way, "\t");

	for (size_t i = 0; way && i < ARRAY_SIZE(ways); i++)
		if (strcmp(way, ways[i].name) == 0)
			return ways[i].undo(path, original, error);
	return write_back(path, original, error);
}

/* Returns the notes that would not come back, for the caller to free. It cuts `text` up. */
static char *take_back_all(char *text, struct error *error)
{
	char *left = xstrdup("");
	name_list lines = { 0 };
	struct error ignored;

	for (char *line; (line = strsep(&text, "\n"));)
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
	return left;
}

bool undo_back_to(undo_mark mark, struct error *error)
{
	size_t size = undo_mark_now();

	if (size <= mark)
		return true;

	autofree char *text = xcalloc(size + 1, 1);

	if (pread(notes(), text, size, 0) < 0)
		return error_set(error, NOTES_FAILURE);

	autofree char *left = take_back_all(text + mark, error);
	autofree char *kept = xasprintf("%.*s%s", (int)mark, text, left);
	struct error ignored;

	if (*kept)
		file_replace(COPY_FILE, kept, strlen(kept), &ignored);
	else
		unlink(COPY_FILE);
	if (ftruncate(notes(), (off_t)mark) != 0 || dprintf(notes(), "%s", left) < 0)
		return error_set(error, NOTES_FAILURE);
	return !*left;
}

bool undo_all(struct error *error)
{
	return undo_back_to(tracing_began, error);
}

bool undo_is_pending(void)
{
	return access(COPY_FILE, F_OK) == 0;
}

/* Root cannot write them either in a container, whose sysfs is read-only or belongs to the real root. */
static bool settings_are_writable(const struct device *tracer)
{
	autofree char *path = device_path(tracer, "mode");

	return access(path, W_OK) == 0;
}

bool undo_begin_tracing(const route_list *routes, struct error *error)
{
	const struct device *last = NULL;
	bool noted = true;

	if (geteuid() != 0)
		return true;
	vec_for(route, routes) {
		if ((*route)->source != last && settings_are_writable((*route)->source))
			noted = noted && undo_note_settings((*route)->source, error);
		last = (*route)->source;
	}
	tracing_began = undo_mark_now();
	return noted;
}

bool undo_end_tracing(struct error *error)
{
	tracing_began = 0;
	return geteuid() != 0 || undo_all(error);
}
