// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/test/evidence.h"

#include <fcntl.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MFD_EXEC
#define MFD_EXEC 0x10U
#endif

#define FILE_LIMIT (256 << 20)

bool evidence_is_abandoned(const struct evidence *evidence)
{
	return evidence->skip || evidence->error;
}

bool evidence_skip_as(struct evidence *evidence, enum skip_kind kind, const char *reason)
{
	if (!evidence_is_abandoned(evidence)) {
		evidence->skip = xstrdup(reason);
		evidence->skip_kind = kind;
	}
	return false;
}

bool evidence_skip(struct evidence *evidence, const char *reason)
{
	return evidence_skip_as(evidence, SKIP_UNTESTED, reason);
}

bool evidence_leave_out(struct evidence *evidence, const char *reason)
{
	evidence->left_out |= !evidence_is_abandoned(evidence);
	return evidence_skip(evidence, reason);
}

bool evidence_needs(struct evidence *evidence, const char *reason)
{
	return evidence_skip_as(evidence, SKIP_UNMET_NEED, reason);
}

bool evidence_not_applicable(struct evidence *evidence, const char *reason)
{
	return evidence_skip_as(evidence, SKIP_NOT_APPLICABLE, reason);
}

bool evidence_error(struct evidence *evidence, const char *format, ...)
{
	struct error error;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(error.text, sizeof(error.text), format, arguments);
	va_end(arguments);
	if (!evidence_is_abandoned(evidence))
		evidence->error = xstrdup(error.text);
	return false;
}

bool evidence_is_variant(const struct evidence *evidence, const char *variant)
{
	return evidence->variant && strcmp(evidence->variant, variant) == 0;
}

struct trial_facts *evidence_trial(const struct evidence *evidence, const char *label)
{
	vec_for(trial, &evidence->trials)
		if (strcmp((*trial)->label, label) == 0)
			return *trial;
	return NULL;
}

struct pmu_recording_facts *evidence_recording(const struct evidence *evidence, const char *label)
{
	vec_for(recording, &evidence->recordings)
		if (strcmp(recording->label, label) == 0)
			return recording;
	return NULL;
}

int evidence_file(const struct evidence *evidence, const char *name)
{
	vec_for(file, &evidence->files)
		if (strcmp(file->name, name) == 0)
			return file->fd;
	return -1;
}

/* vm.memfd_noexec=1 makes a program ask for the right to run. Kernels before 6.3 refuse the question. */
static int create_in_memory(const char *name)
{
	int fd = strcmp(name, WORKLOAD_FILE) == 0 ? memfd_create(name, MFD_CLOEXEC | MFD_EXEC) : -1;

	return fd >= 0 ? fd : memfd_create(name, MFD_CLOEXEC);
}

static int attach(struct evidence *evidence, const char *name, int fd)
{
	if (fd < 0)
		evidence_error(evidence, "cannot create %s in memory: %m", name);
	vec_for(file, &evidence->files) {
		if (strcmp(file->name, name) == 0) {
			close(file->fd);
			return file->fd = fd;
		}
	}
	vec_push(&evidence->files, (struct attachment){ xstrdup(name), fd });
	return fd;
}

int evidence_add_file(struct evidence *evidence, const char *name)
{
	return attach(evidence, name, create_in_memory(name));
}

int evidence_share_file(struct evidence *evidence, const char *name, int fd)
{
	return attach(evidence, name, fcntl(fd, F_DUPFD_CLOEXEC, 0));
}

int evidence_add_bytes(struct evidence *evidence, const char *name, const void *bytes, size_t size)
{
	int fd = evidence_add_file(evidence, name);

	if (write(fd, bytes, size) != (ssize_t)size)
		evidence_error(evidence, "cannot keep %s in memory: %m", name);
	return fd;
}

void evidence_rename_file(struct evidence *evidence, const char *name, const char *new_name)
{
	vec_for(file, &evidence->files) {
		if (strcmp(file->name, name) == 0) {
			free(file->name);
			file->name = xstrdup(new_name);
			return;
		}
	}
}

char *evidence_path(const struct evidence *evidence, const char *name)
{
	return xasprintf("/proc/self/fd/%d", evidence_file(evidence, name));
}

char *evidence_read(const struct evidence *evidence, const char *name, size_t *size)
{
	autofree char *path = evidence_path(evidence, name);
	struct error ignored;

	return file_read(path, FILE_LIMIT, size, &ignored);
}

char *evidence_tool_output(const struct evidence *evidence, const char *name)
{
	autofree char *file = xasprintf("%s.txt", name);

	return evidence_read(evidence, file, NULL) ?: xstrdup("");
}
