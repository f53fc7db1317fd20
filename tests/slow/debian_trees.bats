#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# csroute paths --dtb on every device tree that Debian's kernels ship.
load ../paths/common

# survey KERNEL: a line "NAME RECORDABLE-ROUTES" for each tree, of CPUs only. Fails on a crash or a refusal.
survey() {
	local folder tree
	folder=$("$ROOT/fixtures/vboard/fetch" "kernel-$1")
	while read -r tree; do
		"$CSROUTE" paths --dtb "$tree" >listing.txt || return
		echo "${tree##*/} $(sed -n '1s/.* routes\?, \([0-9]*\) recordable/\1/p' listing.txt)"
	done < <(find "$folder" -name '*.dtb')
}

@test "every tree of both kernels is read, and the well-known boards have their routes" {
	local kernel board
	for kernel in lts new; do
		survey "$kernel" >survey.txt
		awk -v kernel="$kernel" '{ routes += $2; routed += $2 > 0 }
			END { printf "# %s: %d trees, %d with routes, %d recordable routes\n", kernel, NR, routed, routes }' survey.txt >&3
		(($(wc -l <survey.txt) > 1000))
		for board in "juno.dtb 12" "hi6220-hikey.dtb 16" "hi3660-hikey960.dtb 24" "sdm845-db845c.dtb 16" "imx8mp-evk.dtb 8"; do
			expect_equal "$(grep "^${board% *} " survey.txt)" "$board"
		done
	done
}
