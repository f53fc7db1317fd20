#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
load ../common
load ../results/runs

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir tmp
}

@test "LAVA's schemas accept the job and the definition, and refuse a damaged one" {
	for job in "$ROOT"/results/ci/lava/*-job.yaml; do
		lava_accepts job "$job"
	done
	lava_accepts testdef "$ROOT/results/ci/lava/csroute.yaml"
	run ! lava_accepts job <(sed 's/from: git/from: svn/' "$ROOT/results/ci/lava/juno-job.yaml")
	run ! lava_accepts testdef <(sed '/format:/d' "$ROOT/results/ci/lava/csroute.yaml")
	[[ -f $ROOT/$(awk '$1 == "path:" { print $2 }' "$ROOT/results/ci/lava/juno-job.yaml") ]]
}

@test "each wrapper gives its runner's status for each of csroute's" {
	while read -r ours kselftest perf lava; do
		printf '#!/bin/sh\nexit %d\n' "$ours" >exits
		chmod +x exits
		run "-$kselftest" env CSROUTE=./exits TMPDIR=tmp "$ROOT/results/ci/kselftest/csroute.sh"
		run "-$perf" env CSROUTE=./exits TMPDIR=tmp "$ROOT/results/ci/perf-test/csroute.sh"
		run -0 sh <(lava_script CSROUTE=./exits)
		expect_equal "$output" "<LAVA_SIGNAL_TESTCASE TEST_CASE_ID=exit-status RESULT=$lava>"
	done <<-END
		0 0 0 pass
		1 1 1 fail
		2 1 1 fail
		4 4 2 skip
		139 1 1 fail
	END
	expect_equal "$(ls tmp)" ""
}

@test "without csroute the wrappers skip, unless it was named" {
	mkdir bin
	ln -s "$(command -v dirname)" bin/
	run -4 env -i PATH="$PWD/bin" "$ROOT/results/ci/kselftest/csroute.sh"
	run -2 env -i PATH="$PWD/bin" "$ROOT/results/ci/perf-test/csroute.sh"
	run -1 env CSROUTE=./absent TMPDIR=tmp "$ROOT/results/ci/kselftest/csroute.sh"
	run -1 env CSROUTE=./absent TMPDIR=tmp "$ROOT/results/ci/perf-test/csroute.sh"
}

@test "the LAVA definition passes on the --expect file and the board's name as they are" {
	printf '#!/bin/sh\nprintf "[%%s]" "$@"\n' >prints
	chmod +x prints
	run -0 env CSROUTE_BOARD='juno 7' LAVA_JOB_ID=12 sh <(lava_script CSROUTE=./prints "EXPECT='a *.expect'")
	expect_contains "$output" '[--embed][--expect][a *.expect][--label][board=juno 7][--label][lava-job=12][--strict]<'
}

@test "a LAVA job cannot name a file of the worker, and a log that is cut off gives no check" {
	local device=$ROOT/results/ci/lava/lava-device
	for option in --copy=x --kernel=/boot/Image --board=../a.dtb --modules -o; do
		run -2 "$device" console none --acpi "$option"
		expect_equal "$output" "lava-device: a job may not give the option '$option'"
	done
	seq 9000 >numbers
	tar -cz numbers | base64 -w 1000 | sed 's/.*/- {"lvl": "target", "msg": "csroute-check~&|"}/' >job.log
	"$device" extract job.log whole
	cmp numbers whole/numbers
	run -2 "$device" extract <(sed '$d' job.log) cut
	[[ ! -e cut ]]
}
