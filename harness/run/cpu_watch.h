// SPDX-License-Identifier: GPL-2.0-or-later
/* Notices that somebody took a test's CPU offline, also if it is back by the end of the test. */
#pragma once

#include <sys/types.h>

#include "harness/test/case.h"

struct watched_cpu {
	int cpu;
	ino_t spell; /* differs each time that it comes online */
};

typedef VEC(struct watched_cpu) cpu_watch;

/* `root` stands for /sys. */
cpu_watch cpu_watch_start(const char *root, const struct test *test);
/* The first CPU that has been offline since, or -1. Frees the watch. */
int cpu_watch_end(const char *root, cpu_watch *watch);
