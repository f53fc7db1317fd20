// SPDX-License-Identifier: GPL-2.0-or-later
/* The probes of wiring.h, made on this machine through the kernel's drivers. */
#pragma once

#include "harness/diagnose/wiring.h"

struct live_prober {
	const struct topology *topology;
	uint64_t seed; /* each probe takes new ones, so that old trace is never taken for its own */
	void (*before_probe)(void); /* no session is running then */
};

struct prober prober_for_this_machine(struct live_prober *live);
