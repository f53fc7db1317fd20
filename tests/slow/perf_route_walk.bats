#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# perf's own test of CoreSight routes, as a judge of the model.
# shellcheck disable=SC2154

load ../common
load ../board

@test "perf's route walk passes every route of juno, on both kernels" {
	local kernel
	for kernel in lts new; do
		boot $kernel --kernel $kernel --perf -- perf-route-walk
		recall $kernel
		expect_equal "$status ${lines[-1]% in *}" "0 passed 12 of 12 routes"
	done
}

@test "perf's route walk fails where no trace reaches the sinks" {
	boot dead --board split --perf --fault dead-link@220c0000-funnel -- perf-route-walk
	recall dead
	expect_equal "$status ${lines[-1]% in *}" "1 passed 2 of 4 routes"
}

@test "perf's route walk finds no route to a TRBE, which is not counted as a pass" {
	boot n2 --board n2 --perf -- perf-route-walk
	recall n2
	expect_equal "$status ${lines[-1]% in *}" "1 passed 0 of 0 routes"
}
