#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Endings that take the launcher's patience to reach, and every real device tree.
# shellcheck disable=SC2154

load ../common
load ../board

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "launcher: a guest that locks up is reported with its log" {
	run --separate-stderr -1 "$VBOARD" --board split -o out -- sh -c 'echo final message >/dev/kmsg; halt -f'
	expect_contains "${stderr_lines[-1]}" "the guest hung during the command"
	expect_contains "$stderr" "final message"
}

@test "launcher: a command that ignores the time-out is killed" {
	run --separate-stderr -1 "$VBOARD" --board split --timeout 1 -o out -- sh -c 'trap "" TERM; touch file; sleep 100'
	expect_contains "${stderr_lines[-1]}" "timed out after 1 s"
	[[ -f out/file ]]
}

@test "launcher: a panic during the boot gives 125" {
	run --separate-stderr -125 "$VBOARD" --append rdinit=/missing -o out -- true
	expect_contains "${stderr_lines[-1]}" "the guest panicked before the command"
}

@test "launcher: a missing command gives 127" {
	run --separate-stderr -127 "$VBOARD" --board split -- perf
	expect_contains "$stderr" "perf: No such file"
}

@test "launcher: a full disk is an error, and the other files still arrive" {
	run -1 bash -c '"$@" >/dev/full' - "$VBOARD" --board split -o out -- sh -c 'echo lost; touch file'
	expect_contains "$output" "No space left"
	[[ -f out/file ]]
}

@test "launcher: every tree of the new kernel keeps its recordable routes when grafted" {
	local tree checked=0 count='[.routes[] | select(.recordable)] | length' paths=$ROOT/build/host/csroute
	while read -r tree; do
		"$VBOARD" --board "$tree" --save-tree guest.dtb 2>/dev/null
		expect_equal "$tree $("$paths" paths --dtb guest.dtb --format json | jq "$count")" \
			"$tree $("$paths" paths --dtb "$tree" --format json | jq "$count")"
		checked=$((checked + 1))
	done < <(grep -rlE --include='*.dtb' 'coresight-etm4x|trace-extension' "$("$ROOT/fixtures/vboard/fetch" kernel-new)")
	((checked > 200))
}
