// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's own checkers. Each reports only its first finding unless it is told otherwise. */
#pragma once

#include "harness/test/evidence.h"

/* At any time since the boot. */
bool kernel_has_oopsed(void);
/* Adds the stage of each checker that this kernel has, and that has stopped reporting. */
void checkers_list_quiet(name_list *stages);
/* Lets each WARN_ONCE() fire again. It takes root and debugfs, and does nothing without them. */
void checkers_rearm_warnings(void);
/* A bit for each enum report_kind that this kernel can make, and that would make it panic. */
unsigned checkers_fatal_reports(void);
