// SPDX-License-Identifier: GPL-2.0-or-later
/* Messages that the STM class has framed, held against the seeded texts that it was given. */
#pragma once

#include "harness/check/stm_messages.h"

#define FRAMED_TEXTS 8
#define FRAMED_UUID "3f2a9c41-7be0-4d65-a1c8-0e5d92b7f364"

/* What the writer of one channel did. */
struct framing {
	unsigned channel;
	uint64_t seed;
	bool is_sys_t;
	/* The node has do_len and both intervals, which have run out before the first and the last text. */
	bool has_options;
	uint64_t earliest, latest; /* nanoseconds of CLOCK_REALTIME */
	/* Of texts that were written to ftrace's trace_marker; zero for others. */
	unsigned event_type, pid;
	bool is_compact; /* SyS-T keeps only the type of an ftrace event's first 8 bytes */
};

/* For the caller to free. */
char *framed_text(uint64_t seed, unsigned index);
bool framing_check(const struct framing *framing, const stm_message_list *messages, struct outcome *outcome);
