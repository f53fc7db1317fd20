#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# --kernel debug: sound drivers pass, and each of its checkers fails the test that meets a bug of its kind.
# shellcheck disable=SC2154

load ../common

BUILD_MODULES=$ROOT/fixtures/vboard/driver-check/build-modules

setup_file() {
	"$BUILD_MODULES" "$BATS_FILE_TMPDIR/drivers" debug
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# fails_with FILE FUNCTION SED-COMMAND RUN-ARGUMENT...: the check fails once coresight-FILE.c is so edited.
fails_with() {
	cp -a "$BATS_FILE_TMPDIR/drivers" .
	sed -i -e "/^\([a-z].* \*\?\)\?\($2\)(.*[^;]\$/,/^}/{" -e "$3" -e '}' "drivers/coresight-$1.c"
	run -1 cmp -s {"$BATS_FILE_TMPDIR",.}/drivers/"coresight-$1.c"
	"$BUILD_MODULES" drivers debug
	run -1 "$VBOARD" --check-drivers --kernel debug --modules drivers --board check-juno --cpu 0 "${@:4}" -o out
}

@test "debug kernel: the drivers pass, with the known bugs that only it shows" {
	run -0 "$VBOARD" --check-drivers --kernel debug -o out
	expect_equal "${lines[-1]}" "PASS: the drivers passed on all 8 boards"
	[[ $(grep -v -e "TPDM" -e "had stopped after a report" <<<"$output") != *"Not checked"* ]]
	run jq -r '.results[].known_bugs[]?' out/check-juno/results.json
	expect_contains "$output" half-built-path-leaks
	expect_contains "$output" unload-leaks
	expect_contains "$(jq -r '.results[].known_bugs[]?' out/check-sinks/results.json)" catu-sleeps-in-lock
	# lockdep was still watching when every test ran that meets no bug of its kind.
	expect_equal "$(jq -c '.results[] | select(.case == "recheck").unchecked' out/*/results.json | sort -u)" "[]"
}

@test "debug kernel: a configuration after sysfs has its known lock order" {
	run -0 "$VBOARD" --check-drivers --kernel debug --board check-juno --cpu 0 tracer-files options -o out
	expect_contains "$(jq -r '.results[].known_bugs[]?' out/check-juno/results.json)" configuration-lock-order
}

# In the whole check, that lock order comes first and turns lockdep off.
@test "debug kernel: sysfs mode after perf shows the known unsafe locks of the SMB and the CTI" {
	run -0 "$VBOARD" --check-drivers --kernel debug --board check-kunpeng --cpu 0 route sysfs-mode -o out
	expect_contains "$(jq -r '.results[].known_bugs[]?' out/check-kunpeng/results.json)" smb-lock-unsafe
	run -0 "$VBOARD" --check-drivers --kernel debug --board check-stm --cpu 0 route cti -o cti
	expect_contains "$(jq -r '.results[].known_bugs[]?' cti/check-stm/results.json)" cti-lock-unsafe
}

@test "debug kernel: lockdep fails a lock that leaves interrupts on" {
	fails_with funnel 'funnel_enable\|funnel_disable' 's/\(spin_[a-z]*\)_irq[a-z]*(\(.*\), flags)/\1(\2)/' \
		--sink 20010000-etf route system-wide sysfs-mode
	expect_contains "$output" "test sysfs-mode.cpu0.20010000-etf"
	expect_contains "$output" "the kernel logged: WARNING: "
}

@test "debug kernel: KASAN fails a read of freed memory" {
	fails_with core coresight_release_path 's/kfree(nd);/& (void)READ_ONCE(nd->csdev);/' route
	expect_contains "$output" "BUG: KASAN: slab-use-after-free in coresight_release_path"
}

@test "debug kernel: kmemleak fails a leak of per-CPU memory" {
	fails_with etm-perf free_event_data '/free_percpu/d' --sink 20010000-etf leaks
	expect_contains "$output" "kmemleak finds no pointer to"
}

@test "debug kernel: failed-allocations fails an error path that keeps its memory" {
	fails_with tmc-etr tmc_etr_setup_perf_buf '/kfree(etr_perf)/d' --sink 20070000-etr failed-allocations
	expect_contains "$output" "test failed-allocations.20070000-etr.perf, fail at stage balance: the allocations that tmc_"
}

@test "debug kernel: a new leak in a removal is not taken for the known ones" {
	fails_with funnel funnel_remove 's/coresight_unregister(drvdata->csdev);/& WARN_ON(!kzalloc(64, GFP_KERNEL));/' reload.coresight_funnel
	expect_contains "$output" "the allocations that unloaded_code() made and kmemleak finds no pointer to"
}

@test "debug kernel: a half-built path that keeps more than the known bug does fails" {
	fails_with core coresight_build_path 's/kfree(path);/& __module_get(sink->dev.parent->driver->owner);/' failed-path
	expect_contains "$output" "fail at stage balance: the reference count of module coresight_tmc"
}
