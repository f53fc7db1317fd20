#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The STM, CTI, SMB and PTT on their real drivers. tests/slow/sources.bats has the other kernel and stock perf.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board
load ../results/runs

setup_file() {
	shared_boot juno
	boot_script kunpeng --board kunpeng <<-'END'
		state() { cat /sys/bus/event_source/devices/hisi_ptt0_0/tune/*; ls /sys/bus/pci/devices; }
		step before state
		step run csroute run --strict route ptt --except '*.switch-4dw' -o /out
		step after state
	END
	boot faulty-juno --board juno --fault lost-marks@20100000-stm --fault off-the-matrix@cti_cpu1 \
		--fault dead-triggers@20020000-cti 'stm.*etf' cti
	boot faulty-kunpeng --board kunpeng --fault lost-tlps@hisi_ptt0_0 --fault tune-ignored@hisi_ptt0_0 \
		ptt.0000-00-10-0.4dw ptt.hisi_ptt0_0.tune
}

# How many tests of each case had each verdict, and at which stage.
tally() {
	jq -r '[.results[] | [.case, .verdict, .known_bug // .stage // empty] | join(" ")] | group_by(.)[] | "\(length) \(.[0])"' \
		"$files/results.json"
}

# leaves_as_found BOOT
leaves_as_found() {
	recall "$1/before"
	local before=$output
	((${#lines[@]} > 8))
	recall "$1/after"
	expect_equal "$output" "$before"
}

@test "sources: stm and cti pass on juno under --strict, and put everything back" {
	recall_run juno/sources
	expect_equal "$status $(tally)" $'0 10 cti pass\n4 stm pass'
	conforms results "$files/results.json"
	conforms evidence "$files"/{stm,cti}.*/evidence.json
	leaves_as_found juno
	recall juno
	expect_equal "$status" 0
}

@test "sources: without its protocol module, stm says so" {
	recall juno/no-protocol
	expect_contains "$output" "SKIP the module stm_p_basic is not loaded"
}

@test "sources: decode lists an STM's packets as trc_pkt_lister does" {
	recall juno
	cd "$BATS_TEST_TMPDIR"
	cp "$files/sources/stm.20100000-stm.20070000-etr.alone/sink.bin" .
	id=$(jq .trace_id "$files/sources/stm.20100000-stm.20070000-etr.alone/evidence.json")
	printf '[snapshot]\nversion=1.0\n[device_list]\nd=stm.ini\n[trace]\nmetadata=trace.ini\n' >snapshot.ini
	printf '[device]\nname=STM\nclass=trace_source\ntype=STM\n[regs]\nSTMTCSR(0x3A0)=%#x\n' $((id << 16 | 3)) >stm.ini
	printf '[trace_buffers]\nbuffers=b\n[b]\nname=ETR\nfile=sink.bin\nformat=coresight\n[source_buffers]\nSTM=ETR\n' >trace.ini
	"$("$ROOT/fixtures/vboard/fetch" perf-host)/bin/trc_pkt_lister" -ss_dir . -logstdout | grep -oP '^Idx:.*\t\K.*' >theirs
	(($(grep -c '^D[0-9]' theirs) > 300))
	"$CSROUTE" decode . --format packets | cut -f2 | diff - theirs
	tail -c +6 sink.bin >cut.bin
	cat cut.bin sink.bin >mid-frame.bin
	expect_equal "$("$CSROUTE" decode sink.bin --raw --format json | jq -c .software_streams)" \
		"[{\"trace_id\":$id,\"data_packets\":$(grep -c '^D[0-9]' theirs)}]"
	(($("$CSROUTE" decode mid-frame.bin --raw --format json | jq '.software_streams[0].data_packets') >= $(grep -c '^D[0-9]' theirs)))
}

@test "sources: route and ptt pass on kunpeng under --strict, and put everything back" {
	recall kunpeng/run
	expect_equal "$status $(tally)" $'0 14 ptt pass\n1 ptt xfail ptt-keeps-refused-filter\n4 route pass'
	conforms evidence "$files"/ptt.*/evidence.json
	leaves_as_found kunpeng
	recall kunpeng
	expect_equal "$status" 0
}

@test "sources: a faulty STM, CTI or PTT fails its case and is the suspect" {
	recall faulty-juno
	expect_equal "$(tally)" $'8 cti fail channels\n2 cti fail trigger\n2 stm fail messages'
	expect_equal "$(jq -c '[.suspects[].ids[0]]' "$files/results.json")" '["20100000-stm","cti_cpu1","20020000-cti"]'
	recall faulty-kunpeng
	expect_equal "$(tally)" $'1 ptt fail reads\n1 ptt fail tune'
	expect_equal "$(jq -c '[.suspects[].ids]' "$files/results.json")" '[["hisi_ptt0_0"]]'
}
