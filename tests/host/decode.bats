#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# csroute decode on generated captures, whose samples the workload's predictor knows.
# shellcheck disable=SC2154 # run sets stderr
load ../common
load ../captures/captures

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir root
	cp "$ROOT/build/workload" root
}

decode() {
	run --separate-stderr "$CSROUTE" decode --symfs root "$@"
}

# figure JQ-FILTER: of the last run's JSON.
figure() {
	jq -c "$1" <<<"$output"
}

# refused PART: the last run exited 2 with one line.
refused() {
	expect_equal "$status:${#stderr_lines[@]}:$output" 2:1:
	expect_contains "$stderr" "$1"
}

# overwrite FILE OFFSET BYTES
overwrite() {
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

@test "decode: every layout of perf.data gives the predicted samples" {
	make_capture steps=1500 bursts=3 expect=1 >branches
	make_capture steps=1500 bursts=3 expect=1000 >instructions
	for layout in version=0 version=1 "version=2 hw_id=1" "ete=1 raw=1" "ete=1 raw=1 per_thread=1 cpus=3" \
		"per_thread=1 cpus=2 hw_id=0x6e" snapshot=1 "snapshot=1 raw=1" child=200 context_period=3; do
		echo "$layout"
		# shellcheck disable=SC2086 # a list of settings
		make_capture steps=1500 bursts=3 $layout >perf.data
		"$CSROUTE" decode perf.data --symfs root --format samples --fields ip,addr 2>&1 | cmp - branches
		"$CSROUTE" decode perf.data --symfs root --format samples -F ip --itrace i1000 -j 3 2>&1 | cmp - instructions
	done
}

@test "decode: the summary and the JSON count by trace unit, command, image and symbol" {
	make_capture cpus=2 bursts=4 child=200 hw_id=5 >perf.data
	instructions=$(($(make_capture bursts=4 expect=2 | wc -l) * 2))
	decode perf.data --format json --itrace bi10
	expect_equal "$status$stderr" 0
	expect_equal "$(figure '[.streams[] | [.trace_id, .cpu, .exceptions, .errors]]')" "[[5,0,2,0],[6,1,2,0]]"
	expect_equal "$(figure '[.streams[].instructions] | add | . - . % 2')" "$instructions"
	expect_equal "$(figure '.instruction_profile[0] | del(.samples)')" '{"command":"workload","image":"/workload","symbol":"walk0"}'
	expect_equal "$(figure '[.branch_profile[].samples] | add')" "$(figure '[.streams[].branch_samples] | add')"
	samples=$(figure '.branch_profile[0].samples')
	decode perf.data
	expect_contains "$output" " $samples  workload  workload   walk0"
}

@test "decode: samples have perf script's columns" {
	make_capture child=200 >perf.data
	decode perf.data --format samples
	expect_equal "${lines[1]}" "        workload     200 [000]   jmp                           5a5a0101c pause0+0x1c (/workload) =>        5a5a01340 walk0+0x300 (/workload)"
	decode perf.data --format samples --itrace=Zi2i --fields "IP, pid,tid ,addr"
	expect_equal "${lines[0]}" "    200/200                    0        5a5a01014"
}

@test "decode: names from a capture stay on their line and valid in JSON" {
	make_capture | LC_ALL=C sed 's/\(\x00\)workload/\1wo\n\xff"oad/' >perf.data
	decode perf.data --format samples -F comm,ip
	expect_contains "${lines[0]}" 'wo\x0a�"oad'
	decode perf.data --format json
	expect_equal "$(figure '.branch_profile[0].command')" '"wo\n�\"oad"'
}

@test "decode: packets need no program" {
	make_capture raw=1 >perf.data
	rm root/workload
	decode perf.data --format packets
	expect_equal "$status$stderr" 0
	offset=${lines[1]#Idx:}
	expect_contains "${lines[1]}" "ID:10;	I_TRACE_INFO"
	expect_equal "$(od -An -tx1 -j $((${offset%%;*} - 1)) -N2 perf.data)" " 80 01"
}

@test "decode: a missing, foreign or different program is named, with trace ID and offset" {
	make_capture >perf.data
	rm root/workload
	decode perf.data --format json
	expect_equal "$status" 1
	expect_contains "$stderr" "trace ID 0x10, offset 0x"
	expect_contains "$stderr" "/workload, which is missing: root/workload: No such file"
	expect_equal "$(figure '[.problems[].code, .streams[0].unreadable > 0]')" '["missing-image","nothing-decoded",true]'

	cp "$ROOT/build/workload" root
	overwrite root/workload 18 '\x3e'
	decode perf.data
	expect_contains "$stderr" "root/workload is not an Arm program"

	cp "$ROOT/build/workload" root
	make_capture build_id=0x78563412 >identified.data
	decode identified.data
	expect_equal "$status" 1
	expect_contains "$stderr" "has the build ID none, but the traced file had 12345678"

	overwrite root/workload $((0x1344)) '\x10\x00\x00\x14' # the first decision becomes a plain branch
	decode perf.data
	expect_equal "$status" 1
	expect_contains "$stderr" "does not fit"
}

@test "decode: programs are found in an evidence folder, the build ID cache and a relocated vmlinux" {
	make_capture expect=1 >expected
	make_capture >root/perf.data
	"$CSROUTE" decode root --format samples -F ip,addr | cmp - expected

	make_capture build_id=0x78563412 >perf.data
	mkdir -p .debug/.build-id/12/345678
	cp root/workload .debug/.build-id/12/345678/elf
	HOME=$PWD run "$CSROUTE" decode perf.data
	expect_contains "$output" "12/345678/elf has the build ID none"

	make_capture kernel=0x5a5a00100 >perf.data
	decode perf.data
	expect_contains "$stderr" "give --vmlinux"
	decode perf.data --vmlinux root/workload
	expect_contains "$status$output" "[kernel.kallsyms]  walk0"
	make_capture kernel=0x5a5a02100 >perf.data
	decode perf.data --vmlinux root/workload
	expect_equal "$status" 1
}

@test "decode: lost trace and foreign trace IDs are warnings" {
	make_capture aux_flags=1 other_id=0x33 >perf.data
	decode perf.data --format json
	expect_equal "$status" 0
	expect_equal "$(figure '[.problems[] | [.severity, .code, .trace_id, .count]]')" \
		'[["warning","lost-trace",16,2],["warning","unknown-trace-id",51,1]]'
}

@test "decode: a bad packet is an error at its offset, and decoding goes on" {
	make_capture raw=1 bursts=1 steps=1000 >perf.data
	offset=$("$CSROUTE" decode perf.data --format packets | sed -n '100s/Idx:\([0-9]*\).*/\1/p')
	overwrite perf.data "$offset" '\x08'
	decode perf.data --format samples -F ip,addr
	expect_equal "$status" 1
	expect_contains "$stderr" "error: trace ID 0x10, offset $(printf %#x "$offset"): a bad packet with the header 0x08"
	expect_equal "$(tail -5000 <<<"$output")" "$(make_capture bursts=1 steps=1000 expect=1 | tail -5000)"
}

@test "decode: a file cut anywhere gives the samples so far, and says that it is cut" {
	make_capture steps=20 >whole.data
	make_capture steps=20 expect=1 >expected
	size=$(stat -c %s whole.data)
	for length in 7 60 200 300 $(seq 500 97 $((size - 60))); do
		head -c "$length" whole.data >perf.data
		decode perf.data --format samples -F ip,addr
		[[ $status == [12] && $stderr == *"perf.data: "*@(cut off|neither)* ]]
		expect_equal "$output" "$(head -n "${#lines[@]}" expected)"
	done
	((${#lines[@]} > $(wc -l <expected) * 3 / 4))
}

@test "decode: a killed recorder, a corrupt record and absurd sizes are named" {
	make_capture >whole.data
	damage() {
		cp whole.data perf.data
		overwrite perf.data "$1" "$2"
		decode perf.data --format json
	}
	damage 48 '\0\0\0\0'
	expect_contains "$status$stderr" "the recorder was killed"
	expect_equal "$(figure '.streams[0].exceptions')" 2

	second=$(($("$CSROUTE" decode whole.data --format packets | sed -n 's/Idx:\([0-9]*\).*I_ASYNC.*/\1/p' | tail -1) - 48))
	damage $((second + 6)) '\0\0'
	expect_contains "$stderr" "the record at offset $(printf %#x "$second") is damaged"
	expect_contains "$stderr" "AUX records announce"
	expect_equal "$status $(figure '.streams[0].exceptions')" "1 1"
	first=$(($("$CSROUTE" decode whole.data --format packets | sed -n '1s/Idx:\([0-9]*\).*/\1/p') - 48))
	damage $((first - 64)) '\0\0\0\0\0\0\0\0'
	expect_contains "$stderr" "the next that can be read is 64 bytes on"
	expect_contains "$stderr" "no AUX record describes"
	expect_equal "$status $(figure '.streams[0].exceptions')" "1 2"
	damage $((second + 8)) '\xff\xff\xff\xff\xff\xff\xff\xff'
	expect_equal "$status $(figure '.streams[0].exceptions')" "1 2"

	damage 32 '\xff\xff\xff\xff\xff\xff\xff\x7f'
	refused "list of events is damaged"
	damage 280 '\xff\xff\xff\x7f'
	refused "the limit is 4096"
	damage 272 '\x09'
	refused "version 9"
	damage 264 '\x01'
	refused "is not CoreSight, SPE or PTT"
}

@test "decode: what cannot be read is refused in one line" {
	decode absent
	refused "absent: No such file"
	decode root
	refused "no snapshot.ini and no perf.data"
	: >empty
	decode empty
	refused "empty: the file is empty"
	mkfifo fifo
	decode fifo
	refused "not a regular file"
	make_capture | gzip >packed
	decode packed
	refused "unpack it first"
	printf 'PERFILE2\x10\0\0\0\0\0\0\0' >"my pipe"
	decode "my pipe"
	refused "my pipe: holds no hardware trace"
	make_capture >perf.data
	for bad in --itrace=c --itrace=i99999999999999999999 --itrace= --fields=time --fields=sym --jobs=0 --format=xml --symfs=absent; do
		decode perf.data "$bad"
		refused "${bad%=*}"
	done
	overwrite perf.data 256 '\x51'
	decode perf.data
	refused "perf record -z"
}

@test "decode: a closed pipe ends the run, and a terminal sees progress" {
	make_capture steps=20000 >perf.data
	run bash -c '"$0" decode perf.data --symfs root --format samples 2>errors | head -1; exit "${PIPESTATUS[0]}"' "$CSROUTE"
	expect_equal "$status ${#lines[@]}" "1 1"
	expect_contains "$(<errors)" "cannot write"
	run script -qec "$CSROUTE decode perf.data --symfs root" /dev/null
	expect_contains "$output" "Decoding: 5"
}

# kill_decoder SIGNAL OPTION...: signals the decoding process while its output waits for a reader.
kill_decoder() {
	local signal=$1 parent child
	shift
	rm -f pipe && mkfifo pipe
	"$CSROUTE" decode perf.data --symfs root "$@" >pipe 2>errors &
	parent=$!
	exec 7<pipe
	head -c 1 <&7 >/dev/null
	# awk itself would stop at the file of a process that has just ended.
	child=$(cat /proc/[0-9]*/stat 2>/dev/null | awk -v parent="$parent" '$4 == parent { print $1 }')
	kill "-$signal" "$child"
	cat <&7 >/dev/null
	exec 7<&-
	status=0
	wait "$parent" || status=$?
}

@test "decode: a decoding process that dies gives an error that names OpenCSD and the place" {
	make_capture steps=20000 >perf.data
	kill_decoder SEGV --format packets
	expect_equal "$status $(wc -l <errors)" "1 1"
	[[ $(<errors) == *"error: trace ID 0x10, offset 0x"*"with OpenCSD 1."*"died (Segmentation fault)"* ]]
	kill_decoder KILL --format samples
	expect_equal "$status" 1
	expect_contains "$(<errors)" "perf.data: error: the process that decodes with OpenCSD"
}

@test "decode: a snapshot folder reads the same however its .ini files were saved" {
	make_snapshot clean
	make_capture bursts=1 expect=1 >expected
	for edit in '' 's/$/\r/' '1s/^/\xef\xbb\xbf/' 's/^/ \t/; s/=/ = /; s/$/  \n/' 's/\[/[ /; s/]/ ]/' \
		's/^[^=]*/\U&/; /file=/I!{/\.ini/!s/=.*/\U&/}' 's/^TRC.*/\L& ; a comment/' 's/=\(.*\)/="\1" # checked/'; do
		echo "$edit"
		rm -rf edited && cp -r clean edited
		sed -i "$edit" edited/*.ini
		"$CSROUTE" decode edited --format samples -F ip,addr 2>&1 | cmp - expected
	done
}

@test "decode: a snapshot's mistakes are named" {
	mistake() {
		rm -rf folder && make_snapshot folder
		sed -i "$2" "folder/$1"
		decode folder
	}
	mistake etm.ini /TRCIDR0/d
	refused "folder/etm.ini: [regs] has no TRCIDR0"
	mistake etm.ini s/0x488/48h/
	refused "TRCIDR2 is '48h'"
	mistake core.ini /address/d
	refused "[dump_all] needs both"
	mistake trace.ini s/coresight/dstream/
	refused "the format 'dstream'"
	mistake trace.ini s/trace.bin/gone.bin/
	refused "folder/gone.bin: No such file"
	mistake snapshot.ini '3s/=/ /'
	refused "snapshot.ini: line 3"
	mistake core.ini s/code.bin/gone.bin/
	expect_contains "$status$stderr" "a memory dump is missing: folder/gone.bin"
	truncate -s 2M folder/core.ini
	decode folder
	refused "limit of 1 MiB"
}
