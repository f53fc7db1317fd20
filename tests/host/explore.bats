#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What --explore and --replay do before a boot.
# shellcheck disable=SC2154

load ../common

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# refuses MESSAGE-PART ARGUMENT...
refuses() {
	run --separate-stderr "$VBOARD" "${@:2}"
	expect_equal "$status ${#stderr_lines[@]} $output" "2 1 "
	expect_contains "$stderr" "$1"
}

# refuses_line MESSAGE-PART LINE: as the fourth line of a file that was saved on Windows.
refuses_line() {
	printf '\xef\xbb\xbf# A comment\r\nBoard  check-juno # and another\r\n\r\n%s\r\nrun route\r\n' "$2" >saved.txt
	refuses "saved.txt: line 4: $1" --replay saved.txt
}

@test "explore: experiments are read, shrunk and matched with known bugs" {
	"$ROOT/build/host/launcher-unit" explore.c
}

@test "explore: a bad line is refused with its number, and no folder is left" {
	refuses_line "'sett' is not a keyword" 'sett / csroute,el2'
	refuses_line 'the line must have the form: set NODE PROPERTY' 'set /'
	refuses_line 'the board has no node /etm@1' 'set /etm@1 csroute,counters 1'
	refuses_line '0x100000000 does not fit' 'set / csroute,encoding-seed 0x100000000'
	refuses_line '/ has no property csroute,el2' 'unset / csroute,el2'
	refuses_line 'an earlier line names the board' 'board juno'
	refuses_line 'the kind must be funnel' 'insert etr 21000000 after /etm@22040000'
	refuses_line '21000004 is not the address of a page' 'branch etr 21000004 after /etm@22040000'
	refuses_line '/etr@20070000 has no output' 'insert funnel 21000000 after /etr@20070000'
	refuses_line "the line may end with 'port'" 'insert funnel 21000000 after /etm@22040000 port 8'
	refuses_line 'cannot change the board' 'insert funnel 220c0000 after /etm@22040000'
	refuses_line 'ext4 is not a trace driver' 'late ext4'
	refuses_line 'the seed must be a number' 'seed many'
	refuses_line "no known bug is named 'mine'" 'bug mine'
	refuses_line '--all is neither a case nor a test' 'run --all'
	expect_equal "$(compgen -G 'csroute-*')" ""
}

@test "explore: a file that holds no experiment is refused" {
	refuses 'missing.txt: No such file' --replay missing.txt
	echo '# Only this' >saved.txt
	refuses 'saved.txt holds no experiment' --replay saved.txt
	echo 'run route' >saved.txt
	refuses 'no line names the board' --replay saved.txt
	printf 'b\0o\0a\0r\0d\0' >saved.txt
	refuses 'not a text file' --replay saved.txt
}

@test "explore: an earlier replay's folder is left alone" {
	mkdir -p out/replay && echo kept >out/replay/boot.log
	printf 'board check-juno\nrun route\n' >saved.txt
	refuses 'out holds an earlier replay' --replay saved.txt -o out
	expect_equal "$(<out/replay/boot.log)" kept
}

@test "explore: options that make no sense with it are refused" {
	refuses '--explore needs --check-drivers' --explore 10
	refuses "--explore '-1' is not a number of seconds" --check-drivers --explore -1 -o out
	refuses '--board does not go with --replay' --replay saved.txt --board juno
	refuses 'route does not go with --replay' --replay saved.txt route
	refuses '--replay takes no command' --replay saved.txt -- true
}

@test "explore: each known bug that only an experiment shows has one saved" {
	local bug
	for bug in $("$CSROUTE" bugs --format json | jq -r '.bugs[] | select(.seen_by == ["exploring"]) | .name'); do
		grep -qx "bug $bug" "$ROOT/fixtures/vboard/replays/$bug.txt"
	done
}
