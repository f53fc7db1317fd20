#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Many boards and kernels in one history, and the labels that tell them apart.
# shellcheck disable=SC2016 # jq has variables too
load ../common
load ../results/runs

TEST=route.cpu0.23000000-etf

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# lab CONDITION [FILTER]: four nights of juno-0, juno-1, n1sdp-2 and n1sdp-3 with two kernels. The first test fails
# where the condition holds.
lab() {
	rm -f run-*
	construct_each run- 'small as $run | range(4) as $night | ("6.12", "7.3") as $line | range(4) as $board | $run
		| (if $board < 2 then "juno" else "n1sdp" end) as $model | .labels.board = "\($model)-\($board)"
		| .system += {$model, kernel: "\($line).\($night)"}
		| .started = (1767225600 + $night * 86400 + ($line | tonumber) * 100 + $board | floor | todate)
		| if '"$1"' then fail(.name == "'$TEST'") else . end | '"${2:-.}"
}

causes() {
	"$CSROUTE" history --format json run-* | jq -r '[.causes[] | [.follows, .value, .model // empty] | join(" ")] | join(", ")'
}

headline() {
	"$CSROUTE" history --format html run-* >page.html
	xpath page.html 'concat(//header/@class, ": ", //h1)'
}

@test "history: 40 boards, 3 kernels and 30 nights name the broken board, the regression and the flaky test" {
	construct_each run- 'fleet(40; 30; 1)'
	construct faults.json '1 | fleet_faults(40)'
	"$ROOT/build/host/csroute" history --format json run-* >history.json
	expect_equal "$(jq -c '[(.causes | map([.follows, .value, .tests]) | sort),
		([.tests[] | select(.trend != "passing" and .cause == null) | [.name, .trend]] | unique)]' history.json)" \
		"$(jq -c '[[["board", .board, ["route.cpu\(.cpu).230\(.cpu / 2 | floor)0000-etf", "route.cpu\(.cpu).20070000-etr"]],
			["kernel", .line, [.regression]]], [[.flaky, "flaky"]]]' faults.json)"
	run -0 "$ROOT/build/host/csroute" history run-*
	expect_equal "$(grep -oE '^(Follows the [a-z]+|Flaky|Failing|Fixed|No longer)' <<<"$output" | sort | paste -sd ,)" \
		"Flaky,Follows the board,Follows the kernel"
}

@test "history: a failure follows a board, a kind of board, a kernel, or nothing that is known" {
	while IFS='|' read -r condition filter expected; do
		lab "$condition" "$filter"
		expect_equal "$condition: $(causes)" "$condition: $expected"
	done <<-'END'
		$board == 1||board juno-1
		$board == 1 and $night == 3||board juno-1
		$board < 2 and $night > 1||model juno
		$line == "7.3"||kernel 7.3
		$line == "7.3" and $board < 2||kernel 7.3 juno
		$line == "7.3" or $board == 2||kernel 7.3, board n1sdp-2
		$line == "7.3" and $board == 0||
		true||
		$night > 1|select($line == "7.3")|kernel 7.3
		$night > 1|select($line == "7.3" and $board == 0)|
		$line == "7.3" and $night > 1|select($board != 3 or $night == 0)|kernel 7.3
		$line == "7.3"|select($board == 0)|kernel 7.3
		$line == "7.3" and $board % 2 == 0|.system.kernel = "\($line).\($board % 2)"|kernel 7.3.0
		$board < 2|del(.labels)|model juno
		$line == "7.3"|.system.kernel = "6.12.1" + {"7.3": "+deb13-rt-arm64"}[$line]|kernel 6.12-rt
		$line == "7.3"|. * {system: {kernel: "6.12.1"}, labels: {kernel: "vendor-\($line)"}}|kernel vendor-7.3
		false|if $board == 3 then .results += [{name: "topology.etr", verdict: "fail"}] else . end|board n1sdp-3
		false|if $board == 3 and $night == 3 then cut_short(0) else . end|board n1sdp-3
	END
}

@test "history: a dead link or a kernel's failure is not flaky, and the page is green only if every square is" {
	lab '$board == 0'
	expect_equal "$(headline)" "fail: 2 of 8 pairs of a board and a kernel fail"
	expect_equal "$(xpath page.html 'string(//table[@class="matrix"]//tr[2])')" \
		"$(xpath page.html 'string(//tr[th="juno-0"])')"
	expect_contains "$(xpath page.html 'string(//tr[th="juno-0"]/td[2])')" "1 failed 2026-01-04"
	"$CSROUTE" history --format json run-* >history.json
	conforms history history.json
	expect_equal "$(jq -c '[.tests[] | select(.trend != "passing") | [.board, .kernel_line, .trend, .verdicts]]' history.json)" \
		'[["juno-0","6.12","failing","FFFF"],["juno-0","7.3","failing","FFFF"]]'

	lab '$line == "6.12"' 'del(.labels) | select($board == 0)'
	run -0 "$CSROUTE" history run-*
	expect_equal "${lines[-1]}" "8 runs of 16 tests: 1 failing, 15 passing"
	expect_equal "$(headline)" "fail: 1 of 2 pairs of a board and a kernel fails"

	lab '$night == 1'
	expect_equal "$(headline)" "pass: Nothing failed in the newest run of any board and kernel"
	lab '$board == 0 and $night == 2' 'if $night == 3 then del(.results[0]) | . + {partial: true, planned: 7} else . end'
	expect_equal "$(headline)" "fail: 2 of 8 pairs of a board and a kernel fail"
	lab false 'if $board == 0 then .results[].verdict = "skip" else . end'
	expect_equal "$(headline)" "skip: One of the newest runs tested nothing"
}

@test "history: a label stays text" {
	lab '$board == 0' '.labels |= {board: (.board + awkward), kernel: ($line + awkward)} | .system.model += awkward'
	expect_contains "$(headline)" fail
	expect_equal "$(xpath page.html 'count(//*[@id="injected"] | //script)')" 0
	run -0 "$CSROUTE" history run-*
	[[ $output != *$'\e'* && $output != *$'\nnot ok'* && $output != *'<LAVA'* ]]
}

@test "diff: says so when its runs are of different boards" {
	lab false
	run -0 "$CSROUTE" diff run-00000.json run-00001.json
	expect_equal "${lines[0]}" "Note: the runs are of different boards, juno-0 (juno) and juno-1 (juno), so a change may be the board's"
	"$CSROUTE" diff --format json run-00000.json run-00001.json >diff.json
	conforms diff diff.json
	run -0 "$CSROUTE" diff run-00000.json run-00008.json
	expect_equal "${#lines[@]}" 1
	lab false 'del(.labels)'
	run -0 "$CSROUTE" diff run-00000.json run-00002.json
	expect_contains "$output" "different boards, juno and n1sdp"
}

@test "run: a label or a shard that is not well formed is refused" {
	while IFS='|' read -r option value expected; do
		run -2 "$CSROUTE" run --dry-run --label board=a "$option" "$value"
		expect_contains "$output" "$expected"
	done <<-END
		--label|board|is not of the form KEY=VALUE
		--label|rack= |is not of the form KEY=VALUE
		--label|my board=1|has a key with other characters
		--label|Board = b|gives board a second value
		--label|a=$(printf %01100d 0)|longer than the limit
		--shard|2|is not of the form I/N
		--shard|0/4|I counts from 1 to N
		--shard|5/4|I counts from 1 to N
		--shard|1/1025|past the limit of 1,024
	END
}
