#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Whole runs and checks against their merged shards.
load ../common
load ../results/runs

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "shards: four of --all on a faulty Juno come to the verdicts, suspects and account of one whole run" {
	local juno=("$VBOARD" --all --seed 7 --fault dead-link@230c0000-funnel:1)
	local outcome='(.results[] | [.name, .verdict, .stage]), .suspects[], .account[]'
	run -1 "${juno[@]}" -o whole
	for index in 1 2 3 4; do
		run -1 "${juno[@]}" --shard $index/4 -o $index
	done
	run -1 "$CSROUTE" merge 1 2 3 4 -o merged
	diff <(jq -c "$outcome" whole/results.json) <(jq -c "$outcome" merged/results.json)
	expect_equal "$(jq '.suspects | length' merged/results.json)" 1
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
