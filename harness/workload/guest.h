// SPDX-License-Identifier: GPL-2.0-or-later
/* The workload as a guest of KVM: one CPU at EL1 with its MMU off, at the workload's own addresses. */
#pragma once

#include "base/error.h"
#include "harness/workload/predictor.h"

struct guest;

bool guest_can_run(void);
/* Runs it up to its first pause, on the caller's CPU. NULL on failure. */
struct guest *guest_start(const struct workload *workload, struct error *error);
bool guest_run_burst(struct guest *guest, struct error *error);
/* Takes NULL. */
void guest_end(struct guest *guest);
