#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
load ../common
load ../manual

# offers PROGRAM WORD...: what bash would offer for the last word.
offers() {
	# shellcheck source=../../results/completion.bash
	source "$ROOT/results/completion.bash"
	COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
	"$(complete -p "${1##*/}" | awk '{ print $(NF - 1) }')" "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

@test "completion: commands, options and their values" {
	expect_equal "$(offers "$CSROUTE" rep)" report
	expect_equal "$(offers "$CSROUTE" paths --s)" --sysfs
	expect_equal "$(offers "$CSROUTE" report --format '')" "tap junit html lava kcidb"
	expect_equal "$(offers "$CSROUTE" paths --format d)" dot
	expect_equal "$(offers "$CSROUTE" paths --dtb '')" ""
	expect_equal "$(offers "$VBOARD" --board n)" "n1sdp n2"
	expect_equal "$(offers "$VBOARD" --fault flip)" flipped-atoms@
	expect_equal "$(offers "$VBOARD" --list)" "--list-boards --list-faults"
	expect_equal "$(offers "$VBOARD" -- ls --b)" ""
}

@test "man pages: render without a warning, and hold every option" {
	for page in csroute csroute-vboard; do
		run -0 --separate-stderr groff -man -ww -Tascii -P-cbou -rLL=400n "$ROOT/build/man/$page.1"
		expect_equal "${stderr-}" ""
		[[ $output != *@[CO]*S@* ]]
		if [[ $page == csroute ]]; then
			help=$("$CSROUTE" --help | awk '/^  / { print $1 }' | xargs -I {} "$CSROUTE" {} --help)
		else
			help=$("$VBOARD" --help)
		fi
		while read -r option; do
			expect_contains "$output" "$option"
		done < <(grep -oE -- '--[a-z-]+' <<<"$help" | sort -u)
	done
}

@test "manual: each example that needs no board prints what it shows" {
	cd "$BATS_TEST_TMPDIR"
	split_examples
	run -0 grep -L 'vboard' -- *.example
	((${#lines[@]} >= 8))
	for example in "${lines[@]}"; do
		try_example "$example"
	done
	sed 's/ 5046 / 5047 /' decode.md-[0-9].example >wrong
	run -1 try_example wrong
}

# first_column PAGE: every `name` in the first column of its tables.
first_column() {
	# shellcheck disable=SC2016 # Markdown's
	awk -F '|' '/^\| `/ { print $2 }' "$@" | grep -oE '`[^`]+`' | tr -d '`' | sort -u
}

@test "manual: the tables of stages, findings and cases have what the code has, and no more" {
	cd "$ROOT"
	diff <(first_column docs/stages.md) <({ sed -n 's/^STAGE([A-Z_]*, "\([^"]*\)".*/\1/p' harness/test/stages.def && echo strict; } | sort)
	diff <(first_column docs/findings.md) <(grep -oP '^FINDING\([^"]*"\K[^"]+' paths/findings.def | sort -u)
	diff <(first_column docs/cases.md docs/driver-cases.md docs/features.md docs/own-tests.md | grep -xFf - <("$CSROUTE" list | awk 'NR > 1 { print $1 }') | sort) \
		<(basename -s .c cases/*/*.c | tr _ - | sort)
}

@test "manual: every link leads to a page, and to a heading that it has" {
	local page link target
	cd "$ROOT"
	for page in README.md CHANGELOG.md docs/*.md; do
		while read -r link; do
			target=${link%%#*}
			target=$(dirname "$page")/${target:-${page##*/}}
			[[ -f $target ]] || expect_equal "$page links to $link" ""
			[[ $link != *'#'* ]] || sed -n 's/^#\+ //p' "$target" | tr 'A-Z ' a-z- | tr -cd 'a-z0-9\n_-' |
				grep -qxF -- "${link#*#}" || expect_equal "$page links to $link" ""
		done < <(grep -oP '\]\(\K[^):]+(?=\))' "$page")
	done
}

@test "manual: the whole cases that it shows compile without a warning" {
	cd "$BATS_TEST_TMPDIR"
	awk '/^\/\/ SPDX/ { file = FNR ".c" } /^```/ { file = "" } file { print >file }' "$ROOT/docs/adding-a-case.md"
	expect_equal "$(grep -l REGISTER_CASE ./*.c | wc -l)" 2
	cc -std=gnu11 -D_GNU_SOURCE -I"$ROOT" -Wall -Wextra -Wno-unused-parameter -Werror -fsyntax-only ./*.c
}
