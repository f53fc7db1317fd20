#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What the commands do to a file that the user names as their output. tests/unit/named_output.c has the rest.
load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	cp "$ROOT/build/host/vboard/boards/juno.dtb" own.dtb
}

@test "--save-tree writes through a symlink and into a FIFO" {
	ln -s real.dtb link.dtb
	"$VBOARD" --save-tree link.dtb
	[[ -L link.dtb && -s real.dtb ]]
	mkfifo fifo
	timeout 10 cat fifo >piped.dtb 3>&- &
	"$VBOARD" --save-tree fifo
	wait $!
	[[ -p fifo ]]
	expect_equal "$(fdtget piped.dtb / model)" "$(fdtget real.dtb / model)"
}

@test "--save-tree leaves a device node in its place" {
	{ mknod null c 1 3 && : >null; } 2>/dev/null || skip "cannot make a device node here"
	"$VBOARD" --save-tree null
	[[ -c null ]]
}

@test "--save-tree refuses a read-only file, and its own input under any name" {
	echo precious >kept && chmod 444 kept
	run -2 "$VBOARD" --save-tree kept
	expect_contains "$output" "kept: is read-only"
	expect_equal "$(<kept)" precious
	ln own.dtb hard && ln -s own.dtb soft
	for name in own.dtb hard soft; do
		run -2 "$VBOARD" --board own.dtb --save-tree "$name"
		expect_contains "$output" "$name: is also the input own.dtb"
	done
	cmp own.dtb "$ROOT/build/host/vboard/boards/juno.dtb"
}

@test "record and discover refuse a bad output before they touch the machine" {
	: >kept && chmod 444 kept
	run -2 "$CSROUTE" discover --write-dtb kept
	expect_contains "$output" "kept: is read-only"
	run -2 "$CSROUTE" record -o kept -- true
	expect_contains "$output" "kept: is read-only"
	run -2 "$CSROUTE" record -o own.dtb -- cat ./own.dtb
	expect_contains "$output" "own.dtb: is also the input ./own.dtb"
	run -2 "$CSROUTE" record -o own.dtb -- true
	expect_contains "$output" "own.dtb: exists; name another file with -o"
}

@test "extract rebuilds evidence for its owner alone, whatever the umask" {
	umask 0
	"$CSROUTE" extract "$ROOT/fixtures/saved-runs/console-1.log" -o out
	expect_equal "$(cd out/route.* && stat -c '%n:%a' -- * | xargs)" \
		"evidence.json:600 perf.data:600 repeat.txt:600 workload:700"
}
