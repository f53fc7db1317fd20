#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The shipped jobs and device types, under Debian's LAVA server with two workers.
load ../common

JOBS=$ROOT/results/ci/lava

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	(cd "$ROOT" && packaging/install "$BATS_FILE_TMPDIR/prefix" yes)
	"$VBOARD" --prefetch --kernel lts
	mkdir -p repository/results/ci
	cp -r "$JOBS" repository/results/ci
	git -C repository init -q
	git -C repository add .
	git -C repository -c user.name=lab -c user.email=lab commit -q -m definitions

	sed "s|https://example.com/csroute.git|$PWD/repository|" "$JOBS/vboard-job.yaml" >healthy.yaml
	sed 's/--kernel=lts/&, "--fault=dead-link@230c0000-funnel:1"/; s/ARGS: /&route /' healthy.yaml >faulty.yaml

	cp "$("$ROOT/fixtures/vboard/fetch" source-lts)/drivers/hwtracing/coresight/coresight-funnel.c" funnel.c
	sed 's/functl |= (1 << port);/functl |= BIT(port);/' funnel.c |
		diff -u --label={a,b}/drivers/hwtracing/coresight/coresight-funnel.c funnel.c - >series.mbx || true
	for shard in 1 2; do
		sed "s|1/4|$shard/2|; s|--kernel=new|--kernel=lts, --board=check-juno, route|; s|https://example.com|file://$PWD|" \
			"$JOBS/check-job.yaml" >shard-$shard.yaml
	done
	"$ROOT/tests/lava/lab" "$ROOT/build/lava" prefix lab healthy.yaml faulty.yaml shard-{1,2}.yaml
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

# with_result JOB RESULT: the names of the test cases that LAVA has with that result.
with_result() {
	jq -r --arg result "$2" '[.results[] | select(.result == $result).name] | sort | join(" ")' "$1.results"
}

@test "LAVA: the healthy board passes, with a measurement for each test, the --expect file and the board's label" {
	expect_equal "$(jq -r .health healthy.json) $(with_result healthy fail)" "Complete "
	expect_contains "$(with_result healthy pass)" exit-status
	expect_equal "$(jq '[.results[] | select((.name | startswith("route.")) and .unit == "seconds" and (.measurement | tonumber) > 0)] | length' healthy.results)" 12
	run -0 "$CSROUTE" report healthy.log
	expect_contains "$output" "label: board=$(jq -r .actual_device healthy.json)"
	expect_contains "$output" "--expect results/ci/lava/juno.expect"
}

@test "LAVA: a faulty board fails, and its suspect comes out of the job's log" {
	expect_equal "$(with_result faulty fail)" "exit-status route.cpu3.20010000-etf route.cpu3.20070000-etr"
	run -0 "$CSROUTE" extract faulty.log -o faulty
	expect_equal "$(jq -r '.suspects[].message' faulty/results.json)" "etm3 or the link from etm3 to funnel1 port 1"
}

@test "LAVA: the shards of a patch's check run on both workers, and their logs merge into one verdict" {
	expect_equal "$(jq -r .actual_device shard-[12].json | sort | xargs)" "check-1 check-2"
	for shard in 1 2; do
		expect_equal "$(jq -r .health shard-$shard.json) $(with_result shard-$shard fail)" "Complete "
		expect_contains "$(with_result shard-$shard pass)" "driver_check"
		"$JOBS/lava-device" extract shard-$shard.log $shard
	done
	run -0 "$CSROUTE" merge 1 2 -o check
	expect_contains "$output" $'Changed lines that ran: 1 of 1\n4 tests passed'
}
