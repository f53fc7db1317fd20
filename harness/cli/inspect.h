// SPDX-License-Identifier: GPL-2.0-or-later
/* The arguments that paths and doctor share. */
#pragma once

#include "paths/topology.h"

#define INSPECT_USAGE "[--sysfs DIR | --dtb FILE | --acpi TABLE...] [--format FORMAT] [--all]"
#define INSPECT_OPTIONS                                                                                      \
	"  --sysfs DIR      read a copy of /sys\n"                                                           \
	"  --dtb FILE       read a compiled device tree or a FIT image, with no kernel\n"                    \
	"  --acpi TABLE...  read a DSDT, its SSDTs and the MADT, or their folder\n"                          \
	"  --all            fold nothing in the text\n"

struct inspection {
	const char *sysfs, *dtb; /* both NULL for this machine, and for ACPI tables */
	int format;
	bool all;
	struct topology *topology; /* for the caller to free */
};

/* Reads the arguments and the topology that they name. Exits if either is bad. */
struct inspection inspect(int argc, char **argv, const char *const *formats);
