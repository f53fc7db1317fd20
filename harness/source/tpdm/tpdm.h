// SPDX-License-Identifier: GPL-2.0-or-later
/* Qualcomm's monitors. A TPDM belongs to no CPU, and its data gets a trace ID from a TPDA or a TNOC. */
#pragma once

#include "harness/source/source.h"

/*
 * The routes of the TPDMs that have registers. A test's unit is a route by which another trace ID reaches the
 * same sink, or NULL.
 */
extern const struct subject each_tpdm_route;
/* Each such TPDM, and each TPDA, on one route. A test's unit is that device. */
extern const struct subject each_tpdm, each_tpda;
/* Each TPDA or TNOC that serves two such TPDMs. A test's unit is the route of the second. */
extern const struct subject each_shared_aggregator;

/* Whether the route is of such a TPDM, the options allow it, and nothing is known that keeps it from opening.
 */
bool tpdm_route_can_assist(const struct scope *scope, const struct route *route);
/* Whether the data passes an interconnect TNOC before it has a trace ID. */
bool tpdm_route_starts_with_itnoc(const struct route *route);
