// SPDX-License-Identifier: GPL-2.0-or-later
/* The kernel's log, read without a break from the start of a run to its end. */
#pragma once

#include "harness/test/evidence.h"

struct kernel_log {
	int fd;                 /* gives records as /dev/kmsg does; -1 if we may not read it */
	uint64_t next_sequence; /* zero until a record has been read */
	struct log_facts unclaimed;
	struct log_facts of_machine; /* what belongs to no test */
	struct log_facts of_round;   /* what came while several tests recorded, and has not come again */
};

/* A descriptor at the end of /dev/kmsg, or -1. */
int kernel_log_open(void);
/* Writes one line to it, if we may. */
void kernel_log_announce(const char *test);

/* Reads some of what is waiting, so that the kernel's ring does not overrun while a test runs. */
void kernel_log_keep_up(struct kernel_log *log);
/* Adds to `facts` all that was logged since the last call. */
void kernel_log_take(struct kernel_log *log, struct log_facts *facts);
/*
 * The same while several tests record, so that the lines are no one test's: `facts` gets only their losses.
 * Returns whether a line could change a verdict. The lines wait for kernel_log_explain().
 */
bool kernel_log_take_shared(struct kernel_log *log, struct log_facts *facts);
/* Forgets the waiting lines that one test has now logged by itself. */
void kernel_log_explain(struct kernel_log *log, const struct log_facts *of_test);
/* Drops those of the lines since the last take that hold this text, which csroute itself has provoked. */
void kernel_log_forget(struct kernel_log *log, const char *text);
/* Moves the lines of `facts` to the machine's. */
void kernel_log_set_aside(struct kernel_log *log, struct log_facts *facts);
/* The same for all that was logged since a test last took its lines. */
void kernel_log_between_tests(struct kernel_log *log);
/* At the end of the run, the same for the lines that no test has explained too. */
void kernel_log_finish(struct kernel_log *log);
/* Leaves the descriptor open. */
void kernel_log_release(struct kernel_log *log);
