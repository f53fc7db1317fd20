#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A run leaves the machine as it was, and keeps to the user's limits. tests/slow/harmless.bats has the whole of --all.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board
load ../verdicts

setup_file() {
	boot_script harmless --board check-stm --copy "$ROOT/tests/guest/settings.sh" <<-'END'
		offlines() { dmesg | grep -c 'CPU1 killed'; }

		rmmod coresight_stm && modprobe coresight_stm boot_nr_channel=699050
		sh settings.sh set && sh settings.sh show >before.txt
		step route csroute run route -o route
		step record csroute record --cpu 1 -o true.data -- true
		step hang-up csroute record --cpu 1 -o hang-up.data -- sh -c 'sleep 1; kill -HUP $PPID; exec sleep 5'
		sh settings.sh show >after-route.txt
		step stm csroute run stm sysfs-mode.cpu0 -o stm

		offlines >offlines.txt
		step no-hotplug csroute run 'sysfs-options.cpu1.[hr]*' reload.coresight --except hotplug -o no-hotplug
		step one-cpu csroute run reload.coresight --cpu 0 -o one-cpu
		offlines >>offlines.txt
		sh settings.sh show >after-reload.txt

		csroute run sysfs-options.cpu1.hotplug -o hotplug >/dev/null && offlines >>offlines.txt

		funnel=$(modprobe --show-depends coresight_funnel | awk 'END { print $2 }')
		cp "$(modprobe --show-depends coresight_tmc | awk 'END { print $2 }')" "$funnel"
		step other-build csroute run reload.coresight_funnel reload.coresight -o other-build

		step namespace unshare -pf --mount-proc csroute run device-files tracer-files.cpu0 -o namespace
		mount -t tmpfs -o ro none /run
		step read-only csroute run sysfs-mode.cpu0 -o read-only
		sh settings.sh show >after-all.txt
		step container unshare -m sh -c 'mount -o remount,bind,ro /sys && csroute run route --cpu 0 -o container'
		echo 1 >/proc/sys/kernel/modules_disabled
		step sealed csroute run reload.coresight_tmc -o sealed
	END
}

@test "harmless: route and record put back every setting of a tracer" {
	recall harmless/route
	expect_equal "$status" 0
	grep -q 'addr_cmp\[2\] range 0x3000 0x4000 exclude' "$files/before.txt"
	diff "$files/before.txt" "$files/after-route.txt"
}

@test "harmless: record keeps its capture when the terminal hangs up" {
	recall harmless/hang-up
	expect_contains "$stderr" "are in hang-up.data"
	[ -s "$files/hang-up.data" ]
}

@test "harmless: a read-only sysfs does not fail a run as root" {
	recall harmless/container
	expect_equal "$status" 0
}

@test "harmless: the STM's writers stay inside its window, whatever was set before" {
	recall harmless/stm
	expect_all_pass "$files/stm/results.json" stm 2
	expect_all_pass "$files/stm/results.json" sysfs-mode 1
}

@test "harmless: --except hotplug and --cpu keep a CPU online in every case" {
	recall harmless/no-hotplug
	expect_equal "$status" 0
	expect_equal "$(names "$files/no-hotplug/results.json" '.verdict != "skip"')" \
		'sysfs-options.cpu1.range sysfs-options.cpu1.return-stack reload.coresight'
	expect_equal "$(names "$files/one-cpu/results.json" '.verdict | IN("pass", "xfail")')" reload.coresight
	expect_equal "$(xargs <"$files/offlines.txt")" '0 0 1'
}

@test "harmless: a reload brings back the module's parameters and every device's settings" {
	recall harmless/one-cpu
	grep -q boot_nr_channel:699050 "$files/before.txt"
	diff "$files/before.txt" "$files/after-reload.txt"
}

@test "harmless: a module is not unloaded if modprobe would load another build" {
	recall harmless/other-build
	expect_equal "$(jq -c '[.results[].reason] | unique' "$files/other-build/results.json")" \
		'["modprobe would load another build than the one that is loaded"]'
}

@test "harmless: a kernel that forbids unloading modules does not fail reload" {
	recall harmless/sealed
	expect_contains "$(jq -r '.results[].reason' "$files/sealed/results.json")" modules_disabled
}

@test "harmless: a PID namespace and a read-only /run fail no test, and lose no setting but process IDs" {
	recall harmless/namespace
	expect_equal "$(names "$files/namespace/results.json" '.verdict == "pass"')" 'device-files.cpu0.20010000-etf tracer-files.cpu0'
	expect_all_pass "$files/read-only/results.json" sysfs-mode 1
	diff <(grep -v 'ctxid_\|vmid_' "$files/before.txt") <(grep -v 'ctxid_\|vmid_' "$files/after-all.txt")
}
