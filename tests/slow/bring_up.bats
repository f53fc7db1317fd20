#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What csroute says of a board before it boots, against the booted kernel.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board

@test "the ACPI tables of each stock board give the routes that its kernel has" {
	for board in juno n2 v1 split cramped; do
		boot_script "$board" --acpi --board "$board" <<-'END'
			for table in DSDT APIC; do cat /sys/firmware/acpi/tables/$table >$table; done
			csroute paths --format json
		END
		recall "$board"
		expect_equal "$("$CSROUTE" paths --acpi "$files"/{DSDT,APIC} --format json | graph_by_id)" \
			"$(graph_by_id <<<"$output")"
	done
}

@test "the loop in SM8150's tree crashes no kernel: what would enter it is skipped" {
	boot loop --board "$(debian_tree lts sm8150-hdk)" --all --cpu 0,1 --timeout 900
	recall loop
	expect_contains "$output" "default-sink.cpu0 # SKIP the kernel would crash in the graph's loop"
	expect_equal "$(jq -c '[.complete, (.results[] | select(.verdict | IN("fail", "error", "timeout")).name)]' \
		"$files/results.json")" '[true,"topology"]'
}
