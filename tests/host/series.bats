#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What --tree does before it boots, on a git tree whose "kernel" builds in no time.
# shellcheck disable=SC2016,SC2154

load ../common
load ../kernel_tree

DRIVER=drivers/hwtracing/coresight/driver.c

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	mkdir -p tools "my linux"/{scripts/kconfig,"${DRIVER%/*}"}
	for program in flex bison bc; do
		ln -s /bin/true "tools/$program"
	done
	export CSROUTE_CACHE=$PWD/cache PATH=$PATH:$PWD/tools
	cd "my linux" || return
	printf '#!/bin/sh\nshift; cat "$@" >wanted.config\n' >scripts/kconfig/merge_config.sh
	chmod +x scripts/kconfig/merge_config.sh
	cat >Makefile <<-'END'
		allnoconfig: ; cp $O/wanted.config $O/.config
		Image: ; mkdir -p $O/include/config $O/arch/arm64/boot && echo 7.3.0 >$O/include/config/kernel.release && \
		    gcc -c drivers/hwtracing/coresight/driver.c -o $O/arch/arm64/boot/Image
		modules: ; touch $O/modules.order
	END
	touch "${DRIVER%/*}/Makefile"
	echo 'int base;' >$DRIVER
	git init --quiet && git add . && git commit --quiet -m base && git tag base
	cd ..
}

commit() {
	echo "$2" >"my linux/$DRIVER"
	git -C "my linux" commit --quiet --all -m "$1"
}

refuses() {
	run --separate-stderr "$VBOARD" --check-drivers -o out "${@:2}"
	expect_equal "$status ${#stderr_lines[@]} $output" "2 1 "
	expect_contains "$stderr" "$1"
}

@test "tree: a mistake in the command is refused before anything is built" {
	commit one 'int one;'
	refuses "--range needs --tree" --range a..b
	refuses "--patch does not go with --tree" --tree "my linux" --patch a.patch
	refuses "--modules does not go with --patch" --patch a.patch --modules .
	refuses "no --kernel but debug" --tree "my linux" --kernel new
	refuses "--patch b.patch: not a file" --patch "my linux/Makefile" b.patch
	refuses "and not with rt" --patch "my linux/Makefile" --kernel RT
	refuses "not a git repository" --tree tools
	refuses "is not of the form A..B" --tree "my linux" --range base
	refuses "has no commit 'origin/master'" --tree "my linux" --range origin/master..HEAD
	refuses "has no commit '--output=x'" --tree "my linux" --range --output=x..HEAD
	refuses "holds no commit" --tree "my linux" --range HEAD..base
	refuses "the check's boards are" --tree "my linux" --board juno
	touch out/summary.json
	refuses "holds an earlier check's summary.json" --tree "my linux"
	[[ ! -e cache ]]
}

@test "tree: a range of more than 1,000 commits is refused" {
	{
		printf 'reset refs/heads/long\nfrom refs/tags/base\n'
		printf 'commit refs/heads/long\ncommitter t <t> %d +0000\ndata 0\n' {0..1000}
	} | git -C "my linux" fast-import --quiet
	refuses "more than 1000 commits" --tree "my linux" --range base..long
}

@test "tree: the commit that breaks the build is named, and not those that inherit the break" {
	commit sound 'int one;'
	commit $'breaks <it> \e[31m' 'int two'
	commit later 'int three'
	run -1 "$VBOARD" --check-drivers --tree "my linux/drivers" --range base.. -o out
	expect_equal "${lines[-1]}" "FAIL: the drivers did not build"
	expect_contains "$output" '("breaks <it> \x1b[31m"): '"$DRIVER:1:1: error: "
	expect_equal "$(jq -c '[.verdict, (.failures | length), [.commits[].builds]]' out/summary.json)" '["fail",1,[true,false,false]]'
}

@test "tree: a base that does not build is no verdict on the series" {
	commit broken 'int one'
	commit series 'int two'
	run -125 "$VBOARD" --check-drivers --tree "my linux" --range HEAD~..HEAD -o out
	expect_contains "$output" "the base does not build here either"
}

@test "tree: the working tree is checked with its new files, and the repository gains nothing" {
	local before
	echo '#include "new.h"' >"my linux/$DRIVER"
	echo '#error from the new header' >"my linux/${DRIVER%/*}/new.h"
	before=$(find "my linux" -type f -exec sha256sum {} + | sort)
	run -1 "$VBOARD" --check-drivers --tree "my linux" -o out
	expect_contains "$output" "build the working tree: ${DRIVER%/*}/new.h:1:2: error: #error from the new header"
	expect_equal "$(find "my linux" -type f -exec sha256sum {} + | sort)" "$before"
}

@test "tree: the user's settings for git diff do not change which lines count as changed" {
	local opened
	commit first $'int base;\nint one;'
	mapfile -t opened < <("$ROOT/fixtures/vboard/series/open-tree" cheap "my linux" base..HEAD)
	GIT_EXTERNAL_DIFF=true GIT_DIFF_OPTS=-u5 run -0 "$ROOT/fixtures/vboard/series/changes" "${opened[0]}" \
		"${opened[1]%% *}" "${opened[2]%% *}"
	expect_equal "$output" "1 0 2 1 $DRIVER"
}

@test "tree: only the edited lines of a renamed file count as changed" {
	local opened
	commit long "$(printf 'int line%d;\n' {1..20})"
	git -C "my linux" mv $DRIVER "${DRIVER%/*}/new name.c"
	sed -i '5s/int/long/' "my linux/${DRIVER%/*}/new name.c"
	git -C "my linux" commit --quiet --all -m rename
	mapfile -t opened < <("$ROOT/fixtures/vboard/series/open-tree" cheap "my linux" HEAD~..HEAD)
	run -0 "$ROOT/fixtures/vboard/series/changes" "${opened[0]}" "${opened[1]%% *}" "${opened[2]%% *}"
	expect_equal "$output" "5 1 5 1 ${DRIVER%/*}/new name.c"
}

@test "tree: a driver under a new option of Kconfig is built" {
	printf 'config CORESIGHT_NEW\n\ttristate "A new sink"\n' >"my linux/${DRIVER%/*}/Kconfig"
	sed -i 's/^modules: ;/& ! grep -x CONFIG_CORESIGHT_NEW=m $O\/.config \&\&/' "my linux/Makefile"
	run -1 "$VBOARD" --check-drivers --tree "my linux" -o out
	expect_contains "$(cat out/commits/*.build.log)" CONFIG_CORESIGHT_NEW=m
}
