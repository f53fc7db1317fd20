#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The folder of a driver check, as diff, report and history read it.
load ../common
load ../results/runs

TEST=route.cpu0.23000000-etf

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	check good pass
}

# check FOLDER VERDICT [FILTER]: the filter changes the run on check-n2. On check-juno, one test has a boot of its own.
check() {
	mkdir -p "$1"/check-{juno,juno.$TEST,n2}
	touch "$1"/check-{juno,n2}.expect
	construct "$1/check-juno/results.json" 'small | .results[0] += {verdict: "skip", left_out: true, needs_own_boot: true}'
	construct "$1/check-juno.$TEST/results.json" 'small | .results |= .[:1] | . + {planned: 1, partial: true}'
	construct "$1/check-n2/results.json" "small | ${3:-.}"
	construct "$1/summary.json" "{format: 1, verdict: \"$2\", boots: [\"check-juno\", \"check-n2\", \"check-juno.$TEST\"]}"
}

@test "a check's folder is one run, in which each board's tests stay apart" {
	run -0 "$CSROUTE" report good
	expect_contains "$output" "ok 1 check-juno.$TEST"$'\n'
	expect_contains "$output" "Totals: pass:17 fail:0 xfail:0 xpass:0 skip:0"
	check bad fail 'dead_cpu(0)'
	run -1 "$CSROUTE" diff good bad
	expect_equal "$(awk '/^!/ { print $3 }' <<<"$output" | xargs)" "check-n2.$TEST: check-n2.route.cpu0.20070000-etr: driver-check:"
	run -0 "$CSROUTE" history good bad
	expect_contains "$output" "  ..  check-juno.$TEST"
	expect_contains "$output" "  .F  check-n2.$TEST"
	"$CSROUTE" report bad --format html >bad.html || true
	expect_equal "$(xpath bad.html 'string(//dd/a/@href)')" "./check-n2/$TEST/"
	expect_contains "$(xpath bad.html 'string(//h3)')" "check-n2: etm0"
}

@test "a check that did not pass is never green, although no test failed" {
	while IFS='|' read -r damage expected; do
		rm -rf bad
		check bad pass
		(cd bad && eval "$damage")
		run -1 "$CSROUTE" report bad
		expect_contains "$output" "$expected"
		run -1 "$CSROUTE" diff good bad
		"$CSROUTE" history --format html good bad >page.html
		expect_equal "$(xpath page.html 'string(//header/@class)')" fail
	done <<-'END'
		sed -i 's/"pass"/"fail"/' summary.json|the drivers failed the check
		sed -i 's/"pass"/"error"/' summary.json|the check could not be made
		rm summary.json|the check was cut off before its verdict
		rm -r summary.json check-*/|the check was cut off before its verdict
		rm check-n2/results.json|the boot check-n2 left no results
		rm summary.json; printf '  rule claim\nFAIL: the drivers failed\n' >summary.txt|detail: rule claim
		echo '[{"rule": "claim", "device": "etf", "message": "not claimed"}]' >check-n2/breaches.json|check-n2.rule.claim
	END
}

@test "an older check has only summary.txt, and a damaged summary is refused" {
	cp -r good older
	rm older/summary.json
	echo 'PASS: the drivers passed on all 2 boards' >older/summary.txt
	run -0 "$CSROUTE" diff older good
	expect_contains "$output" "unchanged:17"
	echo '{"format": 1, "verdict": "pass", "boots": ["../good/check-n2"]}' >older/summary.json
	run -2 "$CSROUTE" report older
	echo '{"format": 1, "verdict": "pa' >older/summary.json
	run -2 "$CSROUTE" report older
	expect_contains "$output" "older/summary.json:1: not valid JSON"
	run -2 "$CSROUTE" expect good
	expect_contains "$output" "name one of the boots in it"
}

# check_shard INDEX [FILTER [RUN]]: the folder of that shard of 2, with one board. The filter changes its summary.
check_shard() {
	rm -rf "$1" merged
	mkdir -p "$1/check-n2"
	construct "$1/check-n2/results.json" "${3:-small} | shard($1; 2)"
	construct "$1/summary.json" "{
		format: 1, verdict: \"pass\", partial: false, boots: [\"check-n2\"], failures: [], totals: {passed: 4},
		fixed_bugs: [], returned_bugs: [], changed_lines: [{file: \"a.c\", line: (1, 2, 3)} | .ran = (.line == $1)],
		commits: [{hash: (\"1\", \"2\"), subject: \"a change\", builds: true}],
		shard: {index: $1, count: 2, commits: [\"1\", \"2\"], bugs_seen: [], not_checked: [\"Not checked: leaks\"]}
	} | ${2:-.}"
	printf 'TN:\nSF:a.c\nDA:1,%d\nDA:2,%d\nDA:3,0\nend_of_record\n' $(($1 == 1)) $(($1 == 2)) >"$1/coverage.info"
}

@test "merge: a check's shards give one check, in which a line ran if it did in any, and a bug is fixed if in all" {
	check_shard 1 '.fixed_bugs = ["gone", "still-there"]'
	check_shard 2 '.shard.bugs_seen = ["still-there"] | .untested_interfaces = ["knob"]'
	run -0 "$CSROUTE" merge 1 2 -o merged
	expect_equal "${lines[-1]}" "PASS: the drivers passed all 2 shards of the check"
	expect_contains "$output" $'Not checked: leaks\nNo test reached a.c:3\nChanged lines that ran: 2 of 3'
	expect_equal "$(jq -c '[.fixed_bugs, .totals.passed, .untested_interfaces]' merged/summary.json)" '[["gone"],8,["knob"]]'
	conforms summary merged/summary.json
	expect_equal "$(grep -E '^(DA|LH)' merged/coverage.info | xargs)" "DA:1,1 DA:2,1 DA:3,0 LH:2"
	run -0 "$CSROUTE" report merged
	expect_contains "$output" "Totals: pass:9 "
}

@test "merge: a check fails if one shard does, names the earliest commit, and has no verdict without them all" {
	check_shard 1 '.verdict = "fail" | .commits[1].first_to_fail = true'
	check_shard 2 '.verdict = "fail" | .commits[0].first_to_fail = true | .failures = [{boot: "check-n2", line: "rule claim"}]'
	run -1 "$CSROUTE" merge 1 2 -o merged
	expect_contains "$output" $'Failures on check-n2 (see shard 2):\n  rule claim\nThe first commit that fails: 1 a change\n8 tests'

	check_shard 1
	run -125 "$CSROUTE" merge 1 -o merged
	expect_contains "$output" "Incomplete: shard 2 of 2 is missing"
	run -1 "$CSROUTE" report merged
	while IFS=';' read -r status summary board; do
		check_shard 2 "$summary" "$board"
		run "-$status" "$CSROUTE" merge 1 2 -o merged
	done <<-'END'
		125;.verdict = "error";
		125;.boots = [];
		125;.;small | .complete = false
		2;del(.shard);
		2;.shard.commits[1] = "3";
		2;.;small | del(.results[7])
	END
	run -2 "$CSROUTE" merge 1 2/check-n2 -o merged
	expect_contains "$output" "one is a run and the other a driver check"
}

@test "merge: a check in which every test skipped has no verdict" {
	check_shard 1 '.totals = {skipped: 4}'
	check_shard 2 '.totals = {skipped: 4}'
	run -125 "$CSROUTE" merge 1 2 -o merged
	expect_contains "$output" "Incomplete: every test skipped"
}

@test "merge: each worker of a check may build the drivers, but all have one csroute" {
	check_shard 1 '.shard.from_source = true'
	check_shard 2 '.shard.from_source = true'
	sed -i 's/"kernel": "2"/"kernel": "9"/' 2/check-n2/results.json
	run -0 "$CSROUTE" merge 1 2 -o merged
	sed -i 's/"csroute": "1"/"csroute": "9"/' 2/check-n2/results.json
	run -2 "$CSROUTE" merge 1 2 -o other
	expect_contains "$output" "another build of csroute"
}
