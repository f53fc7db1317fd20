#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The cache's keys and locks, on a copy of fetch whose kernel source and kernel builder are tiny.
# shellcheck disable=SC2016,SC2154

load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir vboard tools
	cp -r "$ROOT"/fixtures/vboard/{fetch,parts,kernel,*.config} vboard
	cat >vboard/parts/debian-kernel.bash <<-'END'
		make_part() {
			mkdir linux && touch linux/Makefile && tar -cJf root/linux.tar.xz linux
			echo "linux-source=$VERSION" >root/packages.txt
		}
	END
	cat >vboard/kernel/make-kernel <<-'END'
		#!/bin/sh
		mkdir "$2" "$3/build" && echo run-command: >"$2/Makefile" && cat "$4" "$5" >"$3/config"
	END
	for program in flex bison bc aarch64-linux-gnu-gcc; do
		ln -s /bin/true "tools/$program"
	done
	export CSROUTE_CACHE=$PWD/cache VERSION=1 PATH=$PATH:$PWD/tools
}

@test "fetch: an edit of a configuration or of a recipe gives a new kernel, and undoing it gives the old one" {
	local first file
	first=$(vboard/fetch kernel-debug)
	for file in debug.config kernel.config parts/built-kernel.bash kernel/make-kernel; do
		cp "vboard/$file" saved
		echo "# edited $file" >>"vboard/$file"
		run --separate-stderr -0 vboard/fetch kernel-debug
		[[ $output != "$first" ]]
		[[ $file != *.config ]] || expect_contains "$(<"$output/config")" "# edited $file"
		cp saved "vboard/$file"
	done
	echo '# not of this kernel' | tee -a vboard/64k.config vboard/parts/programs.bash
	run --separate-stderr -0 vboard/fetch kernel-debug
	expect_equal "$output|$stderr" "$first|"
}

@test "fetch: a newer source gives a new kernel, and the same source does not" {
	local first
	first=$(vboard/fetch kernel-debug)
	rm -r cache/source-lts-*
	expect_equal "$(vboard/fetch kernel-debug)" "$first"
	rm -r cache/source-lts-*
	expect_equal "$(<"$(VERSION=2 vboard/fetch kernel-debug)/packages.txt")" linux-source=2
}

@test "fetch: a kernel's build holds up no other part, and one that fails leaves none" {
	printf '#!/bin/sh\ntimeout 20 %q source-new >%q\nexit 1\n' "$PWD/vboard/fetch" "$PWD/other" >vboard/kernel/make-kernel
	run -1 vboard/fetch kernel-debug
	expect_contains "$output" "could not fetch kernel-debug"
	[[ -f $(<other)/packages.txt ]]
	expect_equal "$(find cache -type d -name 'kernel-debug*')" ""
}

@test "fetch: a kernel's version names a folder that the cache has, and a name that moves says so" {
	sed -i 's/linux-source=$VERSION/linux-source-7.3=$VERSION-1/' vboard/parts/debian-kernel.bash
	first=$(VERSION=7.3.4 vboard/fetch kernel-new)
	echo '# another recipe' >>vboard/parts/debian-kernel.bash
	VERSION=7.3.8 run -0 vboard/fetch kernel-new
	expect_contains "$output" "The kernel new is now Linux 7.3.8, and was 7.3.4 before."
	cp -r "$first" cache/kernel-new-debug-0123456789ab
	mv "$first" cache/kernel-new-0123456789ab
	expect_equal "$(vboard/fetch kernel-7.3.4)" "${first%-*}-0123456789ab"
}

@test "fetch: a kernel that is named by its version gets the drivers that lts gets" {
	recipe() { HERE=vboard part=$2 bash -c '. "vboard/parts/$0.bash" && echo "$part $kernel ${NEEDS[*]}: ${WANTED[*]}"' "$1"; }
	expect_equal "$(recipe exact-kernel drivers-6.12.9)" "$(recipe missing-drivers drivers-lts | sed s/lts/6.12.9/g)"
	expect_equal "$(recipe exact-kernel drivers-6.1.9)" "$(recipe missing-drivers drivers-6.1 | sed "s/6\.1/&.9/g")"
}

@test "fetch: a machine without apt is told how to get a cache" {
	ln -s /usr/bin/{cat,realpath,sha256sum} tools
	PATH=$PWD/tools run -1 vboard/fetch qemu
	expect_contains "$output" "Run 'csroute-vboard --prefetch' with the same --kernel on a Debian machine"
}

@test "prefetch: asks for every part that the launcher or a build names" {
	printf '#!/bin/sh\necho "$1" >>asked\n' >vboard/fetch
	cp "$ROOT/fixtures/vboard/prefetch" vboard
	vboard/prefetch
	run -0 grep -rhoP '(debian_part\(|add_part\(archive, )"\K[^"]+|(/fetch"|\(FETCH\)) \K[a-z][a-z0-9-]*(?=\))' \
		"$ROOT"/{Makefile,mk/model.mk,fixtures/vboard/{launcher,series}}
	((${#lines[@]} > 5))
	expect_equal "$(grep -vxFf asked <<<"$output")" ""
	# The launcher puts these names together.
	expect_equal "$(printf "%s\n" {kernel,headers,source,drivers,test-modules}-{lts,new} | grep -vxFf asked)" ""
}

@test "fetch: an unknown part or kernel is refused before anything is made" {
	run -1 vboard/fetch kernel-ltss
	expect_equal "$output" "csroute-vboard: kernel-ltss: no such part"
	run -2 "$ROOT/fixtures/vboard/driver-check/build-modules" drivers rt
	expect_contains "$output" "[lts|new|debug|new-debug]"
	[[ ! -e cache && ! -e drivers ]]
}
