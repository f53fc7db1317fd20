#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The hardware model's unit tests. They are a program of their own, since the model shares no code with the harness.
load ../common

@test "model: healthy hardware decodes exactly, in every style and with every option" {
	"$ROOT/build/model/unit" healthy.c
}

@test "model: tracers have the habits of silicon, and overflow when the bus is too slow" {
	"$ROOT/build/model/unit" habits.c
}

@test "model: a device honours the counts and widths that it announces" {
	"$ROOT/build/model/unit" builds.c
}

@test "model: each fault harms what crosses it, and nothing else" {
	"$ROOT/build/model/unit" faults.c
}

@test "model: SPE keeps to its period and filters, and data sources follow the accesses" {
	"$ROOT/build/model/unit" profiling.c
}

@test "model: a driver that leaves out a step breaks that step's rule, and a sound one breaks none" {
	"$ROOT/build/model/unit" rules.c
}

@test "model: an STM's window and a CTI's matrix are as the board says" {
	"$ROOT/build/model/unit" sources.c
}

@test "model: Qualcomm's devices have their rules, and a CTCU its filter" {
	"$ROOT/build/model/unit" qualcomm.c
}

@test "model: a new kind of source takes one file, which registers itself" {
	"$ROOT/build/model/unit" new_source.c
}

@test "model: the core names no kind of device" {
	run -1 grep -rniE '(\b|_)(tracers?|etm|ete|trbe|spe|stm|cti|tmc|et[bfr]|catu|tpiu|smb|ptt|pcie|funnel|replicator)(\b|_)' \
		"$ROOT/fixtures/vboard/model/core"
}

# A .c file and its header count as one.
@test "model: no files include each other in a circle" {
	local edges
	edges=$(cd "$ROOT" && grep -r --include='*.[ch]' '^#include "fixtures/.*\.h"' fixtures/vboard/model |
		sed -E 's/\.[ch]:#include "(.*)\.h"/ \1/')
	expect_contains "$edges" "core/bus fixtures/vboard/model/core/access"
	tsort <<<"$edges"
}

@test "model: the manual has every rule, and its example of a device is the one that is tested" {
	local page=$ROOT/docs/model.md example='/^#define DATA/,/^REGISTER_DEVICE/p'
	# shellcheck disable=SC2016 # the backquotes are Markdown
	expect_equal "$(sed -n '/^## Rules/,/^###/s/^| `\([a-z-]*\)` |.*/\1/p' "$page")" \
		"$(sed -n 's/^RULE([A-Z_]*, "\([a-z-]*\)".*/\1/p' "$ROOT/fixtures/vboard/model/interface/rules.def")"
	expect_equal "$(sed -n "$example" "$page")" "$(sed -n "$example" "$ROOT/tests/model/new_source.c")"
}

@test "model: the launcher keeps the size of an STM's window, and lets any device lock the bus" {
	local device
	cd "$BATS_TEST_TMPDIR"
	cp "${VBOARD%/*}/vboard/boards/juno.dtb" small.dtb
	fdtput -t x small.dtb /stm@20100000 reg 20100000 1000 16280000 180000
	"$VBOARD" --board small.dtb --save-tree guest.dtb
	expect_equal "$(fdtget -t x guest.dtb /stm@20100000 reg)" "0 20100000 0 1000 0 28000000 0 180000"
	for device in assorted:20090000-catu juno:20030000-tpiu juno:cti_cpu1 n2:trbe2; do
		"$VBOARD" --board "${device%:*}" --fault "locks-bus@${device#*:}" --save-tree "${device#*:}.dtb"
	done
}
