#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# SPE and PTT decoding against perf 7.3, which comes with the virtual board's parts.
# shellcheck disable=SC2154 # recall sets files
load ../paths/captures
load ../board

@test "random records give perf's memory samples, for each family of cores and both header versions" {
	for midrs in $NEOVERSE_N2 $HIP12 "$NEOVERSE_N2 $AMPERE_ONE" "$HIP12 $NEOVERSE_N2"; do
		# shellcheck disable=SC2086 # one MIDR or two
		make_aux spe.data random 400000 $midrs
		expect_perfs_samples spe.data
	done
}

@test "random records give perf's packet listing" {
	make_aux spe.data random 400000 "$NEOVERSE_N2"
	perf report -D -i spe.data | sed -n '/ARM SPE data/,/^$/ { /^\. /p }' | squeeze >theirs.txt
	"$CSROUTE" decode spe.data --format packets | squeeze >ours.txt
	# For a reserved kind of operation, perf repeats the text of the packet before.
	expect_equal "$(paste ours.txt theirs.txt | awk -F '\t' '$1 != $2 && $1 !~ /OP-TYPE/' | head)" ""
	(($(wc -l <ours.txt) > 50000))
}

@test "perf c2c names the same top line" {
	make_aux spe.data program 200000 "$NEOVERSE_N2"
	expect_perfs_top_line spe.data
}

@test "perf opens our PTT files, and shows the same words" {
	for entry in "0x9420876a 0x40 0x51010040 0" "0xffffffff 0 0x60000001 0x01001e0f 4 0x02810040 0 0x4c033"; do
		# shellcheck disable=SC2086 # a list of words
		words $entry | make_aux ptt.data ptt
		expect_equal "$("$CSROUTE" decode ptt.data --format packets | grep -v '^#')" \
			"$(perf report -D -i ptt.data | sed -n '/HISI PTT data/,/^$/ { /^\. /p }')"
	done
}

@test "perf's own capture on the virtual N2 gives its samples and its top line" {
	shared_boot n2-new
	recall n2-new/spe
	expect_equal "$status" 0
	expect_perfs_samples "$files/spe.data"
	expect_perfs_top_line "$files/spe.data"
}
