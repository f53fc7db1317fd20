#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# Held races find what luck would not, and each fix ends the bug that its replay shows.
load ../common

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	"$ROOT/fixtures/vboard/fixes/make-series" fixes
	# shellcheck disable=SC2016
	bash -c 'series=$1; shift; lines=$("$series/open-patches" new "$@") &&
		"$series/build-commit" "$(head -n 1 <<<"$lines")" "$(tail -n 1 <<<"$lines" | cut -d " " -f 1)" build.log' \
		- "${VBOARD%/*}/vboard/series" fixes/*.patch >modules
}

@test "races: each replay of steps shows its bug, and passes with the fixes" {
	local replay bug
	cd "$BATS_TEST_TMPDIR"
	for replay in "$ROOT"/fixtures/vboard/replays/*.txt; do
		grep -q '^step ' "$replay" || continue
		bug=$(basename "$replay" .txt)
		run -1 "$VBOARD" --replay "$replay" --timeout 120 -o "$bug"
		expect_contains "$output" "bug $bug: this known bug showed"
		run -0 "$VBOARD" --replay "$replay" --timeout 120 --kernel new --modules "$(<"$BATS_FILE_TMPDIR/modules")" -o "$bug.fixed"
	done
}
