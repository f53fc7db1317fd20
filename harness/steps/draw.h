// SPDX-License-Identifier: GPL-2.0-or-later
/* Lists of steps that follow from a seed. The statement guides the draw, so that few steps are passed over.
 */
#pragma once

#include "harness/steps/play.h"

/* One long block of steps, wrong ones too. Some race, each at one place. */
step_list_writer draw_sequence;
/* A few short blocks, each of which ends in a race at every unlock. */
step_list_writer draw_races;
