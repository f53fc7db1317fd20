#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The runner's options, rights and clean-up, on the real drivers of `split`.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board
load ../verdicts

setup_file() {
	boot_script runner --board split --timeout 120 <<-'END'
		devices=/sys/bus/coresight/devices
		state() { cat $devices/*/enable_s* $devices/*/ns_exlevel_vinst /sys/devices/system/cpu/online; ls /run/csroute; }
		enabled() { cat $devices/*/enable_sink | grep -q 1; }
		offline() { read -r cpus </sys/devices/system/cpu/online && [ "$cpus" = 0,2-3 ]; }
		child_of() { child= && read -r child _ 2>/dev/null </proc/$1/task/$1/children; [ -n "$child" ]; }
		# The sink stays enabled while the trace is judged, but by then the workload is gone.
		recording() { enabled && child_of $runner && child_of $child; }
		stopped() { grep -q '^State:.T' /proc/$1/status; }
		# Stops the test's process at a moment when CONDITION holds, and sets runner and worker.
		catch() {
			condition=$1 && shift
			csroute run "$@" --repeat 100 >/dev/null 2>&1 &
			runner=$!
			while kill -0 $runner; do
				$condition && child_of $runner || continue
				worker=$child
				kill -STOP $worker 2>/dev/null && sleep 0.2 && stopped $worker && $condition && return
				kill -CONT $worker 2>/dev/null
			done
		}
		# Ends the run once the next repeat has begun, so that the caught one has its result.
		end_after_next() {
			until [ ! -d /proc/$worker ] && recording; do kill -0 $runner || return; done
			kill -TERM $runner
		}

		step chosen csroute run route --cpu 2,3 --sink 230D0000-ETF --seed 7 --repeat 3 --keep -o chosen
		step again csroute run route --cpu 3 --seed 7 --keep -o again
		step overwrite csroute run route -o chosen
		step dry csroute run route --exclude 220c0000-funnel --dry-run
		step no-device csroute run --sink tmc_etr9
		dmesg >dmesg.txt

		chmod 777 /out
		echo 3 >/proc/sys/kernel/perf_event_paranoid
		step denied su nobody -s /bin/sh -c 'csroute run route --cpu 0 -o denied'
		echo 2 >/proc/sys/kernel/perf_event_paranoid
		step user su nobody -s /bin/sh -c 'csroute run route system-wide hotplug --cpu 0 -o user'

		echo 0 >/sys/devices/system/cpu/cpu3/online
		echo 'skip route.cpu3.*' >expect.txt
		step offline csroute run route -o offline
		step strict csroute run route --strict -o strict
		step declared csroute run route --strict --expect expect.txt -o declared
		step bisect csroute run --cpu 3 --bisect -o bisect
		echo 1 >/sys/devices/system/cpu/cpu3/online

		sink=$(basename /sys/bus/amba/devices/220d0000.etf/tmc_etf*)
		echo 1 >$devices/$sink/enable_sink && echo 1 >$devices/etm1/enable_source
		step busy csroute run route -o busy
		echo 0 >$devices/etm1/enable_source && echo 0 >$devices/$sink/enable_sink

		csroute run route --repeat 2 -o first >/dev/null 2>&1 &
		step second csroute run route system-wide -o second
		wait

		csroute run sysfs-mode --cpu 0 -o /tmp/settle >/dev/null
		state >before.txt
		catch enabled topology sysfs-mode --cpu 0 -o term && kill -TERM $runner
		step term wait $runner
		state >term.txt
		catch offline topology hotplug --cpu 1 -o int && kill -INT $runner
		step int wait $runner
		state >int.txt
		catch recording sysfs-mode --cpu 0 -o crash && kill -KILL $worker && end_after_next
		wait
		state >crash.txt
		catch recording sysfs-mode --cpu 0 --timeout 3 -o timeout && end_after_next
		wait
		state >timeout.txt
		catch enabled sysfs-mode --cpu 0 -o killed && kill -KILL $runner
		wait && sleep 0.5
		step doctor csroute doctor --format json
		step after csroute run route --cpu 0 -o after
		state >after.txt
	END
}

@test "runner: --cpu, --sink, --seed and --repeat" {
	recall runner/chosen
	expect_equal "$status" 0
	expect_equal "$(jq -c '[.seed, (.results[] | [.name, .runs])]' "$files/chosen/results.json")" \
		'[7,["route.cpu2.230d0000-etf",3],["route.cpu3.230d0000-etf",3]]'
	expect_equal "${lines[0]}/${lines[1]}/${lines[-1]}" \
		'TAP version 13/1..2/# Totals: pass:2 fail:0 xfail:0 xpass:0 skip:0 error:0'
	expect_contains "$output" '# Starting route.cpu3.230d0000-etf'
	grep 'csroute: starting route.cpu3.230d0000-etf' "$files/dmesg.txt"

	local seed
	seed=$(member "$files/chosen/results.json" route.cpu3.230d0000-etf seed)
	expect_equal "$(member "$files/again/results.json" route.cpu3.230d0000-etf seed)" "$seed"
	[[ $(member "$files/chosen/results.json" route.cpu2.230d0000-etf seed) != "$seed" ]]
}

@test "runner: an earlier run is not overwritten, and an unknown device is refused" {
	recall runner/overwrite
	expect_equal "$status/$output" 2/
	expect_contains "$stderr" "holds an earlier run"
	recall runner/no-device
	expect_equal "$status" 2
	expect_contains "$stderr" "'tmc_etr9': no such device"
}

@test "runner: --dry-run with --exclude" {
	recall runner/dry
	expect_equal "${lines[*]}" "route.cpu2.230d0000-etf route.cpu3.230d0000-etf"
}

@test "runner: a user without the right is told which, and one with it passes" {
	recall runner/denied
	expect_equal "$status" 1
	expect_equal "$(member "$files/denied/results.json" route.cpu0.220d0000-etf verdict)" error
	expect_contains "$output" "CAP_PERFMON, or lower kernel.perf_event_paranoid from 3 to 2"
	recall runner/user
	expect_equal "$status" 0
	expect_equal "$(jq -c '[.results[] | .reason // .verdict]' "$files/user/results.json")" \
		'["pass","no right to trace a whole CPU","needs root"]'
	expect_equal "$(member "$files/user/results.json" route.cpu0.220d0000-etf 'unchecked[]')" kernel-log
}

@test "runner: an offline CPU skips, fails --strict unless declared, and cannot be bisected" {
	recall runner/offline
	expect_equal "$status" 0
	expect_contains "$output" "ok 4 route.cpu3.230d0000-etf # SKIP the CPU is offline"
	recall runner/strict
	expect_equal "$status/$(jq -c .suspects "$files/strict/results.json")" '1/[]'
	recall runner/declared
	expect_equal "$status" 0
	recall runner/bisect
	expect_equal "$status" 125
}

@test "runner: a sink that sysfs mode holds is busy, and no suspect" {
	recall runner/busy
	expect_equal "$(jq -c '[.results[].verdict, .suspects]' "$files/busy/results.json")" '["error","error","pass","pass",[]]'
	expect_contains "$output" "enable_source of etm1"
}

@test "runner: two runs at once both pass" {
	recall runner/second
	expect_all_pass "$files/first/results.json" route 4
	expect_all_pass "$files/second/results.json" system-wide 4
}

@test "runner: SIGTERM and SIGINT restore sysfs and the CPU, and keep the results so far" {
	for signal in term:143 int:130; do
		recall "runner/${signal%:*}"
		expect_equal "$status" "${signal#*:}"
		diff "$files/before.txt" "$files/${signal%:*}.txt"
		expect_equal "$(jq -c '[.complete, .results[].name]' "$files/${signal%:*}/results.json")" '[false,"topology"]'
	done
}

@test "runner: a crash and a time-out each cost one result, and restore sysfs" {
	recall runner
	for ending in crash:error timeout:timeout; do
		diff "$files/before.txt" "$files/${ending%:*}.txt"
		expect_equal "$(jq -r '.results[0].verdict' "$files/${ending%:*}/results.json")" "${ending#*:}"
	done
}

@test "runner: after SIGKILL doctor points to what was left, and the next run restores it" {
	recall runner/doctor
	expect_contains "$(jq -r '.findings[].code' <<<"$output")" left-enabled
	expect_contains "$output" /run/csroute/undo
	recall runner/after
	expect_equal "$status" 0
	diff "$files/before.txt" "$files/after.txt"
}
