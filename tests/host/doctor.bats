#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# csroute doctor on generated sysfs trees, with and without firmware to compare them with.
load ../paths/common

# juno_lacking PATTERN [ONLINE]: firmware describes all of Juno, and the kernel lacks the matching devices.
juno_lacking() {
	describe_juno "${2:-}" | without "$1" | make_sysfs sys
	describe_juno | make_dtb sys/firmware/fdt
}

juno_with() {
	{
		describe_juno
		printf '%s\n' "$@"
	} | make_sysfs sys
}

@test "healthy boards have no finding" {
	juno_lacking nothing
	describe_neoverse 4 | make_sysfs neoverse
	describe_neoverse 4 | make_dtb neoverse/firmware/fdt
	describe_server 16 | make_sysfs server
	for board in sys neoverse server; do
		expect_findings "" --sysfs "$board"
	done
}

@test "no PMU, no sources and no sinks are told apart" {
	mkdir -p bare/bus
	expect_findings "error no-pmu -" --sysfs bare
	describe_juno | without 'etm.' | make_sysfs stm-only
	expect_findings "note no-cpu-tracer -" --sysfs stm-only
	describe_juno | without 'etm.' | without stm0 | make_sysfs sourceless
	expect_findings "error no-sources -" --sysfs sourceless
	describe_juno | without 'tmc_et.0' | make_sysfs sinkless
	expect_findings $'error no-sinks -\nerror dead-end funnel0' --sysfs sinkless
}

@test "a server with SPE alone has no error, even with the cs_etm PMU loaded" {
	make_sysfs server <<<"cpus 0-3"
	expect_findings $'error no-sources -\nerror no-sinks -' --sysfs server
	make_sysfs server <<<"file bus/event_source/devices/arm_spe_0/cpumask 0-3"
	expect_findings "warning no-sources -" --sysfs server
	make_sysfs server <<<"unbound ARMHC500:00"
	run -1 "$CSROUTE" doctor --sysfs server
	expect_contains "$output" no-driver
}

@test "a replicator without a driver: the end of the chain and the node are named" {
	juno_lacking replicator0
	expect_findings $'error dead-end tmc_etf0\nerror no-driver 20120000-replicator\nwarning unfed-sink tmc_etr0' --sysfs sys
	run -1 "$CSROUTE" doctor --sysfs sys
	expect_contains "$output" "the chain ends at tmc_etf0 (20010000-etf): firmware continues to /replicator@20120000"
	expect_contains "$output" "/replicator@20120000 has no driver bound; it needs coresight-replicator"
	expect_contains "$output" "Try: Load the driver"
	expect_equal "$(ask "$RECORDABLE" --sysfs sys)" 6
}

@test "the same is seen without the device tree" {
	{
		describe_juno | without replicator0
		echo "unbound ARMHC98D:00"
		echo "unbound 1000.watchdog arm,sp805"
	} | make_sysfs sys
	expect_findings $'error dead-end tmc_etf0\nerror no-driver ARMHC98D-00\nwarning unfed-sink tmc_etr0' --sysfs sys
}

@test "a missing driver that costs no route is only a warning" {
	juno_lacking 'tpiu0|stm0'
	expect_findings $'warning no-driver 20030000-tpiu\nwarning no-driver 20100000-stm' --sysfs sys
}

@test "a deferred probe is told from a missing driver" {
	juno_lacking 'etm[45]'
	printf 'file kernel/debug/devices_deferred 22440000.etm\tamba: supplier scpi not ready\n' | make_sysfs sys
	expect_findings "error deferred-probe 22440000-etm
error no-driver 22540000-etm
warning cpu-without-source 4
warning cpu-without-source 5" --sysfs sys
	expect_message deferred-probe "/etm@22440000, the tracer of CPU 4, waits to be probed: amba: supplier scpi not ready"

	rm -r sys/kernel sys/firmware
	printf '%s\n' "unbound 22540000.etm arm,coresight-etm4x" "file devices/platform/22540000.etm/waiting_for_supplier 1" |
		make_sysfs sys
	expect_findings $'error deferred-probe 22540000-etm\nwarning cpu-without-source 4\nwarning cpu-without-source 5' --sysfs sys
}

@test "a CPU that never came online is no error" {
	juno_lacking etm5 0-4
	expect_findings "note cpu-offline 5" --sysfs sys
}

@test "a CPU that has no trace unit is a warning" {
	describe_juno | without etm3 | make_sysfs sys
	expect_findings "warning cpu-without-source 3" --sysfs sys
}

@test "a tracer that lost its port to another: the CPU and the port are named" {
	juno_lacking etm2
	describe_juno | make_dtb sys/firmware/fdt '&etm2_out0 { remote-endpoint = <&funnel1_in0>; };'
	expect_findings $'error port-clash funnel1\nerror no-driver 21240000-etm\nwarning cpu-without-source 2' --sysfs sys
	expect_message port-clash "input 0 of /funnel@220c0000"
}

@test "clusters that share no sink are a warning" {
	describe_server 8 | without 'funnel0|tmc_etr0' | make_sysfs sys
	expect_findings "warning no-common-sink -" --sysfs sys
	expect_message no-common-sink "4 of 8"
}

@test "one-sided links and loops are errors, and the routes are still listed" {
	juno_with "link replicator0 2 funnel1 5" "link funnel1 - funnel2 7" "link etm0 0 funnel2 -"
	rm sys/bus/coresight/devices/funnel2/connections/in:0
	ln -s ../../gone/funnel7 sys/bus/coresight/devices/stm0/connections/out:1
	expect_findings "error cycle funnel1
error one-sided-link etm0
error one-sided-link funnel2
error one-sided-link stm0" --sysfs sys
	expect_equal "$(ask "$RECORDABLE" --sysfs sys)" 12
}

@test "a device of an unknown class is crossed like a link" {
	describe_juno | sed 's/funnel1 link/funnel1 crossbar/' | make_sysfs sys
	expect_findings "note unknown-device funnel1" --sysfs sys
	expect_equal "$(ask "$RECORDABLE" --sysfs sys)" 12
}

@test "a sink that perf does not offer is an error" {
	juno_with
	rm sys/devices/cs_etm/sinks/tmc_etr0
	expect_findings "error sink-not-offered tmc_etr0" --sysfs sys
	expect_equal "$(ask "$RECORDABLE" --sysfs sys)" 6
}

@test "a kernel that disagrees with firmware, and firmware that cannot be read, are warnings" {
	juno_with
	describe_juno | sed 's/replicator0 1/replicator0 3/' | make_dtb sys/firmware/fdt
	expect_findings $'warning firmware-mismatch replicator0\nwarning firmware-mismatch replicator0' --sysfs sys
	truncate -s 100 sys/firmware/fdt
	expect_findings "warning firmware-unreadable -" --sysfs sys
}

@test "KPTI is blamed only when it is on and TRBE or SPE is missing" {
	local pti="file devices/system/cpu/vulnerabilities/meltdown Mitigation: PTI"
	local findings=$'error no-sinks -\nerror dead-end ete0\nwarning no-trbe ete0\nwarning no-spe -'
	juno_with "$pti"
	expect_findings "" --sysfs sys
	{
		describe_neoverse 1 | without trbe0
		echo "unbound arm,spe-v1"
	} | make_sysfs neoverse
	expect_findings "$findings" --sysfs neoverse
	make_sysfs neoverse <<<"$pti"
	expect_findings "$findings"$'\nwarning kpti -' --sysfs neoverse
}

@test "debug that firmware forbids is an error, and an offline CPU's zeros are not" {
	describe_juno 0-4 | make_sysfs sys
	echo 0x88 >sys/bus/coresight/devices/etm2/mgmt/trcauthstatus
	echo 0x0 >sys/bus/coresight/devices/etm5/mgmt/trcauthstatus
	expect_findings $'error debug-forbidden etm2\nnote cpu-offline 5' --sysfs sys
}

@test "sources and sinks left enabled are pointed out" {
	juno_with "file bus/coresight/devices/etm1/enable_source 1" "file bus/coresight/devices/tmc_etf0/enable_sink 1"
	expect_findings $'warning left-enabled etm1\nwarning left-enabled tmc_etf0' --sysfs sys
}

@test "many findings of one code are folded" {
	describe_server 64 | without 'etm[1-9][0-9]' | make_sysfs sys
	run -0 "$CSROUTE" doctor --sysfs sys
	expect_contains "$output" "and 48 more; --all lists them"
	run -0 "$CSROUTE" doctor --sysfs sys --all
	expect_contains "$output" "CPU 63 has no tracer"
}

@test "every finding code is in the manual, and in a test" {
	local code
	while read -r code; do
		grep -q "^| \`$code\`" "$ROOT/docs/findings.md" || expect_equal "$code is not in the manual" ""
		grep -qw -- "$code" "$ROOT"/tests/host/{doctor,paths_*,vendor_trees}.bats "$ROOT"/tests/unit/paths*.c ||
			expect_equal "$code is in no test" ""
	done < <(sed -n 's/^FINDING([A-Z_]*, "\([a-z-]*\)".*/\1/p' "$ROOT/paths/findings.def")
}
