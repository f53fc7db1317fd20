// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/stray_ctis.h"

#include <string.h>
#include <unistd.h>

#include "harness/machine/checkers.h"
#include "harness/machine/devices.h"
#include "harness/machine/undo.h"

#define POLLS 50
#define POLL_MICROSECONDS 10000
#define MOST_ENABLES 10000

static bool reads(const struct device *cti, const char *file, const char *expected)
{
	autofree char *text = device_text(cti, file);

	return text && strcmp(text, expected) == 0;
}

/* Whoever enables a CTI keeps it powered, so one that is enabled and suspended belongs to nobody. */
static bool is_stray(const struct device *cti)
{
	for (int poll = 0; poll < POLLS && reads(cti, "enable", "1"); poll++) {
		if (reads(cti, "../power/runtime_status", "suspended"))
			return true;
		usleep(POLL_MICROSECONDS);
	}
	return false;
}

/* The driver does not power the CTI up to disable it, and a register without a clock can lock the bus. */
static bool disable_once(const struct device *cti, struct error *error)
{
	autofree char *control = device_path(cti, "../power/control"), *enable = device_path(cti, "enable");
	undo_mark before = undo_mark_now();

	return undo_write(control, "on", error) &&
	       (attribute_write("0", "%s", enable) ||
		error_set(error, "cannot disable %s: %m", cti->label)) &&
	       undo_back_to(before, error);
}

bool stray_ctis_release(const struct topology *topology, struct error *error)
{
	/* The driver warns if the CTI has lost its claim tag together with its power. */
	if (checkers_fatal_reports())
		return true;
	vec_for(device, &topology->devices)
		for (int i = 0; (*device)->kind == KIND_CTI && !(*device)->excluded && i < MOST_ENABLES &&
				is_stray(*device);
		     i++)
			if (!disable_once(*device, error))
				return false;
	return true;
}
