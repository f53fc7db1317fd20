// SPDX-License-Identifier: GPL-2.0-or-later
/* What a trace looks like whose sink mishandled AUX pause. */
#pragma once

#include "harness/check/judge.h"

/* For a main trial with one workload that failed to hold its stretches. SYMPTOM_NONE if it shows no pattern.
 */
struct symptom pause_symptom(const struct evidence *evidence);
