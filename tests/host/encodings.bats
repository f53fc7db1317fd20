#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Any legal encoding of the right path passes, and one changed decision fails.
load ../common

EVIDENCE=$ROOT/fixtures/evidence

@test "encodings: trace with a return stack that OpenCSD misreads passes" {
	for name in atom-before-address exception-after-jump; do
		run -0 "$CSROUTE" check "$EVIDENCE/$name"
		expect_contains "$output" "pass:1 fail:0"
	done
}

@test "encodings: an earlier session's last bytes are mentioned, and pass" {
	run -0 "$CSROUTE" check "$EVIDENCE/leftover-bytes"
	expect_contains "$output" "pass:1 fail:0"
	expect_contains "$output" "3 bytes of an earlier session"
}

@test "encodings: secure firmware is the driver's known bug, and is not called the kernel" {
	run -0 "$CSROUTE" check "$EVIDENCE/secure-firmware"
	expect_contains "$output" "known bug: secure-state-traced"
	expect_contains "$output" "secure firmware running"
	[[ $output != *"the kernel was excluded"* ]]
}

@test "encodings: none of those allowances lets another seed's path pass" {
	for folder in "$EVIDENCE"/*/evidence.json; do
		folder=${folder%/*}
		cp -rT "$folder" "$BATS_TEST_TMPDIR"
		jq '.trials.main.routes[0].seed += 1' "$folder/evidence.json" >"$BATS_TEST_TMPDIR/evidence.json"
		run -1 "$CSROUTE" check "$BATS_TEST_TMPDIR"
		expect_contains "$output" "stage: flow"
	done
}

@test "encodings: of 1,000 drawn ones, each right path passes and each changed one fails" {
	run -0 "$ROOT/tests/captures/judge-encodings" "$ROOT/build/host/csroute" 1 1000
	expect_equal "$output" "of 1000 seeds, 1000 right paths are accepted and 1000 changed ones fail"
}

@test "encodings: 50 more give the sanitizers nothing to report" {
	run -0 "$ROOT/tests/captures/judge-encodings" "$CSROUTE" 1001 50
}

@test "encodings: an overflow in code that is not ours neither passes nor counts against the board" {
	run -4 "$CSROUTE" check "$EVIDENCE/overflow-in-other-code"
	expect_contains "$output" "# SKIP it needs a tracer that keeps up with the kernel's code"
	jq '.trials.main.routes[0].seed += 1' "$EVIDENCE/overflow-in-other-code/evidence.json" >"$BATS_TEST_TMPDIR/evidence.json"
	cp "$EVIDENCE"/overflow-in-other-code/{perf.data,workload} "$BATS_TEST_TMPDIR"
	run -1 "$CSROUTE" check "$BATS_TEST_TMPDIR"
	expect_contains "$output" "stage: flow"
}
