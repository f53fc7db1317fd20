#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The virtual Juno's 12 routes, by csroute and by perf's route walk, within one boot.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../paths/timing.bash
source "$ROOT/tests/paths/timing.bash"

# Both get a warm-up, so that neither is charged for QEMU translating the kernel's code.
# Our runs stand on both sides of the walk, since a shared host's speed drifts.
# shellcheck disable=SC2016 # the guest expands these
"$ROOT/build/host/csroute-vboard" --perf -o boot -- sh -ec '
	perf record -q -o /tmp/warm -e cs_etm//u --per-thread true && perf script -i /tmp/warm >/dev/null 2>&1
	csroute run route -o /tmp/warm-up >/dev/null
	ours() { for run; do busybox time -a -o csroute.txt -f "%e %M" csroute run route -o /tmp/$run >tap.txt; done; }
	ours 1 2 3 4 5
	perf-route-walk >walk.txt
	ours 6 7 8 9'
[[ $(grep -c '^ok [0-9]* route[^#]*$' boot/tap.txt) == 12 ]]
ours=$(sort -n boot/csroute.txt | awk 'NR == 5 { print $1 }')
theirs=$(awk '/^passed 12 of 12/ { print $(NF - 1) }' boot/walk.txt)

echo "12 routes: csroute $ours s (median of 9), perf's route walk $theirs s"
judge "routes, times as fast as perf's walk" "$(awk "BEGIN { printf \"%.0f\", $theirs / $ours }")" '>=' 80
judge "routes, MiB resident" "$(awk '$2 > most { most = $2 } END { printf "%.1f", most / 1024 }' boot/csroute.txt)" '<' 32
exit "$missed"
