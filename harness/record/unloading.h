// SPDX-License-Identifier: GPL-2.0-or-later
/* For the cases that unload a driver's module. */
#pragma once

#include "harness/source/source.h"

/* A test for each module of the machine's trace drivers, on a route that needs it if there is one. Its unit
 * is the module's name. */
void unloading_list_modules(const struct scope *scope, test_list *tests);
/* The same, and on a board that describes no tracer, tests with no route. */
void unloading_list_modules_of_any_board(const struct scope *scope, test_list *tests);
bool route_needs_module(const struct route *route, const char *module);

/* Like module_can_come_back(), and nothing is enabled that would not come back. */
bool unloading_is_safe(const struct topology *topology, const char *module, struct evidence *evidence);
/* Unloads those that depend on the module, and then the module. Observes each, and adds it to `unloaded`. */
bool unloading_run(const char *module, name_list *unloaded, struct evidence *evidence);
/* Undoes every change, and observes whether the devices and their links are back. */
bool unloading_undo(const struct topology *topology, const char *module, struct evidence *evidence);
