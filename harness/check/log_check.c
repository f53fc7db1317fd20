// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/log_check.h"

#include <string.h>
#include <syslog.h>

#include "base/text.h"

#define LINES_SHOWN 40

static bool mentions(const char *text, const char *const *words)
{
	for (; *words; words++)
		if (strstr(text, *words))
			return true;
	return false;
}

/* The kernel could not go on with what it was doing. */
static bool is_fatal(const struct log_line *line)
{
	static const char *const signs[] = { "Unable to handle kernel", "Internal error:", "kernel BUG at",
					     "SError Interrupt", NULL };

	return line->level <= LOG_WARNING && mentions(line->text, signs);
}

bool log_line_is_oops(const struct log_line *line)
{
	static const char *const reports[] = {
		"WARNING: possible ",
		"lock order detected",
		"WARNING: inconsistent lock state",
		"WARNING: suspicious RCU usage",
		"WARNING: bad unlock balance",
		"WARNING: lock held when",
		"WARNING: held lock freed",
		"BUG: Invalid wait context",
		"DMA-API: ",
		"refcount_t: ",
		"UBSAN: ",
		"ODEBUG: ",
		"list_add corruption",
		"list_del corruption",
		"BUG kmalloc-",
		"soft lockup",
		"hard LOCKUP",
		"detected stall",
		"detected expedited stall",
		"Unhandled context fault",
		"Unexpected global fault",
		"Blocked unknown Stream ID",
		NULL,
	};
	const char *text = line->text;

	/* kmemleak and the SMMUv3 driver report at the level KERN_INFO. */
	if (strstr(text, KMEMLEAK_ANNOUNCEMENT) ||
	    (text_starts_with(text, "arm-smmu-v3 ") && strstr(text, ": event 0x")))
		return true;
	return is_fatal(line) ||
	       (line->level <= LOG_WARNING && (text_starts_with(text, "BUG: ") || mentions(text, reports)));
}

static bool is_driver_warning(const struct log_line *line)
{
	static const char *const drivers[] = { "coresight", "cs_etm",   "etm4",
					       "trbe",      "tmc_",     "ultrasoc",
					       "arm_spe",   "hisi_ptt", "etm_event_",
					       "perf_aux_", "etb_",     "building path",
					       "ETM",       "TRBE",     "Path is not found",
					       NULL };
	const char *text = line->text;
	/* Anybody's warning lists our drivers among the modules, on lines that go on with a space. */
	bool lists_modules =
		text_starts_with(text, "Modules linked in") || (*text == ' ' && !strstr(text, "+0x"));

	return line->level <= LOG_WARNING && (mentions(text, drivers) || text_starts_with(text, "ete: ")) &&
	       !lists_modules;
}

static bool names_a_task(const struct log_line *line)
{
	return line->level <= LOG_WARNING && strstr(line->text, "Comm: ");
}

/* Without these, a long report could not be told from the lines after it. */
static bool divides_a_report(const struct log_line *line)
{
	return line->level <= LOG_WARNING &&
	       (text_starts_with(line->text, "Call trace:") || text_starts_with(line->text, "====="));
}

bool log_line_matters(const struct log_line *line)
{
	return divides_a_report(line) || log_line_is_oops(line) || is_driver_warning(line) ||
	       text_starts_with(line->text, WARN_END) || names_a_task(line);
}

struct alarms {
	const struct log_line *first, *oops;
};

static bool is_provoked(const struct log_line *line, const struct outcome *outcome)
{
	return outcome->provoked_line && strstr(line->text, outcome->provoked_line);
}

static struct alarms find_alarms(const struct log_facts *log, const struct outcome *outcome)
{
	struct alarms alarms = { 0 };

	vec_for(line, &log->lines) {
		if (is_provoked(line, outcome))
			continue;
		if (log_line_is_oops(line))
			alarms.oops = alarms.oops ?: line;
		if (log_line_is_oops(line) ||
		    (outcome->provokes_errors ? text_starts_with(line->text, WARN_START)
					      : is_driver_warning(line)))
			alarms.first = alarms.first ?: line;
	}
	return alarms;
}

bool log_has_alarm(const struct log_facts *log)
{
	return find_alarms(log, &(struct outcome){ 0 }).first;
}

bool log_alarm_is_unrelated(const struct log_facts *log, const struct outcome *outcome)
{
	static const char *const our_tasks[] = { "Comm: csroute", "Comm: perf ", WORKLOAD_FILE, NULL };
	bool oops = false, fatal = false, in_another_task = false;

	vec_for(line, &log->lines) {
		/* An SError comes late, in whichever task, and a register access is a likely cause. */
		if (is_driver_warning(line) || strstr(line->text, "SError Interrupt") ||
		    (names_a_task(line) && mentions(line->text, our_tasks)))
			return false;
		oops |= log_line_is_oops(line) && !is_provoked(line, outcome);
		fatal |= is_fatal(line);
		in_another_task |= names_a_task(line);
	}
	return oops && (!fatal || in_another_task);
}

bool log_has_driver_warning(const struct log_facts *log)
{
	vec_for(line, &log->lines)
		if (text_starts_with(line->text, WARN_START) && is_driver_warning(line))
			return true;
	return false;
}

char *log_line_describe(const struct log_line *line)
{
	return xasprintf("the kernel logged: %s", line->text);
}

void check_log(const struct log_facts *log, struct outcome *outcome)
{
	struct alarms alarms = find_alarms(log, outcome);
	bool complete = log->readable && !log->lost;

	if (!complete && outcome->verdict != VERDICT_SKIP)
		outcome_unchecked(outcome, STAGE_KERNEL_LOG);
	if (log->lost)
		outcome_detail(outcome, "the kernel's log overran, and at least %lld lines were lost",
			       log->lost);
	/* An oops kills the process that caused it, which is then no error of ours. */
	if (alarms.oops && outcome->verdict == VERDICT_ERROR && outcome->stage == STAGE_NONE)
		outcome->verdict = VERDICT_PASS;
	if (alarms.first) {
		autofree char *message = log_line_describe(alarms.first);

		outcome_add_failure(outcome, VERDICT_FAIL,
				    log_alarm_is_unrelated(log, outcome) ? STAGE_MACHINE : STAGE_KERNEL_LOG,
				    message);
		outcome->also_failed.has[STAGE_OOPS] = alarms.oops;
	}
}

void log_report(const struct log_facts *log, json_t *result)
{
	json_auto_t *texts = json_array();

	vec_for(line, &log->lines)
		if (line->level <= LOG_WARNING && json_array_size(texts) < LINES_SHOWN)
			json_array_append_new(texts, json_text(line->text));
	if (verdict_is_failure(result_verdict(result)) && json_array_size(texts))
		json_object_set(result, "kernel_log", texts);
}
