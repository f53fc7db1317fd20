#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The lines of the TMC driver that ran, against gcov's counters. docs/coverage.md explains the differences.
# shellcheck disable=SC2016

load ../common
load ../kernel_tree

TESTS='topology route sysfs-mode sysfs-read device-files wrap snapshot reload.coresight_tmc'

# exercise OUTPUT MODULES: gcov keeps the counters of a module that has been unloaded.
exercise() {
	"$VBOARD" --kernel "$kernel/vmlinuz" --modules "$2" --board check-juno --coverage --timeout 300 -o "$1" -- sh -ec "
		csroute run $TESTS --cpu 0 --seed 1 -o /tmp/run"'
		for file in $(find /sys/kernel/debug/gcov -type f -name "*.gcda"); do cat "$file" >"${file##*/}"; done'
}

setup_file() {
	local tree series kernel
	cd "$BATS_FILE_TMPDIR" || return
	tree=$(kernel_tree)
	mapfile -t series < <("$ROOT/fixtures/vboard/series/open-tree" cheap "$tree")
	kernel=$(echo "$("$ROOT/fixtures/vboard/series/build-commit" "${series[0]}" "${series[1]%% *}" build.log)"/usr/lib/modules/*)

	cp -r "$tree/drivers/hwtracing/coresight" source
	printf '%s\n' 'obj-m := coresight-tmc.o' 'GCOV_PROFILE := y' \
		"coresight-tmc-y := $(echo coresight-tmc-{core,etf,etr}.o)" >source/Makefile
	"$ROOT/fixtures/vboard/kernel/make-modules" "${series[0]}/objects" source
	mkdir modules
	cp "$kernel"/*.ko modules
	cp source/coresight-tmc.ko modules

	exercise counted modules
	exercise plain "$kernel"
	cp counted/*.gcda source
	(cd source && aarch64-linux-gnu-gcov --json-format --stdout ./*.gcda) |
		jq -r '.files[] | (.file | sub(".*/"; "")) as $file | select($file | test("^coresight-tmc-.*c$"))
			| .lines[] | "\($file):\(.line_number) \(.count)"' >gcov.txt
}

# compare BOOT: "PLACE GCOV OURS" for each line that either takes for code. Each says ran, not or none.
compare() {
	awk -F '[ :,]' '
		NR == FNR { gcov[$1 ":" $2] += $3; all[$1 ":" $2]; next }
		$1 == "SF" { file = $2; sub(/.*\//, "", file) }
		$1 == "DA" && file ~ /^coresight-tmc-.*c$/ { ours[file ":" $2] = $3; all[file ":" $2] }
		END {
			for (line in all)
				print line, line in gcov ? (gcov[line] ? "ran" : "not") : "none",
					line in ours ? (ours[line] ? "ran" : "not") : "none"
		}' "$BATS_FILE_TMPDIR"/{gcov.txt,"$1/coverage.info"} | sort -V
}

# agrees BOOT MOST-CLAIMED MOST-MISSED: the limits are in thousandths of the lines that both take for code.
agrees() {
	local table both claimed missed place gcov ours
	table=$(compare "$1")
	both=$(grep -vc none <<<"$table") claimed=$(grep -c 'not ran' <<<"$table" || true)
	missed=$(grep -c 'ran not' <<<"$table" || true)
	{
		cut -d' ' -f2- <<<"$table" | sort | uniq -c | sed 's/^/# /'
		grep -E 'not ran|ran not' <<<"$table" | while read -r place gcov ours; do
			echo "# $place gcov:$gcov ours:$ours $(sed -n "${place#*:}s/^\s*//p" "$BATS_FILE_TMPDIR/source/${place%:*}")"
		done
	} >&3
	(($(grep -c 'ran ran' <<<"$table") > 400 && $(grep -c 'not not' <<<"$table") > 200))
	((1000 * claimed <= $2 * both && 1000 * missed <= $3 * both))
}

@test "gcov: in one boot of a module with counters, the same lines ran" {
	agrees counted 10 20
}

@test "gcov: the module without counters, given the same tests, agrees too" {
	agrees plain 10 20
}

@test "gcov: genhtml reads coverage.info in the kernel's tree" {
	cd "$(kernel_tree)"
	run -0 genhtml -o "$BATS_TEST_TMPDIR/html" "$BATS_FILE_TMPDIR/plain/coverage.info"
	expect_contains "$output" "($(grep -c '^DA:.*,1$' "$BATS_FILE_TMPDIR/plain/coverage.info") of "
}
