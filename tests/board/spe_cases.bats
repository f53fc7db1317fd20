#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The SPE cases on the real arm_spe_pmu driver.
# shellcheck disable=SC2154 # recall sets files
load ../paths/captures
load ../board
load ../results/runs

setup_file() {
	shared_boot n2
	# spe-sharing rightly skips while a busy host does not run two of the guest's CPUs at once. Only that gets a new boot.
	for _ in 1 2 3 4; do
		rm -rf "$BATS_FILE_TMPDIR"/faulty{,.status}
		boot faulty --board n2 --kernel new --fault spe-no-interrupt@spe0 --fault spe-wrong-address@spe1 \
			--fault spe-stuck-l1@spe2 spe spe-sharing
		grep -q 'SKIP the partner CPU was too busy' "$BATS_FILE_TMPDIR/faulty.stdout" || break
	done
}

verdicts() {
	jq -r '.results[] | [.name, .verdict, .stage // .reason // empty] | join(" ")' "$files/results.json"
}

@test "spe and spe-sharing pass on a healthy N2, and ptt says that there is none" {
	recall_run n2/spe
	expect_equal "$(verdicts | LC_ALL=C sort)" "ptt skip no PTT
spe-sharing.cpu0 pass
spe.cpu0 pass"
	expect_equal "$(jq -c '[.results[].unchecked[]]' "$files/results.json")" "[]"
	conforms results "$files/results.json"
	conforms evidence "$files"/*/evidence.json
}

@test "each SPE fault fails the case that it should, and no other" {
	recall faulty
	expect_equal "$(verdicts)" "spe.cpu0 fail count
spe.cpu1 fail address
spe.cpu2 pass
spe.cpu3 pass
spe-sharing.cpu0 pass
spe-sharing.cpu1 fail address
spe-sharing.cpu2 fail source
spe-sharing.cpu3 pass"
	expect_equal "$(jq -c '[.suspects[] | .ids + [.explains | length]]' "$files/results.json")" '[["spe0",1],["spe1",2],["spe2",1]]'
	expect_contains "$output" "until the buffer interrupt is handled"
	expect_contains "$output" "(bits 0x200000 differ)"
}

@test "check comes to the same verdict on this machine" {
	recall_run n2/spe
	run -0 "$CSROUTE" check "$files/spe.cpu0"
	recall faulty
	run -1 "$CSROUTE" check "$files/spe-sharing.cpu2"
	expect_contains "$output" "samples with a peer source; seen 0"
}

@test "perf reads our SPE files, and agrees on the samples and the shared line" {
	recall_run n2/spe
	expect_perfs_samples "$files/spe.cpu0/perf.data"
	expect_perfs_top_line "$files/spe-sharing.cpu0/perf.data"
	data=$(jq -r .sampled.data "$files/spe-sharing.cpu0/evidence.json")
	expect_equal "$(($(decoded '.contended_lines[0].address' "$files/spe-sharing.cpu0/perf.data") - data))" $((0x800))
}

@test "record --spe samples a command, with the terms given" {
	recall n2/record
	expect_equal "$status" 0
	expect_equal "$(decoded '[.errors, .operations.load == .records]' "$files/loads.data")" "[0,true]"
	expect_perfs_samples "$files/loads.data"
	expect_equal "$(perf script -f -i "$files/loads.data" --itrace=M -F comm,cpu,ip,dso | awk '{ print $1, $2, $4 }' | sort -u)" \
		"sh [002] (/out/sh)"
	recall n2/unknown-term
	expect_equal "$status $stderr" "2 csroute: --terms: arm_spe_0 has no term 'loud_filter' under format/"
	recall n2/no-ptt
	expect_equal "$status" 4
}

@test "the page has a row for each SPE case" {
	recall faulty
	cp "$files/results.json" run.json
	report run.json html
	expect_equal "$(xpath run.html 'string(//tr[th = "case spe-sharing"]/td[3])')" "✗ source"
}
