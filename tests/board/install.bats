#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# make install and make deb, from this checkout. make test-slow also tries a removed clone, and another user.

load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

make_here() {
	MAKEFLAGS='' make -s -C "$ROOT" "$@" 3>&-
}

@test "install: the package's launcher proves Juno's routes from wherever it is unpacked" {
	local package
	package=$ROOT/$(DPKG_DEB_COMPRESSOR_TYPE=none make_here deb | tail -1)
	expect_contains "$(dpkg-deb --field "$package" Depends)" libjansson
	dpkg-deb -x "$package" 'a b,c'
	run -0 'a b,c/usr/bin/csroute-vboard' -o out route
	expect_equal "$(grep -c '^ok .* route\.' <<<"$output")" 12
	expect_equal "$(grep -rlF "$ROOT/" 'a b,c/usr/'{bin,lib} --exclude=model.so)" ""
}

@test "install: DESTDIR and PREFIX hold everything, readable by all, and uninstall takes it back" {
	(umask 077 && make_here install DESTDIR="$PWD/it's here" PREFIX=/opt/trace)
	cd "it's here/opt/trace"
	expect_equal "$(bin/csroute --version)" "$("$CSROUTE" --version)"
	expect_contains "$(bin/csroute-vboard --list-boards)" juno
	ls share/man/man1/csroute{,-vboard}.1 share/bash-completion/completions/csroute{,-vboard} \
		share/csroute/{kernel.config,debug.config,schemas/results.schema.json} lib/csroute/vboard/model.so
	[[ -x share/csroute/ci/kselftest/csroute.sh ]]
	ls share/doc/csroute/{README.md,CHANGELOG.md,docs/one-test.md}
	expect_equal "$(find . ! -perm -o=r)" ""
	make_here uninstall DESTDIR="$BATS_TEST_TMPDIR/it's here" PREFIX=/opt/trace
	expect_equal "$(find . ! -type d)" ""
}

@test "install: on an arm64 machine, make and make install fetch nothing and use no cross compiler" {
	run -0 make_here --dry-run --always-make NATIVE_ARM64=aarch64 all install
	expect_contains "$output" "-o build/host/csroute"
	expect_equal "$(grep -E 'vboard/fetch|aarch64-linux-gnu|model' <<<"$output")" ""
}
