#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What Neoverse servers have: ACPI, 128 CPUs and pages of 64 KiB.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board
load ../verdicts

suspects() {
	jq -r '[.suspects[].ids | join(" ")] | join(", ")' "$files/results.json"
}

# In terms that a device tree and ACPI share.
verdicts_and_suspects() {
	jq -c '[([.results[] | [.cpu, .sink[:7], .verdict, .stage]] | sort), ([.suspects[].ids | length] | sort)]' \
		"$files/results.json"
}

@test "ACPI: every case passes on n1sdp, n2 and v1" {
	for row in n1sdp:lts:4 n2:lts:2 v1:new:2; do
		IFS=: read -r board kernel routes <<<"$row"
		boot "$board" --acpi --board "$board" --kernel "$kernel" --all --cpu 1,2
		recall "$board"
		expect_all_pass "$files/results.json" route "$routes"
		expect_equal "$status" 0
		[[ $board == n1sdp ]] || expect_all_pass "$files/results.json" spe 2
	done
}

@test "ACPI: faults are placed as under a device tree, also while routes record together" {
	local faults=(--board n1sdp --fault flipped-atoms@etm0 --fault flush-timeout@20420000-etf route) alone
	boot tree "${faults[@]}"
	recall tree
	alone=$(verdicts_and_suspects)
	boot acpi --acpi "${faults[@]}" --jobs 2
	recall acpi
	expect_equal "$(verdicts_and_suspects)" "$alone"
	expect_contains "$(suspects)" etm0
	expect_contains "$(suspects)" ARMHC97C-01
	boot faulty-v1 --acpi --board v1 --fault lost-interrupt@trbe1 --fault spe-wrong-address@spe2 route wrap spe
	recall faulty-v1
	expect_equal "$(names "$files/results.json" '.verdict != "pass"')" "wrap.trbe1 spe.cpu2"
	expect_contains "$(suspects)" trbe1
}

@test "128 ETMv4: every route passes, and concurrent in batches on the ETR that all share" {
	boot etm128 --board etm128 --timeout 3600 topology route concurrent --strict
	recall etm128
	expect_all_pass "$files/results.json" route 256
	expect_all_pass "$files/results.json" concurrent 5
	expect_contains "$(member "$files/results.json" concurrent.20070000-etr details)" " of 128 CPUs traced"
}

@test "128 ETE under ACPI: a fault on CPU 120 is placed, and every other route and concurrent pass" {
	boot_script ete128 --acpi --board ete128 --fault flipped-atoms@ete120 --timeout 3600 <<-'END'
		step concurrent csroute run concurrent --exclude ete120 -o concurrent
		csroute run route -o /out
	END
	recall ete128/concurrent
	expect_all_pass "$files/concurrent/results.json" concurrent 1
	expect_contains "$output" "127 CPUs traced"
	expect_equal "$(names "$files/results.json" '.verdict == "pass"' | wc -w)" 127
	expect_equal "$(names "$files/results.json" '.verdict == "fail"')" route.cpu120.trbe120
	expect_equal "$(suspects)" "ete120 trbe120"
}

@test "64 KiB pages: every case passes" {
	for row in n1sdp:4 v1:2; do
		boot "$row" --board "${row%:*}" --kernel 64k --timeout 1800 --all --cpu 1,2
		recall "$row"
		expect_all_pass "$files/results.json" route "${row#*:}"
		expect_equal "$status $(jq .system.page_size "$files/results.json")" "0 65536"
	done
}
