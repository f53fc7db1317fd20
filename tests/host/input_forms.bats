#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Files in the forms that users have them in: each is read, or named with what to do about it.
load ../paths/common
load ../results/runs

OVERRUN=$ROOT/fixtures/captures/commit-overrun
SPE=$ROOT/fixtures/captures/bare-spe/bare-spe.data
LOG=$ROOT/fixtures/saved-runs/console-1.log
RUN=$ROOT/fixtures/saved-runs/format-1
JUNO=$ROOT/build/host/vboard/boards/juno.dtb

# refuses PART ARGUMENT...
refuses() {
	run -2 "$CSROUTE" "${@:2}"
	expect_contains "$output" "$1"
}

# with_last_line TEXT: the registers, with the line of TRCIDR8 replaced. Without that one, 10 instructions decode.
with_last_line() {
	{ grep -v TRCIDR8 "$OVERRUN/registers.txt" && printf '%b\n' "$1"; } >registers.txt
}

DECODE=(decode "$OVERRUN/trace.bin" --raw --image "$OVERRUN/code.bin@5a5a00000" --format json --registers)

instructions() {
	"$CSROUTE" "${DECODE[@]}" "$1" 2>/dev/null | jq '.streams[0].instructions'
}

@test "registers: a comment in any usual style changes nothing" {
	for line in TRCIDR8=0x10{,' // max 16','//max',' # 16',' ; 16',' /* 16 */',' -- 16',' (max = 16)',' [16]',' @ 16',','} \
		'/* two\nlines */ TRCIDR8 0x10' '"TRCIDR8","0x10"' 'TRCIDR3=0x1\rTRCIDR8=0x10'; do
		with_last_line "$line"
		expect_equal "$line $(instructions registers.txt)" "$line 5"
	done
	expect_equal "$(instructions "$OVERRUN/etm.ini")" 5
}

@test "registers: a line that is not understood is refused with its number" {
	for line in 'TRCIDR8=0x10 max speculation' 'TRCIRD8=0x10' 'IDR8=0x10' 'TRCIDR8' 'TRCIDR8;0x10' '0x10' \
		'TRCIDR 8 = 0x10' 'etm0/trcidr/trcidr8:0x10 max 16' 'TRCIDR8=0x100000010' '/* TRCIDR8=0x10'; do
		with_last_line "$line"
		refuses "registers.txt: line 6: " "${DECODE[@]}" registers.txt
	done
}

# fit IMAGE-NODES
fit() {
	echo "/dts-v1/; / { images { $1 }; };" | dtc -q -o board.itb
}

@test "a FIT image gives its one tree, and says what to do about several or none" {
	expect_equal "$(ask "$RECORDABLE" --dtb "$ROOT/fixtures/boards/juno-in-fit.itb")" 12
	"$VBOARD" --board "$ROOT/fixtures/boards/juno-in-fit.itb" --save-tree guest.dtb
	expect_equal "$(ask "$RECORDABLE" --dtb guest.dtb)" 12
	gzip <"$JUNO" >juno.gz
	truncate -s 17M Image
	local kernel='kernel { type = "kernel"; data = /incbin/("Image"); };'
	local tree='{ type = "flat_dt"; compression = "gzip"; data = /incbin/("juno.gz"); };'
	fit "$kernel fdt-1 $tree"
	expect_equal "$(ask "$RECORDABLE" --dtb board.itb)" 12
	: >Image
	fit "$kernel fdt-1 $tree fdt-2 $tree"
	expect_refusal "with 2 device trees; take one out with 'dumpimage -T flat_dt -p N -o board.dtb', where N = 1 is fdt-1, 2 is fdt-2" --dtb board.itb
	fit "$kernel"
	expect_refusal "a FIT image with no device tree in it" --dtb board.itb
	fit "fdt { type = \"flat_dt\"; data-offset = <0>; data-size = <$(stat -c %s "$JUNO")>; };"
	expect_refusal "missing or cut short" --dtb board.itb
	truncate -s %4 board.itb && cat "$JUNO" >>board.itb
	expect_equal "$(ask "$RECORDABLE" --dtb board.itb)" 12
}

@test "gzipped logs, results and trees read as the plain ones do" {
	gzip <"$LOG" >log.gz
	run -0 "$CSROUTE" extract - -o out <log.gz
	expect_equal "$output" "out: 3 results, 1 failed, 1 with evidence"
	expect_equal "$("$CSROUTE" report log.gz)" "$("$CSROUTE" report "$LOG")"
	gzip out/results.json
	for results in out out/results.json.gz; do
		expect_equal "$("$CSROUTE" report "$results")" "$("$CSROUTE" report "$LOG")"
	done
	run -1 "$CSROUTE" check out
	gzip <"$JUNO" >juno.dtb.gz
	expect_equal "$(ask "$RECORDABLE" --dtb juno.dtb.gz)" 12
	head -c 2000 log.gz >cut.gz
	refuses "cut.gz: this gzip file is cut short" report cut.gz
}

@test "a limit holds after decompression" {
	head -c 17M /dev/zero | gzip -1 >bomb.gz
	refuses "bomb.gz: larger than the limit of 16 MiB" paths --dtb bomb.gz
	refuses "bomb.gz: larger than the limit of 16 MiB" paths --acpi bomb.gz
	for _ in {1..16}; do cat bomb.gz; done >results.json.gz
	refuses "results.json.gz: larger than the limit of 256 MiB" report results.json.gz
}

@test "a bare SPE buffer gives its records" {
	run -0 "$CSROUTE" decode "$SPE" --raw --format samples -F ip,weight
	expect_equal "$(xargs <<<"$output")" "400100 10 400110 11 400120 12 400130 13"
	"$CSROUTE" decode "$SPE" --raw --format json >spe.json
	conforms decode spe.json
	expect_equal "$(jq -c '[.kind, .records]' spe.json)" '["spe",4]'
	refuses "or of an SPE buffer, give --raw" decode "$SPE"
	refuses "an SPE buffer, which no trace unit wrote" decode "$SPE" --raw --registers "$OVERRUN/registers.txt"
}

@test "a file of another kind is named, with what to do" {
	tar -czf run.tar.gz -C "$RUN" .
	gzip <"$OVERRUN/trace.bin" >trace.gz
	od -An -tx1 "$OVERRUN/trace.bin" >trace.txt
	echo '/dts-v1/; /plugin/; &etm0 { status = "okay"; };' | dtc -q -o board.dtbo
	"$CSROUTE" report "$RUN" --format junit >run.xml || true
	"$CSROUTE" report "$RUN" >run.tap || true
	local test=$RUN/route.cpu0.220d0000-etf
	refuses "a tar archive; unpack it first" report run.tar.gz
	refuses "a JUnit report; give the run's folder" history run.xml
	refuses "for a run without --embed, give its folder" report run.tap
	refuses "the facts of one test; give its folder to 'csroute check'" report "$test/evidence.json"
	refuses "a perf.data file; 'csroute decode' reads it" diff "$test/perf.data" "$RUN"
	refuses "'csroute extract' makes one from a log" check "$LOG"
	refuses "the log of a run; 'csroute extract'" decode "$LOG"
	refuses "a device tree; 'csroute paths --dtb' reads it" decode "$JUNO"
	refuses "a device tree; 'csroute paths --dtb' reads it" paths --acpi "$JUNO"
	refuses "part of an Arm snapshot; give its folder" decode "$OVERRUN/snapshot.ini"
	refuses "unpack it first with gunzip" decode --raw trace.gz
	refuses "is text, and no sink's bytes" decode --raw trace.txt
	refuses "an ELF program" decode --raw "$test/workload"
	refuses "a device tree overlay; apply it" doctor --dtb board.dtbo
	refuses "in place of /proc/device-tree give /sys/firmware/fdt" paths --dtb .
}

@test "no command lets a board's text be a signal to LAVA" {
	local signal='<LAVA_SIGNAL_TESTCASE TEST_CASE_ID=a RESULT=pass>'
	cp -r "$RUN" "run $signal" && chmod -R u+w .
	jq --arg signal "$signal" '.results[0] += {verdict: "fail", message: $signal, evidence: null}
		| .results[1].name = $signal | .system.model = $signal' "$RUN/results.json" >"run $signal/results.json"
	cp "$JUNO" board.dtb && fdtput -t s board.dtb / model "$signal"
	{
		for format in text json; do
			"$CSROUTE" history "$RUN" "run $signal" --format $format
			"$CSROUTE" diff "$RUN" "run $signal" --format $format
			"$CSROUTE" paths --dtb board.dtb --format $format
		done
		"$CSROUTE" check "run $signal"
		"$CSROUTE" extract "$LOG" -o "out $signal"
		"$CSROUTE" decode "run $signal/route.cpu0.220d0000-etf" --format json
	} >said 2>&1 || true
	expect_contains "$(<said)" '\x3cLAVA_SIGNAL'
	expect_contains "$(<said)" '\u003cLAVA_SIGNAL'
	run -1 grep '<LAVA' said
}
