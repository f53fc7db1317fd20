#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A short piece of csroute-vboard --check-drivers. make test-slow runs all of it.
# shellcheck disable=SC2154

load ../common
load ../board

setup_file() {
	boot sound --check-drivers --board check-juno route --sink 20070000-etr
	boot broken --check-drivers --board check-juno route --sink 20010000-etf \
		--fault dead-link@20040000-funnel:5 --without-module coresight-tpiu
}

@test "check-drivers: sound drivers pass, and a part is not called the whole" {
	recall sound
	expect_equal "$status ${lines[-1]}" "0 PASS: the drivers passed the part of the check that was asked for"
	expect_contains "${lines[0]}" "2 tests passed"
	expect_equal "$(jq .complete "$files/check-juno/results.json")" true
	expect_equal "$(tail -1 "$files/summary.txt")" "${lines[-1]}"
}

# The kernel patches the start of coresight_trace_id_perf_start(), and coresight_set_cti_ops() is little but a return.
@test "check-drivers: the functions of the sink that was used are entered, and those of the other are not" {
	recall sound
	expect_equal "$(grep -E ' (coresight_(set_cti_ops|trace_id_perf_start)|tmc_update_et._buffer|tmc_probe|tmc_remove)$' "$files/functions.txt")" "$(
		cat <<-'END'
			not-entered coresight coresight_set_cti_ops
			entered coresight coresight_trace_id_perf_start
			entered coresight-tmc tmc_probe
			not-entered coresight-tmc tmc_remove
			not-entered coresight-tmc tmc_update_etf_buffer
			entered coresight-tmc tmc_update_etr_buffer
		END
	)"
	expect_equal "$(awk '$1 == "all" { print $2, $4 }' <<<"$output")" \
		"$(grep -c ^entered "$files/functions.txt") $(wc -l <"$files/functions.txt")"
	expect_contains "$output" "Lines run: not counted, because the modules have no DWARF"
	[[ ! -e $files/coverage.info ]]
}

@test "check-drivers: the verdict names a test that failed, and a device that has no test because it never probed" {
	recall broken
	expect_equal "$status ${lines[-1]}" "1 FAIL: the drivers failed on 1 of 1 boards"
	expect_contains "$output" "test route.cpu1.20010000-etf, fail at stage"
	expect_contains "$output" "rule probe, device /tpiu@20030000: coresight-tpiu did not register it"
	[[ $output != *route.cpu0* ]]
}

@test "check-drivers: a probe is made to fail, and a driver whose probe could not be tried is named" {
	recall sound
	expect_contains "$(cat "$files/check-juno/console.log")" \
		"vboard-no-registers-0: probe with driver coresight-tpiu-platform failed"
	recall broken
	expect_contains "$output" "rule failed-probe, driver coresight-tpiu-platform: the kernel has no such platform driver"
}
