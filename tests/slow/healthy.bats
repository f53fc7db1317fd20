#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A lab's own job, with no expect file, is green on every healthy board.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board
load ../verdicts

# is_green BOARD ROUTES [OPTION]...
is_green() {
	boot "$1" --board "$1" --timeout 3000 --all --strict "${@:3}"
	recall "$1"
	expect_all_pass "$files/results.json" route "$2"
	expect_equal "$status" 0
	echo "# $1: ${lines[-1]#\# }" >&3
}

@test "--all --strict: juno" { is_green juno 12; }
@test "--all --strict: fastjuno" { is_green fastjuno 12; }
@test "--all --strict: n1sdp" { is_green n1sdp 8; }
@test "--all --strict: n2" { is_green n2 4; }
@test "--all --strict: v1" { is_green v1 4; }
@test "--all --strict: split" { is_green split 4; }
@test "--all --strict: cramped" { is_green cramped 8; }
@test "--all --strict: assorted" { is_green assorted 8; }
@test "--all --strict: kunpeng" { is_green kunpeng 4; }
@test "--all --strict: etebus" { is_green etebus 4; }
@test "--all --strict: two CPUs of ete128" { is_green ete128 2 --cpu 0,127; }

@test "--all --strict: two CPUs of etm128, and device-files on all of them" {
	boot_script etm128 --board etm128 --timeout 3000 <<-'END'
		step files csroute run device-files -o files
		step all csroute run --all --strict --cpu 0,127 -o all
	END
	recall etm128/all
	expect_all_pass "$files/files/results.json" device-files 1
	expect_all_pass "$files/all/results.json" route 4
	expect_equal "$status" 0
}

@test "cti: CTIs that firmware gives no matrix need not reach each other" {
	local tree=$BATS_TEST_TMPDIR/apart.dtb cti
	cp "$ROOT/build/host/vboard/check/check-stm.dtb" "$tree"
	for cti in 20020000 22020000 22120000; do fdtput -d "$tree" "/cti@$cti" arm,cti-ctm-id; done
	fdtput -t u "$tree" /cti@20020000 csroute,matrix 1
	boot apart --board "$tree" --strict cti.cti_cpu0 cti.20020000-cti
	recall apart
	expect_equal "$status" 0
	expect_equal "$(names "$files/results.json" '.verdict == "skip"')" cti.20020000-cti.channels
	expect_equal "$(member "$files/results.json" cti.cti_cpu0.channels verdict)" pass
}
