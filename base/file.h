// SPDX-License-Identifier: GPL-2.0-or-later
/* Whole files, sysfs attributes and folders. */
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef VEC(char *) name_list;

/* The bytes, NUL-terminated, for the caller to free. NULL if unreadable or over `limit`. `size` may be NULL.
 */
char *file_read(const char *path, size_t limit, size_t *size, struct error *error);

/* Who may read a new file, as its mode before the umask. */
enum readers {
	FOR_ANYONE = 0666,
	FOR_OWNER = 0600,
	FOR_OWNER_TO_RUN = 0700,
};

/*
 * Readers see the old content or the new, also after a power cut or on a full disk. These replace whatever
 * has that name, so they are for names that csroute chose; base/named_output.h is for those that the user
 * gave.
 */
bool file_replace(const char *path, const void *bytes, size_t size, struct error *error);
bool file_replace_for(enum readers readers, const char *path, const void *bytes, size_t size,
		      struct error *error);

/* Opens a new file beside `path`, and gives its name for the caller to free. -1 and errno if it cannot. */
int draft_create(const char *path, enum readers readers, char **draft);
/* Puts the draft on the disk and renames it. `fd` stays open. False and errno if it cannot. */
bool draft_commit(int fd, const char *draft, const char *path);

/* False and errno unless every byte was written. */
bool write_all(int fd, const void *bytes, size_t size);

/* `name` in the folder that holds `path`, for the caller to free. */
char *path_beside(const char *path, const char *name);

/* Puts on the disk the folder that holds `path`, so that a rename there outlasts a power cut. */
void folder_sync_parent(const char *path);

/* Like mkdir -p. */
bool folder_create(const char *path, struct error *error);

/* The entries, in version order (etm2 before etm10). Empty if the folder cannot be read. */
name_list folder_list(const char *path_format, ...) PRINTF(1);
void name_list_free(name_list *names);

/* A small file's trimmed text, for the caller to free; NULL and errno if it cannot be read. */
char *attribute_text(const char *path_format, ...) PRINTF(1);
bool attribute_number(uint64_t *number, const char *path_format, ...) PRINTF(2);
/* False and errno if the kernel refuses the value. */
bool attribute_write(const char *value, const char *path_format, ...) PRINTF(2);
bool path_exists(const char *path_format, ...) PRINTF(1);

/* For many files of one sysfs device, whose link takes the kernel longer to follow than a file to read. */
int folder_open(const char *path_format, ...) PRINTF(1);
char *attribute_text_at(int folder, const char *path);
bool attribute_number_at(uint64_t *number, int folder, const char *path);
