#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The virtual N1SDP, as a server's firmware describes it.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board
load ../verdicts

setup_file() {
	sed -n '/^keep() {/,/^tar /p' "$ROOT/docs/bring-up.md" | sed 's|/tmp/sys.tar|/out/sys.tar|' >"$BATS_FILE_TMPDIR/copy-sys"
	boot_script acpi --acpi --board n1sdp --copy "$BATS_FILE_TMPDIR/copy-sys" <<-'END'
		step route csroute run topology route --strict -o route
		step together csroute run route --jobs 2 -o together
		ls /sys/firmware/acpi/tables >tables.txt
		for table in DSDT APIC FACP; do cat /sys/firmware/acpi/tables/$table >$table; done
		step doctor csroute doctor
		sh copy-sys
	END
}

@test "ACPI: the 8 routes pass, and the results have the devices' names and the board's" {
	recall acpi/route
	expect_equal "$status" 0
	expect_all_pass "$files/route/results.json" route 8
	expect_contains "$(<"$files/tables.txt")" DSDT
	expect_equal "$(jq -r '.topology.devices[] | select(.kind == "etr") | "\(.id) \(.firmware_node)"' \
		"$files/route/results.json")" 'ARMHC97C-03 \_SB_.ETR0'
	expect_contains "$output" "route.cpu3.ARMHC97C-03"
	expect_equal "$(jq -c '.system | [.virtual, .model[:13]]' "$files/route/results.json")" '[true,"Virtual N1SDP"]'
}

@test "routes that share no part record together, and get the same verdicts" {
	recall acpi/together
	expect_all_pass "$files/together/results.json" route 8
	expect_equal "$(grep -E '^(# Starting|ok)' <<<"$output" | head -n 2 | xargs)" \
		"# Starting route.cpu0.ARMHC97C-00 # Starting route.cpu2.ARMHC97C-01"
}

@test "ACPI: the CPUs power down in idle, and the driver saves tracers that no table asks it to" {
	boot idle --acpi --board check-juno --keep idle
	recall idle
	expect_equal "$status" 0
	expect_equal "$(jq -c '[.deep_states, .deep_entries > 0]' "$files"/idle.cpu?/evidence.json | xargs)" "[1,true] [1,true]"
}

@test "ACPI: the tables alone give the routes that the kernel has" {
	recall acpi/route
	expect_equal "$("$CSROUTE" paths --acpi "$files"/{DSDT,APIC,FACP} --format json | graph_by_id)" \
		"$(jq .topology "$files/route/results.json" | graph_by_id)"
}

@test "ACPI: doctor holds the kernel's links against the tables, or says that it could not" {
	recall acpi/doctor
	expect_equal "$status" 0
	expect_contains "$output" "note firmware-unreadable: the links were not compared with the ACPI tables"
	cd "$BATS_TEST_TMPDIR"
	tar -xf "$files/sys.tar.gz"
	run -0 "$CSROUTE" doctor --sysfs sys
	[[ $output != *firmware-* ]]
	link=$(find sys -name in:5)
	mv "$link" "${link%5}6"
	run -0 "$CSROUTE" doctor --sysfs sys --all
	expect_contains "$output" 'firmware links output 0 of \_SB_.ETF2 to input 5 of'
	expect_contains "$output" 'the kernel links output 0 of \_SB_.ETF2 to input 6 of'
}
