#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Every case once, then its evidence: judged again here and opened by stock perf.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board
load ../verdicts

# These need a board of the driver check, on which tests/slow/features.bats runs them. SPE, the PTT and Qualcomm's
# devices have files of their own.
ONLY_IN_THE_CHECK='brbe|configuration-module|cti-inputs|stm-users'

setup_file() {
	shared_boot juno
	# shellcheck disable=SC2046 # one word each
	boot v1 --board v1 --kernel new $(other_cases) --cpu 0,1 --sink trbe1 --keep
	shared_boot n2
	shared_boot juno-perf
}

@test "cases: all pass on juno and v1, and each passes or names a known bug on one of the boards" {
	cd "$BATS_FILE_TMPDIR"
	expect_all_pass juno/all/results.json route 4
	expect_all_pass juno/full/results.json wrap 1
	expect_all_pass v1/results.json snapshot 1
	expect_all_pass juno-perf/perf/results.json perf-queue 0
	expect_equal "$(jq -r '.results[] | select(.verdict == "pass" or .known_bug) | .case' {juno/{all,full,sources},v1,juno-perf/perf}/results.json | sort -u)" \
		"$(other_cases | grep -vE "^(spe|ptt|tpd|ctcu|open-path)|^($ONLY_IN_THE_CHECK)\$" | sort)"
}

@test "cases: no two recordings take the same path, even within one test" {
	cd "$BATS_FILE_TMPDIR"
	(($(jq '.trials | length' juno/all/sysfs-mode.cpu0.20010000-etf/evidence.json) > 1))
	expect_equal "$(jq '(.trials // {})[].routes[0].seed' juno/{all,full,sources}/*/evidence.json | sort | uniq -d)" ""
}

@test "cases: each shows its known bug as an xfail with the bug's name" {
	cd "$BATS_FILE_TMPDIR"
	expect_equal "$(jq -r '.results[] | select(.verdict == "xfail" and .case != "perf-tool") | "\(.case) \(.known_bug)"' \
		{juno/all,n2/trbe,juno-perf/perf}/results.json | sort -u)" "busy cti-left-enabled
busy etf-swallows-session
perf-queue perf-full-queue
snapshot trbe-snapshot-warning
sysfs-settings perf-overwrites-sysfs-settings
tracer-resources sequencer-state-not-read"
}

@test "cases: the TRBE warning in snapshot mode on N2 is a named expected failure" {
	recall n2/trbe
	expect_equal "$status" 0
	expect_contains "$output" "snapshot.trbe2 # XFAIL the TRBE errata"
}

@test "check: reaches the board's verdicts on this machine" {
	for boot in juno/{all,full,sources} v1 n2/trbe juno-perf/perf; do
		recall "$boot"
		local on_the_board=$output
		run -0 --separate-stderr "$CSROUTE" check "$BATS_FILE_TMPDIR/$boot"
		expect_equal "$(grep -E '^(not )?ok' <<<"$output")" "$(grep -E '^(not )?ok' <<<"$on_the_board")"
	done
}

# This evidence holds pages of Debian's kernel, so none is saved in fixtures/evidence.
@test "check: the kernel case fails on edited evidence" {
	expect_edit_fails juno/all/kernel.cpu0.alone '.kill_entry = "0x4"' kernel "seen 0"
	expect_edit_fails juno/all/kernel.cpu0.with-user '.variant = "alone"' scope "expected the end of the trace"
	expect_edit_fails juno/all/kernel.cpu0.with-user '.files -= ["kernel-pages"]' kernel "jumps out of it"
}

# is_full_queue DIFF: with some seeds perf meets its known bug, and lacks a few samples in a row and nothing else.
is_full_queue() {
	cat "$1"
	[[ $(grep -vc '^> ' "$1") == 1 ]] && (($(wc -l <"$1") <= 32)) && echo "# known bug: perf-full-queue" >&3
}

@test "evidence: perf 6.1 and 7.3 show the same branches of the workload as we do" {
	for folder in juno/all/route.cpu1.20070000-etr juno/all/sysfs-mode.cpu0.20010000-etf n2/trbe/route.cpu2.trbe2; do
		cd "$BATS_FILE_TMPDIR/$folder"
		"$CSROUTE" decode perf.data --symfs . --itrace b --format samples --fields ip,addr | awk '{ print $1, $NF }' >ours.txt
		(($(wc -l <ours.txt) > 3000))
		for perf in /usr/bin/perf "$("$ROOT/fixtures/vboard/fetch" perf-host)/bin/perf"; do
			"$perf" script -f -i perf.data --symfs . --itrace=Zb -F ip,sym,addr >theirs.txt
			grep -q walk0 theirs.txt
			awk '{ print $1, $(NF - 1) }' theirs.txt | diff - ours.txt >differences.txt || is_full_queue differences.txt
		done
		grep -q '^csroute run .* --seed ' repeat.txt
		grep -q '^taskset -c . perf record ' repeat.txt
	done
}

@test "record: follows a shell's child through the chosen route" {
	recall juno/record
	expect_equal "$status" 0
	expect_contains "$stderr" "from CPU 3 through tmc_etr0 (20070000-etr) are in shell.data"
	mkdir -p "$BATS_TEST_TMPDIR/out" && ln -s "$files/all" "$BATS_TEST_TMPDIR/out/all"
	run "$CSROUTE" decode "$files/shell.data" --symfs "$BATS_TEST_TMPDIR"
	expect_contains "$output" walk0
}

@test "record: keeps an earlier file, and reports a missing or failing command" {
	recall juno/no-overwrite
	expect_equal "$status/$stderr" "2/csroute: shell.data: exists; name another file with -o"
	recall juno/no-command
	expect_equal "$status/$stderr" "2/csroute: /no/such: No such file or directory"
	[[ ! -e $files/none.data ]]
	recall juno/failing
	expect_equal "$status" 1
	expect_contains "$stderr" "false ended with status 1"
	[[ -s $files/perf.data ]]
}
