# SPDX-License-Identifier: GPL-2.0-or-later
# For bats files that read a run's results.json.

# names RESULTS CONDITION: the tests for which the jq condition holds, on one line.
names() {
	jq -r "[.results[] | select($2) | .name] | join(\" \")" "$1"
}

# expect_all_pass RESULTS CASE COUNT: the run is green, and has so many passes of that case.
expect_all_pass() {
	expect_equal "$(jq -c '[.complete, (.results[] | select(.verdict | IN("pass", "skip", "xfail") | not))]' "$1")" '[true]'
	expect_equal "$(names "$1" ".case == \"$2\" and .verdict == \"pass\"" | wc -w)" "$3"
}

# member RESULTS TEST KEY
member() {
	jq -r --arg name "$2" ".results[] | select(.name == \$name) | .$3" "$1"
}

# expect_edit_fails FOLDER JQ-EDIT STAGE MESSAGE: the folder is one test's, in $BATS_FILE_TMPDIR.
expect_edit_fails() {
	local copy=$BATS_TEST_TMPDIR/edited
	rm -rf "$copy" && cp -r "$BATS_FILE_TMPDIR/$1" "$copy"
	jq "$2" "$BATS_FILE_TMPDIR/$1/evidence.json" >"$copy/evidence.json"
	run -1 "$CSROUTE" check "$copy"
	# shellcheck disable=SC2154 # run sets it
	expect_contains "$output" "stage: $3"
	expect_contains "$output" "$4"
}

# driver_cases: the names in the first table of their page.
driver_cases() {
	awk -F '`' '/^## / { exit } /^\| `/ { print $2 }' "$ROOT/docs/driver-cases.md"
}

# other_cases: the names of all the rest that need no option and no name.
other_cases() {
	"$CSROUTE" list | awk 'NR > 1 && $2 != "option" && $2 != "by-name" { print $1 }' | grep -vxFf <(driver_cases)
}
