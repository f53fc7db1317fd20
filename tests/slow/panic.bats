#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The cases that need a panic, and the warm restart between their two steps.
load ../common
load ../verdicts

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "panic: the check tests CPU debug on Linux 6.12, and declares that it saves no trace" {
	run -0 "$VBOARD" --check-drivers -o check panic
	expect_contains "$output" "4 tests passed, 4 declared skips"
	expect_equal "$(jq -c .boots check/summary.json)" '["check-panic"]'
	expect_all_pass check/check-panic/results.json cpu-debug 4
	expect_equal "$(member check/check-panic/results.json panic-trace.20070000-etr skip_kind)" not-applicable
}

@test "panic: both steps pass when run one by one, and decode reads the dump" {
	cat >second.sh <<-'END'
		set -e
		csroute run panic-trace cpu-debug --strict --keep -o run
		grep . /sys/bus/coresight/devices/etm1/trcidr/* >registers.txt
		csroute decode /dev/crash_tmc_etr0 --raw --registers registers.txt --image run/*20070000-etr/workload >raw.txt
		csroute decode run/panic-trace.20070000-etr >filed.txt
		csroute run --all --dry-run >chosen.txt
		csroute run '*' --dry-run >>chosen.txt
		csroute run reload.coresight -o reload
	END
	run -0 "$VBOARD" --board check-panic --kernel new -o out --copy second.sh --after-panic 'sh second.sh' -- \
		csroute run panic -o /tmp/first
	expect_all_pass out/run/results.json panic-trace 4
	expect_all_pass out/run/results.json cpu-debug 4
	grep -q 'Kernel panic' out/console-before-panic.log
	# Bytes, packets, instructions and branches.
	expect_equal "$(awk '/^0x/ { print $4, $5, $6, $7 }' out/raw.txt)" "$(awk '/^0x/ { print $4, $5, $6, $7 }' out/filed.txt)"
	expect_contains "$(cat out/raw.txt)" walk3
	run -1 grep -E '^(panic|cpu-debug)' out/chosen.txt
}

@test "panic: a machine that would not restart is left running, and nothing passes" {
	run "$VBOARD" --board check-panic --kernel new --append panic=0 -o out panic
	expect_equal "$(jq -r '[.results[] | "\(.verdict): \(.reason)"] | unique[]' out/results.json)" \
		"skip: the machine would not restart, since kernel.panic is 0"
	((status))
	[[ ! -e out/console-before-panic.log ]]
}
