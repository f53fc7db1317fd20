#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Qualcomm's devices under the real drivers, in one boot. tests/slow/ has the real trees.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board
load ../verdicts
load ../results/runs

setup_file() {
	boot_script qualcomm --board qualcomm --kernel new --fault dead-link@10042000-funnel:5 <<-'END'
		devices=/sys/bus/coresight/devices
		tpdm=$(echo /sys/bus/amba/devices/10800000.tpdm/tpdm?)
		state() { cat $tpdm/dsb_mode $tpdm/dsb_msr/msr31 $tpdm/dsb_edge/edcr2 $tpdm/dsb_edge/ctrl_idx $devices/*/enable_s*; }
		echo 0x18 >$tpdm/dsb_mode; echo 7 >$tpdm/dsb_msr/msr31; echo 33 >$tpdm/dsb_edge/ctrl_idx; echo 2 >$tpdm/dsb_edge/ctrl_val
		state >before
		step routes csroute run tpdm open-path --sink 10b05000-etf -o routes
		step devices csroute run ctcu tpdm-settings.10800000-tpdm tpda-settings.10804000-tpda --strict -o devices
		state >after
		rmmod coresight_tpdm
		step plain csroute run --cpu 0 --except stm -o plain
		step strict csroute run --strict topology -o strict
	END
}

@test "qualcomm: a dead link that only a TPDM crosses is caught and placed, and a static TPDM proves no link" {
	recall_run qualcomm/routes
	expect_equal "$status $(names "$files/results.json" '.verdict != "pass"')" "1 tpdm.11207000-tpdm.10b05000-etf"
	expect_equal "$(jq -c '[.suspects[].ids[]]' "$files/results.json")" '["11207000-tpdm","11200000-tn","10042000-funnel"]'
	expect_equal "$(member "$files/results.json" open-path.tpdm-limits.10b05000-etf 'unchecked[]')" data
	expect_contains "$output" "(Linux does not drive another processor's tracer)"
	conforms results "$files/results.json"
}

@test "qualcomm: the CTCU filters, settings reach their registers, and the user's come back" {
	recall qualcomm
	cmp "$files/before" "$files/after"
	recall_run qualcomm/devices
	expect_equal "$status $(jq -c '[.results[] | .known_bug // .verdict, .unchecked[]]' "$files/results.json")" \
		'0 ["pass","pass","tpdm-byte-lane-lost"]'
}

@test "qualcomm: a TPDM without a driver fails --strict, and not a plain run" {
	recall qualcomm/plain
	expect_equal "$status" 0
	expect_contains "$output" "untested: device 10800000-tpdm"
	recall_run qualcomm/strict
	expect_equal "$status $(member "$files/results.json" topology.10800000-tpdm stage)" "1 strict"
}
