#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Every case on three of Qualcomm's trees, as Debian ships them.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board

# is_green NAME SOURCES: so many sources have a route that passed, and no part is untested. The known bug
# stm-shifts-too-far shows on the first STM route of a boot, and on a board without a tracer that route has no other test.
is_green() {
	boot "$1" --board "$(debian_tree new "$1")" --kernel new --all --strict --timeout 1800
	recall "$1"
	expect_equal "$status $(jq -c '(.results | map(select(.known_bug == "stm-shifts-too-far").reason)) as $excused
		| [.account[] | select(.kind != "stm" or (.reason | IN($excused[]) | not)).status] - ["passed", "no-case"]' "$files/results.json")" "0 []"
	expect_equal "$(jq '[.account[] | select(.status == "passed" and (.kind | IN("route", "stm", "tpdm", "path"))).name
		| sub("\\..*"; "")] | unique | length' "$files/results.json")" "$2"
}

@test "qualcomm: lemans-evk passes --all --strict with its 21 sources" {
	is_green lemans-evk 21
}

@test "qualcomm: x1e80100-crd, which has no tracer, passes --all --strict with its 25 sources" {
	is_green x1e80100-crd 25
	[[ $output != *'# Routes: '* ]]
}

@test "qualcomm: sm8650-qrd passes --all --strict with its 8 sources" {
	is_green sm8650-qrd 8
}
