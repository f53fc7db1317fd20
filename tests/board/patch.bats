#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# --check-drivers --patch, on a short piece of the check.
# shellcheck disable=SC2154

load ../common
load ../board
load ../kernel_tree
load ../results/runs

DRIVERS=drivers/hwtracing/coresight

# add SUBJECT FILE SED-SCRIPT
add() {
	sed -i "$3" "$2" && git add . && git commit --quiet -m "$1"
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir -p linux/{drivers/hwtracing,Documentation,kernel} && cd linux || return
	cp -r "$("$ROOT/fixtures/vboard/fetch" source-lts)/$DRIVERS" drivers/hwtracing
	echo text | tee Documentation/page kernel/core.c >/dev/null
	git init --quiet && git add . && git commit --quiet -m base && git tag base
	echo more >>Documentation/page
	add fix $DRIVERS/coresight-etb10.c 's/mask = ~(ETB_FRAME_SIZE_WORDS - 1)/mask = ~(4 * ETB_FRAME_SIZE_WORDS - 1)/'
	add unreached $DRIVERS/coresight-etb10.c '/^static unsigned long etb_update/,$ s/(unsigned long)write_ptr);/&\n\t\tto_read = readl(drvdata->base);/'
	git format-patch --quiet --cover-letter --interdiff=HEAD~ --stdout base | sed 's/$/\r/' >../series.mbx
	add outside kernel/core.c 's/text/code/'
	git diff HEAD~ >../outside.diff
	git diff -R base HEAD~ >../reversed.diff
	cd ..
	boot series --check-drivers --patch series.mbx small-aux --board check-sinks --sink 20010000-etb
}

@test "patch: a mailbox with CRLF and a cover letter is checked against its base, patch by patch" {
	recall series
	expect_equal "$status" 0
	expect_contains "$output" '  patch 1 ("fix")
    fixes the known bug etb10-splits-frame
    1 of 1 changed line of code ran
  patch 2 ("unreached")
    no test reached the 1 changed line of code'
	expect_equal "$(jq -c '[.verdict, .fixed_bugs, [.changed_lines[] | [.file, .ran]]]' "$files/summary.json")" \
		'["pass",["etb10-splits-frame"],[["'$DRIVERS'/coresight-etb10.c",false],["'$DRIVERS'/coresight-etb10.c",true]]]'
	conforms summary "$files/summary.json"
	expect_equal "$(jq '.changed_lines[0].line' "$files/summary.json")" \
		"$(grep -n 'to_read = readl' "$BATS_FILE_TMPDIR/linux/$DRIVERS/coresight-etb10.c" | cut -d : -f 1)"
}

@test "patch: one that cannot be checked is bad usage, and says why" {
	cd "$BATS_FILE_TMPDIR"
	run -2 "$VBOARD" --check-drivers --patch outside.diff -o refused
	expect_contains "$output" "outside.diff changes kernel/core.c, but --patch builds only the trace drivers; use --tree"
	run -2 "$VBOARD" --check-drivers --patch reversed.diff -o refused
	expect_contains "$output" "reversed.diff does not apply to Linux 6.12"
	run -2 "$VBOARD" --check-drivers --patch linux/Documentation/page -o refused
	expect_contains "$output" "there is no diff in it"
}
