// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/observation.h"

bool observe_file(struct evidence *evidence, const struct device *device, const char *file,
		  const char *expected, const char *moment)
{
	autofree char *seen = device_answer(device, file);

	return observe_text(evidence, expected, seen, "%s of %s %s", file, device->label, moment);
}

bool observe_write(struct evidence *evidence, const struct device *device, const char *file,
		   const char *value, int expected_errno)
{
	return observe_errno(evidence, expected_errno, device_write(device, file, value),
			     "writing %s to %s of %s", value, file, device->label);
}
