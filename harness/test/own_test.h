// SPDX-License-Identifier: GPL-2.0-or-later
/* A test that is not csroute's, and that the user adds to a run with an option such as --script. */
#pragma once

#include "base/file.h"

struct subject;

struct own_test {
	const struct subject *subject; /* of the case that runs it */
	char *name;                    /* what follows the case's name in the test's */
	char *location;                /* a script's path, or a module's name */
	const char *option;            /* that gave it */
	char *argument;                /* of that option */
	unsigned seconds;              /* its own time-out; zero for its case's */
};

typedef VEC(struct own_test) own_test_list;
