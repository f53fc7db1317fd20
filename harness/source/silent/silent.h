// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The ends of a route that software can neither stimulate nor read: static TPDMs, dummy sources and sinks,
 * and the tracers of other processors. At most their paths can be opened.
 */
#pragma once

#include "harness/source/source.h"

/* Each route from a static TPDM or a dummy source, and one route into each dummy sink. */
extern const struct subject each_silent_route;
