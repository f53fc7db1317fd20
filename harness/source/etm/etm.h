// SPDX-License-Identifier: GPL-2.0-or-later
/* The CPUs' tracers, ETMv4 or ETE, and their routes to the sinks. */
#pragma once

#include "harness/source/source.h"

extern const struct source etm_source;

extern const struct subject each_route;
extern const struct subject each_cpu;  /* through its default sink, where the options allow that */
extern const struct subject each_sink; /* from its first CPU */
/* With all its CPUs. The sinks that belong to one CPU each count as one, under the variant "trbe". */
extern const struct subject each_shared_sink;
extern const struct subject each_unreachable_sink; /* from the first CPU that cannot reach it */
extern const struct subject first_route;

/* What a test of that route is about, for a subject of a case's own. It takes over `target`. */
struct test test_on_route(const struct route *route, char *target);
/* As first_route, and one test with no route on a board that describes no tracer. */
extern const struct subject first_route_or_machine;
