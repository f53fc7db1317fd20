#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# check.sh [PART]...: how long the driver check keeps its user waiting, against the clean check of an earlier commit.
#   clean    the same boards and cases on lts
#   failure  the median time to the first failure over the planted bugs, or over those named in BUGS
#   patch    a second patch to one driver, from the command to the first boot
#   cheap    the same boards and cases on a tree with the cheap checkers
#   prepare  only builds the earlier commit, and fills its cache
# With no PART, the first four. YARDSTICK_SECONDS stands in for the earlier commit's check, if that was just timed.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../paths/timing.bash
source "$ROOT/tests/paths/timing.bash"
# shellcheck source=../kernel_tree.bash
source "$ROOT/tests/kernel_tree.bash"
# shellcheck source=yardstick.bash
source "$ROOT/tests/bench/yardstick.bash"

VBOARD=$ROOT/build/host/csroute-vboard
DRIVER=drivers/hwtracing/coresight/coresight-tmc-etf.c
BATS_FILE_TMPDIR=$scratch

# What release 5561854 ran. That is remote-switch and some variants more than the earlier commit has.
SAME_TESTS=(
	--explore 0
	--board 'check-juno,check-sinks,check-n2,check-v1,check-stm,check-kunpeng'
	balance busy capacity concurrent cti default-sink device-files failed-allocations failed-path filter hotplug idle
	kernel leaks metadata migrate options per-thread perf-queue perf-tool ports ptt recheck reload remote-switch route
	small-aux snapshot spe spe-sharing stm stop-order sysfs-mode sysfs-options sysfs-read sysfs-settings sysfs-sharing
	system-wide threads timestamps topology tracer-files unreachable wrap
)

# check_seconds NAME LAUNCHER ARGUMENT...: a check that does not pass ends the run, since its time says nothing.
check_seconds() {
	local began=$EPOCHREALTIME
	"$2" --check-drivers -o "$1" "${@:3}" >"$1.txt" 2>&1 || die "the check '$1' did not pass: $(tail -n 20 "$1.txt")"
	seconds_since "$began"
}

seconds_since() {
	awk "BEGIN { printf \"%.1f\", ${EPOCHREALTIME/,/.} - ${1/,/.} }"
}

# judge_share TITLE SECONDS PERCENT
judge_share() {
	judge "$1: $2 s, % of $YARDSTICK's check" "$(awk "BEGIN { printf \"%.0f\", 100 * $2 / $yardstick }")" '<=' "$3"
}

# No earlier run has had this command line, so the first check has to make the snapshots that the second uses.
time_clean_check() {
	local seconds arguments=(--append "bench=$EPOCHSECONDS" "${SAME_TESTS[@]}")
	seconds=$(check_seconds clean-first "$VBOARD" "${arguments[@]}")
	echo "the first clean check, which boots its kernels: $seconds s"
	seconds=$(check_seconds clean "$VBOARD" "${arguments[@]}")
	judge_share "clean check" "$seconds" 50
}

# The bug "none" goes first, so that the check of the base is in the cache.
time_first_failure() {
	local seconds bugs
	read -ra bugs <<<"${BUGS:+none $BUGS}"
	WHOLE=only WORK=$scratch/bugs "$ROOT/fixtures/vboard/driver-check/run" "${bugs[@]}" >bugs.txt || true
	seconds=$(sed -n 's/^median time to the first failure: \(.*\) s$/\1/p' bugs.txt)
	[[ $seconds ]] || die "driver-check gave no median: $(tail -n 5 bugs.txt)"
	grep -E 'MISSED|NOT NAMED|^all:' bugs.txt
	judge_share "first failure, median" "$seconds" 15
}

# seconds_to_boot NAME: of a patch that was never built before. The check is ended once it boots the patched drivers.
seconds_to_boot() {
	local original began launcher
	original=$("$FETCH" source-lts)/$DRIVER
	sed "\$a/* $EPOCHREALTIME */" "$original" | diff -u --label={a,b}/$DRIVER "$original" - >"$1.patch" || true
	began=$EPOCHREALTIME
	"$VBOARD" --check-drivers --stop-on-failure --kernel lts --patch "$1.patch" -o "$1" >"$1.txt" 2>&1 &
	launcher=$!
	until compgen -G "$1/check-*.log" >/dev/null; do
		kill -0 $launcher 2>/dev/null || die "the check '$1' never booted: $(tail -n 20 "$1.txt")"
		sleep 0.1
	done
	seconds_since "$began"
	kill $launcher
	wait $launcher || true
}

time_second_patch() {
	local seconds
	seconds_to_boot first >/dev/null
	seconds=$(seconds_to_boot second)
	judge_share "second patch, to the first boot" "$seconds" 15
}

# The first run builds the kernel and checks the base, so that the second only checks the commit.
time_cheap_checkers() {
	local tree commit seconds series
	tree=$(kernel_tree)
	# shellcheck disable=SC2016
	commit=$(commit_edit "$tree" base "Change no code" $DRIVER '$a/* No change to the code. */')
	series=(--tree "$tree" --range "base..$commit" "${SAME_TESTS[@]}")
	check_seconds cheap-first "$VBOARD" "${series[@]}" >/dev/null
	seconds=$(check_seconds cheap "$VBOARD" "${series[@]}")
	judge_share "cheap checkers" "$seconds" 125
}

(($#)) || set -- clean failure patch cheap
for part; do
	[[ $part == @(clean|failure|patch|cheap|prepare) ]] || die "there is no part '$part'"
done
build_yardstick
[[ $* != prepare ]] || exit 0
yardstick=${YARDSTICK_SECONDS:-$(CSROUTE_CACHE=$OLD/cache check_seconds old "$OLD/build/host/csroute-vboard")}
echo "the clean check of $YARDSTICK: $yardstick s"
for part; do
	case $part in
	clean) time_clean_check ;;
	failure) time_first_failure ;;
	patch) time_second_patch ;;
	cheap) time_cheap_checkers ;;
	esac
done
exit "$missed"
