// SPDX-License-Identifier: GPL-2.0-or-later
/* The tests and parts of a kind of source that has routes and belongs to no CPU. */
#pragma once

#include "harness/source/source.h"

/* One for each route from a device that the source owns, named SOURCE.SINK. */
void cpuless_list_tests(const struct source *source, const struct scope *scope, test_list *tests);
/* `target` is taken over. */
struct test cpuless_test(const struct route *route, char *target);
/* Whether the options allow the route. */
bool cpuless_is_selected(const struct scope *scope, const struct route *route);
/* A part for each device of that kind that firmware describes, and that has no driver. */
void cpuless_list_absent(enum device_kind kind, const struct scope *scope, part_list *parts);
/* `kind` is their name in the account. A device that reaches no sink is a part too. */
void cpuless_list_parts(const struct source *source, const char *kind, const struct scope *scope,
			part_list *parts);
