#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Which runs get a failing test for a device that has no driver, on generated sysfs trees.
load ../paths/common

# expect_gaps <ROWS: each row is the words of a run, a bar, and the tests of `topology` that it gets.
expect_gaps() {
	local words expected
	set -f
	while IFS='|' read -r words expected; do
		# shellcheck disable=SC2086 # a list of words
		run -0 "$CSROUTE" run --dry-run --sysfs sys $words
		expect_equal "$words: $(awk '/^topology/ { print $1 }' <<<"$output" | xargs)" "$words: $expected"
	done
	set +f
}

@test "a run fails for a missing link exactly if it selects a route through it" {
	describe_juno | without replicator0 | make_sysfs sys
	describe_juno | make_dtb sys/firmware/fdt
	expect_gaps <<-END
		route|topology.20120000-replicator
		timestamps --cpu 2|topology.20120000-replicator
		route --sink 20070000-etr|topology.20120000-replicator
		route.cpu1|topology.20120000-replicator
		route.cpu1.20070000-etr|topology.20120000-replicator
		wrap.20070000-etr|topology.20120000-replicator
		route topology|topology
		route topology --except topology|topology.20120000-replicator
		route --sink 20010000-etf|
		route --exclude 20070000-etr|
		route.*.20010000-etf|
		spe|
	END
}

@test "--rerun fails again for a link that is still missing" {
	describe_juno | without replicator0 | make_sysfs sys
	describe_juno | make_dtb sys/firmware/fdt
	jq '.results |= [{name: "topology.20120000-replicator", case: "topology", verdict: "fail"}] | del(.planned_tests)' \
		"$ROOT/fixtures/saved-runs/format-1/results.json" >earlier.json
	expect_gaps <<-END
		--rerun earlier.json|topology.20120000-replicator
		--rerun earlier.json --strict|topology.20120000-replicator
		--rerun earlier.json --cpu 1|topology.20120000-replicator
	END
}

@test "a tracer without a driver fails the runs that select its CPU" {
	describe_juno | without etm2 | make_sysfs sys
	describe_juno | make_dtb sys/firmware/fdt
	expect_gaps <<-END
		route|topology.cpu2
		route.cpu2.20010000-etf|topology.cpu2
		route --cpu 0|
	END
}

@test "--sink with a sink that has no driver is a failure, also for git" {
	describe_juno | without tmc_etr0 | make_sysfs sys
	describe_juno | make_dtb sys/firmware/fdt
	run -1 "$CSROUTE" run --dry-run --sysfs sys --bisect --sink 20070000-etr
	expect_contains "$output" "it has no driver"
}

@test "without a device tree, a sink that has no driver is an error if a CPU's trace has a loose end" {
	{ describe_juno | without tmc_etr0 && echo "unbound ARMHC97C:01"; } | make_sysfs sys
	expect_findings "error no-driver ARMHC97C-01" --sysfs sys
	expect_gaps <<-END
		route|topology.ARMHC97C-01
		route --sink 20010000-etf|
	END
	rm -r sys
	{ describe_juno && echo "unbound ARMHC97C:01"; } | make_sysfs sys
	expect_findings "warning no-driver ARMHC97C-01" --sysfs sys
	expect_gaps <<<"route --strict|"
}

@test "an ETE lacks its TRBE only if firmware describes one, and then fails any run if it has no other sink" {
	describe_neoverse 2 | without 'trbe.' | make_sysfs sys
	expect_gaps <<<"route --strict|"
	describe_neoverse 2 | make_dtb sys/firmware/fdt
	expect_gaps <<<"route --cpu 1|topology.cpu1.trbe"
}
