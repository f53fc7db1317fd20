#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board

# The filter keeps to the kernel's own text, since perf does not find the modules.
@test "decode: the kernel's samples from a --kcore folder equal perf's" {
	boot_script kcore --board n2 --kernel new --perf <<-'END'
		taskset -c 2 perf record -q --kcore -o /tmp/k -e cs_etm//k --filter 'filter vfs_read' --per-thread -- cat /proc/version
		perf script -i /tmp/k --itrace=Zb -F ip,addr,sym >theirs
		csroute decode /tmp/k --format samples -F ip,addr,sym >ours
	END
	recall kcore
	expect_equal "$status" 0
	(($(grep -c vfs_read "$files/ours") > 10))
	diff "$files/ours" "$files/theirs"
}
