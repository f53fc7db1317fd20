#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The HTML pages as a browser reads them.
load ../common
load ../results/runs

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# render NAME: leaves the page's parsed DOM in NAME.dom, its picture in NAME.png and its console in NAME.log.
render() {
	local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --user-data-dir="$PWD/profile" --enable-logging=stderr)
	((EUID != 0)) || flags+=(--no-sandbox)
	chromium "${flags[@]}" --window-size=1280,1400 --screenshot="$PWD/$1.png" --dump-dom "file://$PWD/$1.html" \
		>"$1.dom" 2>"$1.log"
}

in_dom() {
	xmllint --html --xpath "$2" "$1.dom" 2>/dev/null
}

@test "browser: the history of 200 runs of 128 CPUs has the tests that need a look at the top" {
	jq -nc -L "$ROOT/tests/results" 'include "runs"; server_history(200)' | split -l 1 -d -a 3 --additional-suffix .json - day-
	"$CSROUTE" history --format html day-* >history.html
	render history
	expect_equal "$(in_dom history '//h2/text()' | paste -sd ,)" "Failing,Flaky,Drifting toward overflow,Fixed,Every test,Runs"
	expect_equal "$(in_dom history 'count(//details[@open]//th[@scope])')" 5
	expect_equal "$(in_dom history 'count(//svg//*)')" "$(xpath history.html 'count(//svg//*)')"
	run ! grep CONSOLE history.log
}

@test "browser: builds the same tree as an XML parser, and has nothing to fetch or complain of" {
	construct healthy.json small
	construct faulty.json 'small | dead_cpu(3)'
	construct server.json 'clustered(16; 8) | dead_cpu(37)'
	construct awkward.json 'every_verdict | suspect("etm0"; "funnel0") | made_awkward'
	for name in healthy faulty server awkward; do
		report $name.json html
		render $name
		for count in 'count(//svg//*)' 'count(//td)' 'count(//dd)' 'count(//a)' 'count(//b)' 'count(//body/*)'; do
			expect_equal "$name $count $(in_dom $name "$count")" "$name $count $(xpath $name.html "$count")"
		done
		expect_equal "$(in_dom $name 'count(//*[@id="injected"] | //script)')" 0
		# The page's policy forbids every fetch, so an attempt would show here.
		run ! grep CONSOLE $name.log
		(($(stat -c %s $name.png) > 20000))
	done
	expect_contains "$(in_dom awkward 'string(//body)')" '<b id="injected">&amp;'
}
