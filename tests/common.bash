# SPDX-License-Identifier: GPL-2.0-or-later
# What every bats file needs: `load ../common`.
# shellcheck disable=SC2034
bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CSROUTE=${CSROUTE_UNDER_TEST:-$ROOT/build/sanitized/csroute}
VBOARD=$ROOT/build/host/csroute-vboard
CAPTURES=${CSROUTE_CAPTURES:-$ROOT/../shared/captures}
# tests/run gives all its files the same folder.
SHARED_BOOTS=${SHARED_BOOTS:-$BATS_SUITE_TMPDIR}

# A sanitizer's report must not look like one of csroute's own exit statuses.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99

need_captures() {
	[[ -d $CAPTURES ]] || skip "the captures from silicon are missing (CSROUTE_CAPTURES names their folder)"
}

# expect_equal SEEN EXPECTED
expect_equal() {
	[[ $1 == "$2" ]] || {
		printf 'expected: %s\nseen:     %s\n' "$2" "$1" >&2
		return 1
	}
}

# expect_contains TEXT PART
expect_contains() {
	[[ $1 == *"$2"* ]] || {
		printf 'expected to find: %s\nin: %s\n' "$2" "$1" >&2
		return 1
	}
}
