#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The runner's options, rights and clean-up, on the real drivers of `split`.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board
load ../verdicts

setup_file() {
	shared_boot split
}

@test "runner: --cpu, --sink, --seed and --repeat" {
	recall split/chosen
	expect_equal "$status" 0
	expect_equal "$(jq -c '[.seed, (.results[] | [.name, .runs])]' "$files/chosen/results.json")" \
		'[7,["route.cpu2.230d0000-etf",3],["route.cpu3.230d0000-etf",3]]'
	expect_equal "${lines[0]}/${lines[1]}/${lines[-1]}" \
		'TAP version 13/1..2/# Totals: pass:2 fail:0 xfail:0 xpass:0 skip:0 error:0'
	expect_contains "$output" '# Starting route.cpu3.230d0000-etf'
	grep 'csroute: starting route.cpu3.230d0000-etf' "$files/dmesg.txt"

	local seed
	seed=$(member "$files/chosen/results.json" route.cpu3.230d0000-etf seed)
	expect_equal "$(member "$files/again/results.json" route.cpu3.230d0000-etf seed)" "$seed"
	[[ $(member "$files/chosen/results.json" route.cpu2.230d0000-etf seed) != "$seed" ]]
}

@test "runner: an earlier run is not overwritten, and an unknown device is refused" {
	recall split/overwrite
	expect_equal "$status/$output" 2/
	expect_contains "$stderr" "holds an earlier run"
	recall split/no-device
	expect_equal "$status" 2
	expect_contains "$stderr" "'tmc_etr9': no such device"
}

@test "runner: --dry-run with --exclude" {
	recall split/dry
	expect_equal "${lines[*]}" "route.cpu2.230d0000-etf route.cpu3.230d0000-etf"
}

@test "runner: a user without the right is told which, and one with it passes" {
	recall split/denied
	expect_equal "$status" 1
	expect_equal "$(member "$files/denied/results.json" route.cpu0.220d0000-etf verdict)" error
	expect_contains "$output" "CAP_PERFMON, or lower kernel.perf_event_paranoid from 3 to 2"
	recall split/user
	expect_equal "$status" 0
	expect_equal "$(jq -c '[.results[] | .reason // .verdict]' "$files/user/results.json")" \
		'["pass","no right to trace a whole CPU","needs root"]'
	expect_equal "$(member "$files/user/results.json" route.cpu0.220d0000-etf 'unchecked[]')" kernel-log
}

@test "runner: an offline CPU skips, fails --strict unless declared, and cannot be bisected" {
	recall split/offline
	expect_equal "$status" 0
	expect_contains "$output" "ok 4 route.cpu3.230d0000-etf # SKIP the CPU is offline"
	recall split/strict
	expect_equal "$status/$(jq -c .suspects "$files/strict/results.json")" '1/[]'
	recall split/declared
	expect_equal "$status" 0
	recall split/bisect
	expect_equal "$status" 125
}

@test "runner: a sink that sysfs mode holds is busy, and no suspect" {
	recall split/busy
	expect_equal "$(jq -c '[.results[].verdict, .suspects]' "$files/busy/results.json")" '["error","error","pass","pass",[]]'
	expect_contains "$output" "enable_source of etm1"
}

@test "runner: two runs at once both pass" {
	recall split/second
	expect_all_pass "$files/first/results.json" route 4
	expect_all_pass "$files/second/results.json" system-wide 4
}

@test "runner: SIGTERM and SIGINT restore sysfs and the CPU, and keep the results so far" {
	for signal in term:143 int:130; do
		recall "split/${signal%:*}"
		expect_equal "$status" "${signal#*:}"
		diff "$files/before.txt" "$files/${signal%:*}.txt"
		expect_equal "$(jq -c '[.complete, .results[].name]' "$files/${signal%:*}/results.json")" '[false,"topology"]'
	done
}

@test "runner: a crash and a time-out each cost one result, and restore sysfs" {
	recall split
	for ending in crash:error timeout:timeout; do
		diff "$files/before.txt" "$files/${ending%:*}.txt"
		expect_equal "$(jq -r '.results[0].verdict' "$files/${ending%:*}/results.json")" "${ending#*:}"
	done
}

@test "runner: after SIGKILL doctor points to what was left, and the next run restores it" {
	recall split/doctor
	expect_contains "$(jq -r '.findings[].code' <<<"$output")" left-enabled
	expect_contains "$output" /run/csroute/undo
	recall split/after
	expect_equal "$status" 0
	diff "$files/before.txt" "$files/after.txt"
}
