#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# No false alarm in 10,000 tests on contended boards. SOAK_PERCENT runs a share of them.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board
load ../verdicts

PERCENT=${SOAK_PERCENT:-100}

# contend BOARD KERNEL ROUTES REPEATS RUN-ARGUMENT...
contend() {
	local name=$1-$2-$5
	boot "$name" --board "$1" --kernel "$2" --perf --timeout 36000 --copy "$ROOT/tests/soak/contend" -- \
		./contend csroute run "${@:5}" --repeat $((($4 * PERCENT + 99) / 100)) -o /out
	recall "$name"
	expect_all_pass "$files/results.json" route "$3"
	expect_equal "$status" 0
	expect_equal "$(awk '$1 > 0 { print $2 }' "$files/contention.txt" | xargs)" "memory log sampler total"
	jq '[.results[] | select(.verdict != "skip") | .runs] | add' "$files/results.json" |
		tee -a "$BATS_FILE_TMPDIR/counts" | sed "s/.*/# $name: & tests/" >&3
}

# Every busy CPU of a guest wants a core of the host, so the boards with two give most tests in the time.
@test "contended: every case on shared sinks" { contend check-juno new 4 2 --all; }
@test "contended: every case on TRBE and SPE" { contend check-v1 lts 2 3 --all; }
@test "contended: each route of check-juno" { contend check-juno lts 4 1100 route; }
@test "contended: each route of check-n2" { contend check-n2 new 2 2200 route; }
@test "contended: each route of juno" { contend juno lts 12 50 route; }
@test "contended: each route of cramped" { contend cramped new 8 10 route; }
@test "contended: each route of n1sdp, on PREEMPT_RT" { contend n1sdp rt 8 50 route; }

@test "contended: that makes 10,000 tests, or the share that was asked for" {
	local total
	total=$(jq -s add "$BATS_FILE_TMPDIR/counts")
	echo "# $total contended tests" >&3
	((total >= 100 * PERCENT))
}
