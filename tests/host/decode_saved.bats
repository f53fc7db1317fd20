#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# csroute decode on captures as people save them: through pipes, compressed, dumped from a sink or a port.
# shellcheck disable=SC2016,SC2154 # Perl has variables too, and run sets stderr
load ../common
load ../captures/captures
load ../results/runs

SAVED=$ROOT/fixtures/captures
DUMP=$SAVED/sink-dump/etr.bin
REGISTERS=$SAVED/sink-dump/registers.txt
TINY=$SAVED/sink-dump/root/out/tiny

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# decode ARGUMENT...: sets `seen` to the status, and the ID, instructions and branch samples of each trace unit.
decode() {
	run --separate-stderr "$CSROUTE" decode --format json "$@"
	seen="$status $(jq -r '[.streams[]? | "\(.trace_id):\(.instructions):\(.branch_samples)"] | join(" ")' <<<"$output")"
}

# The workload's samples from a bare dump.
raw_samples() {
	"$CSROUTE" decode --raw --image "$ROOT/build/workload" --format samples -F ip,addr "$@" 2>stderr
}

# bytes FILTER <FILE: runs Perl on all of it.
bytes() {
	perl -0777 -pe "BEGIN { srand 1; binmode STDIN; binmode STDOUT } $1"
}

@test "saved: an older perf on a newer kernel, pipe mode and -z give perf's figures" {
	decode "$SAVED/perf61-per-thread" --symfs "$SAVED/perf61-per-thread/root"
	expect_equal "$seen" "0 20:5046:1510"
	local pipe=$SAVED/pipe-mode/perf.data programs=$SAVED/pipe-mode/root
	decode "$pipe" --symfs "$programs"
	expect_equal "$seen" "0 20:5046:1509"
	decode - --symfs "$programs" < <(cat "$pipe")
	expect_equal "$seen" "0 20:5046:1509"
	decode <(cat "$pipe") --symfs "$programs"
	expect_equal "$seen" "0 20:5046:1509"
	decode "$SAVED/perf-record-z"
	expect_equal "$status $(jq .records <<<"$output")$stderr" "0 978"
	run -0 "$CSROUTE" decode "$SAVED/perf-record-z" --format samples -F comm,ip,dso
	expect_contains "${lines[5]}" "(/out/tiny)"
}

@test "saved: a pipe that is cut, a damaged zstd stream and endless rubbish are named" {
	decode - --symfs "$SAVED/pipe-mode/root" < <(head -c -300 "$SAVED/pipe-mode/perf.data")
	expect_equal "$status" 1
	expect_contains "$stderr" "the file is cut off inside the record at offset"
	bytes 's/\x28\xb5\x2f\xfd/oops/' <"$SAVED/perf-record-z/perf.data" >damaged.data
	decode damaged.data
	expect_equal "$status" 1
	expect_contains "$stderr" "from perf record -z is damaged (Unknown frame descriptor)"
	run -2 "$CSROUTE" decode - < <(yes)
	expect_contains "$output" "-: neither a perf.data file"
	TMPDIR=absent run -2 "$CSROUTE" decode - <"$SAVED/pipe-mode/perf.data"
	expect_contains "$output" "cannot make a temporary file in absent"
}

@test "saved: a snapshot from a trace port is read, and a commit that overran is named" {
	decode "$SAVED/tpiu-frame-sync"
	expect_equal "${seen%:*}$stderr" "0 16:19276"
	expect_equal "$(jq -r '.branch_profile[0].symbol' <<<"$output")" walk0
	decode "$SAVED/commit-overrun"
	expect_contains "$status $stderr" "error: trace ID 0x10, offset 0x1a: a commit of 9 elements overran the 1 that were open"
}

@test "saved: a sink's dump gives the same with its registers in any form, or with none" {
	mkdir -p sys/bus/coresight/devices/{etm2/{trcidr,mgmt},funnel0/mgmt}
	local device=sys/bus/coresight/devices/etm2
	while IFS=: read -r name value; do
		echo "$value" >"$device/$([[ $name == trcidr* ]] && echo trcidr || echo mgmt)/$name"
	done <"$REGISTERS"
	echo 2 >$device/cpu
	grep -r . sys >grep.txt
	head $device/*/* >head.txt
	{ printf '\xef\xbb\xbf[regs]\r\n\r\n' && sed 's/\(.*\):0x\(.*\)/ \U\1 = \2 ; noted\r/' "$REGISTERS"; } >typed.txt
	grep trcidr "$REGISTERS" >only-ids.txt
	for source in --registers={"$REGISTERS",grep.txt,head.txt,typed.txt,only-ids.txt} --sysfs={sys,"${device%/*}","$device"}; do
		decode --raw "$DUMP" --image "$TINY" "$source"
		expect_equal "$source $seen $(jq -c '[.problems[].code]' <<<"$output")" "$source 0 20:5046:1510 [\"missing-image\"]"
	done
	expect_equal "$(jq '.streams[0].cpu' <<<"$output")" 2
	decode --raw - --image "$TINY" <"$DUMP"
	expect_equal "$seen" "0 20:5046:1510"
	expect_contains "$stderr" "trace ID 0x14: with no registers given, this is taken for a common ETMv4"
	decode --raw "$DUMP" --image "$TINY" --registers <(sed 's/0x14$/0x10/' "$REGISTERS")
	expect_contains "$seen $stderr" "0 20:5046:1510 csroute: $DUMP: warning: trace ID 0x14: no trace unit in the registers has this ID"
}

@test "saved: a dump takes plain code at an address, and with no code shows its packets" {
	tail -c +65 "$TINY" >plain.bin
	for image in plain.bin@0x400040 plain.bin@400040 "$TINY@0x400000"; do
		decode --raw "$DUMP" --image "$image"
		expect_equal "$seen" "0 20:5046:1510"
	done
	decode --raw "$DUMP"
	echo "$output" >dump.json
	conforms decode dump.json
	expect_equal "$status $(jq -c '.streams[0] | [.packet_kinds.exception, .lowest_unreadable]' dump.json)" '0 [4,"0x400144"]'
	run -0 "$CSROUTE" decode --raw "$DUMP"
	expect_contains "$output" "519  atom"
}

@test "saved: frames are found after any start, between a port's packets, and where there are none" {
	make_capture bare=1 other_id=9 >dump.bin
	make_capture bursts=1 expect=1 >expected
	for shift in {0..15}; do
		{ tail -c "$shift" dump.bin && cat dump.bin; } | raw_samples - | cmp - expected
	done
	expect_contains "$(<stderr)" "offset 0xf: the buffer begins inside a frame"
	for odds in 2 9 60; do
		bytes 's/(.{16})/(int rand '$odds' ? "" : "\xff\xff\xff\x7f" x (1 + rand 5)) . $1 =~ s#(..)#int rand '$odds' ? $1 : "\xff\x7f$1"#gsre/gse' \
			<dump.bin >port.bin
		{ printf abc && cat port.bin; } | raw_samples - | cmp - expected
	done
	make_capture bare=1 raw=1 | raw_samples - | cmp - expected
	expect_contains "$(<stderr)" "the dump has no frames"
}

@test "saved: an offset in a port's capture is one in the file" {
	make_capture bare=1 | bytes 's/(.{16})/\xff\xff\xff\x7f$1/gs' >port.bin
	local last
	last=$("$CSROUTE" decode --raw port.bin --format packets 2>/dev/null | sed -n '$s/Idx:\([0-9]*\).*/\1/p')
	((last > $(stat -c %s port.bin) - 60))
}

@test "saved: a tail of zeros, of a pattern or of noise is one warning" {
	make_snapshot folder
	make_capture bursts=1 expect=1 >expected
	cp folder/trace.bin whole.bin
	for row in 'zeros:"\0" x 65536' 'one pattern:"\xef\xbe\xad\xde" x 16384' 'noise:pack "C*", map { rand 256 } 1..65536' \
		'noise:pack("C*", map { rand 256 } 1..65522) . "\xff\xff\xff\x7fodd a port"'; do
		bytes "\$_ .= ${row#*:}" <whole.bin >folder/trace.bin
		"$CSROUTE" decode folder --format samples -F ip,addr 2>stderr | cmp - expected
		expect_equal "$(wc -l <stderr)" 1
		expect_contains "$(<stderr)" "the last 65536 bytes are ${row%%:*}"
	done
}

@test "saved: a snapshot's trace goes to the source that [source_buffers] lists, or is refused" {
	make_snapshot folder
	printf '\0\0\0\0\0\200\10\1\20\0\0\41\204\204\204' >folder/trace.bin
	printf '\376\347\376\347' >folder/code.bin
	sed -i 's/^address=.*/address=0x1000/; /^offset/d' folder/core.ini
	sed -i 's/=coresight/=source_data/' folder/trace.ini
	for unit in etm0:PTM1.1:0x411cf312 idle:ETM3.5:0x410cf250; do
		IFS=: read -r name type id <<<"$unit"
		printf '%s\n' '[device]' "name=$name" class=trace_source "type=$type" '[regs]' ETMCR=0 ETMTRACEIDR=0x10 \
			"ETMIDR=$id" ETMCCER=0 >"folder/${name%0}.ini"
	done
	sed -i 's/^device1=.*/device1=idle.ini\ndevice2=etm.ini/' folder/snapshot.ini
	decode folder
	expect_equal "$(jq -c '[.streams[] | .protocol, .instructions]' <<<"$output")" '["PTM",3]'
	sed -i '/source_buffers/d; /^etm0=/d' folder/trace.ini
	run -2 "$CSROUTE" decode folder
	expect_contains "$output" "the trace in 'etf' could be from idle or from etm0"
	sed -i /idle/d folder/snapshot.ini
	decode folder
	expect_equal "$(jq -c '[.streams[] | .protocol, .instructions]' <<<"$output")" '["PTM",3]'
}

@test "saved: mistakes about a dump are refused in one line" {
	sed /trcidr2/d "$REGISTERS" >partial.txt
	sed s/0x4100f420/unknown/ "$REGISTERS" >word.txt
	while IFS='|' read -r words message; do
		# shellcheck disable=SC2086 # a list of words
		run -2 "$CSROUTE" decode $words
		expect_contains "$output" "$message"
		expect_equal "${#lines[@]}" 1
	done <<-END
		$DUMP|for a bare dump of a sink or of an SPE buffer, give --raw
		$DUMP --image $TINY|give --raw too
		--raw $SAVED/pipe-mode/perf.data|leave out --raw
		--raw $DUMP --registers partial.txt|partial.txt: has no trcidr2
		--raw $DUMP --registers word.txt|word.txt: line 2: trcidr1 is 'unknown'
		--raw $DUMP --registers $DUMP|holds a NUL byte
		--raw $DUMP --sysfs .|has no trace unit's registers
		--raw $DUMP --image word.txt|not an ELF file, so give its address
		--raw $DUMP --image word.txt@start|'start' is not an address
		--raw $DUMP --image $CSROUTE|not a linked Arm program
		--raw $DUMP --image absent|--image absent: No such file
	END
}
