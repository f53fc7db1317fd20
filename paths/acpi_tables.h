// SPDX-License-Identifier: GPL-2.0-or-later
/* ACPI tables as files hold them. ACPICA's acpiexec interprets the AML. */
#pragma once

#include <jansson.h>
#include <stdint.h>

#include "base/error.h"

/* A GICC entry of the MADT. */
struct acpi_cpu {
	uint32_t uid;
	bool has_spe, has_trbe;
};

struct acpi_tables {
	VEC(struct acpi_cpu) cpus; /* none without a MADT */
	json_t *devices;           /* as acpi_parse_listing() gives them */
};

/* Call acpi_tables_free() whatever it returns. A path may be a folder. Other tables are passed over. */
bool acpi_tables_load(struct acpi_tables *tables, char *const *paths, size_t count, struct error *error);
void acpi_tables_free(struct acpi_tables *tables);

#define ACPI_LISTING_COMMANDS "namespace\nall _HID\nall _CID\nall _UID\nall _STA\nall _DSD\nquit\n"

/*
 * Reads what acpiexec prints for those commands, and overwrites it. Gives an object with each device under
 * its path, in the namespace's order. A device has the values of those names. A package is an array, a buffer
 * is its bytes in hex, and a reference is {"path": PATH}. `_CRS` is true if it exists. A Processor gets the
 * _HID and _UID of a processor device.
 */
json_t *acpi_parse_listing(char *listing);
