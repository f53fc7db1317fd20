#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The default run on the virtual Juno, and its routes alone, against an earlier commit's csroute in the same boot.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../paths/timing.bash
source "$ROOT/tests/paths/timing.bash"
# shellcheck source=yardstick.bash
source "$ROOT/tests/bench/yardstick.bash"

build_yardstick
cp "$OLD/build/arm64/csroute" earlier
cp "$ROOT/build/arm64/csroute" today
# The two take turns, after a round in which QEMU translates their code.
# shellcheck disable=SC2016 # the guest expands these
"$ROOT/build/host/csroute-vboard" --copy earlier --copy today -o boot -- sh -ec '
	for round in $(seq 0 15); do
		for program in earlier today; do
			busybox time -a -o $program-default.txt -f %e ./$program run --seed $round -o /tmp/default >/dev/null
			busybox time -a -o $program-route.txt -f %e ./$program run route --seed $round -o /tmp/route >/dev/null
			rm -r /tmp/default /tmp/route
		done
	done'

median() {
	tail -n +2 "boot/$1.txt" | sort -n | sed -n 8p
}

for run in default route; do
	judge "run, $run: $(median today-$run) s, % of $YARDSTICK's" \
		"$(awk "BEGIN { printf \"%.0f\", 100 * $(median today-$run) / $(median earlier-$run) }")" '<=' 100
done
exit "$missed"
