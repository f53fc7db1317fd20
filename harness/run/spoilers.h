// SPDX-License-Identifier: GPL-2.0-or-later
/* Plans around the known bugs that spoil later tests, going by the table and by each test's actions. */
#pragma once

#include "harness/test/case.h"

struct spoiler_rules {
	const struct software_facts *software;
	bool has_lockdep;
	unsigned fatal_reports; /* a bit for each enum report_kind that would make this kernel panic */
	bool may_spoil;         /* the machine may be left broken until the next boot */
};

/*
 * Moves each test that would meet such a bug to the end, those that spoil least first. A test that would
 * break a route becomes a skip that names the bug, unless the rules allow it and no earlier test breaks one.
 * So does one that would make the kernel panic. `reasons` gets the texts of those skips, and has to outlive
 * the tests.
 */
void plan_around_spoilers(test_list *tests, const struct spoiler_rules *rules, name_list *reasons);
