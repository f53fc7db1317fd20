#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The wrappers under the kernel's own runners, on a Juno whose CPU 3 has no way out.
load ../common
load ../board

setup_file() {
	local selftests=$BATS_FILE_TMPDIR/selftests installed=$BATS_FILE_TMPDIR/kselftest source
	source=$("$ROOT/fixtures/vboard/fetch" source-lts)/tools/testing/selftests
	mkdir -p "$installed" "$BATS_FILE_TMPDIR/tests/shell"
	cp -r "$source" "$selftests"
	cp -r "$ROOT/results/ci/kselftest" "$selftests/csroute"
	cp -r "$source"/{run_kselftest.sh,kselftest} "$installed"
	MAKEFLAGS='' make -s -C "$selftests/csroute" install INSTALL_PATH="$installed/csroute"
	MAKEFLAGS='' make -s -C "$selftests/csroute" emit_tests COLLECTION=csroute >"$installed/kselftest-list.txt"
	cp "$ROOT/results/ci/perf-test/csroute.sh" "$BATS_FILE_TMPDIR/tests/shell"
	boot_script runners --perf --fault dead-link@230c0000-funnel:1 --copy "$installed" --copy "$BATS_FILE_TMPDIR/tests" <<-'END'
		for run in 'pass route --cpu 0' 'fail route --cpu 3' 'skip spe' 'usage nonsense'; do
			export KSELFTEST_CSROUTE_SH_ARGS="${run#* }" CSROUTE_ARGS="${run#* }"
			# A pipe, since the runner also appends to /dev/stdout, which would garble a file.
			step "kselftest-${run%% *}" sh -c "bash kselftest/run_kselftest.sh | cat"
			step "perf-${run%% *}" perf test csroute
		done
	END
}

@test "run_kselftest.sh passes, fails and skips as csroute does, with our time-out" {
	while read -r name expected; do
		recall "runners/kselftest-$name"
		expect_equal "$(grep -E '^(not )?ok' <<<"$output")" "$expected"
		expect_contains "$output" "# timeout set to 1800"
	done <<-END
		pass ok 1 selftests: csroute: csroute.sh
		fail not ok 1 selftests: csroute: csroute.sh # exit=1
		skip ok 1 selftests: csroute: csroute.sh # SKIP
		usage not ok 1 selftests: csroute: csroute.sh # exit=1
	END
	recall runners/kselftest-fail
	expect_contains "$output" "# not ok 1 route.cpu3"
	expect_contains "$output" "The results and evidence are in"
}

@test "perf test passes, fails and skips as csroute does" {
	for pair in pass:Ok fail:FAILED skip:Skip usage:FAILED; do
		recall "runners/perf-${pair%:*}"
		grep -E "by csroute +: ${pair#*:}" <<<"$output${stderr-}"
	done
}
