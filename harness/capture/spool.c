// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/capture/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/capture/reader.h"

#define BLOCK_SIZE (64 << 10)
#define WRITER_MILLISECONDS 1000

static const char *spool_folder(void)
{
	return getenv("TMPDIR") ?: "/tmp";
}

#define SAVED_TRACE "crash_tmc_"

FILE *spool_create(struct error *error)
{
	autofree char *path = xasprintf("%s/csroute-XXXXXX", spool_folder());
	int fd = mkostemp(path, O_CLOEXEC);

	if (fd < 0) {
		error_set(error, "cannot make a temporary file in %s: %m; set TMPDIR", spool_folder());
		return NULL;
	}
	unlink(path);
	return fdopen(fd, "w");
}

bool spool_map(FILE *spool, struct mapped_file *file, struct error *error)
{
	bool mapped = fflush(spool) == 0 && !ferror(spool)
			      ? descriptor_map(fileno(spool), spool_folder(), file, error)
			      : error_set(error, "cannot write a temporary file in %s: %m; set TMPDIR",
					  spool_folder());

	fclose(spool);
	return mapped;
}

static bool spool_input(FILE *in, const char *path, const char *magic, struct mapped_file *file,
			struct error *error)
{
	autofree char *block = xcalloc(BLOCK_SIZE, 1);
	FILE *spool = spool_create(error);
	size_t size;

	if (!spool)
		return false;
	while ((size = fread(block, 1, BLOCK_SIZE, in)) && fwrite(block, size, 1, spool) == 1 &&
	       (!magic || strncmp(block, magic, strlen(magic)) == 0))
		magic = NULL;
	if (!ferror(in))
		return spool_map(spool, file, error);
	error_set(error, "%s: %m", path);
	fclose(spool);
	return false;
}

/* A FIFO with no writer reads as ended, and one whose writer is still silent would block. */
static bool has_writer(FILE *fifo)
{
	poll(&(struct pollfd){ .fd = fileno(fifo), .events = POLLIN }, 1, WRITER_MILLISECONDS);

	int first = getc(fifo);
	bool written_to = first != EOF || (ferror(fifo) && errno == EAGAIN);

	clearerr(fifo);
	ungetc(first, fifo);
	return written_to && fcntl(fileno(fifo), F_SETFL, 0) == 0;
}

/* Any other device may never end, and reading a sink's own file disturbs its session. */
static bool is_saved_trace(const char *path)
{
	struct stat status;

	return strncmp(basename(path), SAVED_TRACE, strlen(SAVED_TRACE)) == 0 && stat(path, &status) == 0 &&
	       S_ISCHR(status.st_mode);
}

static bool spool_device(const char *path, const char *magic, struct mapped_file *file, struct error *error)
{
	FILE *device = fopen(path, "re");

	if (!device)
		return error_set(error, "%s: %m", path);

	bool mapped = spool_input(device, path, magic, file, error);

	fclose(device);
	return mapped;
}

bool input_map(const char *path, const char *magic, struct mapped_file *file, struct error *error)
{
	struct stat status;

	if (strcmp(path, "-") == 0)
		return isatty(STDIN_FILENO)
			       ? error_set(error, "-: standard input is a terminal, and no capture")
			       : spool_input(stdin, path, magic, file, error);
	if (is_saved_trace(path))
		return spool_device(path, magic, file, error);
	if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
		return file_map(path, file, error);

	FILE *fifo = fdopen(open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), "r");

	if (!fifo)
		return error_set(error, "%s: %m", path);

	bool mapped = has_writer(fifo)
			      ? spool_input(fifo, path, magic, file, error)
			      : error_set(error, "%s: not a regular file, and nothing writes to it", path);

	fclose(fifo);
	return mapped;
}
