#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The history of 400 boards against that of 40, each with 3 kernels for 30 nights.
# shellcheck disable=SC2317 # ratio calls the function
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../paths/timing.bash
source "$ROOT/tests/paths/timing.bash"
# shellcheck source=../results/runs.bash
source "$ROOT/tests/results/runs.bash"

construct_each a 'fleet(40; 30; 1)'
construct_each b 'fleet(400; 30; 1)'
printf '%s\n' a* >few
printf '%s\n' b* >many

# history_of LIST FORMAT: also leaves its largest resident set in LIST.kib.
history_of() {
	xargs -x -s 1000000 -a "$1" /usr/bin/time -o "$1.kib" -f %M "$CSROUTE" history --format "$2"
}

for format in json html; do
	judge "history as $format, time for 400 boards over 40" "$(ratio 3 "history_of many $format" "history_of few $format")" '<=' 12
	judge "history as $format, memory for 400 boards over 40" "$(cat many.kib few.kib | xargs | awk '{ printf "%.2f", $1 / $2 }')" '<=' 12
done
exit "$missed"
