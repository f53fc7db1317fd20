// SPDX-License-Identifier: GPL-2.0-or-later
/* A program of the user's that makes the drivers' calls fail. docs/exploring.md gives its requests. */
#pragma once

#include "harness/test/evidence.h"

#define INJECTOR_VARIABLE "CSROUTE_INJECTOR"
/* The name of a failure that never comes. The injector only wants to see what the operation does. */
#define INJECTOR_SURVEY "survey"

/* Its lines, each an operation, a space and the name of a failure. Empty if no injector is named. */
name_list injector_plan(const name_list *operations);
/* False after abandoning the evidence. */
bool injector_arm(const char *operation, const char *failure, struct evidence *evidence);
/* Whether the failure has come about. */
bool injector_disarm(const char *operation, const char *failure, struct evidence *evidence);
