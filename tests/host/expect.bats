#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The --expect file and its draft, and how reports show what --strict failed.
load ../common
load ../results/runs

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "expect: a line with a slip is refused by its number" {
	for file in "$ROOT"/fixtures/expect/*.expect; do
		run -2 "$CSROUTE" run --dry-run --expect "$file"
		expect_contains "$output" "$file:1: "
	done
}

@test "expect: the files of the driver check load" {
	for file in "$ROOT"/fixtures/boards/check/*.expect; do
		run -0 "$CSROUTE" run --dry-run --expect "$file"
	done
}

@test "expect: the draft names each gap and failure, and loads whatever the board said" {
	construct run.json 'small | fail(.cpu == 0 and .sink == "tmc_etr0")
		| .results[1].message = "CPU 3: \"stage=flow\" # x\nxfail * all"
		| .results[2] += {verdict: "skip", reason: "the CPU is offline"}
		| .results[3] += {verdict: "skip", reason: "no perf", skip_kind: "unmet-need"}
		| .results[4].unchecked = ["kernel-log"]
		| .results[5] += {verdict: "fail", returned_bugs: ["cti-left-enabled"], message: "cti-left-enabled has returned"}
		| .account = [{kind: "tracer", name: "cpu4", status: "untested", reason: "the CPU has no tracer"}]'
	"$CSROUTE" expect run.json >draft
	expect_equal "$(grep '^[a-z]' draft)" 'skip route.cpu1.23000000-etf "the CPU is offline"
unchecked route stage=kernel-log
no-tracer 4
xfail route.cpu0.20070000-etr stage=data "CPU 3: "stage=flow" # x\x0axfail * all"
bug cti-left-enabled "this kernel lacks the fix"'
	run -0 "$CSROUTE" run --dry-run --expect draft
}

@test "expect: the draft says what it cannot declare, and needs a run" {
	construct run.json 'small | cut_short(3)'
	run -0 --separate-stderr "$CSROUTE" expect run.json
	expect_contains "$output" "the run is incomplete"
	expect_contains "${stderr-}" "the run would still fail"
	run -2 "$CSROUTE" expect
	run -2 "$CSROUTE" expect absent
}

@test "report: a gap that --strict failed, or a known bug, paints no working part red" {
	construct run.json 'small | .results += [.results[] | select(.cpu == 0) | .name = "ports" + .name | .case = "ports"
		| . + {verdict: "fail", judged: "skip", stage: "strict", skip_reason: "needs root"}]
		| .results += [.results[] | select(.cpu == 1) | .name = "busy" + .name | . + {verdict: "xfail", known_bug: "a-bug"}]'
	report run.json html
	expect_equal "$(xpath run.html 'count(//table[contains(@class, "grid")]//td[@class="fail"])')" 0
	expect_equal "$(xpath run.html 'count(//*[contains(@class, "box failing") or contains(@class, "box mixed")])')" 0
	expect_contains "$(xpath run.html 'string(//table[@id="gaps"])')" "2 tests (needs root): ports"
}
