#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The shards of a real driver check. tests/bench/shards.sh has those of a run.
load ../common
load ../results/runs

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "shards: a check passes although one shard has no test, and fails if one of them does" {
	local check=("$VBOARD" --check-drivers --board check-juno route.cpu1.20010000-etf)
	run -0 "${check[@]}" --shard 1/2 -o 1
	run -0 "${check[@]}" --shard 2/2 -o 2
	expect_contains "${lines[-1]}" "shard 2 of 2, which is only a part of the check"
	run -0 "$CSROUTE" merge 1 2 -o sound
	conforms summary {1,sound}/summary.json
	run -1 "${check[@]}" --shard 1/2 -o 3 --fault dead-link@20040000-funnel:5
	run -2 "$CSROUTE" merge 3 2 -o refused
	expect_contains "$output" "2 was given other options than 3"
	run -1 "$CSROUTE" merge 3 -o broken
	expect_contains "$output" "test route.cpu1.20010000-etf, fail at stage"
	run -1 "$CSROUTE" diff sound broken
	expect_contains "$output" "! broken       check-juno.route.cpu1.20010000-etf: pass -> fail"
}
