#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The driver check goes on from a snapshot of the booted kernel.
# shellcheck disable=SC2154

load ../common
load ../board

# check-n2 has its kernel at EL2, whose timers QEMU leaves out of a snapshot. `idle` hangs without them.
# An SPE's timestamps are wrong if the model has missed that the guest's clock stood still.
check() {
	boot "$1" --check-drivers --board check-n2 idle spe-fields.cpu0.timestamps "${@:2}"
	recall "$1"
	expect_equal "$status" 0
	expect_contains "${lines[0]}" "3 tests passed"
}

# No two boots reach it at the same microsecond.
start_of_init() {
	grep 'Run /init as init process' "$BATS_FILE_TMPDIR/$1/check-n2/console.log"
}

setup_file() {
	local shared part
	for part in qemu busybox test-modules-lts kernel-lts; do
		shared=$("$ROOT/fixtures/vboard/fetch" "$part")
	done
	export CSROUTE_CACHE=$BATS_FILE_TMPDIR/cache
	mkdir "$CSROUTE_CACHE"
	ln -s "${shared%/*}"/*-???????????? "$CSROUTE_CACHE"
	check first
}

@test "snapshots: a second check skips the boot, and the model still knows the drivers" {
	check second
	expect_equal "$(start_of_init second)" "$(start_of_init first)"
	expect_equal "$(jq -r '.[].function' "$files/check-n2/known-breaches.json")" \
		"$(jq -r '.[].function' "$BATS_FILE_TMPDIR/first/check-n2/known-breaches.json")"
	expect_contains "$(<"$files/functions.txt")" $'\nentered coresight-trbe arm_trbe_enable\n'
}

@test "snapshots: one that QEMU refuses, or that is cut short, gives way to a boot" {
	local snapshot offset
	snapshot=$(echo "$CSROUTE_CACHE"/snapshots/*)
	offset=$(grep -a -b -o -m 1 QEVM "$snapshot" | head -n 1)
	dd of="$snapshot" bs=1 seek="${offset%:*}" conv=notrunc status=none <<<junk
	check refused
	expect_contains "$(<"$files/check-n2.log")" "does not run, so the kernel boots afresh"
	[[ $(start_of_init refused) != "$(start_of_init first)" ]]
	truncate -s -4096 "$snapshot"
	check short
	[[ $(start_of_init short) != "$(start_of_init refused)" ]]
}

@test "snapshots: another command line boots afresh, and the least used snapshots go" {
	touch -d yesterday "$CSROUTE_CACHE"/snapshots/old{1..20}
	check other --append csroute_was_here
	expect_contains "$(grep 'Kernel command line' "$files/check-n2/console.log")" csroute_was_here
	expect_equal "$(find "$CSROUTE_CACHE/snapshots" -name 'old*' | wc -l)" 16
	expect_equal "$(find "$CSROUTE_CACHE/snapshots" -size +1M | wc -l)" 2
}
