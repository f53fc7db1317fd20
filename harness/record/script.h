// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs one of the user's scripts. harness/check/script_output.h judges what it leaves. */
#pragma once

#include "harness/test/case.h"

/* For at most the test's time. The devices' settings, and what sysfs mode has enabled, are put back. */
void script_record(const struct test *test, struct evidence *evidence);
