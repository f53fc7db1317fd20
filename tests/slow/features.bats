#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Stock perf's use of the drivers' later features, as a judge of the model and of the cases.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board
load ../kernel_tree

setup_file() {
	boot_script perf --board n2 --kernel new --perf <<-'END'
		step run csroute run 'aux-pause.*.stretches' timestamp-levels 'cycle-threshold.*.perf' 'autofdo.*.preset' --cpu 0 --keep -o run
		for test in run/*/; do
			(cd $test && grep -m1 'perf record' repeat.txt | sh >again.log 2>&1)
		done
		# perf's captures name the workload by its path in the guest.
		for test in run/*/; do mkdir -p $test/out/$test && cp $test/workload $test/out/$test; done
		perf record -o spe.data -e arm_spe_0/ts_enable=1,pa_enable=1,event_filter=0x8,load_filter=1/u -c 1024 -- taskset -c 1 ls -lR /usr
		perf script -i spe.data --itrace=M -F addr,phys_addr >spe.txt
	END
}

setup() {
	recall perf/run
	expect_equal "$status" 0
}

packets() {
	"$CSROUTE" decode "$1" --symfs . --format packets
}

instructions() {
	"$CSROUTE" decode "$1" --symfs . --itrace i1 --format samples -F ip | wc -l
}

# expect_near SEEN EXPECTED: within a quarter of it. The kernel's interrupts differ between two recordings.
expect_near() {
	(($2 > 0 && 4 * $1 >= 3 * $2 && 4 * $1 <= 5 * $2)) || expect_equal "$1" "about $2"
}

@test "features: perf's aux-action records the stretches that aux-pause does" {
	cd "$files"/run/aux-pause.*
	for file in perf again; do
		"$CSROUTE" decode $file.data --symfs . --itrace i1 --format samples -F ip >$file.txt
	done
	(($(wc -l <perf.txt) > 1000))
	# Under perf the workload is a program of its own. Unless it ends paused, the four instructions of its exit follow.
	cmp -s {perf,again}.txt || cmp perf.txt <(head -n -4 again.txt)
}

# The tracer also gives one at each synchronisation and exception, and perf's recording has more of those.
periodic_timestamps() {
	packets "$1" | grep -E 'I_(TIMESTAMP|ASYNC|TRACE_ON|EXCEPT) ' | awk '/I_TIMESTAMP/ && last ~ /I_TIMESTAMP/; { last = $0 }' | wc -l
}

@test "features: perf's timestamp level gives as many timestamps as that of timestamp-levels" {
	cd "$files"/run/timestamp-levels.*
	expect_near "$(periodic_timestamps again.data)" "$(periodic_timestamps perf.data)"
}

@test "features: perf's cc_threshold of 1,000 gives no smaller cycle count" {
	cd "$files"/run/cycle-threshold.*
	expect_near "$(packets again.data | sed -n '/I_CCNT/ s/.*Count=\(0x[0-9a-f]*\).*/\1/p' | xargs printf '%d\n' | sort -n | head -1)" 1000
}

@test "features: perf's preset of autofdo keeps the share of the path that the case saw" {
	cd "$files"/run/autofdo.*
	expect_near "$(instructions again.data)" "$(instructions perf.data)"
}

@test "features: perf and csroute read the same physical addresses in perf's SPE samples" {
	cd "$files"
	(($(awk '$2 != 0' spe.txt | wc -l) > 10))
	diff -b spe.txt <("$CSROUTE" decode spe.data --itrace M --format samples -F addr,phys_addr)
}

@test "features: the cases that need a board of the driver check pass there, and perf gets only calls from the BRBE" {
	boot juno --board check-juno --kernel new configuration-module
	boot stm --board check-stm --kernel new cti-inputs stm-users
	boot_script v1 --board check-v1 --kernel new --perf <<-'END'
		cat /proc/sys/kernel/perf_event_max_sample_rate >rate-before
		csroute run brbe -o /out
		cat /proc/sys/kernel/perf_event_max_sample_rate >rate-after
		perf record -o calls.data -j any_call,u,save_type -e cycles:u -c 1000003 -- ls -lR /usr
		perf script -i calls.data -F brstack >calls.txt
	END
	expect_equal "$(cd "$BATS_FILE_TMPDIR" && jq -r '.results[] | select(.verdict != "skip") | "\(.case) \(.verdict | sub("xfail"; "pass"))"' {juno,stm,v1}/results.json | sort -u | xargs)" \
		"brbe pass configuration-module pass cti-inputs pass stm-users pass"
	expect_equal "$(grep -oE '/[A-Z_]*(CALL|RET|COND|IND)[A-Z_]*/' "$BATS_FILE_TMPDIR/v1/calls.txt" | sort -u | xargs)" "/CALL/ /IND_CALL/"
	cmp "$BATS_FILE_TMPDIR"/v1/rate-{before,after}
}

@test "features: record takes terms that lie in config3 and config4" {
	boot_script terms --board check-n2 --kernel new <<-'END'
		step record csroute record --spe --terms inv_event_filter=0x8,inv_data_src_filter=0x2 -o spe.data -- ls -lR /usr
	END
	recall terms/record
	expect_equal "$status" 0
	run -0 "$CSROUTE" decode "$files/spe.data"
	expect_contains "$output" RETIRED
	[[ $output != *L1D-REFILL* ]]
}

@test "features: brbe skips a CPU on which the kernel would panic, and the replay shows that it would" {
	boot late --board check-v1 --acpi --kernel new brbe
	recall late
	expect_equal "$status $(jq -r '[.results[].verdict] | join(" ")' "$files/results.json")" "0 pass skip"
	expect_contains "$output" "brbe.cpu1 # SKIP the known bug brbe-late-cpu-oopses would make this kernel panic"
	run -1 "$VBOARD" --replay "$ROOT/fixtures/vboard/replays/brbe-late-cpu-oopses.txt" --kernel new -o "$BATS_TEST_TMPDIR/out"
	expect_contains "$output" "this is the known bug brbe-late-cpu-oopses"
}

# The fix lies in KVM, so no patch of make driver-check can undo it.
@test "features: undoing the fix of spe-samples-guest fails the check, which names the bug" {
	local tree tip
	tree=$(kernel_tree)
	tip=$(commit_edit "$tree" base undo arch/arm64/kvm/debug.c 's/write_sysreg_el1(0, SYS_PMSCR);/(void)0;/')
	run -1 "$VBOARD" --check-drivers --tree "$tree" --range "base..$tip" --board check-n2 spe-guest -o "$BATS_TEST_TMPDIR/out"
	expect_contains "$output" "The known bug spe-samples-guest has returned"
}
