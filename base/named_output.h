// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A file that the user named as a command's output. A symlink is followed and stays, and a device node or a
 * FIFO is written to. A regular file is replaced only once its successor is whole on the disk, and keeps its
 * mode and owner. A read-only file is refused, for root too, and so is one of `inputs` under any name.
 */
#pragma once

#include "base/file.h"

/* `inputs` may be NULL, and so may its items. */
bool named_output_write(const char *path, const void *bytes, size_t size, const name_list *inputs,
			struct error *error);

/* Only the refusals, for a command that has long to work before it writes. */
bool named_output_check(const char *path, const name_list *inputs, struct error *error);

/* For an output that is made bit by bit. */
struct named_output {
	int fd; /* empty and seekable, whatever the path is */
	const char *path;
	char *draft, *target; /* of a regular file */
	int stream;           /* of anything else, which gets a copy of `fd` at the end */
};

/* After true, one of the other two must follow. FOR_OWNER overrides the mode and owner of an earlier file. */
bool named_output_open(struct named_output *output, const char *path, enum readers readers,
		       const name_list *inputs, struct error *error);
bool named_output_commit(struct named_output *output, struct error *error);
/* Leaves the path as it was. */
void named_output_abandon(struct named_output *output);
