#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The options that add the user's own tests, and the judges of those on saved evidence.
load ../common
load ../verdicts

setup_file() {
	cp -r "$ROOT"/fixtures/evidence/cases/{script,kunit,perf-test}.* "$BATS_FILE_TMPDIR"
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	echo true | tee a.sh b.c.bash >/dev/null
}

# planned BOARD ARGUMENT...
planned() {
	"$CSROUTE" run --dry-run --dtb "${VBOARD%/*}/vboard/boards/$1.dtb" "${@:2}"
}

@test "own tests: giving one adds it to any run, unless others of its kind are picked by name" {
	expect_equal "$(planned juno topology --script a.sh --script b.c.bash --kunit x-tests | xargs)" \
		"topology kunit.x-tests script.a script.b_c"
	expect_equal "$(planned juno script.b_c --script a.sh --script b.c.bash)" script.b_c
	expect_equal "$(planned juno --all | grep -cE '^(script|kunit|perf-test)')" 0
	expect_equal "$(planned juno '*' | grep -cE '^(script|kunit|perf-test)')" 0
	expect_equal "$(planned juno script)" "script # SKIP it needs --script"
}

@test "own tests: the first shard has them all" {
	expect_equal "$(planned juno script --script a.sh --script b.c.bash --shard 1/2 | xargs)" "script.a script.b_c"
}

@test "own tests: of perf's tests, only those of CoreSight and SPE run" {
	mkdir -p 'sh[e]ll/coresight'
	touch 'sh[e]ll'/{coresight/one,test_arm_coresight,test_arm_spe_fork,record}.sh
	expect_equal "$(planned n2 perf-test --perf-tests 'sh[e]ll' | xargs)" \
		"perf-test.test_arm_coresight perf-test.one perf-test.test_arm_spe_fork"
	expect_equal "$(planned juno perf-test --perf-tests 'sh[e]ll' | grep -c spe)" 0
}

@test "own tests: what would test nothing is refused, with the cause" {
	local refusal
	mkdir other
	cp a.sh other/A.sh
	printf '#!/bin/sh\r\n\r\n# To do\r\n' >empty.sh
	printf '# Timeout = soon\ntrue\n' >soon.sh
	printf 'true\0' >binary
	for refusal in '--script missing:No such file' '--script other:Is a directory' '--script empty.sh:has no command' \
		'--script soon.sh:not a number of seconds' '--script binary:not plain text' \
		'--script a.sh --script other/A.sh:would both be the test' '--perf-tests other:no test of CoreSight' \
		'--kunit x.ko:is not a module'; do
		# shellcheck disable=SC2086
		run -2 planned juno ${refusal%%:*}
		expect_contains "$output" "${refusal#*:}"
	done
}

@test "own tests: the launcher refuses a missing script and a wrong perf before it builds or boots" {
	run -2 "$VBOARD" --check-drivers --script missing -o out
	expect_contains "$output" "--script missing: No such file"
	run -2 "$VBOARD" --check-drivers --perf-build . -o out
	expect_contains "$output" "it lacks usr/bin/perf"
	mkdir -p usr/{bin,libexec/perf-core/tests/shell}
	cp "$ROOT/README.md" usr/bin/perf
	run -2 "$VBOARD" --check-drivers --perf-build . -o out
	expect_contains "$output" "not a program for arm64"
	[[ ! -e out ]]
}

@test "own tests: each kind of script has its own statuses for a skip" {
	local row test code verdict
	for row in script.sinks:{4:skip,77:skip,2:fail,139:fail} perf-test.deterministic:{2:skip,4:fail}; do
		IFS=: read -r test code verdict <<<"$row"
		rm -rf edited && cp -r "$BATS_FILE_TMPDIR/$test" edited
		jq ".tools[-1].status = $code" "$BATS_FILE_TMPDIR/$test/evidence.json" >edited/evidence.json
		run "$CSROUTE" check edited
		expect_contains "${lines[-1]}" " $verdict:1 "
	done
	expect_edit_fails script.sinks '.tools = []' evidence "no exit status"
}

@test "kunit: a failed test fails, and a report that is cut short, empty or all skips is no pass" {
	local row
	for row in 's/ok 1/not ok 1/|not ok 1 test_default_sink' '/^ok/d|results of 1 suites, seen 0' \
		'd|SKIP loading the module ran no' 's/ok 1.*/& # SKIP/|SKIP all of'; do
		rm -rf edited && cp -r "$BATS_FILE_TMPDIR/kunit.coresight-kunit-tests" edited
		sed -i "${row%|*}" edited/ktap.txt
		run ! "$CSROUTE" check edited
		expect_contains "$output" "${row#*|}"
	done
}
