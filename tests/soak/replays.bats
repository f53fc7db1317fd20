#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A saved finding is worth something only if it comes back, races included.
load ../common

REPLAYS=20
LEAST_SHOWN=19

kernel_with() {
	"$CSROUTE" bugs --format json |
		jq -r --arg bug "$1" '.bugs[] | select(.name == $bug) | if .fixed_in == [] then "new" else "lts" end'
}

# replay BUG KERNEL N: prints the bug's name if it shows, and otherwise keeps the log BUG.N.log.
replay() {
	local status=0
	"$VBOARD" --replay "$ROOT/fixtures/vboard/replays/$1.txt" --kernel "$2" --timeout 120 -o "$1.$3" >"$1.$3.log" 2>&1 ||
		status=$?
	if ((status == 1)) && grep -q -e "known bug $1" -e "bug $1: this known bug showed" "$1.$3.log"; then
		rm -r "$1.$3" "$1.$3.log"
		echo "$1"
	fi
}

@test "replays: each saved finding shows its bug at least 19 times in 20" {
	local file bug shown unreliable=()
	cd "$BATS_TEST_TMPDIR"
	export -f replay
	export ROOT VBOARD
	for file in "$ROOT"/fixtures/vboard/replays/*.txt; do
		bug=$(basename "$file" .txt)
		shown=$(seq $REPLAYS | xargs -n 1 -P "$(($(nproc) + 1))" bash -c 'replay "$@"' - "$bug" "$(kernel_with "$bug")" | wc -l)
		echo "# $bug: $shown of $REPLAYS" >&3
		((shown >= LEAST_SHOWN)) || unreliable+=("$bug")
	done
	expect_equal "${unreliable[*]}" ""
}
