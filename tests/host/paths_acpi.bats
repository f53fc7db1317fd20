#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# paths and doctor on ACPI tables. tests/board/acpi.bats compares them with a booted kernel.
load ../paths/common

TWO_CTIS=$'note acpi-cti -\nnote acpi-cti -'

# graph LINK...: each is "own port, other port, device, direction".
graph() {
	echo "Name (_DSD, Package () { ToUUID (\"ab02a46b-74c7-45a2-bd68-f7d344ef2153\"), Package () { 0, 1, Package () {
		1, ToUUID (\"3ecbc8b6-1d0e-4fb3-8107-e627f805c6cd\"), $# $(printf ', Package () { %s }' "$@") } } })"
}

REGISTERS='Name (_CRS, ResourceTemplate () { Memory32Fixed (ReadWrite, 0x1000, 0x1000) })'

# As vendors write them: names that repeat, relative references, methods, and CTIs with the ID of a tracer.
cluster() {
	cat <<-END
		Device (CLU$1) {
			Name (_HID, "ACPI0010")
			Device (CPU0) {
				Name (_HID, "ACPI0007") Name (_UID, $1)
				Device (CTI0) { Name (_HID, "ARMHC500") $REGISTERS }
				Device (ETM0) { Name (_HID, "ARMHC500") $REGISTERS $(graph "0, 0, ^^ETF0, 1") }
			}
			Device (ETF0) {
				Name (_HID, "VEND0001") Name (_CID, "ARMHC97C") Method (_STA) { Return (0xF) }
				$(graph "0, 0, ^CPU0.ETM0, 0" "0, $1, \\_SB.FUN0, 1")
			}
		}
	END
}

# tables [SED-SCRIPT]: the clusters in dsdt.aml, and what they feed in ssdt.aml.
tables() {
	sed "${1-}" >dsdt.asl <<-END
		DefinitionBlock ("", "DSDT", 2, "TEST", "TEST", 1) { External (\\_SB.ETR0, DeviceObj) Scope (\\_SB) {
			$(cluster 0) $(cluster 1)
			Device (FUN0) {
				Name (_HID, "ARMHC9FF")
				$(graph "0, 0, \\_SB.CLU0.ETF0, 0" "1, 0, \\_SB.CLU1.ETF0, 0" "0, 0, \\_SB.ETR0, 1")
			}
		} }
	END
	sed "${1-}" >ssdt.asl <<-END
		DefinitionBlock ("", "SSDT", 2, "TEST", "TEST", 1) { External (\\_SB.FUN0, DeviceObj)
			Device (\\_SB.ETR0) { Name (_HID, "ARMHC97C") Name (_STA, 15) $(graph "0, 0, \\_SB.FUN0, 0") }
		}
	END
	iasl dsdt.asl ssdt.asl >iasl.log || cat iasl.log
}

@test "ACPI: a DSDT and an SSDT give the routes, with the kernel's ids" {
	tables
	expect_equal "$(ask '[.origin, (.routes[] | "\(.cpu) \(.sink_id)")]' --acpi dsdt.aml ssdt.aml)" \
		'["acpi","0 VEND0001-00","0 ARMHC97C-00","1 VEND0001-01","1 ARMHC97C-00"]'
	expect_equal "$(ask '.devices[] | select(.name == "etm1").firmware_node' --acpi dsdt.aml ssdt.aml)" \
		'\_SB_.CLU1.CPU0.ETM0'
	expect_findings "$TWO_CTIS" --acpi dsdt.aml ssdt.aml
	run -0 "$CSROUTE" run --dry-run --acpi dsdt.aml ssdt.aml --cpu 1 route
	expect_equal "${lines[*]}" "route.cpu1.VEND0001-01 route.cpu1.ARMHC97C-00"
}

@test "ACPI: mistakes in the graph are found" {
	tables 's/{ 0, 1, \\_SB.FUN0, 1 }/{ 0, 0, \\_SB.FUN0, 1 }/'
	expect_findings $'error port-clash funnel0\nwarning one-sided-link funnel0\nwarning one-sided-link tmc_etf1\n'"$TWO_CTIS" \
		--acpi dsdt.aml ssdt.aml
	tables 's/cd"), 3 /cd"), 2 /'
	run -0 "$CSROUTE" doctor --acpi dsdt.aml ssdt.aml
	expect_contains "$output" 'the kernel ignores the _DSD of \_SB_.FUN0: its graph has another number of links'
	tables 's/_STA, 15/_STA, 0/'
	expect_equal "$(ask "$RECORDABLE" --acpi dsdt.aml ssdt.aml)" 2
	run -1 "$CSROUTE" doctor --acpi dsdt.aml
	expect_contains "$output" "bad-graph"
}

@test "ACPI: a file that is no sound table gets one clear line" {
	tables
	head -c 100 dsdt.aml >short
	expect_refusal "short: the table is cut short: 100 of" --acpi short
	sed 's/ETM0/ETM1/' dsdt.aml >edited
	expect_refusal "edited: the table is damaged: its checksum is wrong" --acpi edited
	expect_refusal "dsdt.asl: ASL source; compile it first with iasl" --acpi dsdt.asl
	: >empty
	expect_refusal "empty: not an ACPI table" --acpi dsdt.aml empty
	truncate -s 17M huge
	expect_refusal "huge" --acpi huge
	expect_refusal "exclude each other" --acpi dsdt.aml --dtb dsdt.aml
	run -2 env PATH=/nowhere "$CSROUTE" paths --acpi dsdt.aml
	expect_contains "$output" "package acpica-tools"
}

@test "ACPI: a copy of /sys/firmware/acpi/tables is read whole, and so is a gzipped table" {
	tables
	expected=$(ask .routes --acpi dsdt.aml ssdt.aml)
	[[ $expected != "$(ask .routes --acpi dsdt.aml)" ]]
	mkdir -p folder/{data,dynamic}
	cp dsdt.aml folder/DSDT
	cp ssdt.aml folder/dynamic/SSDT2
	echo 'an error record' >folder/data/BERT
	sed '1s/^DSDT/BGRT/' dsdt.aml >folder/BGRT
	printf 'RSD PTR %028d' 0 >folder/RSDP
	gzip -k dsdt.aml
	expect_equal "$(ask .routes --acpi folder)" "$expected"
	expect_equal "$(ask .routes --acpi folder/*)" "$expected"
	expect_equal "$(ask .routes --acpi dsdt.aml.gz ssdt.aml)" "$expected"
	expect_refusal "none of the tables is a DSDT" --acpi folder/data
}
