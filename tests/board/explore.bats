#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# One boot of an experiment with a drawn difference, harmless failures of each manner, and a known bug.

load ../common
load ../board

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	cat >saved.txt <<-'END'
		board check-juno
		insert funnel 21000000 after /etm@22040000 port 7
		set /etr@20070000 csroute,memory-width 256
		late coresight-tmc
		fail claim in funnel_enable during perf.20070000-etr time 3
		fail claim-race in etm4_enable_hw during sysfs.20070000-etr time 1
		fail wait in tmc_flush_and_stop during perf.20070000-etr time 1
		fail kmalloc in tmc_alloc_etr_buffer during perf.*-etr
		fail kmalloc in etm_setup_aux during perf.20070000-etr time 9
		fail wait-2 in etm4_enable_hw during perf.20070000-etr time 1
	END
	"$VBOARD" --replay saved.txt --timeout 300 -o out >output || echo $? >status
}

verdicts() {
	jq -r '.results[] | "\(.verdict) \(.name)"' "$BATS_FILE_TMPDIR/out/replay/boot/results.json"
}

@test "explore: each call fails in turn, and one that is not reached is a skip" {
	expect_equal "$(verdicts)" "pass failure.perf.20070000-etr.claim.funnel_enable.3
pass failure.sysfs.20070000-etr.claim-race.etm4_enable_hw.1
pass failure.perf.20070000-etr.wait.tmc_flush_and_stop.1
pass failure.perf.20070000-etr.kmalloc.tmc_alloc_etr_buffer.1
skip failure.perf.20070000-etr.kmalloc.etm_setup_aux.9
pass failure.perf.20070000-etr.wait-2.etm4_enable_hw.1"
	expect_contains "$(<"$BATS_FILE_TMPDIR/out/replay/boot/console.log")" "timeout while waiting for completion of Manual Flush"
}

@test "explore: a replay exits with 1, and names the known bug and the test behind each breach" {
	cd "$BATS_FILE_TMPDIR"
	expect_equal "$(<status)" 1
	expect_equal "$(grep -vc 'this is the known bug tracer-runs-after-timeout$' output)" 1
	expect_equal "$(jq -r '[.[].test] | unique[]' out/replay/boot/breaches.json)" \
		failure.perf.20070000-etr.wait-2.etm4_enable_hw.1
}
