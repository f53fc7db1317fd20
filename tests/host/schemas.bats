#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Real output against the JSON Schemas. The board tests do the same for results and evidence.
load ../paths/captures
load ../paths/boards
load ../captures/captures
load ../results/runs

# json NAME COMMAND...: the command's JSON, whether or not it finds errors.
json() {
	"$CSROUTE" "${@:2}" --format json >"$1.json" || [[ $? == 1 ]]
}

@test "schemas: paths and doctor" {
	describe_juno | make_sysfs sys
	describe_juno | without 'replicator0|etm1' | make_sysfs broken
	json sysfs paths --sysfs sys
	json tree paths --dtb "$ROOT/build/host/vboard/boards/n2.dtb"
	json broken doctor --sysfs broken
	conforms paths sysfs.json tree.json
	conforms doctor broken.json
	run ! conforms doctor <(jq 'del(.routes[0].sink)' sysfs.json)
}

@test "schemas: bugs" {
	json table bugs
	json on_kernel bugs --kernel 7.3.8
	conforms bugs table.json on_kernel.json
}

@test "schemas: decode, for each kind of trace" {
	make_capture >etm.data
	cp "$ROOT/build/workload" .
	make_aux spe.data program 20000 "$NEOVERSE_N2"
	make_aux unknown.data random 20000 0x10
	words 0x9420876a 0x40 0x51010040 0 0 0 0 0 | make_aux short.data ptt
	words 0xffffffff 0 0x60000001 0x01001e0f 4 0x02810040 0 0x4c033 | make_aux long.data ptt
	json unreadable decode etm.data
	json etm decode etm.data --symfs .
	for name in spe unknown short long; do
		json $name decode $name.data
	done
	conforms decode ./*.json
	run ! conforms decode <(jq 'del(.streams)' etm.json)
}

@test "schemas: the results of a run on this machine" {
	"$CSROUTE" run -o run topology >/dev/null || [[ $? == [14] ]]
	conforms results run/results.json
	run ! conforms results <(jq '.results[0].verdict = "fine"' run/results.json)
}
