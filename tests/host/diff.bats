#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
load ../common
load ../results/runs

FIRST=route.cpu0.23000000-etf

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# expect_changes OLD NEW STATUS CHANGES: OLD and NEW alter the same small run.
expect_changes() {
	construct old.json "small | $1"
	construct new.json "small | $2"
	run "-$3" "$CSROUTE" diff old.json new.json --format json
	expect_equal "$(jq -r '[.changes[] | "\(.kind) \(.subject)"] | join(", ")' <<<"$output")" "$4"
}

@test "diff: another probe order is no change" {
	expect_changes . 'walk(if . == "tmc_etf0" then "tmc_etf1" elif . == "tmc_etf1" then "tmc_etf0" else . end)
		| (.results, .topology.devices, .topology.links) |= reverse | .seed = 8' 0 ""
	expect_equal "$(jq .unchanged <<<"$output")" 8
}

@test "diff: each change of verdict is a regression, a fix or neither" {
	while read -r old new exit_status kind; do
		expect_changes ".results[0].verdict = \"$old\"" ".results[0].verdict = \"$new\"" "$exit_status" "${kind:+$kind $FIRST}"
	done <<-END
		pass fail 1 broken
		pass timeout 1 broken
		skip error 1 broken
		xfail timeout 1 broken
		xfail fail 1 broken
		pass xfail 1 broken
		xpass xfail 1 broken
		skip xfail 0 changed
		pass skip 1 skipped
		fail skip 1 skipped
		fail pass 0 fixed
		xfail xpass 0 fixed
		skip pass 0 changed
		fail xfail 0 changed
		fail fail 0
	END
}

@test "diff: a test that vanished is a regression, unless options left it out" {
	expect_changes . 'del(.results[0], .planned)' 1 "vanished $FIRST"
	expect_changes . 'del(.results[0], .planned) | .partial = true' 0 ""
	expect_equal "$(jq .not_run <<<"$output")" 1
}

@test "diff: what the budget left out was not run, and a skip by chance is no regression" {
	local budget='"--budget left no time for it"'
	expect_changes . ".results[0] += {verdict: \"skip\", reason: $budget, left_out: true}
		| .results[1] += {verdict: \"fail\", judged: \"skip\", stage: \"strict\", skip_reason: $budget}" 0 ""
	expect_equal "$(jq .not_run <<<"$output")" 2
	expect_changes . '.results[0] += {verdict: "skip", by_chance: true}' 0 "changed $FIRST"
}

@test "diff and history: a known bug that appears, or turns into another failure, is a regression" {
	cd "$ROOT/fixtures/runs"
	run -1 "$CSROUTE" diff pass.json xfail.json
	run -1 "$CSROUTE" diff xfail.json fail.json
	expect_contains "$output" "! broken       busy.20070000-etr.upstream: xfail at busy -> fail at data"
	for verdict in pass xfail fail; do
		jq 'del(.started)' $verdict.json >"$BATS_TEST_TMPDIR/$verdict"
	done
	cd "$BATS_TEST_TMPDIR"
	expect_contains "$("$CSROUTE" history pass xfail)" "after a pass in pass"
	expect_contains "$("$CSROUTE" history xfail fail)" "after an xfail in xfail"
}

@test "diff: a new test is a regression only if it fails" {
	expect_changes 'del(.results[0], .planned)' . 0 "added $FIRST"
	expect_changes 'del(.results[0], .planned)' '.results[0].verdict = "fail"' 1 "broken $FIRST"
}

@test "diff: lost and rewired hardware is named by id" {
	expect_changes . 'del(.topology.devices[] | select(.name == "cti_sys0"))' 1 "device-lost 20020000-cti"
	expect_changes 'del(.topology.devices[] | select(.name == "cti_sys0"))' . 0 "device-added 20020000-cti"
	expect_changes '.topology.spe = [{name: "arm_spe_0"}]' '.topology.ptt = [{name: "hisi_ptt0_2"}]' 1 \
		"device-lost arm_spe_0, device-added hisi_ptt0_2"
	expect_changes . '.topology.links[0].in = 5' 1 \
		"link-lost etm0 out:0 -> 22000000-funnel in:0, link-added etm0 out:0 -> 22000000-funnel in:5"
}

@test "diff: an incomplete run on either side fails" {
	expect_changes . 'cut_short(7)' 1 "incomplete new"
	expect_changes '.complete = false' . 1 "incomplete old"
	head -c 500 new.json >cut.json
	run -2 "$CSROUTE" diff old.json cut.json
	expect_contains "$output" "cut.json: is cut off"
}

@test "diff: the text gives a line a change, and the JSON fits its schema" {
	construct old.json 'small | fail(.cpu == 3 and .sink == "tmc_etr0")'
	construct new.json 'small | fail(.cpu == 0 and .sink == "tmc_etr0") | .results[1].message += "\nok 1"'
	run -1 "$CSROUTE" diff old.json new.json
	expect_equal "$output" '! broken       route.cpu0.20070000-etr: pass -> fail at data: no trace arrived\x0aok 1
  fixed        route.cpu3.20070000-etr: fail at data -> pass
regressions:1 fixes:1 unchanged:6 still-failing:0 not-run:0'
	run -1 "$CSROUTE" diff old.json new.json --format json
	conforms diff <(echo "$output")
}
