#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The cases of docs/driver-cases.md on one sink. tests/host/evidence.bats edits their evidence until it fails.
# `make driver-check` shows that they fail on real bugs.
load ../common
load ../board
load ../verdicts

# tests/slow/debug_kernel.bats has those that need fault injection, and explore.bats has `failure`. `large-buffer`
# needs the other sink.
plain_cases() {
	driver_cases | grep -v -e '^fail' -e '^large-buffer'
}

setup_file() {
	# shellcheck disable=SC2046 # one word each
	boot juno --board check-juno --append 'slab_debug=U,kmalloc-*' --sink 20010000-etf --strict --may-spoil --keep $(plain_cases)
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

@test "driver cases: an ETR refuses a buffer that is larger than the CMA, and traces afterwards" {
	boot large --board check-juno --strict --keep large-buffer
	recall large
	expect_equal "$status" 0
	expect_equal "$(jq -r '.list[0].seen' "$BATS_FILE_TMPDIR/large/large-buffer.20070000-etr/evidence.json")" \
		"Cannot allocate memory"
}

@test "driver cases: a session on a CPU overtakes the freeing of a thread's buffer, and meets the known bug" {
	boot mixed --board check-sinks --strict mixed-sessions --sink 20070000-etr
	recall mixed
	expect_equal "$status $(jq -r '.results[].known_bug' "$BATS_FILE_TMPDIR/mixed/results.json")" "0 etr-unfiles-wrong-buffer"
}

@test "driver cases: the session on a thread does not start if --exclude names another CPU's tracer" {
	boot spared --board check-juno mixed-sessions --sink 20070000-etr --exclude etm1
	recall spared
	expect_equal "$(jq -r '.results[] | "\(.verdict): \(.reason)"' "$BATS_FILE_TMPDIR/spared/results.json")" \
		"skip: --exclude leaves it out"
}

@test "driver cases: their evidence reaches the same verdicts on this machine" {
	recall juno
	local on_the_board=$output
	run -0 --separate-stderr "$CSROUTE" check "$BATS_FILE_TMPDIR/juno"
	expect_equal "$(grep -E '^(not )?ok' <<<"$output")" "$(grep -E '^(not )?ok' <<<"$on_the_board")"
}
