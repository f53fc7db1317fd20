// SPDX-License-Identifier: GPL-2.0-or-later
/* Observations of the files of a device. */
#pragma once

#include "harness/machine/devices.h"
#include "harness/test/case.h"

bool observe_write(struct evidence *evidence, const struct device *device, const char *file,
		   const char *value, int expected_errno);
bool observe_file(struct evidence *evidence, const struct device *device, const char *file,
		  const char *expected, const char *moment);
