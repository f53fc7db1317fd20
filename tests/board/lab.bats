#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A faulty Juno as a lab runs it: under LAVA, through its console alone, against a baseline, and with nowhere to write.
# shellcheck disable=SC2154 # recall sets files and stderr
load ../common
load ../board
load ../logs
load ../results/runs
load ../verdicts

setup_file() {
	lava_script "ARGS='route --strict -o lava'" >"$BATS_FILE_TMPDIR/lava.sh"
	boot_script lab --fault dead-link@230c0000-funnel:1 --copy "$BATS_FILE_TMPDIR/lava.sh" <<-'END'
		step lava sh lava.sh
		step rerun csroute run --rerun lava -o rerun
		step picked csroute run route.cpu1.20010000-etf 'route.cpu[23]' --except '*-etr' --strict -o picked
		step budget csroute run --all --budget 2 --exclude etm3 -o budget
		csroute run route --cpu 0 -o before >/dev/null
		step same csroute run route --cpu 0 --baseline before -o same
		printf 'Board = juno-07\r\n\r\nrack=a\n' >>/etc/csroute/labels
		for i in 1 2; do step shard-$i csroute run route --sink 20010000-etf --label rack=b --shard $i/2 --embed -o shard-$i; done
		step private csroute run kernel.cpu3.with-user --embed -o private
		step shown csroute run kernel.cpu3.with-user --embed --show-private -o shown
		csroute record -o own.data -- true
		step modes sh -c 'stat -c %a own.data private/*/* | sort -u | xargs'
		mkdir /small && mount -t tmpfs -o size=28k none /small
		step full csroute run route -o /small/run
		cp /small/run/results.json full.json
		step closed sh -c '{ csroute run route --repeat 2 -o closed; echo $? >closed.exit; } | sed "/^ok 2/q"'
		rmmod coresight_tpiu
		step lost csroute run route --cpu 0 --baseline before -o lost
	END
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "LAVA gets each result before the next test starts, and the same ones as from the saved run" {
	recall lab/lava
	expect_equal "$(grep -E '^(# Starting|<LAVA)' <<<"$output" | cut -c1 | uniq -d)" "<"
	expect_equal "$(grep '^<LAVA' <<<"$output")" "$("$CSROUTE" report "$files/lava" --format lava | grep '^<LAVA')
<LAVA_SIGNAL_TESTCASE TEST_CASE_ID=exit-status RESULT=fail>"
	expect_equal "$(grep -c 'ID=route.cpu3.*RESULT=fail' <<<"$output")" 2
}

@test "the console alone gives the run's results and its copy of the evidence, however the lab saves it" {
	recall lab/lava
	for filter in "${LOG_FILTERS[@]}"; do
		$filter <"$files/lava.stdout" >"$filter.log"
		run -0 "$CSROUTE" extract "$filter.log" -o "$filter"
		for test in route.cpu3.20010000-etf route.cpu3.20070000-etr; do
			diff -r "$files/lava/$test/console" "$filter/$test"
		done
		diff <(jq -S . "$files/lava/results.json") <(jq -S . "$filter/results.json")
	done
	[[ -s cat/route.cpu3.20070000-etr/perf.data ]]
}

@test "two shards, merged from their folders or their logs, name the suspect and keep their labels" {
	recall lab/shard-1
	run -1 "$CSROUTE" merge "$files"/shard-[12] -o folders
	expect_contains "$output" "Suspect 1: etm3 or the link from etm3 to funnel1 port 1"
	expect_contains "$output" "Routes: 5 of 6 passed"
	expect_equal "$(jq -c '.labels | [.board, .rack, has("vboard-qemu", "vboard-kernel", "vboard-model")]' folders/results.json)" \
		'["juno-07","b",true,true,true]'
	jq -e '.shard.builds | has("csroute") and has("kernel") and has("coresight_tmc")' "$files/shard-1/results.json"
	conforms results folders/results.json "$files/shard-1/results.json"
	run -1 "$CSROUTE" check folders
	expect_contains "$output" "not ok"
	run -1 "$CSROUTE" merge "$files"/shard-[12].stdout -o logs
	diff <(jq -S 'del(.results[].evidence)' folders/results.json) <(jq -S . logs/results.json)
}

@test "evidence and captures are root's alone, and the console has the kernel's only on request" {
	recall lab/modes
	expect_equal "$output" "600 700"
	recall lab/private
	expect_contains "$output" "kernel.cpu3.with-user is not embedded: judging it takes data that may be private"
	run -0 "$CSROUTE" extract "$files/private.stdout" -o private
	expect_contains "$output" "0 with evidence"
	"$CSROUTE" extract "$files/shown.stdout" -o shown
	diff -r "$files/shown/kernel.cpu3.with-user" shown/kernel.cpu3.with-user
	grep -q '"kill_entry": "0xffff' shown/*/evidence.json
}

@test "--rerun repeats the failures with their seeds, and names and patterns pick tests" {
	recall lab/rerun
	expect_equal "$(jq -c '[.results[] | [.name, .seed, .verdict]]' "$files/rerun/results.json")" \
		"$(jq -c '[.results[] | select(.verdict == "fail") | [.name, .seed, .verdict]]' "$files/lava/results.json")"
	expect_equal "$(names "$files/picked/results.json" true)" "$(echo route.cpu{1,2,3}.20010000-etf)"
	expect_equal "$(jq -r '.account[] | select(.name == "cpu2.20070000-etr") | .reason' "$files/picked/results.json")" \
		"--except leaves it out"
}

@test "--budget starts with the routes, and names what it had no time for" {
	recall lab/budget
	expect_equal "$status $(jq -r '[.results[:2][] | .case, .verdict] | join(" ")' "$files/budget/results.json")" \
		"0 topology pass route pass"
	expect_contains "$output" "# SKIP --budget left no time for it"
}

@test "prove and a JUnit parser read a real run, and its files fit their schemas" {
	recall lab/lava
	cp "$files/lava/results.json" run.json
	run -1 prove --exec cat "$files/lava.stdout"
	expect_contains "$output" "Failed: 2)"
	[[ $output != *"Parse errors"* ]]
	report run.json junit
	run -1 junit_parser verify run.junit
	conforms results run.json "$files"/{lost,closed}/results.json
	conforms evidence "$files"/lava/*/evidence.json
}

@test "the page of a real run marks the dead port" {
	recall lab/lava
	cp "$files/lava/results.json" run.json
	report run.json html
	expect_equal "$(xpath run.html '//g[starts-with(@class, "box failing")]/text[2]/text()')" "CPU 3"
	expect_contains "$(xpath run.html 'string(//g[path/@class="halo"]/title)')" "etm3 out:0 -> funnel"
}

@test "a baseline fails a run whose tests all pass, if a device is gone" {
	recall lab/same
	expect_equal "$status" 0
	expect_contains "$output" "# Baseline: regressions:0 fixes:0 unchanged:2"
	recall lab/lost
	expect_equal "$status" 1
	expect_contains "$output" "# Baseline: ! device-lost  tpiu0 (20030000-tpiu) is gone"
	run -1 "$CSROUTE" report "$files/lost"
	expect_contains "$output" "not ok 3 baseline"
}

@test "a full disk or a closed pipe ends the run with an error, and keeps the results so far" {
	recall lab/full
	expect_equal "$status" 1
	expect_contains "$stderr" "No space left on device"
	recall lab/closed
	expect_equal "$(<"$files/closed.exit")" 1
	expect_contains "$stderr" "cannot write to standard output"
	for saved in full.json closed; do
		run -1 "$CSROUTE" report "$files/$saved"
		expect_contains "$output" "ok 1 route.cpu0"
		expect_contains "$output" "the run is incomplete"
	done
}
