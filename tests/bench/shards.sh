#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Four shards of --all on a faulty Juno against the whole run: what they come to, and what the slowest takes.
set -euo pipefail
ROOT=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=../paths/timing.bash
source "$ROOT/tests/paths/timing.bash"

# boot NAME OPTION...: leaves its CPU time, boot included, in the last line of NAME.time.
boot() {
	/usr/bin/time -o "$1.time" -f '%U %S' "$ROOT/build/host/csroute-vboard" --all --strict --seed 7 \
		--fault dead-link@230c0000-funnel:1 -o "$@" >"$1.log" 2>&1 || (($? == 1))
}

outcome() {
	jq -c '.complete, (.results[] | [.name, .verdict, .stage]), .suspects[], .account[]' "$1/results.json"
}

boot whole
for index in 1 2 3 4; do
	boot $index --shard $index/4
done
"$CSROUTE" merge 1 2 3 4 -o merged >/dev/null || (($? == 1))
diff <(outcome whole) <(outcome merged) | tee differences || true
judge "shards, verdicts, suspects and parts that differ from the whole run's" "$(wc -l <differences)" '==' 0
judge "shards, CPU time of the slowest of 4 over the whole run's" \
	"$(tail -qn 1 {whole,1,2,3,4}.time | awk 'NR == 1 { whole = $1 + $2 } NR > 1 && $1 + $2 > most { most = $1 + $2 }
		END { printf "%.2f", most / whole }')" '<=' 0.35
exit "$missed"
