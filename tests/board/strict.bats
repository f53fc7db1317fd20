#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Machines that are broken or half tested, and must not come out green.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board
load ../verdicts
load ../results/runs

setup_file() {
	boot_script juno --fault flush-timeout@20010000-etf <<-'END'
		# Stops the runner in its first test, and sets runner.
		stop_in_test() {
			out=$1 && shift
			csroute run "$@" -o $out >$out.stdout 2>$out.stderr &
			runner=$!
			until read -r worker _ </proc/$runner/task/$runner/children || [ -n "$worker" ]; do :; done
			kill -STOP $runner
		}
		go_on() { kill -CONT $runner; wait $runner; echo $? >$out.status; }
		flood() { awk -v lines=$1 'BEGIN { while (lines--) { printf "<7>%0800d\n", 0 >"/dev/kmsg"; fflush() } }'; }

		echo 'xfail route.cpu0 erratum' >expect.txt
		csroute run route --cpu 0 --sink 20010000-etf --repeat 1000 --expect expect.txt -o term >term.stdout 2>term.stderr &
		until [ -d term/route.cpu0.20010000-etf ]; do sleep 0.1; done
		kill -TERM $!
		wait $!
		echo $? >term.status

		echo on >/proc/sys/kernel/printk_devkmsg
		stop_in_test overrun route --cpu 0 --sink 20010000-etf --strict
		while [ "$(cut -d' ' -f3 /proc/$worker/stat)" != Z ]; do sleep 0.1; done
		flood 1500
		go_on
		flood -1 &
		step flood csroute run route --cpu 0 --sink 20010000-etf --strict -o flood
		kill $!
	END
	shared_boot split
	shared_boot n2
}

# parts RESULTS STATUS: the parts of the account with that status, on one line.
parts() {
	jq -r --arg status "$2" '[.account[] | select(.status == $status) | .name] | join(" ")' "$1"
}

@test "strict: a CPU outside the affinity mask is tested, and one outside the cpuset is named" {
	recall split/whole
	expect_equal "$status" 0
	local routes
	routes=$(parts "$files/whole/results.json" passed)
	expect_equal "$(wc -w <<<"$routes")" 4
	recall split/taskset
	expect_equal "$status/$(parts "$files/taskset/results.json" passed)" "0/$routes"
	recall split/cpuset
	expect_equal "$status/$(parts "$files/cpuset/results.json" untested)" "1/${routes#* }"
}

@test "strict: an offline CPU is named, by --cover and by a test that takes whichever CPUs it can have" {
	for run in one-offline shared; do
		recall split/$run
		expect_equal "$status/$(parts "$files/$run/results.json" untested)" 1/cpu3.230d0000-etf
		expect_contains "$output" "the CPU is offline"
	done
}

@test "strict: what the options leave out is listed, and does not fail" {
	recall split/narrowed
	expect_equal "$status/$(parts "$files/narrowed/results.json" passed)" 0/cpu0.220d0000-etf
	expect_contains "$(parts "$files/narrowed/results.json" left-out)" cpu3.230d0000-etf
	conforms results "$files"/{narrowed,one-offline,register}/results.json
}

@test "strict: a route to a TPIU is listed as one that csroute has no case for" {
	recall juno/flood
	expect_contains "$(parts "$files/flood/results.json" no-case)" cpu0.20030000-tpiu
	expect_contains "$output" tpiu
}

@test "strict: SIGTERM during a test that is declared to fail is not green" {
	recall juno/term
	expect_equal "$status" 143
	run -1 "$CSROUTE" report "$files/term"
}

@test "strict: a flood in the kernel's log does not hide a flush that times out" {
	recall juno/flood
	expect_equal "$status" 1
	expect_contains "$output" kernel-log
	recall juno/overrun
	expect_equal "$status/$(member "$files/overrun/results.json" route.cpu0.20010000-etf 'unchecked[]')" 1/kernel-log
	expect_contains "$output" "the kernel's log overran"
}

@test "strict: a core with SPE and no driver for it fails, unless that is declared" {
	recall n2/no-spe
	expect_equal "$status" 1
	expect_contains "$(parts "$files/no-spe/results.json" untested)" spe
	recall n2/declared
	expect_equal "$status" 0
	expect_contains "$(parts "$files/declared/results.json" declared)" spe
}

@test "a CPU that goes offline during a test is an error with no suspect, also if it comes back" {
	recall split/leaves
	expect_equal "$status $(jq -c '[.results[].verdict, .suspects]' "$files/leaves/results.json")" '1 ["error",[]]'
	expect_contains "$output" "CPU 1 went offline"
}

@test "a sink without a driver makes a bad kernel for the runs that select its routes, until it is declared" {
	recall split/lost
	expect_equal "$status/$(parts "$files/lost/results.json" untested)" "1/cpu3.230d0000-etf cpu3.sink 230d0000-etf"
	expect_contains "$output" "# Not tested: 1 part (a device on the route has no driver): route cpu3.230d0000-etf"
	expect_contains "$(<"$files/lost.expect")" "skip topology.230d0000-etf "
	for run in beside-lost drafted; do
		recall split/$run
		expect_equal "$run $status" "$run 0"
	done
	conforms results "$files"/{lost,drafted}/results.json
}

@test "a register that cannot be read is an error, and no zero" {
	recall split/register
	expect_equal "$status/$(names "$files/register/results.json" '.verdict != "error"')" 1/
	expect_contains "$output" trcidr8
}
