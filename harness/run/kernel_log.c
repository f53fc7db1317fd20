// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/kernel_log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <syslog.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/text.h"
#include "harness/check/log_check.h"

#define KERNEL_LOG "/dev/kmsg"
/* Lines that cannot change a verdict are kept as context, up to the first limit. */
#define CONTEXT_LINES 1000
#define MAX_LINES 20000
/* A flood must not keep us from a test's deadline, or from ever finishing. */
#define RECORDS_A_TURN 1000
#define RECORDS_TO_CATCH_UP 200000

/* The kernel limits the rate of each open file, so every line gets its own. */
void kernel_log_announce(const char *test)
{
	int log = open(KERNEL_LOG, O_WRONLY | O_CLOEXEC);

	if (log < 0)
		return;

	/* Not dprintf(), which leaks its buffer when the write fails. */
	autofree char *line = xasprintf("<%d>csroute: starting %s\n", LOG_USER | LOG_INFO, test);

	(void)!write(log, line, strlen(line));
	close(log);
}

int kernel_log_open(void)
{
	int log = open(KERNEL_LOG, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

	if (log >= 0)
		lseek(log, 0, SEEK_END);
	return log;
}

/* Takes over the line's text. */
static void keep_line(struct log_facts *facts, struct log_line line)
{
	bool matters = log_line_matters(&line);

	if (facts->lines.count < (matters ? MAX_LINES : CONTEXT_LINES)) {
		vec_push(&facts->lines, line);
		return;
	}
	facts->lost += matters;
	facts->omitted += !matters;
	free(line.text);
}

/* A record reads "PRIORITY,SEQUENCE,TIME,FLAGS;TEXT". */
static void take_record(struct kernel_log *log, char *record)
{
	char *text = strchr(record, ';'), *rest;
	long priority = strtol(record, &rest, 10);

	if (!text)
		return;

	uint64_t sequence = strtoull(rest + 1, NULL, 10);

	if (log->next_sequence && sequence > log->next_sequence)
		log->unclaimed.lost += (long long)(sequence - log->next_sequence);
	log->next_sequence = sequence + 1;
	*strchrnul(++text, '\n') = '\0';
	if (LOG_FAC(priority) == LOG_FAC(LOG_KERN))
		keep_line(&log->unclaimed, (struct log_line){ priority, xstrdup(text) });
}

/* Whether it reached the end. */
static bool read_records(struct kernel_log *log, unsigned most)
{
	char record[8192];

	for (; log->fd >= 0 && most; most--) {
		ssize_t size = read(log->fd, record, sizeof(record) - 1);

		if (size > 0) {
			record[size] = '\0';
			take_record(log, record);
		} else if (size == 0 || errno == EAGAIN) {
			return true;
		} else if (errno != EPIPE || !log->next_sequence) {
			/* EPIPE says that the ring overran us. The next sequence number says by how much. */
			log->unclaimed.lost++;
		}
	}
	return log->fd < 0;
}

void kernel_log_keep_up(struct kernel_log *log)
{
	read_records(log, RECORDS_A_TURN);
}

static void move_lines(struct log_facts *to, struct log_facts *from)
{
	vec_for(line, &from->lines)
		keep_line(to, *line);
	vec_free(&from->lines);
}

static void free_lines(struct log_facts *facts)
{
	vec_for(line, &facts->lines)
		free(line->text);
	vec_free(&facts->lines);
}

void kernel_log_take(struct kernel_log *log, struct log_facts *facts)
{
	bool caught_up = read_records(log, RECORDS_TO_CATCH_UP);

	move_lines(facts, &log->unclaimed);
	facts->lost += log->unclaimed.lost + !caught_up;
	facts->omitted += log->unclaimed.omitted;
	facts->readable = log->fd >= 0;
	log->unclaimed = (struct log_facts){ 0 };
}

bool kernel_log_take_shared(struct kernel_log *log, struct log_facts *facts)
{
	bool matters = false;

	kernel_log_take(log, facts);
	vec_for(line, &facts->lines)
		matters |= log_line_matters(line);
	if (matters)
		move_lines(&log->of_round, facts);
	free_lines(facts);
	return matters;
}

static bool has_line(const struct log_facts *facts, const char *text)
{
	vec_for(line, &facts->lines)
		if (strcmp(line->text, text) == 0)
			return true;
	return false;
}

void kernel_log_explain(struct kernel_log *log, const struct log_facts *of_test)
{
	size_t kept = 0;

	vec_for(line, &log->of_round.lines) {
		if (has_line(of_test, line->text))
			free(line->text);
		else
			log->of_round.lines.items[kept++] = *line;
	}
	log->of_round.lines.count = kept;
}

void kernel_log_forget(struct kernel_log *log, const char *text)
{
	size_t kept = 0;

	read_records(log, RECORDS_TO_CATCH_UP);
	vec_for(line, &log->unclaimed.lines) {
		if (strstr(line->text, text))
			free(line->text);
		else
			log->unclaimed.lines.items[kept++] = *line;
	}
	log->unclaimed.lines.count = kept;
}

void kernel_log_set_aside(struct kernel_log *log, struct log_facts *facts)
{
	move_lines(&log->of_machine, facts);
	log->of_machine.readable = log->fd >= 0;
}

static void set_aside_alarms(struct kernel_log *log, struct log_facts *facts)
{
	log->of_machine.lost += facts->lost;
	if (!log_has_alarm(facts))
		free_lines(facts);
	kernel_log_set_aside(log, facts);
}

void kernel_log_between_tests(struct kernel_log *log)
{
	struct log_facts facts = { 0 };

	kernel_log_take(log, &facts);
	set_aside_alarms(log, &facts);
}

void kernel_log_finish(struct kernel_log *log)
{
	set_aside_alarms(log, &log->of_round);
	kernel_log_between_tests(log);
}

void kernel_log_release(struct kernel_log *log)
{
	free_lines(&log->unclaimed);
	free_lines(&log->of_machine);
	free_lines(&log->of_round);
}
