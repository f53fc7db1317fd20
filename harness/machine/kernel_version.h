// SPDX-License-Identifier: GPL-2.0-or-later
/* The running kernel's version, for the few differences that sysfs does not show. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* As `uname -r` prints it, for the caller to free. */
char *kernel_release(void);
bool kernel_is_before(unsigned major, unsigned minor);
/* Whether csroute can record on it. */
bool kernel_is_supported(struct error *error);
/* Whether a WARN() would bring the machine down, through panic_on_warn, panic_on_taint or warn_limit. */
bool kernel_panics_on_warning(void);
/*
 * Whether it is older than the release whose drivers have every feature that a case asks about. On a later
 * one a missing feature is a fault, or the hardware's lack.
 */
bool kernel_may_lack_features(void);
/* A number on the kernel's command line, with `base` as for strtoull(). */
uint64_t kernel_parameter(const char *name, int base, uint64_t otherwise);
