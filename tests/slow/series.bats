#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# --check-drivers --tree, from an installed copy, on a git tree of Linux.
# shellcheck disable=SC2154

load ../common
load ../kernel_tree

DRIVERS=drivers/hwtracing/coresight

setup_file() {
	(cd "$ROOT" && packaging/install "$BATS_FILE_TMPDIR/prefix" yes)
	export TREE INSTALLED=$BATS_FILE_TMPDIR/prefix/bin/csroute-vboard
	TREE=$(kernel_tree)
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# words_for SUBJECT: what the block for a reply says under that commit.
words_for() {
	sed -n "/^  [0-9a-f]* (\"$1\")\$/,/^ \{0,2\}[^ ]/ s/^    //p" out/summary.txt
}

@test "tree: a fix, a clean-up, a bug and code that nothing reaches each get their own words" {
	local tip before
	tip=$(commit_edit "$TREE" base fix $DRIVERS/coresight-etb10.c 's/mask = ~(ETB_FRAME_SIZE_WORDS - 1)/mask = ~(4 * ETB_FRAME_SIZE_WORDS - 1)/')
	tip=$(commit_edit "$TREE" "$tip" clean-up $DRIVERS/coresight-funnel.c 's/\bfunctl\b/control/g')
	tip=$(commit_edit "$TREE" "$tip" bug $DRIVERS/coresight-tmc-etf.c \
		'/^static unsigned long tmc_update_etf_buffer/,/^}/ s/to_read = CIRC_CNT(write_ptr, read_ptr, drvdata->size);/& to_read \/= 2;/')
	tip=$(commit_edit "$TREE" "$tip" unreached $DRIVERS/coresight-tmc-core.c \
		'/^static void tmc_shutdown/,/^}/ s/^\t\ttmc_etr_disable_hw(drvdata);/\t\ttmc_flush_and_stop(drvdata), tmc_etr_disable_hw(drvdata);/')
	before=$(git -C "$TREE" status --porcelain --ignored && git -C "$TREE" count-objects)

	run -1 "$INSTALLED" --check-drivers --tree "$TREE" --range "base..$tip" -o out
	expect_equal "$(words_for fix)" $'fixes the known bug etb10-splits-frame\n1 of 1 changed line of code ran'
	[[ $(words_for clean-up) =~ ^([0-9]+)\ of\ ([0-9]+)\ changed\ lines\ of\ code\ ran$ ]]
	expect_equal "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"
	expect_equal "$(words_for bug)" $'is the first to fail\n1 of 1 changed line of code ran'
	expect_equal "$(words_for unreached)" "no test reached the 1 changed line of code"
	expect_contains "$output" $'Changed lines that no test reached:\n'"  $DRIVERS/coresight-tmc-core.c:"
	expect_equal "$(jq -c '[.verdict, .fixed_bugs, .returned_bugs, [.changed_lines[] | select(.ran | not).file]]' out/summary.json)" \
		'["fail",["etb10-splits-frame"],[],["'$DRIVERS'/coresight-tmc-core.c"]]'
	expect_equal "$(jq .totals.failed out/commits/base/summary.json)" 0
	expect_equal "$(git -C "$TREE" status --porcelain --ignored && git -C "$TREE" count-objects)" "$before"
}

@test "tree: the default kernel notices a lock that is not taken" {
	local tip
	tip=$(commit_edit "$TREE" base unlocked $DRIVERS/coresight-etm4x-sysfs.c '/^static ssize_t mode_store/,/^}/ { /raw_spin_lock(/d }')
	run -1 "$INSTALLED" --check-drivers --tree "$TREE" --range "base..$tip" --board check-v1 tracer-files --stop-on-failure -o out
	expect_contains "$output" "test tracer-files.cpu0, "
	expect_contains "$(<out/check-v1.log)" "bad unlock balance"
}
