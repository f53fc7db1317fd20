#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# --shell and --gdb on a terminal, which script(1) supplies.
# shellcheck disable=SC2016,SC2154

load ../common
load ../dialogue

PROMPT='root@vboard:/out# '

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# on_terminal LAUNCHER-ARGUMENT...: leaves the terminal's modes in `before` and `after`.
on_terminal() {
	dialogue_start env --default-signal=INT SHELL=/bin/bash script -qec \
		"trap : INT; stty rows 40 cols 132; stty -g >before; ${VBOARD@Q} ${*@Q}; status=\$?; stty -g >after; exit \$status" /dev/null
}

@test "shell: Ctrl-C goes to the guest, and Ctrl-] ends it with its files and the terminal intact" {
	on_terminal --board check-v1 --shell -o out
	await "$PROMPT"
	say 'stty size >size; sh -c "echo run""ning; exec sleep 100"'
	await running
	press $'\cC'
	await "$PROMPT"
	press $'\c]'
	wait "$partner" || status=$?
	expect_equal "$status $(<out/size) $(<after)" "129 40 132 $(<before)"
}

@test "gdb: it has source lines, Ctrl-C stops the guest, and no time-out fires while it is stopped" {
	cp -r "$("$ROOT/fixtures/vboard/fetch" source-lts)/drivers/hwtracing/coresight" drivers
	sed -i '/^obj-.*funnel/,+1d; /^obj-/ { /coresight-tmc\.o/!d }' drivers/Makefile
	"$ROOT/fixtures/vboard/driver-check/build-modules" drivers
	on_terminal --board check-juno --modules drivers --gdb --coverage --timeout 30 -o out -- sh -c \
		'cd /sys/bus/coresight/devices; echo 1 >tmc_etr0/enable_sink; echo 1 >etm0/enable_source; echo 0 >etm0/enable_source
		echo "res""ting"; sleep 5; echo done >/out/file'
	await '(gdb) '
	say 'set style enabled off'
	say 'break tmc_enable_etr_sink'
	say continue
	await 'switch (mode) {'
	sleep 50
	say 'print mode'
	await '= CS_MODE_SYSFS'
	say continue
	await resting
	press $'\cC'
	await SIGINT
	say continue
	await 'Remote connection closed'
	say quit
	wait "$partner"
	expect_equal "$(<out/file)" "done"
	# A folder of its own, as build-modules takes, still gives the tree's paths.
	expect_contains "$(<out/coverage.info)" SF:drivers/hwtracing/coresight/coresight-tmc-etr.c
}

@test "gdb: with --shell it is started from another terminal" {
	dialogue_start "$VBOARD" --board check-juno --shell --gdb --timeout 120 -o out
	await "$PROMPT"
	say 'while :; do cat /sys/bus/coresight/devices/tmc_etr0/mgmt/rsz; sleep 1; done'
	run -0 gdb-multiarch -batch -x "$(sed -n 's/.*another terminal: gdb-multiarch -q -x //p' dialogue)" \
		-ex 'break coresight_simple_show32' -ex continue -ex detach
	[[ $output =~ Breakpoint\ 2,\ 0x[0-9a-f]+\ in\ coresight_simple_show32 ]]
	press $'\cC'
	await "$PROMPT"
	say 'exit 0'
	dialogue_end
	expect_equal "$status" 0
}
