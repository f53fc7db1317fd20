#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# No healthy board may fail: every case everywhere.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board
load ../verdicts

expect_everything_passes() {
	for kernel in lts new; do
		boot "$1-$kernel" --board "$1" --kernel $kernel --timeout 3000 --perf --all
		recall "$1-$kernel"
		expect_all_pass "$files/results.json" route "$2"
		expect_equal "$(names "$files/results.json" '(.verdict | IN("skip", "xfail")) and .reason == null')" ""
		echo "# $1, $kernel: ${lines[-1]#\# }" >&3
	done
}

@test "every case: juno" { expect_everything_passes juno 12; }
@test "every case: fastjuno" { expect_everything_passes fastjuno 12; }
@test "every case: n2" { expect_everything_passes n2 4; }
@test "every case: v1" { expect_everything_passes v1 4; }
@test "every case: n1sdp" { expect_everything_passes n1sdp 8; }
@test "every case: split" { expect_everything_passes split 4; }
