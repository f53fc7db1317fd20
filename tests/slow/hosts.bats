#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The same result on another host, and in another month.
# shellcheck disable=SC2016
load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

@test "hosts: with a carried cache, no network and no apt, an installed copy checks a patch" {
	local cache part name
	(cd "$ROOT" && packaging/install "$BATS_TEST_TMPDIR/prefix" yes)
	cache=$(prefix/bin/csroute-vboard --prefetch --kernel lts | sed -n 's/^The cache in \(.*\) is .*/\1/p')
	mkdir carried tools empty
	# Only the parts themselves, to a place where the first cache is out of sight.
	for part in $(CSROUTE_CACHE=$cache bash -x prefix/lib/csroute/vboard/prefetch lts 2>&1 | sed -n 's/^+ folder=//p'); do
		cp -al "$part" carried 2>/dev/null || cp -aT "$part" "carried/${part##*/}"
	done
	ln -s /usr/bin/* tools
	rm tools/{apt,dpkg}*
	name=drivers/hwtracing/coresight/coresight-funnel.c
	sed 's/functl |= (1 << port);/functl |= 1;/' carried/source-lts-*/$name |
		diff -u --label={a,b}/$name carried/source-lts-*/$name - >port.diff || true

	offline() {
		unshare --map-root-user --net --mount sh -c 'mount --bind empty "$0" && exec "$@"' "$cache" \
			env PATH="$PWD/tools" CSROUTE_CACHE="$PWD/carried" prefix/bin/csroute-vboard "$@"
	}
	run -1 offline --check-drivers --board check-juno route --sink 20010000-etf --patch port.diff -o check
	expect_contains "$output" "Failures on check-juno"
	expect_equal "$(jq -r .verdict check/commits/base/summary.json)" pass
	run -0 offline --acpi --board n1sdp --perf -o perf -- perf --version
	run -125 offline --kernel rt -o rt
	expect_contains "$output" "csroute-vboard --prefetch"
}

@test "hosts: an older kernel of the archive boots by its version, and the results say what ran" {
	local newest older
	newest=$(sed -n 's/^linux-image-.*=\([0-9.]*\)-.*/\1/p' "$("$ROOT/fixtures/vboard/fetch" kernel-lts)/packages.txt")
	run -125 "$VBOARD" --kernel "${newest%.*}.9999" -o none
	older=$(grep -oE "${newest%.*}\.[0-9]+" <<<"${output##*the archive has}" | head -1)
	run -0 "$VBOARD" --kernel "$older" route --cpu 0 -o older
	jq -e --arg version "$older" '(.system.kernel | startswith($version + "+")) and (.labels
		| (.["vboard-kernel"] | startswith($version + "-")) and has("vboard-qemu") and has("vboard-model"))' older/results.json
}

@test "hosts: the decoder's tests pass with Debian 13's OpenCSD" {
	cd "$ROOT"
	build/opencsd-13/unit decode
	CSROUTE_UNDER_TEST=$ROOT/build/opencsd-13/csroute bats "$ROOT"/tests/host/{decode,decode_saved,encodings,evidence}.bats
	tests/captures/judge-encodings build/opencsd-13/csroute 1 300
}

# Debian has no Buildroot, so its cross compiler and libraries stand in for that one's.
@test "hosts: the commands of the Buildroot package make a csroute that passes on the virtual board" {
	local sysroot=$ROOT/build/arm64/sysroot/usr
	mkdir source
	git -C "$ROOT" ls-files -z | tar -c -C "$ROOT" --null -T - | tar -x -C source
	printf 'include %s\nsource/done:\n\t$(CSROUTE_BUILD_CMDS)\n\t$(CSROUTE_INSTALL_TARGET_CMDS)\n' \
		"$ROOT/packaging/buildroot/package/csroute/csroute.mk" >Makefile
	make -s -j"$(nproc)" INSTALL=install TARGET_DIR="$PWD/target" TARGET_CROSS=aarch64-linux-gnu- TARGET_CC=aarch64-linux-gnu-gcc \
		TARGET_CFLAGS="-isystem $sysroot/include -isystem $sysroot/include/aarch64-linux-gnu" \
		TARGET_LDFLAGS="-static -L$sysroot/lib/aarch64-linux-gnu"
	run -0 "$VBOARD" --copy target/usr/bin/csroute -o out -- ./csroute run route --cpu 0
	expect_contains "$output" "Routes: 2 of 2 passed"
}
