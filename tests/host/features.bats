#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The judges of the drivers' features: each of their own checks fails on evidence that is edited to deserve it.
load ../common
load ../verdicts

setup_file() {
	local case
	# shellcheck disable=SC2016 # Markdown's
	awk -F '`' '/^## / { exit } /^\| `/ { print $2 }' "$ROOT/docs/features.md" | while read -r case; do
		[[ $case == panic ]] || cp -rL "$ROOT/fixtures/evidence/cases/$case".* "$BATS_FILE_TMPDIR"
	done
	cp -r "$ROOT"/fixtures/known-bugs/{tmc-stops-at-pause,pause-overwrites-trace,sequencer-state-not-read} "$BATS_FILE_TMPDIR"
}

@test "aux-pause: trace fails as that of another variant, and a known bug excuses neither a wrong path nor another sink" {
	expect_edit_fails aux-pause.trbe0.stretches '.variant = "start-paused"' pause expected
	expect_edit_fails tmc-stops-at-pause '.trials.main.routes[0].seed += 1' pause expected
	expect_edit_fails tmc-stops-at-pause '.sink = "trbe0"' pause expected
	expect_edit_fails pause-overwrites-trace '.sink = "tmc_etr0"' '' 'not ok'
}

@test "timestamp-levels, cycle-threshold: no recording passes for that of another setting" {
	expect_edit_fails timestamp-levels.cpu0 '.trials.main = .trials.frequent' timestamps "4096 cycles apart"
	expect_edit_fails timestamp-levels.cpu0 '.trials.frequent = .trials.main' timestamps "1024 cycles apart"
	expect_edit_fails timestamp-levels.cpu0 '.trials["only-at-sync"] = .trials.main' timestamps "only at exceptions"
	expect_edit_fails timestamp-levels.cpu0 '.trials.main = .trials["only-at-sync"]' option "no cycle count"
	expect_edit_fails cycle-threshold.cpu1.perf '.trials.main = .trials.default' option "1000 to 1064"
	expect_edit_fails cycle-threshold.cpu1.perf '.trials.least = .trials.default' option "4 to 68"
	expect_edit_fails cycle-threshold.cpu1.perf '.least = 16' option "16 to 80"
}

@test "tracer-resources: what reads back has to be exact" {
	local test=tracer-resources.cpu1
	expect_edit_fails $test.counter '.counter += 1' resources cntr_val
	expect_edit_fails $test.sequencer '.sequencer = 2' resources "expected 3 in seq_state"
	expect_edit_fails $test.sequencer '.sequencer = 1' resources "sequencer-state-not-read has returned"
	expect_edit_fails sequencer-state-not-read '.counter = 1' resources "has run out"
	expect_edit_fails $test.comparators '.fired = false' resources "no match"
	expect_edit_fails $test.comparators '.fired_for_padding = true' resources "never ran"
}

@test "configurations: another period, window or range fails" {
	expect_edit_fails autofdo.cpu0.20010000-etf.parameters '.period = 4' configuration "expected 20% of the path"
	expect_edit_fails autofdo.cpu0.20010000-etf.parameters '.window = 5000' configuration "windows of 5000 cycles"
	expect_edit_fails configuration-module.cpu0.20010000-etf '.trials.main = .trials.preset' configuration expected
	expect_edit_fails configuration-module.cpu0.20010000-etf '.list[-1].seen = "present"' configuration "after unloading"
}

@test "cti-inputs: a trace that stops before the event fails" {
	expect_edit_fails cti-inputs.cti_cpu0.panicstop '.trials.main.workload.steps += 1' '' "not ok"
	expect_edit_fails cti-inputs.cti_cpu0.panicstop '.list[-1].seen = "no"' trigger TMCReady
}

@test "SPE: a timestamp or an address that is wrong, missing or unasked for fails" {
	expect_edit_fails spe-fields.cpu1.timestamps '.after = .before' timestamps CNTVCT
	expect_edit_fails spe-fields.cpu1.timestamps '.recordings[0].file = .recordings[1].file' timestamps "without ts_enable"
	expect_edit_fails spe-fields.cpu1.physical '.before = "0x1000" | .after = "0x1000"' physical-address "pagemap gives"
	expect_edit_fails spe-fields.cpu1.physical '.recordings[0].file = .recordings[1].file' physical-address "without pa_enable"
	expect_edit_fails spe-filters.cpu1.events '.recordings[0].file = .recordings[1].file' '' "not ok"
}

@test "stm-users: an event of another type or process, or a frame from another time, fails" {
	local test=stm-users.20100000-stm.20010000-etf.sys-t
	expect_edit_fails $test '.event_type += 1' messages "expected 0x6"
	expect_edit_fails $test '.latest = .earliest' timestamps time
	expect_edit_fails $test '.has_compact_events = false' messages expected
}

@test "brbe: the stacks of another path fail, and so do shallow ones" {
	expect_edit_fails brbe.cpu1 '.seed += 1' branch "nowhere on the rest of the path"
	expect_edit_fails brbe.cpu1 '.depth = 65' count "the deepest has 64"
}

@test "kvm: the guest's trace does not pass for the host's" {
	expect_edit_fails kvm.cpu1.exclude-host '.variant = "exclude-guest"' guest "the guest was excluded"
}

@test "panic-trace: a dump that ends early, is too short or did not wrap as it had to fails" {
	local full=panic-trace.20010000-etf part=panic-trace.20170000-etr
	expect_edit_fails $full '.trials.main.workload.bursts += 1' flow "ends early"
	expect_edit_fails $part '.trials.main.workload.bursts += 1' flow "ends early"
	expect_edit_fails $full '.trials.main.capacity *= 2' panic "all 32768 bytes"
	expect_edit_fails $full '.trials.main.flags = 0' wrap barrier
	expect_edit_fails $full '.overfilled = false' '' "not ok"
	expect_edit_fails $part '.list[-1].seen = "others"' panic "in small pieces"
}

@test "cpu-debug: a sample of another place, process or CPU fails" {
	expect_edit_fails cpu-debug.cpu1 '.loop -= 8' pc "expected the loop at"
	expect_edit_fails cpu-debug.cpu1 '.loop += 24' pc "expected the loop at"
	expect_edit_fails cpu-debug.cpu1 '.loop = -1' pc "the loop that parks a CPU"
	expect_edit_fails cpu-debug.cpu1 '.report[2] = "EDPCSR:  0x80010000"' pc "seen 0x80010000"
	expect_edit_fails cpu-debug.cpu1 '.panicked = true' pc "in the driver"
	expect_edit_fails cpu-debug.cpu0 '.panicked = false' pc "the loop that parks a CPU"
	expect_edit_fails cpu-debug.cpu1 '.pid += 1' threads "which was pinned there"
	expect_edit_fails cpu-debug.cpu1 '.report[4] |= sub("Non-secure"; "Secure")' threads Non-secure
	expect_edit_fails cpu-debug.cpu1 '.report[1] |= sub("On"; "Off")' panic powered
	expect_edit_fails cpu-debug.cpu1 '.cpu = 2' panic "no report on CPU 2"
}
