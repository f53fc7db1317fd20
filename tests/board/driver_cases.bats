#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The cases of docs/driver-cases.md on one sink, and their evidence edited until it fails.
# `make driver-check` shows that they fail on real bugs.
load ../common
load ../board
load ../verdicts

# tests/slow/debug_kernel.bats has those that need fault injection.
plain_cases() {
	driver_cases | grep -v '^failed-'
}

setup_file() {
	# shellcheck disable=SC2046 # one word each
	boot juno --board check-juno --append 'slab_debug=U,kmalloc-*' --sink 20010000-etf --strict --keep $(plain_cases)
}

@test "driver cases: each passes, with no skip and no breach of the model's rules" {
	recall juno
	expect_equal "$status" 0
	expect_equal "$(jq -r '.results[] | "\(.case) \(.verdict)"' "$BATS_FILE_TMPDIR/juno/results.json" | sort -u)" \
		"$({ plain_cases | sed 's/$/ pass/' && echo reload xfail; } | sort)"
	# The drivers that keep atclk when they are removed, and the core, whose reload removes them all.
	expect_equal "$(jq -r '[.results[] | select(.known_bug == "unload-leaves-clock-on").name] | join(" ")' "$BATS_FILE_TMPDIR/juno/results.json")" \
		"$(echo reload.coresight{_funnel,_replicator,_tpiu,})"
}

@test "driver cases: their evidence reaches the same verdicts on this machine" {
	recall juno
	local on_the_board=$output
	run -0 --separate-stderr "$CSROUTE" check "$BATS_FILE_TMPDIR/juno"
	expect_equal "$(grep -E '^(not )?ok' <<<"$output")" "$(grep -E '^(not )?ok' <<<"$on_the_board")"
}

@test "driver cases: one wrong answer from a driver fails the case, and so does having none" {
	local wrong='.list[-1].seen = "odd"'
	expect_edit_fails juno/balance.20010000-etf.refusals "$wrong" balance "seen 'odd'"
	expect_edit_fails juno/leaks.cpu0.20010000-etf "$wrong" balance "made and nobody freed"
	expect_edit_fails juno/reload.coresight_tmc "$wrong" reload "after the reload"
	expect_edit_fails juno/tracer-files.cpu1 "$wrong" sysfs "seen 'odd'"
	expect_edit_fails juno/sysfs-options.cpu1.broadcast "$wrong" sysfs TRCCONFIGR
	expect_edit_fails juno/device-files.cpu0.20010000-etf '.list = []' evidence "no observation"
}

@test "driver cases: a loss that is not marked fails, and so does a filter that had no effect" {
	expect_edit_fails juno/small-aux.20010000-etf '.trials.main.flags = 0' flags TRUNCATED
	expect_edit_fails juno/sysfs-read.20010000-etf.wrapped '.trials.main.flags = 0' wrap "barrier packet"
	expect_edit_fails juno/sysfs-options.cpu0.idle '.variant = "range"' filter expected
}

@test "driver cases: the line that Linux 7.3 logs for one refusal is a known bug there, and nowhere else" {
	local copy=$BATS_TEST_TMPDIR/logged test=balance.20010000-etf
	local log='.kernel_log = [{ level: 3, text: "coresight tmc_etf0: Invalid claim tag state: 2" }]'
	cp -r "$BATS_FILE_TMPDIR/juno/$test.refusals" "$copy"
	jq "$log" "$BATS_FILE_TMPDIR/juno/$test.refusals/evidence.json" >"$copy/evidence.json"
	run "$CSROUTE" check "$copy"
	expect_contains "$output" "known bug: etf-ignores-perf-user"
	expect_edit_fails "juno/$test.sessions" "$log" kernel-log "Invalid claim tag"
	expect_edit_fails "juno/$test.refusals" "${log/: 2/: 3}" kernel-log "Invalid claim tag"
}
