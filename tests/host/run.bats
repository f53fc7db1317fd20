#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# run, list and record, as far as a machine without trace hardware shows them.
load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

need_no_trace_hardware() {
	[[ $(echo /sys/bus/event_source/devices/*) != *@(cs_etm|arm_spe|hisi_ptt)* ]] || skip "this machine can trace"
}

@test "run: without CoreSight it skips and says why, unless it is strict" {
	need_no_trace_hardware
	run -4 "$CSROUTE" run -o plain
	expect_contains "$output" "ok 1 topology # SKIP no trace PMU"
	expect_contains "$output" "modprobe coresight"
	expect_equal "$(jq -c '[.complete, .system.virtual]' plain/results.json)" '[true,false]'
	run -1 "$CSROUTE" run --strict -o strict
	run -125 "$CSROUTE" run --bisect -o bisect
	run -4 "$CSROUTE" record -- true
	expect_contains "$output" "no CoreSight PMU"
}

@test "run: bad usage is one line on stderr, and leaves no folder" {
	mkdir here && cd here
	while IFS='|' read -r words message; do
		# shellcheck disable=SC2086 # a list of words
		run -2 --separate-stderr "$CSROUTE" run $words
		expect_equal "$output" ""
		expect_equal "$(wc -l <<<"${stderr-}")" 1
		expect_contains "${stderr-}" "$message"
	done <<-END
		nonsense|no case is named 'nonsense'
		--cpu x|--cpu 'x' is not a list
		--cpu 4096|CPUs below 4096
		--seed 9007199254740992|not a number from 0 to 9007199254740991
		--repeat 0|not a number from 1
		--timeout -1|not a number from 1
		--expect missing|missing: No such file
		--baseline missing|missing
	END
	expect_equal "$(ls)" ""
}

@test "list: names every case in cases/, and the catalogue explains each" {
	run -0 "$CSROUTE" list
	expect_equal "$(awk 'NR > 1 { print $1 }' <<<"$output" | sort)" "$(basename -s .c "$ROOT"/cases/*/*.c | tr _ - | sort)"
	while read -r name _; do
		grep -qE "^\|[^|]*\`$name\`" "$ROOT"/docs/{cases,driver-cases,features,races}.md
	done < <(tail -n +2 <<<"$output")
}

@test "run and record refuse a kernel before 5.10 in one line" {
	cd "$BATS_TEST_TMPDIR"
	for command in run 'record true'; do
		# shellcheck disable=SC2086
		run -2 setarch --uname-2.6 "$CSROUTE" $command
		[[ $output == "csroute: recording needs Linux 5.10 or later, and this is 2.6."* ]]
		expect_equal "${#lines[@]}" 1
	done
	run -125 setarch --uname-2.6 "$CSROUTE" run --bisect
}
