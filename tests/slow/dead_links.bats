#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A dead link, drawn by seed from those on the routes of two of Qualcomm's trees that can be stimulated and read.
# shellcheck disable=SC2154 # recall sets files
load ../common
load ../board

# links TREE: a line "FAULT FROM TO" for each such link, with its ends as firmware nodes. A funnel or an aggregator takes
# the fault at its input, and a replicator at its output. Into an ETF or a replicator, the one output before it is dead.
links() {
	"$CSROUTE" paths --dtb "$1" --format json | jq -r '(.devices | INDEX(.name)) as $device
		| ([(.routes[], .cpuless_routes[]) | select(.recordable and ($device[.source].kind | IN("etm", "stm", "tpdm")))
			| [.source, .via[], .sink] as $path | range(1; $path | length) | "\($path[. - 1]) \($path[.])"] | INDEX(.)) as $used
		| .links[] | select($used["\(.from) \(.to)"]) | $device[.from] as $from | $device[.to] as $to
		| if $to.kind | IN("funnel", "tpda") then "\($to.firmware_node):\(.in)"
			elif $from.kind == "replicator" then "\($from.firmware_node):\(.out)"
			else $from.firmware_node end
		| "dead-link@\(.) \($from.firmware_node) \($to.firmware_node)"'
}

# try_dead_links NAME COUNT: FIRST and LAST in the environment narrow the draws.
try_dead_links() {
	local tree fault from to draw=0
	tree=$(debian_tree new "$1")
	while read -r _ fault from to; do
		((++draw >= ${FIRST:-1} && draw <= ${LAST:-$2})) || continue
		boot "$1-$draw" --board "$tree" --kernel new --fault "$fault" route tpdm 'stm.*.alone' </dev/null
		recall "$1-$draw"
		expect_equal "$fault $status" "$fault 1"
		expect_equal "$fault $(jq --arg from "$from" --arg to "$to" '(.topology.devices | INDEX(.name) | map_values(.firmware_node)) as $node
			| (.suspects | length) == 1 and any(.suspects[].links[]; $node[.from] == $from and $node[.to] == $to)' "$files/results.json")" \
			"$fault true"
		echo "# $1, draw $draw: $fault is caught and placed" >&3
	done < <(links "$tree" | while read -r line; do echo "$(md5sum <<<"${SEED:-1} $line" | cut -c -8) $line"; done | sort | head -n "$2")
	expect_equal "$draw" "$2"
}

@test "dead links: each of 15 on lemans-evk is caught, and is in the one suspect" {
	try_dead_links lemans-evk 15
}

@test "dead links: each of 15 on x1e80100-crd is caught, and is in the one suspect" {
	try_dead_links x1e80100-crd 15
}
