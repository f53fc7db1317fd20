// SPDX-License-Identifier: GPL-2.0-or-later
/* Unloading a driver's module so that the same build comes back, with its parameters and its devices'
 * settings. */
#pragma once

#include "harness/test/case.h"

#define CORE_MODULE "coresight"
#define CTI_MODULE "coresight_cti"

/* As /sys/module names it. NULL for a device whose driver we know nothing of. */
const char *module_of(const struct device *device);
/* The core's module counts for every device, since all the others go with it. */
bool module_drives(const char *module, const struct device *device);
uint64_t module_references(const char *module);

/*
 * Whether the module, and those that have to be unloaded before it, can come back as they are without
 * crossing the user's limits. If not, it abandons the evidence with the reason.
 */
bool module_can_come_back(const struct topology *topology, const char *module, struct evidence *evidence);
/* Notes the settings that would go with the module. Undoing is in reverse, so do this first. */
bool module_note_settings(const struct topology *topology, const char *module, struct evidence *evidence);
/* One module, whose holders are gone already. Zero, or the kernel's errno. */
int module_unload(const char *module, struct evidence *evidence);
/* Loads a module that is not loaded, until the changes are undone. False if modprobe does not. */
bool module_load(const char *module, struct evidence *evidence);
/* One that module_load() loaded. Zero, or the kernel's errno. */
int module_unload_again(const char *module);
/* Whether modprobe knows it. */
bool module_is_installed(const char *module);
