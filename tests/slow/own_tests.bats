#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A tree's perf and its tests, from an installed copy; and KUnit.
# shellcheck disable=SC2154

load ../common
load ../kernel_tree
load ../verdicts

setup_file() {
	(cd "$ROOT" && packaging/install "$BATS_FILE_TMPDIR/prefix" yes)
	export INSTALLED=$BATS_FILE_TMPDIR/prefix/bin/csroute-vboard SERIES=$BATS_FILE_TMPDIR/prefix/lib/csroute/vboard/series
	export WORKSHOP BASE
	BASE=$(git -C "$(kernel_tree)" rev-parse base)
	WORKSHOP=$("$SERIES/open-tree" cheap "$(kernel_tree)" | sed -n 1p)
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# build_edited SED-SCRIPT: builds perf with that change to cs-etm.c.
build_edited() {
	"$SERIES/build-perf" "$WORKSHOP" "$(commit_edit "$WORKSHOP/git" "$BASE" edit tools/perf/util/cs-etm.c "$1")" build.log
}

@test "perf: unmodified, it passes each of its own tests or meets a known cause" {
	local perf
	perf=$("$SERIES/build-perf" "$WORKSHOP" "$BASE" build.log)
	run -0 "$INSTALLED" --check-drivers --kernel new --perf-build "$perf" 'perf-*' -o out
	expect_equal "$(member out/check-juno/results.json perf-test.callchain known_bug)" perf-takes-host-for-guest
	expect_equal "$(member out/check-juno/results.json perf-test.test_arm_coresight verdict)" pass
	expect_equal "$(member out/check-v1/results.json perf-test.raw_dump_stress verdict)" pass
	expect_equal "$(member out/check-n2/results.json perf-test.test_arm_spe verdict)" pass
	expect_equal "$(names out/check-juno/results.json '.verdict == "skip"')" ""
	expect_equal "$(names out/check-n2/results.json '.verdict == "skip" and .case != "perf-queue"')" ""
}

@test "perf: a patch to cs-etm.c that drops one branch sample in 500 fails" {
	local tree tip
	tree=$(kernel_tree)
	tip=$(commit_edit "$tree" base drop tools/perf/util/cs-etm.c \
		's/^\t\tif (generate_sample) {/\t\tstatic int count;\n\n\t\tif (generate_sample \&\& ++count % 500) {/')
	run -1 "$INSTALLED" --check-drivers --tree "$tree" --range "base..$tip" --board check-juno perf-tool.cpu0.20010000-etf -o out
	expect_equal "$(jq -r .verdict out/commits/base/summary.json)" pass
	expect_contains "$output" "test perf-tool.cpu0.20010000-etf, fail at stage perf: perf script: "
}

@test "perf: a patch that does not build gives status 3, and the compiler's words" {
	run -3 build_edited 's/generate_sample = true;/generate_sample = ture;/'
	grep -q '^util/cs-etm.c:.*error: .ture. undeclared' build.log
}

# The test then gets a wrong answer from what it takes for the driver's function.
@test "kunit: the check runs the drivers' tests unasked, and names the one that fails" {
	cp -r "$("$SERIES/build-commit" "$WORKSHOP" "$BASE" build.log)"/usr/lib/modules/* kernel
	aarch64-linux-gnu-objcopy --redefine-sym coresight_find_default_sink=strlen kernel/coresight-kunit-tests.ko
	run -1 "$INSTALLED" --check-drivers --kernel kernel/vmlinuz --modules kernel --board check-v1 \
		--except '[!k]*' --except kernel -o out
	expect_contains "$output" "test kunit.coresight-kunit-tests, fail at stage kunit: not ok 1 test_default_sink"
}
