// SPDX-License-Identifier: GPL-2.0-or-later
/* The PCI functions whose links a PTT traces. Each is named as in sysfs: 0000:01:00.0. */
#pragma once

#include "harness/test/case.h"

#define PCI_FOLDER "/sys/bus/pci/devices"

/* The filter's own function, or the first below its root port. For the caller to free; NULL if there is none.
 */
char *pci_function_of(const struct ptt_filter *filter);
uint16_t pci_function_id(const char *address);

/* Reads so many words of the series in config_reads.h. False after abandoning the evidence. */
bool pci_read_series(const char *address, uint64_t seed, uint64_t words, struct evidence *evidence);

/* Whether it can be removed with no harm: it has no driver, and nothing lies behind it. */
bool pci_function_is_unused(const char *address);
/* Through undo.h, which scans its bus again. False after abandoning the evidence. */
bool pci_remove(const char *address, struct evidence *evidence);
