#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Each case's judge, on evidence that the real drivers left: it passes as it stands, and fails once it is edited.
load ../common
load ../verdicts

setup_file() {
	cp -rL "$ROOT"/fixtures/evidence/cases/*/ "$BATS_FILE_TMPDIR"
}

@test "evidence: every case has some, but those that the README names" {
	expect_equal "$("$CSROUTE" list | awk 'NR > 1 { print $1 }' |
		grep -vxFf <(jq -r .case "$BATS_FILE_TMPDIR"/*/evidence.json) | sort | xargs)" "failed-allocations failed-path failure kernel panic steps"
}

@test "evidence: each test passes or names a known bug, with nothing left unchecked but the data of open-path" {
	local test
	for test in "$BATS_FILE_TMPDIR"/*/; do
		run -0 "$CSROUTE" check "$test"
		[[ ${lines[-1]} == *" skip:0 error:0" && ($output != *"# Not "* || $test == */open-path.*) ]]
	done
}

@test "evidence: no test passes with another seed, a wrong answer or one recording in place of another" {
	local test copy=$BATS_TEST_TMPDIR/edited
	for test in "$BATS_FILE_TMPDIR"/*/; do
		echo "$test"
		rm -rf "$copy" && cp -r "$test" "$copy"
		jq 'if .ports then .ports[-1].during = 255
			elif .trials.main then .trials.main.routes[0].seed += 1
			elif .report then .pid += 1
			elif .depth then .seed += 1
			elif .list then .list[-1].seen = "odd"
			elif .case | IN("script", "perf-test") then .tools[-1].status = 1
			elif .case == "kunit" then .kernel_log += [{ level: 0, text: "Internal error: Oops" }]
			elif .messages then .seed += 1
			elif .recordings[1] then .recordings[1].file = .recordings[0].file
			elif .sampled then .sampled.data = "0x1000"
			else .findings = [{ severity: "error", code: "dead-end", message: "", cause: "", advice: "" }] end' \
			"$test/evidence.json" >"$copy/evidence.json"
		run -1 "$CSROUTE" check "$copy"
		expect_contains "${lines[-1]}" " fail:1 "
	done
}

@test "check: the stages that no hardware fault reaches fail on edited evidence" {
	local route=route.cpu0.20010000-etf
	expect_edit_fails $route '.trials.main.routes[0].sink_used = "tmc_etr0"' sink "the kernel used tmc_etr0"
	expect_edit_fails $route '.trials.main.routes[0].seed += 1' flow "follows another seed"
	expect_edit_fails route.cpu2.trbe2 '.trials.main.routes[0].seed += 1' flow "follows another seed"
	expect_edit_fails $route '.trials.main.workload.steps = 268435456' evidence "far too short"
	expect_edit_fails $route '.not_restored = "cannot restore X"' clean-up "cannot restore X"
	expect_edit_fails $route '.trials.main.workload.bursts += 1' flow "the trace ends early"
	expect_edit_fails busy.20010000-etf.perf '.trials.main = .trials.refused' start "empty TRUNCATED record"
	expect_edit_fails default-sink.cpu0 '.trials.main.routes[0].sink_used = "tmc_etf0"' sink "the documented default"
	expect_edit_fails busy.20070000-etr.sysfs '.trials.refused.bytes = 16' busy "a second user got 16 bytes"
	expect_edit_fails busy.20070000-etr.upstream 'del(.trials.refused.sysfs_user)' busy "looks like a dead one"
	expect_edit_fails sysfs-mode.cpu0.20010000-etf '.switched_off = ["tmc_etr0", "later"]' enable "reads 0 later"
	expect_edit_fails snapshot.20010000-etf '.trials.main.flags = 0' flags OVERWRITE
	expect_edit_fails metadata.cpu1 '.registers["trcidr/trcidr8"] = "0x77"' metadata "the capture's header"
	expect_edit_fails ports.cpu0.20070000-etr '.ports[-1].during = 255' ports "did not open"
	expect_edit_fails unreachable.cpu0.trbe1 'del(.trials.unreachable.refusal)' refusal "the kernel accepted"
}

@test "check: a TPDM's data has to come under its ID, stop with its route, and stay out of the other ETR" {
	local tpdm=tpdm.10801000-tpdm.10048000-etr
	expect_edit_fails $tpdm '.readings[1].file = .readings[2].file' data "none of the test data"
	expect_edit_fails $tpdm '.senders[0].trace_id += 16' id "expected the test data"
	expect_edit_fails $tpdm '.readings[2].file = .readings[1].file' close "after its route was closed"
	expect_edit_fails $tpdm '.senders[0].refusal = 22' start "Invalid argument"
	expect_edit_fails ctcu.10001000-ctcu '.readings[0].file = .readings[1].file' id "expected the test data"
	expect_edit_fails tpdm-sharing.10804000-tpda '.readings[3].read_errno = 16' data "cannot read"
}

@test "check: a TPDM whose own events drown the test data passes, and says that it proved less" {
	cp -rT "$BATS_FILE_TMPDIR/tpdm.10801000-tpdm.10048000-etr" "$BATS_TEST_TMPDIR"
	cp "$BATS_TEST_TMPDIR"/sink-{1,0}.bin
	run -0 "$CSROUTE" check "$BATS_TEST_TMPDIR"
	expect_contains "$output" "unchecked: data"
}

@test "check: a register's bit may be absent, but may not go against its setting" {
	local settings=tpdm-settings.10801000-tpdm
	expect_edit_fails $settings '.fields[0] += { written: "1 0 1", seen: "0 1 0" }' registers "cmb_mode"
	cp -rT "$BATS_FILE_TMPDIR/$settings" "$BATS_TEST_TMPDIR"
	jq '.fields[0].seen = "0 0 0"' "$BATS_FILE_TMPDIR/$settings/evidence.json" >"$BATS_TEST_TMPDIR/evidence.json"
	run -0 "$CSROUTE" check "$BATS_TEST_TMPDIR"
	expect_contains "$output" "unchecked: registers"
}

@test "check: the TRBE warning in snapshot mode is excused only with the errata, and excuses nothing else" {
	expect_edit_fails snapshot.trbe2 '.trbe_errata = false' data WARNING
	expect_edit_fails snapshot.trbe2 '.trials.main.routes[0].seed += 1' flow WARNING
	expect_edit_fails snapshot.trbe2 '.kernel_log += [{ level: 0, text: "Internal error: Oops" }]' kernel-log Oops
}

@test "check: perf-tool fails when perf's output lacks one sample" {
	for edit in 'script:200d' 'branches:/walk/s/[0-9]/&1/' 'instructions:/walk/d'; do
		cp -rT "$BATS_FILE_TMPDIR/perf-tool.cpu1.20010000-etf" "$BATS_TEST_TMPDIR"
		sed -i "${edit#*:}" "$BATS_TEST_TMPDIR/${edit%%:*}.txt"
		run -1 "$CSROUTE" check "$BATS_TEST_TMPDIR"
		expect_contains "$output" "stage: perf"
	done
}

@test "driver cases: one wrong answer from a driver fails the case, and so does having none" {
	local wrong='.list[-1].seen = "odd"'
	expect_edit_fails balance.20010000-etf.refusals "$wrong" balance "seen 'odd'"
	expect_edit_fails leaks.cpu0.20010000-etf "$wrong" balance "made and nobody freed"
	expect_edit_fails reload.coresight_tmc "$wrong" reload "after the reload"
	expect_edit_fails tracer-files.cpu1 "$wrong" sysfs "seen 'odd'"
	expect_edit_fails sysfs-options.cpu1.broadcast "$wrong" sysfs TRCCONFIGR
	expect_edit_fails device-files.cpu0.20010000-etf '.list = []' evidence "no observation"
}

@test "driver cases: a loss that is not marked fails, and so does a filter that had no effect" {
	expect_edit_fails small-aux.20010000-etf '.trials.main.flags = 0' flags TRUNCATED
	expect_edit_fails sysfs-read.20010000-etf.wrapped '.trials.main.flags = 0' wrap "barrier packet"
	expect_edit_fails sysfs-options.cpu0.idle '.variant = "range"' filter expected
}

@test "driver cases: the line that Linux 7.3 logs for one refusal is a known bug there, and nowhere else" {
	local copy=$BATS_TEST_TMPDIR/logged test=balance.20010000-etf
	local log='.kernel_log = [{ level: 3, text: "coresight tmc_etf0: Invalid claim tag state: 2" }]'
	cp -r "$BATS_FILE_TMPDIR/$test.refusals" "$copy"
	jq "$log" "$BATS_FILE_TMPDIR/$test.refusals/evidence.json" >"$copy/evidence.json"
	run "$CSROUTE" check "$copy"
	expect_contains "$output" "known bug: etf-ignores-perf-user"
	expect_edit_fails "$test.sessions" "$log" kernel-log "Invalid claim tag"
	expect_edit_fails "$test.refusals" "${log/: 2/: 3}" kernel-log "Invalid claim tag"
}

@test "sources: check judges an STM's trace again, and fails it with any frame changed or gone" {
	cd "$BATS_TEST_TMPDIR"
	run -0 "$CSROUTE" check "$BATS_FILE_TMPDIR/stm.20100000-stm.20010000-etf.with-cpus"
	for frame in 3 40 90; do
		rm -rf test && cp -r "$BATS_FILE_TMPDIR/stm.20100000-stm.20070000-etr.alone" test
		run -0 "$CSROUTE" check test
		cp test/sink.bin whole
		dd if=/dev/zero of=test/sink.bin bs=16 seek=$frame count=1 conv=notrunc status=none
		run -1 "$CSROUTE" check test
		{ head -c $((frame * 16)) whole && tail -c +$((frame * 16 + 17)) whole; } >test/sink.bin
		run -1 "$CSROUTE" check test
	done
}
