// SPDX-License-Identifier: GPL-2.0-or-later
/* The System Trace Macrocell. It belongs to no CPU, and traces what software writes to its channels. */
#pragma once

#include "harness/source/source.h"

extern const struct subject each_stm_route;
