#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The whole of csroute-vboard --check-drivers, and its endings.
# shellcheck disable=SC2016,SC2154

load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

passes_on() {
	run -0 "$VBOARD" --check-drivers --kernel "$1" -o out
	expect_equal "${lines[-1]}" "PASS: the drivers passed on all 6 boards"
	expect_equal "$(jq .complete out/*/results.json | xargs)" "true true true true true true"
}

@test "check-drivers: the drivers of lts pass" {
	passes_on lts
}

@test "check-drivers: the drivers of new pass" {
	passes_on new
}

@test "check-drivers: a module that does not load fails, and --stop-on-failure boots no further board" {
	mkdir modules
	xz -dc "$(find "$("$ROOT/fixtures/vboard/fetch" kernel-new)" -name coresight-tmc.ko.xz)" >modules/coresight-tmc.ko
	run -1 "$VBOARD" --check-drivers --modules modules --stop-on-failure --jobs 1 -o out
	expect_contains "$output" "cannot load /usr/lib/modules/coresight-tmc.ko"
	expect_equal "${lines[-1]}" "FAIL: the drivers failed on 1 of 6 boards; the rest were stopped"
	[[ ! -e out/check-sinks ]]
}

@test "check-drivers: a case that does not exist is bad usage, and no verdict on the drivers" {
	run -2 "$VBOARD" --check-drivers --jobs 1 rout -o out
	expect_contains "$output" rout
	[[ $output != *FAIL* ]]
}

@test "check-drivers: a case that the user's own kernel cannot run is named, and on Debian's it fails" {
	local debian piece=(--check-drivers --board check-v1 --append debugfs=off route leaks)
	debian=$("$ROOT/fixtures/vboard/fetch" kernel-lts)
	run -0 "$VBOARD" "${piece[@]}" --kernel "$debian"/boot/vmlinuz-* --modules "$debian/usr/lib/modules" -o own
	expect_contains "$output" "Not checked: leaks"
	run -1 "$VBOARD" "${piece[@]}" -o debians
	expect_contains "$output" "a skip that --expect does not declare"
}
