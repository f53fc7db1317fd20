#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The rules of docs/architecture.md that the build holds the source to.
load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "layers: an include that points upward, sideways or at a case is refused" {
	while read -r code file header; do
		rm -rf ./*
		mkdir -p "${file%/*}"
		echo "#include \"$header\"" >"$file"
		run "-$code" "$ROOT/scripts/check-layers"
		((code == 0)) || expect_contains "$output" "$file:1: "
	done <<-END
		0 harness/check/a.c harness/test/case.h
		0 harness/decode/etm/a.c harness/decode/b.h
		1 harness/check/a.c harness/run/plan.h
		1 harness/check/a.c harness/record/trial.h
		1 harness/check/a.c harness/machine/devices.h
		1 harness/workload/a.c harness/decode/decoder.h
		1 harness/check/a.c harness/test/../run/plan.h
		1 harness/run/a.c cases/trace/route.c
		1 cases/a.c harness/run/plan.h
		1 harness/new/a.c base/text.h
		1 harness/run/a.c fixtures/vboard/guest/protocol.h
		0 fixtures/vboard/launcher/check/a.c fixtures/vboard/launcher/boot/qemu.h
		0 fixtures/vboard/launcher/boot/deeper/a.c base/text.h
		1 fixtures/vboard/launcher/boot/a.c fixtures/vboard/launcher/kernel/find.h
		1 fixtures/vboard/launcher/new/a.c base/text.h
		1 fixtures/vboard/guest/a.c fixtures/vboard/launcher/host/parts.h
		1 fixtures/vboard/launcher/check/a.c results/run.h
		1 fixtures/vboard/launcher/board/a.c paths/hardware.h
		0 fixtures/vboard/launcher/boot/a.c fixtures/vboard/model/interface/rules.h
		1 fixtures/vboard/launcher/boot/a.c fixtures/vboard/model/core/board.h
		0 fixtures/vboard/model/devices/new/a.c fixtures/vboard/model/core/access.h
		1 fixtures/vboard/model/core/a.c fixtures/vboard/model/devices/catu.h
		1 fixtures/vboard/model/core/a.c fixtures/vboard/model/encoding/stp.h
		1 fixtures/vboard/model/interface/a.h fixtures/vboard/model/core/board.h
		1 fixtures/vboard/model/plugin/a.c fixtures/vboard/launcher/host/parts.h
		1 fixtures/vboard/model/encoding/a.c harness/decode/decoder.h
		1 fixtures/vboard/model/a.c base/text.h
	END
}

@test "layers: angle brackets do not hide an include" {
	mkdir -p fixtures/vboard/guest
	printf '#include <%s>\n' stdio.h harness/harness.h >fixtures/vboard/guest/a.c
	run -1 "$ROOT/scripts/check-layers"
	expect_equal "${#lines[@]} ${output%% *}" "1 fixtures/vboard/guest/a.c:2:"
}

@test "layers: the plan, the suspects and the reports know no case by name" {
	local names
	# The other names are also words for a stage, a part or a member of the results.
	names=$("$CSROUTE" list | awk 'NR > 1 && $1 !~ /^(route|topology)$/ { print $1 }' | paste -sd '|')
	run -1 grep -nE "\"($names)\"" "$ROOT"/harness/run/{plan,account,policy,runner}.c "$ROOT/harness/diagnose/suspects.c" "$ROOT/results/tap.c"
	run -1 grep -nE 'str(case)?cmp\(.*"(route|topology)"' "$ROOT"/harness/run/{plan,account,policy,runner}.c "$ROOT/harness/diagnose/suspects.c" "$ROOT/results/tap.c"
}

@test "build: deleting a case links the program again" {
	cp -a "$ROOT"/{Makefile,mk,scripts,base,paths,results,harness,cases} .
	mkdir build fixtures tests
	cp -a "$ROOT"/build/{host,packages,sources} build
	env -u MAKEFLAGS -u MAKELEVEL make -s build/host/csroute
	run -0 build/host/csroute list
	expect_contains "$output" recheck
	rm cases/trace/recheck.c
	env -u MAKEFLAGS -u MAKELEVEL make -s build/host/csroute
	run -0 build/host/csroute list
	[[ $output != *recheck* ]]
}
