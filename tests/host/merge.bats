#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2016 # jq has variables too
load ../common
load ../results/runs

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# shards RUN [FILTER]: the folders 1, 2 and 3. The filter knows which is which by $index.
shards() {
	rm -rf 1 2 3 merged
	mkdir 1 2 3
	for index in 1 2 3; do
		construct $index/results.json "$index as \$index | $1 | shard($index; 3) | ${2:-.}"
	done
}

@test "run --shard: each test is in one shard, each shard ends with recheck, and no case is bunched" {
	plan() { "$CSROUTE" run --all --dry-run --dtb "$ROOT/build/host/vboard/boards/juno.dtb" "$@"; }
	for index in 1 2 3 4; do
		plan --shard $index/4 >$index
		grep -q '^recheck' $index
		expect_equal "$(grep -c '^capacity' $index) $(grep -c '^route' $index)" "3 3"
		diff <(plan | grep -xFf $index) $index
	done
	diff <(plan | grep -v '^recheck' | sort) <(cat 1 2 3 4 | grep -v '^recheck' | sort)
}

@test "merge: gives the results in the whole run's order, with its suspect, account and evidence" {
	shards 'small | fail(.cpu == 3)'
	mkdir -p 1/route.cpu3.23010000-etf/console
	(umask 077 && echo trace >1/route.cpu3.23010000-etf/console/perf.data)
	run -1 "$CSROUTE" merge 3 1/results.json 2 -o merged
	expect_contains "$output" "Suspect 1: etm3 or the link from etm3 to funnel1 port 1"
	construct whole.json 'small | fail(.cpu == 3)'
	diff <(jq -c '.results[] | [.name, .verdict]' whole.json) <(jq -c '.results[] | [.name, .verdict]' merged/results.json)
	expect_equal "$(jq -r '[.account[].status[:1]] + [.complete, .partial, .seed, .results[].evidence // empty] | join(" ")' merged/results.json)" \
		"p p p p p p f f true false 7 route.cpu3.23010000-etf"
	expect_equal "$(stat -c '%a %s' merged/route.cpu3.23010000-etf/console/perf.data)" "600 6"
	run -2 "$CSROUTE" merge 1 2 3 -o merged
	expect_contains "$output" "merged: is not empty"

	shards small '.seed = $index'
	run -0 "$CSROUTE" merge 1 2 3 -o merged
	expect_equal "$(jq -c '[.seed, .shards[].seed]' merged/results.json)" "[null,1,2,3]"
	shards 'small | .results[].verdict = "skip"'
	run -4 "$CSROUTE" merge 1 2 3 -o merged
}

@test "merge: a pass on one board clears no part of another" {
	shards small '.labels = {board: "juno-\($index)", rack: "a"} | if $index == 2 then fail(.sink == "tmc_etr0") else . end'
	run -1 "$CSROUTE" merge 1 2 3 -o merged
	expect_equal "$(jq -c '[.labels, .suspects[].message]' merged/results.json)" \
		'[{"rack":"a"},"on juno-2, main (20040000-funnel), the link from main to tmc_etr0 or tmc_etr0 (20070000-etr)"]'
}

@test "merge: a shard that is missing, cut off or short of a result leaves the run incomplete" {
	shards small
	run -1 "$CSROUTE" merge 1 3 -o merged
	expect_contains "$output" "shard: 2 of 3: missing"
	expect_equal "$(jq '[.account[] | select(.status == "untested")] | length' merged/results.json)" 3
	run -1 "$CSROUTE" report merged
	shards small 'if $index == 2 then cut_short(1) else . end'
	run -1 "$CSROUTE" merge 1 2 3 -o merged
	expect_contains "$output" "not ok 7 route.cpu2.23010000-etf"
	shards small 'if $index == 2 then .complete = false else . end'
	run -1 "$CSROUTE" merge 1 2 3 -o merged
	shards small 'if $index == 2 then del(.results[0]) | .planned -= 1 else . end'
	run -1 "$CSROUTE" merge 1 2 3 -o merged
}

@test "merge: refuses a shard that is doubled or belongs to another run, and writes nothing" {
	while IFS='|' read -r change expected; do
		shards small "if \$index == 2 then $change else . end"
		run -2 "$CSROUTE" merge 1 2 3 -o merged
		expect_contains "$output" "$expected"
		[[ ! -e merged ]]
	done <<-'END'
		.shard.index = 1|1 and 2 are both shard 1 of 3
		.shard.index = 4|2: not a shard
		del(.shard)|2: not a shard
		.shard.count = 4|2 is of another number of shards than 1
		.version = "9"|another version of csroute
		.shard.builds.csroute = "9"|another build of csroute
		.shard.builds.coresight_tmc = "9"|another build of coresight_tmc
		.system.kernel = "7.3"|another kernel
		.system.kernel_build = "#2"|another build of the kernel
		.system.model = "N1SDP"|another kind of board
		.shard.strict = true|differs in --strict
		del(.shard.tests[7])|another plan than 1, as for route.cpu3.20070000-etr
		.baseline = {regressions: 0}|give merge that --baseline too
	END
	run -2 "$CSROUTE" history 1 3
	expect_contains "$output" "1: is one shard of a run"
}

@test "merge --baseline: finds a test that no shard has" {
	construct before.json small
	shards 'small | del(.results[0])'
	run -1 "$CSROUTE" merge 1 2 3 -o merged --baseline before.json
	expect_contains "$output" "route.cpu0.23000000-etf: pass -> absent"
}
