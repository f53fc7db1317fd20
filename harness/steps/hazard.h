// SPDX-License-Identifier: GPL-2.0-or-later
/* What a step may run into that a healthy board would not come out of cleanly. Such a step is passed over. */
#pragma once

#include "harness/test/evidence.h"

enum hazard {
	HAZARD_MAKES_NO_SENSE, /* such as starting an event that is not open */
	HAZARD_UNSPECIFIED,    /* the drivers promise no one answer */
	HAZARD_ETF_WITHOUT_BUFFER,
	HAZARD_STOP_WHILE_READ,
	HAZARD_SINK_AS_LINK,
	HAZARD_LINK_AS_SINK,
	HAZARD_START_RACES_READER,
	HAZARD_START_RACES_STOP,
	HAZARD_REFUSAL_WITH_CATU,
	HAZARD_REFUSAL_WITH_CTI,
	HAZARD_CATU_WITHOUT_BUFFER,
	HAZARD_RACE_THROUGH_CATU,
	HAZARD_RESIZE_BEHIND_CATU,
	HAZARD_REMOTE_STOP,
	HAZARD_REMOTE_CONFIGURATION,
	HAZARD_RACE_WITH_HOTPLUG,
	HAZARD_HOTPLUG_WITH_CTI,
	HAZARD_HOTPLUG_WITH_TRBE,
	HAZARD_OPEN_RACES_CLOSE,
	HAZARDS
};

#define HAZARD_BIT(hazard) (1U << (hazard))

/* The set of those that are to be avoided on that kernel, unless their bug is among the `provoked`. */
unsigned hazards_to_avoid(const struct software_facts *software, const name_list *provoked);
/* The set of those that are a known bug of that kernel. */
unsigned hazards_of_bugs(const struct software_facts *software);
/* Of the first in a set that is not empty, as the end of a sentence. */
const char *hazard_words(unsigned hazards);

bool kernel_may_have_bug(const struct software_facts *software, const char *name);
