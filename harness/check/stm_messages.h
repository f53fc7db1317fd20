// SPDX-License-Identifier: GPL-2.0-or-later
/* The messages on some channels of an STM's trace, each of which ends at a flag. */
#pragma once

#include "harness/capture/capture.h"
#include "harness/test/outcome.h"

struct stm_message {
	unsigned channel;
	VEC(uint8_t) bytes;
	bool is_whole;
};

typedef VEC(struct stm_message) stm_message_list;

/*
 * Those of the first master that uses one of the channels from `first` to `last`. False, with a verdict, for
 * a bad packet or a dropped write. Free the list either way.
 */
bool stm_messages_read(const struct fragment *fragment, unsigned trace_id, unsigned first, unsigned last,
		       stm_message_list *messages, struct outcome *outcome);
void stm_messages_free(stm_message_list *messages);
