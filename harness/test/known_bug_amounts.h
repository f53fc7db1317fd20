// SPDX-License-Identifier: GPL-2.0-or-later
/* For the table of known bugs: how far each bug moves a count, and on which devices. More is another bug. */
#pragma once

#include "harness/test/observation.h"

bool fits_grabbed_devices(const struct observation *answer, const observation_list *all);
bool fits_clocks_of_route(const struct observation *answer, const observation_list *all);
bool fits_etr_buffer(const struct observation *answer, const observation_list *all);
bool fits_lost_nodes(const struct observation *answer, const observation_list *all);
bool fits_clocks_left_on(const struct observation *answer, const observation_list *all);
bool fits_unloaded_sinks(const struct observation *answer, const observation_list *all);
bool fits_name_lists(const struct observation *answer, const observation_list *all);
bool fits_only_sinks(const struct observation *answer, const observation_list *all);
bool fits_sinks_and_name_lists(const struct observation *answer, const observation_list *all);
bool fits_cti_links(const struct observation *answer, const observation_list *all);
bool fits_enabled_cti(const struct observation *answer, const observation_list *all);
bool fits_enabled_catu(const struct observation *answer, const observation_list *all);
bool fits_claimed_catu(const struct observation *answer, const observation_list *all);
bool fits_accepted(const struct observation *answer, const observation_list *all);
bool fits_capturing(const struct observation *answer, const observation_list *all);
bool fits_stopped(const struct observation *answer, const observation_list *all);
