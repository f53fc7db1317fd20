#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A new user's way: clone, install, remove the clone, and run with an empty cache and without root.

load ../common

setup() {
	# bats keeps its own folders private.
	place=$(mktemp -d)
	chmod 755 "$place"
	cd "$place" || return
}

teardown() {
	rm -rf "$place"
}

proves_juno() {
	local as_user=(env -u CSROUTE_CACHE -u XDG_CACHE_HOME HOME="$place/home")
	((EUID != 0)) || as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups "${as_user[@]}")
	mkdir -p home
	chmod 777 home
	(cd home && "${as_user[@]}" "$1") >run.tap
	expect_equal "$(grep -c '^ok .* route\.' run.tap)" 12
}

@test "install: from a removed clone and from its package, for a user who is not root" {
	git clone -q "file://$ROOT" clone
	MAKEFLAGS='' make -s -C clone install deb PREFIX="$place/prefix"
	dpkg-deb -x clone/build/csroute_*.deb package
	rm -rf clone
	proves_juno "$place/prefix/bin/csroute-vboard"
	proves_juno "$place/package/usr/bin/csroute-vboard"
}
