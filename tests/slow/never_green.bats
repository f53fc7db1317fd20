#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
load ../common

@test "never green: 1,500 more random runs exit as the rules say" {
	for batch in {1..10}; do
		NEVER_GREEN_BATCH=$batch "$ROOT/build/sanitized/unit" never_green
	done
}
