#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# paths, doctor and the launcher on what vendors' trees and servers have: Qualcomm's devices, unknown ones, no tracer.
# shellcheck disable=SC2154 # run sets stderr
load ../paths/common

BOARDS=${VBOARD%/*}/vboard

compile() {
	dtc --quiet -I dts -O dtb -o board.dtb "$ROOT/tests/paths/trees/$1.dts"
}

debian() {
	cp "$(find "$("$ROOT/fixtures/vboard/fetch" kernel-new)" -name "$1.dtb" -type f)" board.dtb
}

# expect_edit_finds EXPECTED FDTPUT-OPTION NODE PROPERTY [VALUE...]: on a fresh copy of check-qualcomm.
expect_edit_finds() {
	cp "$BOARDS/check/check-qualcomm.dtb" board.dtb
	fdtput "$2" board.dtb "${@:3}"
	expect_findings "note no-cpu-tracer -"$'\n'"$1" --dtb board.dtb
}

@test "a coprocessor's tracer is a note, and a CPU's that lacks its property stays an error" {
	compile coprocessor-tracer
	expect_findings "note remote-tracer remote_etm0" --dtb board.dtb
	expect_equal "$(ask '[(.routes | length), .cpuless_routes[].reason]' --dtb board.dtb)" \
		"[1,\"Linux does not drive another processor's tracer\"]"
	fdtput -d board.dtb /etm@10000 cpu
	run -1 "$CSROUTE" doctor --dtb board.dtb
	expect_contains "$output" "error source-without-cpu: the tracer /etm@10000 names no CPU"
}

@test "whatever is linked into the graph is listed, by its peripheral ID or as unknown" {
	compile vendor-periphid
	expect_equal "$(ask '[.devices[].kind]' --dtb board.dtb)" '["etm","etr","tpdm","tpda","etb"]'
	expect_findings "" --dtb board.dtb
	fdtput -t s board.dtb /monitor@12000 compatible vendor,monitor
	fdtput -t x board.dtb /aggregator@13000 arm,primecell-periphid 12345
	expect_findings $'note unknown-device unknown0\nnote unknown-device unknown1' --dtb board.dtb
	run -0 --separate-stderr "$VBOARD" --board board.dtb --save-tree guest.dtb
	expect_contains "$stderr" "left out /monitor@12000 (vendor,monitor): not modelled"
	expect_contains "$stderr" "left out the link at input 0 of /etb@14000"
}

@test "a server with SPE alone is told of no CoreSight module, and of its SPE first" {
	compile spe-only-server
	expect_findings "warning no-sources -" --dtb board.dtb
	make_sysfs sys <<<$'cpus 0-1\nunbound spe-pmu arm,statistical-profiling-extension-v1'
	expect_findings $'error no-spe -\nnote no-sources -\nnote no-sinks -' --sysfs sys
	expect_equal "$(jq -c '[.findings[0].code, any(.findings[].advice; test("modprobe coresight"))]' answer.json)" '["no-spe",false]'
}

@test "a board with no tracer is healthy, unless firmware describes one" {
	debian x1e80100-crd
	expect_findings "note no-cpu-tracer -" --dtb board.dtb
	expect_equal "$(ask '[(.routes | length), ([.cpuless_routes[] | select(.recordable).source] | length, (unique | length))]' \
		--dtb board.dtb)" "[0,75,25]"
	run -0 "$CSROUTE" paths --dtb board.dtb
	expect_contains "$output" "stm0 -> funnel0 -> funnel2 -> funnel5 -> tmc_etf0"
	run -0 "$CSROUTE" run --dry-run --dtb board.dtb
	expect_equal "$(cut -d. -f1 <<<"$output" | sort | uniq -c | xargs)" "1 open-path 3 stm 1 topology 72 tpdm"
	describe_juno | without 'etm.' | make_sysfs sys
	make_sysfs sys <<<"unbound 1000.watchdog arm,sp805"
	expect_findings "note no-cpu-tracer -" --sysfs sys
	make_sysfs sys <<<"unbound 22040000.etm arm,coresight-etm4x"
	expect_findings $'error no-sources -\nerror no-driver 22040000-etm' --sysfs sys
}

@test "a sink without a driver is a gap for --strict, also if only an STM reaches it" {
	describe_juno | without 'etm.|tmc_etr0' | make_sysfs sys
	describe_juno | without 'etm.' | make_dtb sys/firmware/fdt
	run -0 "$CSROUTE" run --dry-run --strict --sysfs sys
	expect_contains "$output" topology.20070000-etr
	run -0 "$CSROUTE" run --dry-run --sysfs sys
	[[ $output != *topology.20070000-etr* ]]
}

@test "a TMC that the tree's IOMMU does not serve is guessed to be an ETF, by both programs" {
	debian sm8650-qrd
	expect_equal "$(ask '.devices[] | select(.id == "10b05000-tmc") | [.kind, .kind_is_guess]' --dtb board.dtb)" '["etf",true]'
	run -0 --separate-stderr "$VBOARD" --board board.dtb --save-tree guest.dtb
	expect_contains "$stderr" 'guessed that /soc@0/tmc@10b05000 is built as "etf"'
	expect_contains "$stderr" "replaced the property clocks of "
	fdtput board.dtb /soc@0/tmc@10b05000 dma-coherent
	expect_equal "$(ask '.devices[] | select(.id == "10b05000-tmc") | [.kind, .kind_is_guess]' --dtb board.dtb)" '["etr",null]'
}

@test "the launcher keeps a link whose input does not point back" {
	compile one-sided-link
	"$VBOARD" --board board.dtb --save-tree guest.dtb
	expect_equal "$(ask "$RECORDABLE" --dtb guest.dtb)" 1
}

@test "Qualcomm's nodes are held against their bindings and drivers" {
	expect_edit_finds "error element-size tpdm1" -d /tpdm@10801000 qcom,cmb-element-bits
	expect_edit_finds "error element-size tpdm0" -tu /tpdm@10800000 qcom,dsb-element-bits 8
	expect_edit_finds "error element-size tpdm0" -tbu /tpdm@10800000 qcom,dsb-element-bits 32
	expect_edit_finds "warning element-size tpdm0" -d /tpdm@10800000 qcom,dsb-element-bits
	expect_edit_finds "error bad-property tpdm0" -tu /tpdm@10800000 qcom,cmb-msrs-num 33
	expect_edit_finds "error bad-property dummy_source0" -tu /fixed-id arm,static-trace-id 112
	expect_edit_finds "error bad-property dummy_source1" -tx /any-id arm,static-trace-id 28
	expect_edit_finds "warning bad-property ctcu0" -ts /ctcu@10001000 compatible qcom,x1e80100-ctcu
	expect_edit_finds "$(printf 'error no-trace-id tpdm%d\n' 4 5 6)" -ts /tn@11200000 compatible qcom,coresight-itnoc
}

@test "a TPDM behind a TNOC needs no element size" {
	cp "$BOARDS/check/check-qualcomm.dtb" board.dtb
	fdtput -d board.dtb /tpdm@11207000 qcom,dsb-element-bits
	expect_findings "note no-cpu-tracer -" --dtb board.dtb
}

@test "two TPDMs cannot share a TPDA's input, and no port lies past the hardware's" {
	local funnel=/soc@0/funnel@10846000/in-ports
	debian x1e80100-crd
	fdtput board.dtb /soc@0/tpdm@10841000/out-ports/port/endpoint remote-endpoint "$(fdtget board.dtb $funnel/port/endpoint phandle)"
	run -1 "$CSROUTE" doctor --dtb board.dtb
	expect_contains "$output" "error tpda-input: /soc@0/tpda@10c2b000 has both /soc@0/tpdm@10841000 and /soc@0/tpdm@10844000 behind input 4"
	debian x1e80100-crd
	fdtput board.dtb /soc@0/tpda@10b08000/in-ports/port@4 reg 32
	fdtput board.dtb /soc@0/ctcu@10001000/in-ports/port@1 reg 2
	expect_findings $'note no-cpu-tracer -\nerror bad-port tpda2\nerror bad-port ctcu0' --dtb board.dtb
}

@test "under ACPI an unbound device is a tracer only under a processor that has none" {
	local cpu='\_SB_.CPU0' bus=bus/platform/devices
	make_sysfs sys <<-END
		cpus 0
		unbound ARMHC500:00
		file $bus/ARMHC500:00/firmware_node/path $cpu.CTI0
		unbound ARMHC500:01
		file $bus/ARMHC500:01/firmware_node/path $cpu.TRC0
		unbound ARMHC500:02
		file $bus/ARMHC500:02/firmware_node/path $cpu.XTRG
	END
	expect_findings $'error no-sources -\nerror no-sinks -\nerror no-driver ARMHC500-01\nnote acpi-cti -\nnote acpi-cti -' --sysfs sys
	expect_message acpi-cti "$cpu.XTRG is taken for a CTI, to which the kernel will bind no driver"
}
