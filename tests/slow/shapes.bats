#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Machines unlike the stock boards: larger pages, and more CPUs.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board
load ../verdicts

# server CPUS: a device tree with a funnel for every 8 CPUs, funnels for those, one ETF and one ETR.
server() {
	local level=cpu count=$1 depth=0 i port
	echo '#include "parts.dtsi"'
	echo '/ { model = "Server"; csroute,qemu-cpu = "neoverse-n1";'
	echo "cpus { $(seq -f 'CPU(%g)' 0 $((count - 1)) | xargs) };"
	for ((i = 0; i < count; i++)); do
		printf 'ETM(%x, %d, "dense")\n' $((0x22000000 + i * 0x10000)) $i
	done
	for (( ; count > 1; count = (count + 7) / 8, depth++)); do
		for ((i = 0; i * 8 < count; i++)); do
			printf 'FUNNEL(%x, ' $((0x21000000 + depth * 0x100000 + i * 0x1000))
			for ((port = 0; port < 8 && i * 8 + port < count; port++)); do
				printf 'IN_PORT(%d, %s%d) ' $port $level $((i * 8 + port))
			done
			echo ", level${depth}_$i)"
		done
		level=level${depth}_
	done
	echo "ETF(20010000, 65536, IN(${level}0) OUT(buffered)) ETR(20070000, buffered) };"
}

@test "16 KiB pages: every case passes, on a kernel given by its files" {
	local kernel
	kernel=$("$ROOT/fixtures/vboard/fetch" kernel-16k)
	for board in n1sdp:4 v1:2; do
		boot "$board" --board "${board%:*}" --kernel "$kernel"/boot/vmlinuz-* --modules "$kernel" --timeout 1800 \
			--perf --all --cpu 1,2
		recall "$board"
		expect_all_pass "$files/results.json" route "${board#*:}"
		expect_contains "$(jq .system.kernel "$files/results.json")" 16k
	done
}

@test "24 CPUs: every route passes, and so do the cases that use all CPUs at once" {
	server 24 | cc -E -P -undef -nostdinc -I "$ROOT/fixtures/boards" -x assembler-with-cpp - |
		dtc --quiet -o "$BATS_TEST_TMPDIR/server.dtb"
	boot server --board "$BATS_TEST_TMPDIR/server.dtb" --timeout 1800 topology route migrate concurrent recheck
	recall server
	expect_all_pass "$files/results.json" route 48
	expect_all_pass "$files/results.json" concurrent 2
}
