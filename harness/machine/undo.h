// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Changes to the machine, noted on disk before they are made. So the runner can take them back after a test
 * that crashed or hung, and `doctor` can point to them after a run that was killed. All keep errno on
 * failure.
 */
#pragma once

#include "base/error.h"

/* Notes the file's present value. For a caller that has to do the write itself. */
bool undo_note(const char *path, struct error *error);
/* undo_note(), then the write. */
bool undo_write(const char *path, const char *value, struct error *error);
/* Notes what undoing has to write to a tracer's `reset`, a PCI bus's `rescan` or a file in a CTI's channels/.
 */
bool undo_note_command(const char *path, const char *value, struct error *error);
/* In configfs, and only one that is not there yet. */
bool undo_make_folder(const char *path, struct error *error);
/* Unbinds a device, such as /sys/bus/amba/devices/20010000.etf, from its driver. */
bool undo_unbind(const char *device, struct error *error);
/* Unloads a module, named as in /sys/module. It comes back through modprobe. */
bool undo_unload(const char *module, struct error *error);

/* Takes back every noted change, the last first. What it could not take back stays noted. */
bool undo_all(struct error *error);
bool undo_is_pending(void);
