# SPDX-License-Identifier: GPL-2.0-or-later
# Everyday questions about a results.json:
#   jq -r -L /usr/share/csroute/recipes 'include "csroute"; failures' results.json

def is_failure: .verdict | IN("pass", "skip", "xfail", "xpass") | not;
def is_complete: .complete == true and (.results | length) >= (.planned // 0);

# Whether the run would exit 0. Use it with jq -e.
def green:
	is_complete and (.baseline.regressions // 0) == 0
	and all(.results[]; is_failure | not) and any(.results[]; .verdict != "skip");

# What failed, where and why.
def failures:
	(.results[] | select(is_failure) | [.name, .stage // .verdict, .message]),
	(select(is_complete | not) | [.running // "incomplete", "error", "the run is incomplete"])
	| @tsv;

# A command for each failure that runs it again.
def repeat_commands: .results[] | select(is_failure) | .repeat.csroute // empty;

# How many tests skipped, for each reason.
def skips: [.results[] | select(.verdict == "skip")] | group_by(.reason) | sort_by(-length)[] | [length, .[0].reason] | @tsv;

# A first draft of the file for --expect, from a run whose skips you accept.
def expected_skips: .results[] | select(.verdict == "skip") | "skip \(.name)  \([.reason] | @tsv)";

# Tests that failed only some of their --repeat runs.
def flaky: .results[] | select(.failures > 0 and .failures < .runs) | [.name, "\(.failures) of \(.runs)"] | @tsv;

# Passes that left a stage unproven.
def unchecked: .results[] | select(.verdict == "pass" and (.unchecked | length) > 0) | [.name, .unchecked[]] | @tsv;

# The parts of the machine that nothing tested, and why.
def not_tested: .account[]? | select(.status | IN("passed", "failed") | not) | [.name, .status, .reason] | @tsv;

# The slowest tests, in milliseconds.
def slowest($count): .results | sort_by(-(.milliseconds // 0))[:$count][] | [.milliseconds, .name] | @tsv;

# A spreadsheet would run a cell that opens like a formula, quoted or not.
def cell: if type == "string" and test("^\\s*[=+@-]|^[\t\r]") then "'" + . else . end;

# Every result, for a spreadsheet.
def csv: ["name", "case", "cpu", "sink_id", "verdict", "stage", "milliseconds"] as $columns
	| $columns, (.results[] | [.[$columns[]] | cell]) | @csv;
