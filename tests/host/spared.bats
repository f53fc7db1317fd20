#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# --except with the name of a CPU or a module that is to be spared.
load ../common

plan() {
	"$CSROUTE" run "$@" --dry-run --dtb "$ROOT/fixtures/boards/juno-in-fit.itb" 2>&1
}

@test "--except warns of no CPU or module that it spares, whichever cases run" {
	expect_equal "$(plan sysfs-options --except hotplug.cpu0 | grep -c 'matches no test\|cpu0.hotplug')" 0
	expect_equal "$(plan reload.coresight --except reload.coresight_tmc)" reload.coresight
}

@test "--except warns of a CPU or a module that the board lacks" {
	expect_contains "$(plan reload --except hotplug.cpu9)" 'matches no test'
	expect_contains "$(plan reload --except reload.coresight_tnc)" 'matches no test'
}
