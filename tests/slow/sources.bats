#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The STM, CTI, SMB and PTT on both kernels, and stock perf as the outside judge of the PTT's model.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board

# passes BOARD KERNEL TESTS ARGUMENT...: that many of the STM's, CTIs' and PTT's tests ran, and nothing failed.
passes() {
	boot "$1-$2" --board "$1" --kernel "$2" "${@:4}"
	recall "$1-$2"
	expect_equal "$status $(jq '[.results[] | select((.case | IN("stm", "cti", "ptt")) and .verdict != "skip")] | length' \
		"$files/results.json")" "0 $3"
}

@test "sources: on new, a trigger also stops each of juno's sinks" {
	passes juno new 16 --strict stm cti
}

@test "sources: stm passes on n1sdp with both kernels, and under ACPI" {
	passes n1sdp lts 3 --strict stm
	passes n1sdp new 3 --strict stm --acpi
}

@test "sources: every case passes on kunpeng with both kernels" {
	passes kunpeng lts 16 --all
	passes kunpeng new 16 --all
}

@test "sources: stock perf records a configuration read through the PTT, and lists it as csroute does" {
	boot_script perf --board kunpeng --perf <<-'END'
		for format in 0 1; do
			perf record -a -q -o $format.data -e hisi_ptt0_0/filter=0x80001,type=2,direction=1,format=$format/ -- \
				dd if=/sys/bus/pci/devices/0000:01:00.1/config of=/dev/null bs=4 skip=3 count=2
			step dump$format perf report -D -i $format.data
		done
	END
	for format in 0 1; do
		recall perf/dump$format
		expect_contains "$output" "HISI PTT data: size $((32 << format)) bytes"
		expect_equal "$(grep -cE '01 01 00 (0c|10) +Header DW2' <<<"$output")" 2
		run -0 "$CSROUTE" decode "$files/$format.data" --format samples
		expect_equal "$(grep -c 'CfgRd0.*01:00.1' <<<"$output")" 2
	done
}
