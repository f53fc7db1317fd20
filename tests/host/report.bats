#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2154 # bats sets stderr and stderr_lines
load ../common
load ../results/runs

FORMATS=(tap junit html lava kcidb)

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "report: every format exits as the run did" {
	construct pass.json small
	construct fail.json 'small | dead_cpu(1)'
	construct skip.json 'small | .results[].verdict = "skip"'
	for format in "${FORMATS[@]}"; do
		run -0 "$CSROUTE" report pass.json --format "$format"
		run -1 "$CSROUTE" report fail.json --format "$format"
		run -4 "$CSROUTE" report skip.json --format "$format"
	done
}

@test "report: prove reads the TAP, and fails just the failures" {
	construct pass.json small
	construct mixed.json every_verdict
	report pass.json tap
	report mixed.json tap
	run -0 prove --exec cat pass.tap
	expect_contains "$output" "Tests=8"
	run -1 prove --exec cat mixed.tap
	expect_contains "$output" "Failed tests:  2, 4-5"
	[[ $output != *"Parse errors"* ]]
	expect_equal "$(grep -E '^(not )?ok [1-3] ' mixed.tap)" "ok 1 route.cpu0.23000000-etf
not ok 2 route.cpu0.20070000-etr
ok 3 route.cpu1.23000000-etf # SKIP the CPU is offline"
	expect_equal "$(tail -n 1 mixed.tap)" "# Totals: pass:2 fail:1 xfail:1 xpass:1 skip:1 error:2"
}

@test "report: a JUnit parser counts what the totals say" {
	construct pass.json small
	construct mixed.json every_verdict
	report pass.json junit
	report mixed.json junit
	run -0 junit_parser verify pass.junit
	run -1 junit_parser verify mixed.junit
	junit_parser merge mixed.junit recounted.xml
	for file in mixed.junit recounted.xml; do
		expect_equal "$(xpath "$file" 'concat(/*/@tests, " ", /*/@failures, " ", /*/@errors, " ", /*/@skipped)')" "8 1 2 2"
	done
	expect_equal "$(xpath mixed.junit 'string(//failure/@message)')" "data: no trace arrived"
	expect_contains "$(xpath mixed.junit 'string(//failure)')" "repeat: csroute run route --cpu 0"
}

@test "report: KernelCI gets each result under one for the whole run, with ids that it can be sent again by" {
	construct mixed.json 'every_verdict | .results[7].name = ".a b..c." | .results[1].details = [range(9000) | "é"]'
	report mixed.json kcidb
	expect_equal "$(jq -r '[.tests[].status] | join(" ")' mixed.kcidb)" "FAIL PASS FAIL SKIP ERROR ERROR SKIP PASS PASS"
	expect_equal "$(jq -c '[.tests[0, 1, 8].path, .tests[1].duration]' mixed.kcidb)" \
		'["csroute","csroute.route.cpu0.23000000-etf","csroute._a_b_.c_",0.04]'
	jq -e '(.tests | map(.id) | unique | length) == 9 and (.tests | map(.build_id) | unique) == [.builds[0].id]
		and .builds[0].checkout_id == .checkouts[0].id and (.tests[2].log_excerpt | length <= 16384)
		and ([.. | nulls] == [])' mixed.kcidb
	cmp mixed.kcidb <("$CSROUTE" report mixed.json --format kcidb)

	construct hung.json 'small | cut_short(2)'
	run -1 "$CSROUTE" report hung.json --format kcidb --origin my_lab --build-id maestro:17
	expect_equal "$(jq -c '[keys, (.tests[0] | .status, .build_id, .id[:7])]' <<<"$output")" \
		'[["tests","version"],"ERROR","maestro:17","my_lab:"]'
	run -2 "$CSROUTE" report hung.json --format kcidb --origin 'My Lab'
	run -2 "$CSROUTE" report hung.json --format kcidb --build-id 17
}

@test "report: LAVA gets one signal a result" {
	construct mixed.json every_verdict
	report mixed.json lava
	expect_equal "$(sed -n 's/^<LAVA_SIGNAL_TESTCASE TEST_CASE_ID=route[^ ]* RESULT=\([a-z]*\).*>$/\1/p' mixed.lava | xargs)" \
		"pass fail skip fail fail skip pass pass"
}

@test "report: the page marks failing routes and suspects, and links them to their evidence" {
	construct run.json 'small | dead_cpu(3)'
	report run.json html
	expect_equal "$(xpath run.html '//g[@class="box failing suspect"]/text/text()' | xargs)" "✗ etm3 CPU 3"
	expect_equal "$(xpath run.html '//g[@class="box mixed"]/text[1]/text()' | xargs)" \
		"◐ funnel1 ◐ tmc_etf1 ◐ main ◐ tmc_etr0"
	expect_contains "$(xpath run.html 'string(//g[path/@class="halo"]/title)')" "etm3 out:0 -> funnel1 in:1"
	expect_equal "$(xpath run.html 'count(//table[@class="grid roomy"]//td[@class="pass"])')" 6
	anchor=$(xpath run.html 'string(//tr[starts-with(th, "tmc_etr0")]/td[4]/a/@href)')
	expect_equal "$(xpath run.html "string(//*[@id='${anchor#\#}']//a/@href)")" ./route.cpu3.20070000-etr/
	expect_contains "$(xpath run.html "string(//*[@id='${anchor#\#}'])")" "perf record -e cs_etm/@tmc_etr0/u"
	expect_equal "$(xpath run.html 'count(//script | //link | //@src | //@href[contains(., ":")])')" 0
}

@test "report: a skip on a route does not hide its pass, nor a pass its failure" {
	construct run.json 'small
		| .results += [.results[0] + {name: "a.cpu0", verdict: "skip"}, .results[1] + {name: "b.cpu0", verdict: "fail"}]'
	report run.json html
	expect_equal "$(xpath run.html 'string(//tr[starts-with(th, "tmc_etf0")]/td[1]/@class)')" pass
	expect_equal "$(xpath run.html 'string(//tr[starts-with(th, "tmc_etr0")]/td[1]/@class)')" fail
}

@test "report: a test of several CPUs marks only those that failed" {
	construct run.json 'small | .results += [.results[1] + {name: "migrate.20070000-etr", verdict: "fail", failing_cpus: [3]}]'
	report run.json html
	expect_equal "$(xpath run.html '//tr[starts-with(th, "tmc_etr0")]/td/@class' | cut -d'"' -f2 | xargs)" "pass pass pass fail"
	expect_equal "$(xpath run.html '//g[@class="box mixed"]/text[2]/text()' | grep CPU)" "CPU 3"
}

@test "report: the page shows SPE and PTT, and keeps tests of no route out of the sinks' rows" {
	construct run.json 'small
		| .topology += {spe: [{name: "arm_spe_0", cpus: "0-3"}], ptt: [{name: "hisi_ptt0_2", filters: [{address: "0000:00:10.0"}]}]}
		| .results += [{name: "s.cpu1", case: "spe", cpu: 1}, {name: "u.cpu2", case: "unreachable", cpu: 2, sink: "tmc_etf0"} | .verdict = "pass"]'
	report run.json html
	expect_equal "$(xpath run.html '//tr[td = "SPE" or td = "PTT"]/td/text()' | xargs)" \
		"SPE arm_spe_0 CPUs 0-3 PTT hisi_ptt0_2 0000:00:10.0"
	expect_equal "$(xpath run.html '//tr[td[3]/@class = "pass"]/th/text()' | xargs)" \
		"tmc_etf1 (23010000-etf) tmc_etr0 (20070000-etr) case unreachable"
	expect_equal "$(xpath run.html 'string(//tr[th = "case spe"]/td[2])')" "✓"
}

@test "report: a server's drawing folds what is alike and keeps the fault apart" {
	construct etfs.json 'clustered(16; 8) | dead_cpu(37)'
	construct trbes.json 'with_trbes(128) | fail(.cpu == 5)'
	report etfs.json html
	report trbes.json html
	folded='(//svg[@class="topology"])[1]/g[starts-with(@class, "box")]/text[1]/text()'
	expect_equal "$(xpath etfs.html "$folded" | LC_ALL=C sort | paste -sd,)" \
		"◐ funnel4,◐ main,◐ tmc_etf4,◐ tmc_etr0,✓ 120 × etm,✓ 15 × etf,✓ 15 × funnel,✓ 7 × etm,✗ etm37"
	expect_equal "$(xpath trbes.html "$folded" | LC_ALL=C sort | paste -sd,)" "✓ 127 × ete,✓ 127 × trbe,✗ ete5,✗ trbe5"
	expect_equal "$(xpath etfs.html 'count(//table[@class="grid"]//td[@title])')" 256
	expect_equal "$(xpath trbes.html 'count(//table[@class="grid"]//tr)')" 8
}

@test "report: a virtual board is named as one" {
	construct run.json 'small | .system.virtual = true'
	for format in tap junit html; do
		run -0 "$CSROUTE" report run.json --format $format
		expect_contains "$output" "a virtual board"
	done
}

@test "report: awkward names and log lines stay text" {
	construct run.json 'every_verdict | suspect("etm0"; "funnel0") | made_awkward'
	for format in "${FORMATS[@]}"; do
		report run.json "$format"
		run ! env LC_ALL=C grep -qP '[\x00-\x08\x0b-\x1f]' "run.$format"
	done

	run -1 prove --exec cat run.tap
	expect_contains "$output" "Failed tests:  2, 4-5"
	[[ $output != *"Parse errors"* ]]
	expect_equal "$(grep -cE '^(not )?ok [0-9]+ [A-Za-z0-9_.-]+( # |$)' run.tap)" 8
	expect_equal "$(grep -o '<LAVA_SIGNAL' run.tap run.lava | wc -l)" 8
	expect_equal "$(grep -cE '^<LAVA_SIGNAL_TESTCASE TEST_CASE_ID=[A-Za-z0-9_.-]+ RESULT=[a-z]+( MEASUREMENT=0.040 UNITS=seconds)?>$' run.lava)" 8

	for file in run.junit run.html; do
		expect_equal "$(xpath $file 'count(//*[@id="injected"] | //LAVA_SIGNAL_TESTCASE)')" 0
		expect_contains "$(xpath $file 'string(/)')" "<b id=\"injected\">&amp;'q' ]]> # SKIP"
	done
	expect_equal "$(xpath run.html 'count(//@href[not(starts-with(., "#"))])')" 0
}

@test "report: an incomplete run fails in every reader, and names the test that was running" {
	construct run.json 'small | cut_short(3)'
	for format in "${FORMATS[@]}"; do
		run -1 "$CSROUTE" report run.json --format "$format"
		echo "$output" >"run.$format"
	done
	run -1 prove --exec cat run.tap
	grep -qx 'not ok 4 route.cpu1.20070000-etr # ERROR' run.tap
	run -1 junit_parser verify run.junit
	grep -qx '<LAVA_SIGNAL_TESTCASE TEST_CASE_ID=route.cpu1.20070000-etr RESULT=fail>' run.lava
	expect_equal "$(xpath run.html 'string(//h1)')" "✗ Failed: the run is incomplete"
}

@test "report: a run is not green on a doubtful mark or verdict" {
	for change in 'del(.complete)' '.complete = "true"' 'del(.results[0])' '.results[0].verdict = "fine"' \
		'del(.results[0].verdict)' '.baseline = {regressions: 1}'; do
		construct run.json "small | $change"
		run -1 "$CSROUTE" report run.json
		expect_contains "$output" "not ok"
	done
}

@test "report: a file that is cut off or no run at all gets one line and no report" {
	construct whole.json small
	head -c 2000 whole.json >cut.json
	: >empty.json
	echo '{"format": 1, "devices": []}' >paths.json
	echo '{"format": 2, "results": []}' >future.json
	echo 'TAP version 13' >tap.json
	truncate -s 257M huge.json
	for problem in 'cut.json: is cut off' 'empty.json: is empty' 'paths.json: not the results of a run' \
		'future.json: has format 2' 'tap.json:1: not valid JSON' 'huge.json: larger than the limit' \
		'absent.json: No such file'; do
		run -2 --separate-stderr "$CSROUTE" report "${problem%%:*}" --format html
		expect_equal "$output" ""
		expect_equal "${#stderr_lines[@]}" 1
		expect_contains "$stderr" "$problem"
	done
}

@test "report: reads a folder, a pipe, and a file saved on Windows" {
	mkdir folder
	construct folder/results.json every_verdict
	run -1 "$CSROUTE" report folder/results.json --format tap
	expected=$output
	{ printf '\xef\xbb\xbf' && sed 's/$/\r/' folder/results.json; } >windows.json
	for source in folder windows.json /dev/stdin; do
		run -1 "$CSROUTE" report "$source" --format TAP < <(cat folder/results.json)
		expect_equal "$output" "$expected"
	done
}

@test "report: a full disk or a closed pipe is an error" {
	construct run.json 'clustered(16; 8)'
	for format in "${FORMATS[@]}"; do
		run -1 bash -c '"$@" >/dev/full' - "$CSROUTE" report run.json --format "$format"
		expect_equal "$output" "csroute: cannot write to standard output: No space left on device"
	done
	run -1 bash -o pipefail -c '"$@" | true' - "$CSROUTE" report run.json --format html
	expect_equal "$output" "csroute: cannot write to standard output: Broken pipe"
}
