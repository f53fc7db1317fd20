// SPDX-License-Identifier: GPL-2.0-or-later
/* The kinds of trace device that firmware can describe, and the kernel's name and driver for each. */
#pragma once

#include "paths/topology.h"

struct hardware {
	const char *compatible; /* matches any device tree compatible that contains it */
	const char *acpi_id;    /* or NULL */
	const char *stem;       /* of the kernel's name */
	const char *driver;
	enum device_class class;
	enum device_kind kind; /* KIND_ETR stands for any TMC */
};

#define SPE_COMPATIBLE "arm,statistical-profiling-extension"
#define ACPI_PROCESSOR "ACPI0007"
#define REMOTE_COMPATIBLE "coresight-remote-etm"

/* Each gives NULL for hardware that has no place on the CoreSight bus. */
const struct hardware *hardware_by_compatible(const char *compatible);
const struct hardware *hardware_by_acpi_name(const char *name);
/*
 * The AMBA bus matches drivers by peripheral ID, so a node needs no compatible but this one. The ID is zero
 * if the node leaves it to the hardware.
 */
#define PRIMECELL "arm,primecell"
const struct hardware *hardware_of_primecell(uint32_t peripheral_id, bool has_cpu_and_output);
