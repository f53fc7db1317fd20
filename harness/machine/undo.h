// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Changes to the machine, noted before they are made. The notes are shared with the runner, which can
 * therefore take the changes back after a test that crashed or hung. A copy in /run serves `doctor` and the
 * next run if this one is killed. All keep errno on failure.
 */
#pragma once

#include "harness/test/case.h"

/* Notes the file's present value. For a caller that has to do the write itself. */
bool undo_note(const char *path, struct error *error);
/* undo_note(), then the write. */
bool undo_write(const char *path, const char *value, struct error *error);
/* Notes what undoing has to write to a file that cannot be read back, such as a tracer's `reset`. */
bool undo_note_command(const char *path, const char *value, struct error *error);
/* Notes all the settings of a device. They find it again if it comes back under another number. */
bool undo_note_settings(const struct device *device, struct error *error);
/* Notes that modprobe has to load the module with these parameters, which spaces separate. */
bool undo_note_module(const char *module, const char *parameters, struct error *error);
/* Notes that the module, which is about to be loaded, has to go again. */
bool undo_note_new_module(const char *module, struct error *error);
/* In configfs, and only one that is not there yet. */
bool undo_make_folder(const char *path, struct error *error);

typedef size_t undo_mark;

undo_mark undo_mark_now(void);
/* Takes back the changes since then, the last first. What will not come back stays noted. */
bool undo_back_to(undo_mark mark, struct error *error);
/* The same for all since undo_begin_tracing(). */
bool undo_all(struct error *error);
/* Whether a run that was killed has left notes. */
bool undo_is_pending(void);

/*
 * These two go around all of a command's sessions, in the process that forks the tests. Between them, the
 * tracers of these routes are ours: a perf session wipes a tracer's settings on many kernels, and so does
 * every test of sysfs mode. Only root can write the files, so they do nothing for other users.
 */
bool undo_begin_tracing(const route_list *routes, struct error *error);
bool undo_end_tracing(struct error *error);
