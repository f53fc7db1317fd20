// SPDX-License-Identifier: GPL-2.0-or-later
/* The stages kernel-log and oops: what the kernel said while a test ran. */
#pragma once

#include "harness/test/evidence.h"
#include "harness/test/outcome.h"

#define WARN_START "WARNING: "
#define WARN_END "---[ end trace"
#define KMEMLEAK_ANNOUNCEMENT "new suspected memory leaks"

/* An oops, or a report by one of the kernel's own checkers. Neither has to name a driver to count. */
bool log_line_is_oops(const struct log_line *line);
/* The message of a test that the line fails, for the caller to free. */
char *log_line_describe(const struct log_line *line);
/* Whether check_log() needs the line, so that it has to be kept however long the log grows. */
bool log_line_matters(const struct log_line *line);

/* Whether it holds a line that fails a test. */
bool log_has_alarm(const struct log_facts *log);
/* Whether a trace driver called WARN(). */
bool log_has_driver_warning(const struct log_facts *log);
/* Whether it holds an oops or the like, and nothing ties that to a trace driver or to the test. */
bool log_alarm_is_unrelated(const struct log_facts *log, const struct outcome *outcome);

/* Adds to whatever the judge concluded. It knows no bug, so their reports have to be taken out first. */
void check_log(const struct log_facts *log, struct outcome *outcome);
/* Adds the log's warnings to a result that went wrong. */
void log_report(const struct log_facts *log, json_t *result);
