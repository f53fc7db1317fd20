#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The table of known bugs: its command, its page, and the real judges on evidence that the real drivers left.
load ../common

SAVED=$ROOT/fixtures/known-bugs

# judge FOLDER JQ-EDIT: runs `csroute check` on an edited copy.
judge() {
	local copy=$BATS_TEST_TMPDIR/edited
	rm -rf "$copy" && cp -r "$SAVED/$1" "$copy"
	jq "$2" "$SAVED/$1/evidence.json" >"$copy/evidence.json"
	run "$CSROUTE" check "$copy"
}

@test "bugs: the manual's page has the table's rows and a section for each" {
	local page=$ROOT/docs/known-bugs.md table
	table=$("$CSROUTE" bugs --format json)
	# shellcheck disable=SC2016 # Markdown's
	diff <(grep '^| \[`' "$page") <(jq -r '.bugs[] | "| [`\(.name)`](#\(.name)) | \(if .program == "perf" then "perf " else "" end)\(
		.found_in | join(", ")) | \(.fixed_in | join(", ")) | \(.spoils | sub("nothing"; "")) |"' <<<"$table")
	diff <(sed -n 's/^### //p' "$page" | sort) <(jq -r '.bugs[].name' <<<"$table" | sort)
}

@test "bugs: the text names every bug, and --kernel says which are fixed" {
	run -0 "$CSROUTE" bugs --kernel 6.12.117+deb13-arm64
	expect_equal "$(grep -o '^[a-z0-9-]\+' <<<"$output")" "$("$CSROUTE" bugs --format json | jq -r '.bugs[].name')"
	expect_contains "$output" "atclk-never-enabled (fixed in that kernel)"
	[[ $output != *"cti-left-enabled (fixed"* ]]
	run -2 "$CSROUTE" bugs --kernel latest
	expect_contains "$output" "is no release"
}

@test "bugs: each breach in the table is one that the model can report" {
	local rule cause breaches
	breaches=$("$CSROUTE" bugs --format json | jq -er '.bugs[].breaches[] | "\(.rule) \(.cause)"')
	while read -r rule cause; do
		rule=${rule^^}
		grep -qF "\"$cause\", ${rule//-/_})" "$ROOT/fixtures/vboard/model/interface/causes.def"
	done <<<"$breaches"
}

@test "bugs: saved evidence is an xfail as it stands, and a failure on each release that has the fix" {
	local folder bug release
	for folder in "$SAVED"/*/; do
		folder=$(basename "$folder") bug=${folder%%.*}
		judge "$folder" .
		expect_equal "$folder $status" "$folder 0"
		expect_contains "$output" "known bug: $bug"
		for release in $("$CSROUTE" bugs --format json | jq -r --arg bug "$bug" '.bugs[] | select(.name == $bug).fixed_in[]'); do
			# Observations without keys come only without a release.
			[[ $folder != *.keyless ]] || continue
			judge "$folder" ".kernel = \"$release\""
			expect_equal "$folder $status" "$folder 1"
			expect_contains "$output" "the known bug $bug has returned"
			judge "$folder" ".kernel = \"$release\" | .declared_bugs = [\"$bug\"]"
			expect_equal "$folder $status" "$folder 0"
		done
	done
}

@test "bugs: an observation's words decide nothing, and its amount does" {
	judge unload-leaves-clock-on '.list[].what = "reworded"'
	expect_contains "$output" "known bug: unload-leaves-clock-on"
	judge unload-leaves-clock-on '(.list[] | select(.seen != .expected)).seen = "9"'
	expect_equal "$status" 1
	expect_contains "$output" "stage: reload"
}

@test "bugs: a leaked ETR buffer is excused only beside the warning of etr-unfiles-wrong-buffer" {
	local SAVED=$ROOT/fixtures/evidence/cases copy=$BATS_TEST_TMPDIR/leaks
	local leak='.list[-1] |= (.seen = "0x1" | .key.subject = "tmc_alloc_etr_buf")'
	local warning='.kernel_log = [{level: 4, text: "WARNING: CPU: 0 PID: 95 at coresight-tmc-etr.c:1506 tmc_free_etr_buffer+0xf4/0x108 [coresight_tmc]"}]'
	cp -rL "$SAVED"/leaks.* "$copy"
	SAVED=$BATS_TEST_TMPDIR
	judge leaks "$leak | $warning"
	expect_contains "$status $output" "known bug: etr-unfiles-wrong-buffer"
	expect_equal "$status" 0
	judge leaks "$leak"
	expect_equal "$status" 1
	judge leaks "$leak | $warning | .list[-1].key.subject = \"etm_setup_aux\""
	expect_equal "$status" 1
}

@test "bugs: an ETB10's symptoms fail on another sink, and hide no CPU's wrong path" {
	judge etb10-misplaces-trace '.trials[].routes[1].seed += 1'
	expect_equal "$status" 1
	judge etb10-misplaces-trace '.sink = "tmc_etb0"'
	expect_equal "$status" 1
	judge etb10-splits-frame '.sink = "tmc_etb0"'
	expect_equal "$status" 1
}

@test "bugs: an xfail after a pass is a regression, unless the bug shows only in some runs" {
	local saved=$ROOT/fixtures/saved-runs/format-1 xfail='.verdict = "xfail" | .known_bug = "perf-full-queue"'
	cd "$BATS_TEST_TMPDIR"
	jq "(.results[] | select(.verdict == \"pass\")) |= ($xfail)" "$saved/results.json" >always.json
	jq '(.results[] | select(.known_bug)).by_chance = true' always.json >sometimes.json
	run -1 "$CSROUTE" diff "$saved" always.json
	run -0 "$CSROUTE" diff "$saved" sometimes.json
}
