#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The table of the drivers' interfaces claims nothing that the code does not bear out.
load ../common

# complaints TABLE
complaints() {
	local case folder rest file cases words
	cases=$("$CSROUTE" list | awk 'NR > 1 { print $1 }')
	words=$(cat "$ROOT"/cases/*/*.c "$ROOT"/harness/*/*.[ch] "$ROOT"/harness/*/*/*.[ch] "$ROOT"/paths/*.c | grep -oE '\w+' | sort -u)
	set -f
	while read -r case folder rest; do
		if [[ $case == - ]]; then
			[[ $rest == *'# '?* ]] || echo "$folder $rest has no reason"
		elif [[ $case && $case != '#' && $case != device-files ]]; then
			grep -qxF -- "$case" <<<"$cases" || echo "$case is no case"
			for file in $rest; do
				[[ $file == *[!a-z0-9_]* || $folder == dev || $'\n'$words$'\n' == *$'\n'$file$'\n'* ]] || echo "no code names $file"
			done
		fi
	done <"$1"
}

@test "interfaces: each line has a case whose code names its files, or a reason" {
	run -0 complaints "$ROOT/fixtures/boards/check/interfaces.txt"
	expect_equal "$output" ""
	printf '%s\n' 'route etm no_such_file' 'no-such-case etm mode' '- etm mode' >"$BATS_TEST_TMPDIR/table"
	run -0 complaints "$BATS_TEST_TMPDIR/table"
	expect_equal "$output" "no code names no_such_file
no-such-case is no case
etm mode has no reason"
}
