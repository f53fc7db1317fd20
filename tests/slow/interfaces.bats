#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What the drivers of the newest kernel offer, against fixtures/boards/check/interfaces.txt.
load ../common

@test "interfaces: each one of the newest drivers has a case or an excuse" {
	run -0 "$VBOARD" --check-drivers --kernel new -o "$BATS_TEST_TMPDIR/check" topology
	expect_equal "$(jq -c .untested_interfaces "$BATS_TEST_TMPDIR/check/summary.json")" "[]"
	for entry in 'etm cyc_threshold' 'pmu/arm_spe/format discard' 'dev tmc_etr' 'module/coresight_etm4x boot_enable' \
		'configfs/cs-syscfg/configurations/panicstop enable' 'pmu/hisi_ptt/tune qos_tx_p'; do
		grep -qxF "$entry" "$BATS_TEST_TMPDIR"/check/*/interfaces.txt
	done
}

@test "interfaces: the check names the file, term and parameter that a patch adds" {
	local source edited=$BATS_TEST_TMPDIR/edited file
	source=$("$ROOT/fixtures/vboard/fetch" source-new)/drivers/hwtracing/coresight
	mkdir "$edited"
	sed -e 's/^static DEVICE_ATTR_RW(priority);/&\nstatic struct device_attribute urgency = __ATTR(urgency, 0444, priority_show, NULL);/' \
		-e 's/^\t&dev_attr_priority.attr,/&\n\t\&urgency.attr,/' \
		-e 's/^MODULE_LICENSE.*/static int eager;\nmodule_param(eager, int, 0444);\n&/' "$source/coresight-funnel.c" >"$edited/coresight-funnel.c"
	sed -e 's/^GEN_PMU_FORMAT_ATTR(cycacc);/&\nPMU_FORMAT_ATTR(turbo, "config4:0");/' \
		-e 's/^\t&format_attr_cycacc.attr,/&\n\t\&format_attr_turbo.attr,/' "$source/coresight-etm-perf.c" >"$edited/coresight-etm-perf.c"
	for file in coresight-{funnel,etm-perf}.c; do
		diff -u --label={a,b}"/drivers/hwtracing/coresight/$file" "$source/$file" "$edited/$file" || true
	done >"$BATS_TEST_TMPDIR/new.patch"
	run -0 "$VBOARD" --check-drivers --kernel new --board check-juno --patch "$BATS_TEST_TMPDIR/new.patch" \
		-o "$BATS_TEST_TMPDIR/check" topology
	expect_contains "$output" "Not checked: the new interface funnel/urgency, which no case uses"
	expect_equal "$(jq -r '.untested_interfaces | sort | join(" ")' "$BATS_TEST_TMPDIR/check/summary.json")" \
		"funnel/urgency module/coresight_funnel/eager pmu/cs_etm/format/turbo"
}
