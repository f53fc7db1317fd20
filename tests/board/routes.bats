#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The product's main job on every kind of board and both kernels, and three faults.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board
load ../manual
load ../verdicts

# expect_routes COUNT: the recalled default run, whose results are in $files, is green.
expect_routes() {
	expect_all_pass "$files/results.json" route "$1"
	expect_equal "$status" 0
	expect_equal "$(jq -c '[.system.virtual, .suspects, ([.results[] | select(.case == "route") | .unchecked[]])]' "$files/results.json")" '[true,[],[]]'
}

# expect_board BOARD KERNEL COUNT
expect_board() {
	boot "$1-$2" --board "$1" --kernel "$2"
	recall "$1-$2"
	expect_routes "$3"
}

# expect_shared BOOT COUNT. The boot's own status tells of breaches of the model's rules.
expect_shared() {
	shared_boot "$1"
	recall "$1"
	expect_equal "$status" 0
	recall_run "$1/routes"
	expect_routes "$2"
}

# expect_fault ARGUMENTS STAGES ROUTES SUSPECT. Where the manual has the same command, the two share a boot.
expect_fault() {
	run_example "csroute-vboard route --fault $1"
	files=$(dirname "$files"/*/results.json)
	expect_equal "$status" 1
	expect_equal "$(names "$files/results.json" '.verdict != "pass"')" "$3"
	expect_equal "$(names "$files/results.json" ".verdict == \"fail\" and (.stage | IN($2))")" "$3"
	expect_equal "$(jq -c '[.suspects[].ids]' "$files/results.json")" "$4"
	expect_contains "$output" '# Suspect 1: '

	# The evidence alone leads to the same verdicts here.
	local on_the_board
	on_the_board=$(grep -E '^(not )?ok|stage:|message:' <<<"$output")
	run -1 --separate-stderr "$CSROUTE" check "$files"
	expect_equal "$(grep -E '^(not )?ok|stage:|message:' <<<"$output")" "$on_the_board"
}

@test "routes: juno, lts" { expect_shared juno 12; }
@test "routes: juno, new" { expect_shared juno-new 12; }
@test "routes: n2, lts" { expect_shared n2 4; }
@test "routes: n2, new" { expect_shared n2-new 4; }
@test "routes: cramped, lts" { expect_board cramped lts 8; }

@test "routes: cramped, new, after overflows that are counted" {
	expect_board cramped new 8
	expect_equal "$(names "$files/results.json" '.case == "route" and .overflows == 0')" ""
}

@test "routes: a dead link fails the two routes across it" {
	expect_fault dead-link@230c0000-funnel:1 '"data"' "route.cpu3.20010000-etf route.cpu3.20070000-etr" \
		'[["etm3","230c0000-funnel"]]'
}

@test "routes: flipped atoms fail that tracer's routes" {
	expect_fault "flipped-atoms@etm1 --seed 1 -o faulty" '"flow"' "route.cpu1.20010000-etf route.cpu1.20070000-etr" \
		'[["etm1","220c0000-funnel"]]'
	expect_contains "$output" 'taken, seen'
}

@test "routes: a stale ETF fails as a sink, and passes trace on to the ETR" {
	expect_fault stale-buffer@20010000-etf '"data", "id", "flow"' "$(echo route.cpu{0..5}.20010000-etf)" '[["20010000-etf"]]'
}
