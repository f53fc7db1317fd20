#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# csroute discover against miswirings drawn by seed, and against boards that are described rightly.
load ../common
load ../board
load ../miswire

BOARDS=$ROOT/build/host/vboard/boards

@test "of 50 miswirings none gets a wrong correction, and 45 are solved" {
	local trees=("$BOARDS/juno.dtb" "$BOARDS/n1sdp.dtb" "$(debian_tree lts hi3660-hikey960)" "$(debian_tree lts imx8mp-evk)")
	local seed tree result solved=0
	for ((seed = 1; seed <= 50; seed++)); do
		tree=${trees[seed % 4]}
		miswire "$tree" "$BATS_TEST_TMPDIR/wrong.dtb" "$seed"
		result=$(try_discover "seed-$seed" "$tree" "$BATS_TEST_TMPDIR/wrong.dtb") || result=wrong
		echo "# seed $seed, ${tree##*/}, $(mistakes "$tree" "$BATS_TEST_TMPDIR/wrong.dtb" | wc -l) mistakes: $result" >&3
		[[ $result != wrong ]]
		[[ $result != solved ]] || ((++solved))
	done
	((solved >= 45))
}

@test "a healthy stock board needs no correction" {
	for board in juno fastjuno n1sdp n2 v1 split cramped assorted; do
		boot "$board" --board "$board" -- csroute discover
		recall "$board"
		expect_equal "$board $status" "$board 0"
	done
}

# Each boot has several faults, on parts of their own.
@test "a fault that is no miswiring gets no correction" {
	local tracers=() others=() name rest faults boot=0
	while read -r name rest; do
		case $name:$rest in
		miswired-port* | volatile-memory*) ;;
		*:tracer[:,]*) tracers+=("$name") ;;
		*:funnel*) others+=("${name/DEVICE/230c0000-funnel}") ;;
		*:ETF*) others+=("${name/DEVICE/20010000-etf}") ;;
		*:ETR*) others+=("${name/DEVICE/20070000-etr}") ;;
		esac
	done < <("$VBOARD" --list-faults | sed 's/\[:PORT\]//; s/:\(CPU\|BIT\|N\) /:3 /')
	((${#tracers[@]} > 15 && ${#others[@]} > 12))
	for name in "${others[@]}"; do
		faults=(--fault "$name")
		for cpu in 0 1; do
			rest=${tracers[(2 * boot + cpu) % ${#tracers[@]}]}
			faults+=(--fault "${rest/DEVICE/etm$cpu}")
		done
		boot "fault-$((++boot))" "${faults[@]}" -- csroute discover --format json
		expect_equal "${faults[*]} $(jq -c .corrections "$BATS_FILE_TMPDIR/fault-$boot.stdout")" "${faults[*]} []"
	done
}
