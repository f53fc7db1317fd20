#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# An outside judge of the model: stock perf follows a dynamically linked program, under ASLR, to its end.
# shellcheck disable=SC2016,SC2154

load ../common
load ../board

# perf itself leaves a gap when a context switch ends a fragment just as its queue fills: perf-full-queue.
# shellcheck disable=SC2034
BATS_TEST_RETRIES=1

# follows_to_exit BOARD/CPU:SINK. A sample reads "FROM SYMBOL (FILE) => TO SYMBOL (FILE)".
follows_to_exit() {
	recall "$1" && expect_equal "$status $(<"$files/aslr")" "0 2" || return
	output=$(tail -3 <<<"$output")
	expect_equal "$(grep -ciE 'error|fail|lost' <<<"$stderr")" 0 || return
	expect_equal "$(awk '
		function page(address) { return ("0x" substr(address, 1, length(address) - 3)) + 0 }
		function refuse(why) { if (!problem) problem = why " at sample " NR ": " $0 }
		NF != 7 || $4 != "=>" { refuse("not a branch") }
		NR == 1 && $7 !~ /ld-linux/ { refuse("no start in the loader") }
		($1 != "0" && $3 ~ /unknown/) || ($5 != "0" && $7 ~ /unknown/) { refuse("outside every file") }
		NR > 1 && $1 != "0" && ($1 "" < target "" || page($1) > page(target) + 1) { refuse("a gap") }
		{ target = $5; last = $0 }
		END { print problem ? problem : NR < 5000 ? NR " samples" : last !~ / _exit / ? "ends at " last : "whole" }
	' "$BATS_FILE_TMPDIR/$1.stdout")" whole
}

@test "stock perf: follows a program through an ETF and an ETR, and not through a dead link" {
	shared_boot juno-perf
	follows_to_exit juno-perf/1:tmc_etf0
	follows_to_exit juno-perf/2:tmc_etr0
	run -1 follows_to_exit juno-perf/5:tmc_etr0
	expect_contains "$output" "0 samples"
}

@test "stock perf: follows a program through a TRBE" {
	shared_boot n2-new
	follows_to_exit n2-new/1:trbe1
}

@test "stock perf: follows a program through both kinds of ETB, a scatter-gather table and a CATU" {
	local routes="0:etb0 1:tmc_etb0 0:tmc_etr0 1:tmc_etr1"
	boot_script "assorted$BATS_TEST_TRY_NUMBER" --board assorted --kernel new --perf --copy "$ROOT/tests/board/shared/perf.sh" \
		<<<". ./perf.sh; follow $routes"
	for route in $routes; do
		follows_to_exit "assorted$BATS_TEST_TRY_NUMBER/$route"
	done
}
