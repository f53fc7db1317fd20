# SPDX-License-Identifier: GPL-2.0-or-later
# Reads the results.json of a real tree's boot; $tree[0] is what doctor says of that tree. Prints how many of the tree's
# nodes were tested, the verdict, and the kind and path of each other node.
def ran: .verdict | IN("pass", "xfail", "fail");

.topology as $live
| ($live.devices | INDEX(.name)) as $by_name
| ($live.devices | INDEX(.id)) as $by_id
| def route: . as $result | ($live.routes[], $live.cpuless_routes[])
	| select(.sink == $result.sink and $by_name[.source].id == $result.source and (.recordable or $result.case == "open-path"));
def crossed: route | $by_name[.source, .via[], .sink];

# Recording into an ETR tests its CATU. A path that only opens tests its two ends, and the funnels
# whose ports it reads back.
([.results[] | select(ran) | $by_id[.source // ""],
	if .case == "open-path" then $by_name[.sink], (crossed | select(.id | test(".-funnel$"))) else crossed end,
	(.sink as $sink | $live.links[] | select(.from == $sink) | $by_name[.to] | select(.kind == "catu"))
	| .firmware_node // empty] | INDEX(.)) as $tested
| [$tree[0].findings[] | select(.severity == "error")] as $errors
| ($tree[0].devices | INDEX(.name)) as $described
| ([$errors[].device // empty | $described[.].firmware_node] | INDEX(.)) as $defective
| [.results[] | select(.verdict | IN("pass", "xfail", "skip") | not)] as $failures
| [$failures[] | select(.case != "topology" and (any(crossed; $defective[.firmware_node]) | not))] as $unexplained
| ([.results[] | select(.case == "route" and .verdict == "pass")] | length) as $routes
| ([.results[] | select(.verdict == "pass")] | length) as $passed
| ([($tree[0].devices[] | select($tested[.firmware_node])), (select(any(.results[]; .case == "spe" and ran)) | $live.spe[])]
	| length),
	if (.complete | not) or $unexplained[0] or ($failures[0] and ($errors[0] | not))
		or $routes != ([$tree[0].routes[] | select(.recordable)] | length) then
		"FAILED: \($passed) tests pass, and \($failures | length) do not"
	elif $errors[0] then
		"\($passed) tests pass, \($failures | length) fail; doctor names the defect: \($errors | map(.code) | unique | join(", "))"
	else "\($passed) tests pass" end,
	($tree[0].devices[] | select($tested[.firmware_node] | not) | "\(.kind) \(.firmware_node)")
