# SPDX-License-Identifier: GPL-2.0-or-later
# The earlier commit that some benchmarks compare with. Needs ROOT.
YARDSTICK=5c5e6f2
OLD=$ROOT/build/$YARDSTICK
FETCH=$ROOT/fixtures/vboard/fetch

die() {
	echo "${0##*/}: $*" >&2
	exit 2
}

# It is given our QEMU and kernel, which Debian may have replaced since we fetched them.
build_yardstick() {
	local part
	if [[ ! -d $OLD ]]; then
		mkdir -p "$OLD.part"
		git -C "$ROOT" archive "$YARDSTICK" | tar -x -C "$OLD.part" || die "this needs the history of $YARDSTICK"
		mv -T "$OLD.part" "$OLD"
	fi
	mkdir -p "$OLD/cache"
	for part in acpica arm64-sysroot busybox kernel-lts qemu qemu-header; do
		ln -sfnT "$("$FETCH" $part)" "$OLD/cache/$part"
	done
	mkdir -p "$OLD/cache/drivers-lts"
	ln -sfnT "$("$FETCH" drivers-lts)" "$OLD/cache/drivers-lts/$(basename "$OLD"/cache/kernel-lts/usr/lib/modules/*)"
	CSROUTE_CACHE=$OLD/cache MAKEFLAGS='' make -s -C "$OLD" -j"$(nproc)" vboard >/dev/null
}
