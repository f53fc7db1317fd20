#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The whole of csroute-vboard --check-drivers, and its endings.
# shellcheck disable=SC2016,SC2154

load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

passes_on() {
	run -0 "$VBOARD" --check-drivers --kernel "$1" -o out
	expect_equal "${lines[-1]}" "PASS: the drivers passed on all 8 boards"
	expect_equal "$(jq .complete out/*/results.json | sort -u)" true
	expect_equal "$(jq -r '.results[] | select(.verdict != "skip").case' out/check-stm/results.json |
		grep -xE 'busy|balance|leaks' | sort -u | xargs)" "balance busy leaks"
}

@test "check-drivers: the drivers of lts pass, and each test that breaks the CATU has a boot" {
	passes_on lts
	expect_equal "$(jq -r '.results[] | select(.needs_own_boot).name' out/check-sinks/results.json | sort)" \
		"$(jq -r '.results[] | select(.verdict == "xfail").name' out/check-sinks.*/results.json | sort)"
}

@test "check-drivers: the drivers of new pass, in one boot of each board" {
	passes_on new
	expect_equal "$(find out -name results.json | wc -l)" 8
}

@test "check-drivers: a case that is named does not fail the boards that lack its hardware" {
	run -0 "$VBOARD" --check-drivers --kernel new -o out brbe ctcu cti cti-inputs open-path remote-switch stm stm-users \
		tpda-settings tpdm tpdm-settings tpdm-sharing
	expect_equal "$(jq -r '.results[] | select(.verdict != "skip").case' out/*/results.json | sort -u | wc -l)" 12
}

@test "check-drivers: a breach whose fix is undone fails by name, unless --expect declares the bug" {
	local build=("$ROOT/fixtures/vboard/driver-check/build-modules" drivers new)
	local piece=(--check-drivers --kernel new --modules drivers --board check-v1 idle)
	"${build[@]}"
	sed -i '/^static int arm_trbe_save(/,/^}/s/^{/{ return 0;/; /^static void arm_trbe_restore(/,/^}/s/^{/{ return;/' \
		drivers/coresight-trbe.c
	"${build[@]}"
	run -1 "$VBOARD" "${piece[@]}" -o returned
	expect_contains "$output" "rule context-lost, device /trbe: the known bug trbe-lost-in-idle has returned: "
	expect_equal "${lines[-2]}" "The known bug trbe-lost-in-idle has returned; see 'csroute bugs'"
	echo 'bug trbe-lost-in-idle our tree lacks the fix' >vendor.expect
	run -0 "$VBOARD" "${piece[@]}" --expect vendor.expect -o declared
	expect_contains "$output" "Not checked: the fix of trbe-lost-in-idle"
}

@test "check-drivers: a case that skips because its devices are gone fails" {
	run -1 "$VBOARD" --check-drivers --board check-stm --without-module coresight-cti cti route --cpu 0 -o out
	expect_contains "$output" "test cti, fail at stage strict: a skip that --expect does not declare: no CTI"
}

@test "check-drivers: a module that does not load fails, and --stop-on-failure boots no further board" {
	mkdir modules
	xz -dc "$(find "$("$ROOT/fixtures/vboard/fetch" kernel-lts)" -name coresight-tmc.ko.xz)" >modules/coresight-tmc.ko
	aarch64-linux-gnu-objcopy --redefine-sym coresight_register=no_such_function modules/coresight-tmc.ko
	run -1 "$VBOARD" --check-drivers --modules modules --stop-on-failure --jobs 1 -o out
	expect_contains "$output" "cannot load /usr/lib/modules/coresight-tmc.ko"
	expect_equal "${lines[-1]}" "FAIL: the drivers failed on 1 of 8 boards; the rest were stopped"
	[[ ! -e out/check-sinks ]]
}

@test "check-drivers: a case that does not exist is bad usage, and no verdict on the drivers" {
	run -2 "$VBOARD" --check-drivers --jobs 1 rout -o out
	expect_contains "$output" rout
	[[ $output != *FAIL* ]]
}

@test "check-drivers: a case that the user's own kernel cannot run is named, and on Debian's it fails" {
	local debian piece=(--check-drivers --board check-v1 --append debugfs=off route leaks)
	debian=$("$ROOT/fixtures/vboard/fetch" kernel-lts)
	run -0 "$VBOARD" "${piece[@]}" --kernel "$debian"/boot/vmlinuz-* --modules "$debian/usr/lib/modules" -o own
	expect_contains "$output" "Not checked: leaks"
	run -1 "$VBOARD" "${piece[@]}" -o debians
	expect_contains "$output" "a skip that --expect does not declare"
}

@test "check-drivers: an oops that leaves the drivers' lock held fails its test, and ends the run" {
	local build=("$ROOT/fixtures/vboard/driver-check/build-modules" drivers new)
	"${build[@]}"
	sed -i '/coresight_set_mode(csdev, CS_MODE_DISABLED);/d' drivers/coresight-dummy.c
	"${build[@]}"
	run -1 "$VBOARD" --check-drivers --kernel new --modules drivers --board check-qualcomm open-path --timeout 120 -o out
	expect_contains "$(<out/check-qualcomm.log)" "Bail out! stopped after open-path.fixed-id.10048000-etr: the kernel has oopsed"
	expect_equal "$(jq '.results[-1] | [.stage, .also_failed[]] | any(. == "oops")' out/check-qualcomm/results.json)" true
}
