// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/kernel_report.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "harness/check/log_check.h"

static enum report_kind kind_of(const char *heading)
{
	static const struct {
		const char *start;
		enum report_kind kind;
	} headings[] = {
		/* lockdep's heading depends on which of the two ways to take the lock came first. */
		{ "WARNING: possible irq lock inversion", REPORT_IRQ_UNSAFE_LOCK },
		{ "WARNING: inconsistent lock state", REPORT_IRQ_UNSAFE_LOCK },
		{ "WARNING: HARDIRQ-safe -> HARDIRQ-unsafe lock order", REPORT_IRQ_UNSAFE_LOCK },
		{ "BUG: sleeping function called from invalid context", REPORT_ATOMIC_SLEEP },
		{ "[ BUG: Invalid wait context", REPORT_ATOMIC_SLEEP },
		{ "BUG: KASAN: slab-use-after-free ", REPORT_BAD_ACCESS },
		{ "BUG: KASAN: use-after-free ", REPORT_BAD_ACCESS },
		{ "BUG: KASAN: slab-out-of-bounds ", REPORT_BAD_ACCESS },
		{ "UBSAN: shift-out-of-bounds", REPORT_BAD_SHIFT },
		{ WARN_START, REPORT_WARNING },
	};

	for (size_t i = 0; i < ARRAY_SIZE(headings); i++)
		if (text_starts_with(heading, headings[i].start))
			return headings[i].kind;
	return REPORT_LINE;
}

static bool starts_another(const struct log_line *line)
{
	return strstr(line->text, "BUG: ") || text_starts_with(line->text, WARN_START);
}

static bool is_frame(const char *text)
{
	return *text == ' ' && strstr(text, "+0x");
}

static const struct log_line *find_line(const struct log_line *line, const struct log_line *end,
					const char *part)
{
	while (line < end && !strstr(line->text, part))
		line++;
	return line < end ? line : NULL;
}

static void find_end_of_warning(struct kernel_report *report, const struct log_line *end_of_log)
{
	while (report->end < end_of_log && !starts_another(report->end) && !log_line_is_oops(report->end) &&
	       !text_starts_with(report->end->text, WARN_END))
		report->end++;
	report->call_trace = find_line(report->first, report->end, "Call trace:") ?: report->end;
}

/* A checker's report has no closing line. Its last part is the one call trace that has that title. */
static bool find_end(struct kernel_report *report, const struct log_line *end_of_log)
{
	const struct log_line *line = report->first + 1;

	for (; line < end_of_log && !text_starts_with(line->text, "Call trace:"); line++)
		if (starts_another(line))
			return false;
	if (line == end_of_log)
		return false;
	report->call_trace = line++;
	while (line < end_of_log && is_frame(line->text))
		line++;
	/* KASAN goes on with the object's history, and ends with a rule. */
	report->end =
		(report->kind == REPORT_BAD_ACCESS ? find_line(line, end_of_log, "=====") : NULL) ?: line;
	return true;
}

struct kernel_report kernel_report_at(const struct log_facts *log, const struct log_line *line)
{
	const struct log_line *end_of_log = log->lines.items + log->lines.count;
	struct kernel_report report = { kind_of(line->text), line, line + 1, line + 1 };

	if (report.kind == REPORT_WARNING)
		find_end_of_warning(&report, end_of_log);
	else if (report.kind != REPORT_LINE && !find_end(&report, end_of_log))
		report.kind = REPORT_LINE;
	return report;
}

static bool has_frame(const struct log_line *first, const struct log_line *end, const char *function)
{
	autofree char *frame = function ? xasprintf(" %s+", function) : NULL;

	return !frame || find_line(first, end, frame);
}

static bool line_matches(const struct log_line *line, const char *pattern)
{
	return !pattern || (line && fnmatch(pattern, line->text, 0) == 0);
}

/* A report first names the lock being taken. In an inversion that one is safe, and the culprit comes next. */
static const struct log_line *line_of_lock(const struct kernel_report *report)
{
	const struct log_line *inversion = find_line(report->first, report->end, "-unsafe lock in the past:");

	if (inversion && inversion + 1 < report->end)
		return inversion + 1;
	return find_line(report->first, report->end, ", at: ");
}

bool kernel_report_matches(const struct kernel_report *report, const struct report_signature *signature)
{
	return report->kind == signature->kind && line_matches(report->first, signature->heading) &&
	       line_matches(line_of_lock(report), signature->lock) &&
	       has_frame(report->call_trace, report->end, signature->call_trace[0]) &&
	       has_frame(report->call_trace, report->end, signature->call_trace[1]) &&
	       has_frame(report->first, report->end, signature->mentions);
}
