// SPDX-License-Identifier: GPL-2.0-or-later
/* The reports of WARN() and of the kernel's own checkers, each of which spans many lines of its log. */
#pragma once

#include "harness/test/evidence.h"
#include "harness/test/known_bug.h"

struct kernel_report {
	enum report_kind kind;
	const struct log_line *first, *call_trace, *end; /* `call_trace` is `end` if it has none */
};

/* The one whose heading is `line`, which is one of the log's. Any other line is a REPORT_LINE by itself. */
struct kernel_report kernel_report_at(const struct log_facts *log, const struct log_line *line);
/* In all but the situation, which the log does not show. */
bool kernel_report_matches(const struct kernel_report *report, const struct report_signature *signature);
