// SPDX-License-Identifier: GPL-2.0-or-later
/* An --expect file as expect_read.c leaves it for expect.c. */
#pragma once

#include "base/cpus.h"
#include "harness/run/expect.h"

enum declared {
	DECLARED_SKIP,
	DECLARED_XFAIL,
	DECLARED_UNCHECKED,
	DECLARED_REQUIRED,
	DECLARED_BUG,
};

/* A line has one of these for each pattern or bug that it names. */
struct declaration {
	enum declared what;
	char *pattern, *reason;
	size_t line;
	struct stage_set stages;
};

struct expectations {
	char *path;
	VEC(struct declaration) declarations;
	struct cpus without_tracer;
};
