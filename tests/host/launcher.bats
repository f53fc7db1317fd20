#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The launcher's unit tests. They are a program of their own, since the launcher shares no code with the harness.
load ../common

UNIT=$ROOT/build/host/launcher-unit

@test "launcher: a known breach is excused until its fix, or if --expect declares it" {
	"$UNIT" breaches.c
}

@test "launcher: an arriving file is private, and replaces nothing but its own earlier copy" {
	"$UNIT" output.c
}

@test "launcher: the check postpones a test to a boot of its own, and names a bug that has returned" {
	"$UNIT" check.c
}

@test "launcher: marks of instructions become lines, for the whole check and for each test" {
	"$UNIT" lines.c
}

# A .c file and its header count as one.
@test "launcher: no files include each other in a circle" {
	local edges
	edges=$(cd "$ROOT" && grep -r --include='*.[ch]' '^#include "fixtures/.*\.h"' fixtures/vboard/{launcher,guest} |
		sed -E 's/\.[ch]:#include "(.*)\.h"/ \1/')
	expect_contains "$edges" "run/run fixtures/vboard/launcher/kernel/find"
	tsort <<<"$edges"
}
