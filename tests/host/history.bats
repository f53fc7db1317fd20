#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016 # jq has variables too
load ../common
load ../results/runs

TEST=route.cpu0.23000000-etf

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# days LETTERS [FILTER]: a run for each letter, in which the first test does as that says. A digit counts overflows.
days() {
	rm -f day-*
	jq -nc -L "$ROOT/tests/results" --arg letters "$1" 'include "runs";
		$letters | split("") | to_entries[] as {key: $day, value: $letter} | small | on_day($day)
		| if $letter == "F" then fail(.name == "'$TEST'")
		elif $letter == "m" then fail(.name == "'$TEST'") | .results[0] += {runs: 10, failures: 1}
		elif $letter == "s" then .results[0] += {verdict: "skip", reason: "offline"}
		elif $letter == "x" then .results[0] += {verdict: "xfail", reason: "erratum"}
		elif $letter == "-" then del(.results[0]) | .planned -= 1
		elif $letter == "H" then cut_short(0)
		else .results[0].overflows = ($letter | tonumber? // 0) end
		| '"${2:-.}" | split -l 1 -d --additional-suffix .json - day-
}

first_test() {
	"$CSROUTE" history --format json "${@:2}" | jq -c --arg name $TEST ".tests[] | select(.name == \$name) | $1"
}

@test "history: tells failing, flaky, fixed and missing tests apart" {
	while read -r letters expected; do
		days "$letters"
		expect_equal "$letters $(first_test '[.trend, .failing_since, .last_pass]' day-*)" "$letters $expected"
	done <<-END
		.... ["passing",null,null]
		..FF ["failing",2,1]
		.sFsF ["failing",2,0]
		FFF ["failing",0,null]
		...H ["failing",3,2]
		.F.F ["flaky",null,null]
		.F.. ["flaky",null,null]
		..m ["flaky",null,null]
		F.F.FFF ["failing",4,3]
		.FF. ["fixed",null,null]
		..- ["missing",null,null]
		..s ["missing",null,null]
		..xx ["failing",2,1]
		xxF ["failing",2,null]
		xx.. ["passing",null,null]
		xxx ["untested",null,null]
		sss ["untested",null,null]
	END
	days .F. '.system.kernel = .started'
	expect_equal "$(first_test .trend day-*)" '"fixed"'
	days ..- '.partial = true'
	expect_equal "$(first_test .trend day-*)" '"passing"'
}

@test "history: a route drifts if it overflows more than it used to, and not once or steadily" {
	for row in 000112:true 001:false 012:true 000003:false 111111:false 321000:false; do
		days "${row%:*}"
		expect_equal "${row%:*}:$(first_test 'has("drift")' day-*)" "$row"
	done
}

@test "history: runs go by their dates, or as given if a board has no clock" {
	days ..F
	expect_equal "$(first_test .verdicts day-02.json day-00.json day-01.json)" '"..F"'
	days ..F '.started |= sub("2026"; "1970")'
	expect_equal "$(first_test .verdicts day-02.json day-00.json day-01.json)" '"F.."'
}

@test "history: the text says when a test began to fail, and the JSON fits its schema" {
	days .1FF '.system.kernel = "6.\($day)"'
	run -0 "$CSROUTE" history day-*
	expect_contains "$output" "  ..FF  $TEST"
	expect_contains "$output" \
		"$TEST: began to fail in day-02.json (kernel 6.2), after a pass in day-01.json (kernel 6.1); data: no trace arrived"
	expect_equal "${lines[-1]}" "4 runs of 8 tests: 1 failing, 7 passing"
	"$CSROUTE" history --format json day-* >history.json
	conforms history history.json
}

@test "history: a test of one board says nothing of its namesake on another" {
	days .F.F '.system.model = ["N1SDP", "Juno"][$day % 2]'
	expect_equal "$(first_test '[.board, .trend, .verdicts, .last_pass]' day-03* day-0[012]* | xargs)" \
		"[Juno,failing,-F-F,null] [N1SDP,passing,.-.-,null]"
	run -0 "$CSROUTE" history day-*
	expect_contains "$output" "$TEST (Juno): has failed since its first run"
	expect_equal "${lines[-1]}" "4 runs of 16 tests: 1 failing, 15 passing"

	days .FF 'if $day == 0 then del(.system.model) else . end'
	expect_equal "$(first_test '[.board, .trend, .last_pass]' day-*)" '[null,"failing",0]'
}

@test "history: text from a board stays text" {
	days .FF made_awkward
	"$CSROUTE" history --format html day-* >page.html
	expect_equal "$(xpath page.html 'count(//*[@id="injected"] | //script)')" 0
	expect_contains "$(xpath page.html 'string(//td/p)')" '<b id="injected">'
	run -0 "$CSROUTE" history day-*
	[[ $output != *$'\e'* && $output != *$'\nnot ok'* ]]
}

@test "history: one unreadable run is an error, and no history" {
	days ..
	run -2 "$CSROUTE" history day-00.json absent day-01.json
	expect_equal "$output" "csroute: absent: No such file or directory"
	run -2 "$CSROUTE" history
}
