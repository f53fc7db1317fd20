// SPDX-License-Identifier: GPL-2.0-or-later
/* Making the kernel panic, and finding its last words after the restart. */
#pragma once

#include "harness/machine/panic_note.h"

/* Whether the kernel would tell its drivers of a panic, and then restart. If not, it abandons the evidence.
 */
bool panic_is_useful(struct evidence *evidence);
/* Why no log would show where the CPUs stopped, or NULL. */
const char *panic_obstacle_to_report(void);
/* Puts the note and all else on the disk, and lets the run's output get away. */
bool panic_prepare(const struct panic_note *note, struct evidence *evidence);
/* Returns only after abandoning the evidence. */
void panic_now(const struct panic_note *note, struct evidence *evidence);

/*
 * panic_note_load() that abandons the evidence if there is none. `obstacle` is optional: a reason why the
 * first step would be of no use to this test.
 */
bool panic_recall(struct panic_note *note, const char *obstacle, struct evidence *evidence);
/* What the kernel logged from that panic on, for the caller to free. NULL if pstore lacks any of it. */
char *panic_saved_log(const struct panic_note *note);
/* Whether that log has come through RAM into this very boot. */
bool panic_log_stayed_in_ram(const struct panic_note *note);
