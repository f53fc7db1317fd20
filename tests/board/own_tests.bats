#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# --script in a driver check. tests/slow/own_tests.bats has KUnit and perf, which need a kernel tree.
# shellcheck disable=SC2016,SC2154

load ../common
load ../board
load ../verdicts

setup_file() {
	local script options=() devices=/sys/bus/coresight/devices
	mkdir "$BATS_FILE_TMPDIR/scripts" && cd "$BATS_FILE_TMPDIR/scripts" || return
	printf '\xef\xbb\xbf#!/bin/bash -e\r\nif [[ $0 == *"/from Windows.sh" ]]; then\r\n\texit 0\r\nfi\r\nexit 1\r\n' >'from Windows.sh'
	echo "seq 30; echo 1 >$devices/tmc_etf0/enable_sink; echo 1 >$devices/etm0/enable_source; echo oh >&2; exit 3" >fails.sh
	printf '# timeout=1\necho waiting\ntrap "echo cleaning up; exit 0" TERM\nsleep 300 & wait\n' >hangs.sh
	echo 'trap "" TERM; trap "kill 0" EXIT; sleep 300 & yes | head -c 3000000' >jobs.sh
	echo 'echo no TPDM; exit 4' >never.sh
	printf '#!/usr/bin/env python3\nprint(1)\n' >python
	for script in *; do
		options+=(--script "$script")
	done
	boot mixed --check-drivers --board check-juno recheck "${options[@]}"
}

@test "script: status 0 passes, also with CRLF and bash, or with jobs left behind" {
	recall mixed
	expect_equal "$(names "$files/check-juno/results.json" '.case == "script" and .verdict == "pass"')" \
		"script.from_Windows script.jobs"
}

@test "script: a failure shows its last lines and keeps the rest, and the next test finds sysfs mode off" {
	recall mixed
	expect_equal "$status ${lines[-1]}" "1 FAIL: the drivers failed on 1 of 1 boards"
	expect_contains "$output" "test script.fails, fail at stage script: the script exited with status 3: 29 | 30 | oh"
	expect_equal "$(cat "$files/check-juno/script.fails/output.txt")" "$(seq 30 && echo oh)"
	expect_equal "$(member "$files/check-juno/results.json" recheck.cpu0.20010000-etf verdict)" pass
}

@test "script: one that hangs fails with its output, whatever status it then gives" {
	recall mixed
	expect_contains "$output" "test script.hangs, fail at stage script: the script did not end within 1 s: waiting | cleaning up"
}

@test "script: one that skips on every board is no pass, and a missing interpreter is an error" {
	recall mixed
	expect_equal "$(member "$files/check-juno/results.json" script.never verdict)" skip
	expect_contains "$output" "test script.never, skip: it skipped on every board"
	expect_contains "$output" "test script.python, error at stage setup: cannot run python3"
}
