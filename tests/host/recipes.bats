#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
load ../common
load ../results/runs

# ask RUN QUESTION
ask() {
	construct "$BATS_TEST_TMPDIR/run.json" "$1"
	jq -r -L "$ROOT/results/recipes" "include \"csroute\"; $2" "$BATS_TEST_TMPDIR/run.json" | tr '\t' '|'
}

@test "recipes: green agrees with csroute's exit status" {
	for change in . 'dead_cpu(0)' 'cut_short(2)' '.results[].verdict = "skip"' '.results[0].verdict = "xfail"' \
		'.results[0].verdict = "odd"' '.baseline.regressions = 1' 'del(.results[0])'; do
		green=$(ask "small | $change" green)
		run "$CSROUTE" report "$BATS_TEST_TMPDIR/run.json"
		expect_equal "$change $green" "$change $(jq -n "$status == 0")"
	done
}

@test "recipes: each answers its question" {
	expect_equal "$(ask 'every_verdict | cut_short(3)' failures)" "route.cpu0.20070000-etr|data|no trace arrived
route.cpu1.20070000-etr|error|the run is incomplete"
	expect_equal "$(ask every_verdict repeat_commands)" "csroute run route --cpu 0 --sink 20070000-etr"
	expect_equal "$(ask every_verdict skips)" "1|the CPU is offline"
	expect_equal "$(ask every_verdict expected_skips)" "skip route.cpu1.23000000-etf  the CPU is offline"
	expect_equal "$(ask 'small | .results[0] += {runs: 9, failures: 2} | .results[1] += {runs: 9, failures: 9}' flaky)" \
		"route.cpu0.23000000-etf|2 of 9"
	expect_equal "$(ask 'small | .results[0].unchecked = ["sink"]' unchecked)" "route.cpu0.23000000-etf|sink"
	expect_equal "$(ask 'small | .account = [{name: "a", status: "passed"}, {name: "b", status: "untested", reason: "why"}]' not_tested)" \
		"b|untested|why"
	expect_equal "$(ask 'small | .results[1].milliseconds = 900' 'slowest(1)')" "900|route.cpu0.20070000-etr"
	expect_equal "$(ask every_verdict csv | sed -n 3p)" '"route.cpu0.20070000-etr","route",0,"20070000-etr","fail","data",40'
}

@test "recipes: no cell of the CSV is a formula" {
	for opening in = + - @ '\t' ' ='; do
		expect_contains "$(ask "small | .results[0].sink_id = \"${opening}SUM(1)\"" csv | sed -n 2p)" ",0,\"'"
	done
}
