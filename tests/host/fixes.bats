#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What can be said of the fixes without the kernel's source. tests/slow/races.bats builds and boots them.
load ../common

@test "fixes: each is for a known bug of Linux 7.3, and signs nothing off" {
	local list=$ROOT/fixtures/vboard/fixes/fixes.sh
	run -1 grep -vxFf <("$CSROUTE" bugs --format json --kernel 7.3.8 | jq -r '.bugs[] | select(.fixed | not).name') \
		<(awk '$1 == "fix" { print $2 }' "$list")
	run -1 grep -iE '^[a-z-]+-by:' "$list"
}
