#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# csroute discover, on boards that are not as they are described.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board
load ../miswire
load ../results/runs

JUNO=$ROOT/build/host/vboard/boards/juno.dtb

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "discover: swapped CPUs, ports and outputs are all corrected, and the machine is left as it was" {
	cp "$JUNO" wrong.dtb
	swap wrong.dtb cpu /etm@22040000 /etm@23140000
	swap wrong.dtb in /funnel@230c0000 2 3
	swap wrong.dtb in /funnel@20040000 0 1
	swap wrong.dtb out /replicator@20120000 0 1
	boot_script mixed --board wrong.dtb --hardware juno <<-'END'
		state() { cd /sys/bus/coresight/devices && cat */enable_s* */ns_exlevel_vinst */funnel_ctrl */mgmt/idfilter?; }
		# First, since on this kernel any perf session leaves its settings in the tracer's files.
		step run csroute run route -o run
		(state) >before
		step discover csroute discover --format json --write-dtb corrected.dtb
		(state) >after
	END
	recall mixed/run
	expect_contains "$output" "'csroute discover' finds out"
	recall mixed/discover
	expect_equal "$status $(jq -c .unresolved <<<"$output")" "1 []"
	expect_equal "$(corrections "$files/discover.stdout")" "$(mistakes "$JUNO" wrong.dtb)"
	expect_equal "$(corrections "$files/discover.stdout" | wc -l)" 8
	expect_contains "$output" "etm4 (/etm@23240000) is on port 2 of funnel"
	conforms discover "$files/discover.stdout"
	cmp "$files/before" "$files/after"
	boot_script corrected --board "$files/corrected.dtb" --hardware juno <<<'csroute run route -o run && csroute discover'
	recall corrected
	expect_equal "$status ${lines[-1]}" "0 Routes: 14, followed in 14 recordings. Corrections: 0. Unresolved: 0."
}

@test "discover: a port that nothing describes, and broken parts, are unresolved" {
	cp "$JUNO" wrong.dtb
	fdtput wrong.dtb "$(port_node wrong.dtb /funnel@220c0000 in 1)" reg 5
	boot honest --board wrong.dtb --hardware juno --fault dead-link@230c0000-funnel:1 --fault flipped-atoms@etm5 \
		-- csroute discover --format json
	recall honest
	expect_equal "$status $(jq -c '[.corrections, ([.unresolved[].device] | unique)]' <<<"$output")" \
		'1 [[],["etm1","etm3","etm5"]]'
	expect_contains "$(jq -r '.unresolved[0].message' <<<"$output")" "ports 1-4,6-7"
	expect_contains "$(jq -r '.unresolved[-1].message' <<<"$output")" "it is not the path that ran"
}

@test "discover: a miswiring of n1sdp, drawn by seed" {
	miswire "${JUNO%/*}/n1sdp.dtb" wrong.dtb 1
	[[ $(mistakes "${JUNO%/*}/n1sdp.dtb" wrong.dtb) ]]
	expect_equal "$(try_discover drawn "${JUNO%/*}/n1sdp.dtb" wrong.dtb)" solved
}

@test "--hardware refuses a description of another board" {
	run -2 "$VBOARD" --board n1sdp --hardware juno
	expect_contains "$output" "n1sdp describes 4 CPUs, and the hardware juno has 6"
	run -2 "$VBOARD" --board n1sdp --hardware n2
	expect_contains "$output" "the hardware n2 has no such node"
}
