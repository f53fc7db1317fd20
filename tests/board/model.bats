#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# OpenCSD's own lister judges the model's trace, read out in sysfs mode with no csroute involved.
# shellcheck disable=SC2154 # recall sets $files
load ../common
load ../board

STEPS=400

setup_file() {
	boot_script rig --board "$ROOT/build/model/rig.dtb" --copy "$ROOT/build/workload" \
		--fault locks-bus@20040000-etb <<-END
		cd /sys/bus/coresight/devices
		# capture NAME CPU TRACER SINK-ADDRESS
		capture() {
			sink=\$(basename /sys/bus/amba/devices/\$4.*/*et[bfr]*[0-9])
			echo 0x8001860 >\$3/mode # started, with cycle counts, context IDs, timestamps and the return stack
			echo 0x100 >\$3/cyc_threshold
			echo 6 >\$3/ns_exlevel_vinst
			echo 0x5a5a00000 0x5a5a10000 >\$3/addr_range
			echo 1 >\$sink/enable_sink && echo 1 >\$3/enable_source
			taskset -c \$2 /out/workload 7 $STEPS 1 0
			mkdir /out/\$1 && cp \$3/trcidr/* \$3/mgmt/trcconfig \$3/mgmt/trctraceid \$3/mgmt/trcdevarch /out/\$1
			cat \$sink/mgmt/axictl catu0/mgmt/mode >/out/\$1/dma 2>/dev/null
			echo 0 >\$3/enable_source && echo 0 >\$sink/enable_sink
			cat /dev/\$sink >/out/\$1/trace.bin
		}
		capture plain 0 etm0 20010000
		capture dense 1 etm1 20050000
		capture speculative 2 etm2 20060000
		capture ete 4 ete4 20030000
		cat /sys/bus/amba/devices/20040000.*/tmc_etb*/mgmt/sts
		dmesg -r | grep '^<[0-4]>' | grep -i 'coresight\|tmc\|catu\|trbe\|arm_spe' | grep -vi obsolete >/out/warnings
	END
}

# write_snapshot PROTOCOL, in the current folder.
write_snapshot() {
	local register
	printf '%s\n' '[snapshot]' version=1.0 '[device_list]' device0=cpu.ini device1=tracer.ini \
		'[trace]' metadata=trace.ini >snapshot.ini
	printf '%s\n' '[trace_buffers]' buffers=buffer '[buffer]' name=sink file=trace.bin format=coresight \
		'[source_buffers]' tracer=sink '[core_trace_sources]' cpu=tracer >trace.ini
	printf '%s\n' '[device]' name=cpu class=core type=ARMv8-A '[dump]' file=../workload address=0x5a5a00000 >cpu.ini
	{
		printf '%s\n' '[device]' name=tracer class=trace_source "type=$1" '[regs]' \
			"TRCCONFIGR=$(<trcconfig)" "TRCTRACEIDR=$(<trctraceid)"
		for register in trcidr? trcdevarch; do
			echo "${register^^}=$(<"$register")"
		done
	} >tracer.ini
}

# check_listing NAME PROTOCOL PACKET...: it decodes with no error to every step of the workload, and has these packets.
check_listing() {
	local lister packet
	lister=$("$ROOT/fixtures/vboard/fetch" perf-host)/bin/trc_pkt_lister
	recall rig
	cp "$ROOT/build/workload" "$files"
	cd "$files/$1" || return
	write_snapshot "$2"
	"$lister" -ss_dir . -decode -direct_br_cond -range_cont -logstdout >listing
	run ! grep -i -m5 'error\|BAD_\|RESERVED\|NACC\|OVERFLOW' listing
	# Each step makes one indirect call.
	expect_equal "$(grep -c 'INSTR_RANGE.* E iBR b+link' listing)" "$STEPS"
	for packet in I_TIMESTAMP I_CCNT_F1 'CID=0x' "${@:3}"; do
		grep -q "$packet" listing || expect_contains "the listing" "$packet"
	done
}

@test "model: trc_pkt_lister decodes the plain style, from an ETF" {
	check_listing plain ETM4 I_ATOM_F1 I_ADDR_L_64IS0
}

@test "model: trc_pkt_lister decodes the dense style, from a scatter-gather ETR" {
	check_listing dense ETM4 I_ATOM_F{2,3,4,5,6} I_ADDR_S_IS0 I_ADDR_MATCH
	(($(head -1 dma) & 0x80))
}

@test "model: trc_pkt_lister decodes the speculative style, from an ETR behind a CATU" {
	check_listing speculative ETM4 I_COMMIT I_MISPREDICT I_CANCEL_F{1,2,3}
	expect_equal "$(tail -1 dma)" 0x1
}

@test "model: trc_pkt_lister decodes an ETE, from an ETB10" {
	check_listing ete ETE I_COMMIT
}

@test "model: the drivers accept every device with no warning but of the old bindings" {
	recall rig
	expect_equal "$(<"$files/warnings")" ""
}

@test "model: a device that locks the bus may be probed, and the one access after the boot is a breach" {
	recall rig
	expect_equal "$status" 1
	expect_equal "$(jq -r '.[] | "\(.rule) \(.device) \(.function)"' "$files/breaches.json")" \
		"bus-lockup /bus/etb@10000 coresight_simple_show32"
	expect_contains "$(<"$files/console.log")" "Booting Linux"
}

@test "model: six tracers at Juno's speed overflow their bus, and pass once csroute has slowed them" {
	# On a busy host too few of the CPUs may run at once to fill the bus. Every run has to pass all the same.
	boot_script fast --board fastjuno <<-'END'
		for _ in $(seq 12); do
			rm -rf run && csroute run concurrent --sink 20070000-etr -o run || exit
			grep -q '"overflows": 0' run/results.json || break
		done
	END
	recall fast
	expect_equal "$status" 0
	expect_equal "$(jq -c '[.results[] | [.verdict, .overflows > 0]]' "$files/run/results.json")" '[["pass",true]]'
}
