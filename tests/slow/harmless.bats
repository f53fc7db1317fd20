#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What docs/safety.md promises, for the whole of --all and on the kernels and cores that it takes.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board
load ../verdicts

# never_touches BOARD DEVICE ROUTES [OPTION]...: so many routes remain, and any access to the device would be a breach.
never_touches() {
	boot "$2" --board "$1" --fault "locks-bus@$2" --timeout 1200 --all --strict --exclude "$2" "${@:4}"
	recall "$2"
	expect_equal "$status" 0
	expect_all_pass "$files/results.json" route "$3"
	[[ ! -e $files/breaches.json ]]
}

keeps_settings() {
	boot_script "$1" --kernel "$1" --timeout 1200 --copy "$ROOT/tests/guest/settings.sh" <<-'END'
		sh settings.sh set && sh settings.sh show >before.txt
		step all csroute run --all --cpu 0,1 -o all
		sh settings.sh show >after.txt
	END
	recall "$1/all"
	grep -q 'addr_cmp\[2\] range 0x3000 0x4000 exclude' "$files/before.txt"
	diff "$files/before.txt" "$files/after.txt"
	expect_all_pass "$files/all/results.json" route 4
}

@test "--exclude: nothing touches a CTI" { never_touches juno cti_cpu1 2 --cpu 0,1; }
@test "--exclude: nothing touches a sink" { never_touches etebus 20070000-etr 2; }
@test "--exclude: nothing touches a link" { never_touches check-juno 220c0000-funnel 2; }

@test "--exclude: the fault that these tests rest on is seen, and a rerun keeps away too" {
	boot_script rerun --board etebus --fault locks-bus@20070000-etr --fault dead-link@20040000-funnel:1 <<-'END'
		csroute run route.cpu1 device-files --exclude 20070000-etr -o first >/dev/null
		step again csroute run --rerun first -o again
	END
	recall rerun/again
	expect_contains "$output" 'repeat: csroute run route --cpu 1 --sink 20010000-etf --exclude 20070000-etr'
	[[ ! -e $files/breaches.json ]]
	boot touched --board etebus --fault locks-bus@20070000-etr device-files
	recall touched
	expect_contains "$stderr" 'rule bus-lockup'
}

@test "settings: --all leaves every one as it was on 6.12" { keeps_settings lts; }
@test "settings: --all leaves every one as it was on 7.3" { keeps_settings new; }

# Debian's later kernels have no cpusets of cgroup v1, and 6.1 cannot reset a tracer, which sysfs-options needs.
@test "6.1: a default run puts a tracer's settings back without a reset" {
	boot_script old --board split --kernel 6.1 <<-'END'
		cd /sys/bus/coresight/devices/etm1 || exit
		echo 0x1000 0x2000 >addr_range && echo 0x9 >syncfreq
		step run csroute run -o /out/run
		step settings cat addr_range syncfreq
	END
	recall old/settings
	expect_equal "${lines[*]}" '0x1000 0x2000 0x9'
	expect_all_pass "$files/run/results.json" route 4
}

@test "a kernel that panics on a warning is given none" {
	boot_script panics --board n2 <<-'END'
		echo 1 >/proc/sys/kernel/panic_on_warn
		step snapshot csroute run route.cpu0 snapshot.trbe0 -o snapshot
	END
	recall panics/snapshot
	expect_equal "$status" 0
	expect_contains "$(member "$files/snapshot/results.json" snapshot.trbe0 reason)" trbe-snapshot-warning
}

# The driver refuses the mode, since the board has no such memory. So the test passes only if it is not chosen.
@test "sysfs-read does not choose the buffer mode resrv" {
	boot_script resrv --board etebus <<-'END'
		echo 'auto flat resrv ' >/tmp/modes
		mount --bind /tmp/modes /sys/bus/coresight/devices/tmc_etr0/buf_modes_available
		step read csroute run sysfs-read.20070000-etr.wrapped -o read
	END
	recall resrv/read
	expect_all_pass "$files/read/results.json" sysfs-read 1
}
