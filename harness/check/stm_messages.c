// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/stm_messages.h"

#include <inttypes.h>

#include "harness/decode/stm/stp.h"

#define NO_MASTER UINT32_MAX

struct reading {
	unsigned first, last, master;
	stm_message_list *messages;
	struct outcome *outcome;
};

static struct stm_message *open_message(stm_message_list *messages, unsigned channel)
{
	vec_for(message, messages)
		if (message->channel == channel && !message->is_whole)
			return message;
	vec_push(messages, (struct stm_message){ .channel = channel });
	return &messages->items[messages->count - 1];
}

static void on_packet(void *context, const struct stp_packet *packet)
{
	struct reading *reading = context;

	if (packet->kind == STP_BAD)
		outcome_fail(reading->outcome, STAGE_PACKETS,
			     "the STM's trace has a bad packet at offset %#" PRIx64, packet->offset);
	if (packet->kind == STP_LOSS && outcome_is_open(reading->outcome))
		outcome_skip_by_chance(reading->outcome,
				       "the STM dropped a write that was not a guaranteed one");
	if ((packet->kind != STP_DATA && packet->kind != STP_FLAG) || packet->channel < reading->first ||
	    packet->channel > reading->last)
		return;
	if (reading->master == NO_MASTER)
		reading->master = packet->master;
	if (packet->master != reading->master)
		return;

	struct stm_message *message = open_message(reading->messages, packet->channel);

	for (unsigned bit = 0; bit < packet->bits; bit += 8)
		vec_push(&message->bytes, (uint8_t)(packet->value >> bit));
	message->is_whole = packet->kind == STP_FLAG;
}

bool stm_messages_read(const struct fragment *fragment, unsigned trace_id, unsigned first, unsigned last,
		       stm_message_list *messages, struct outcome *outcome)
{
	struct reading reading = { first, last, NO_MASTER, messages, outcome };
	struct stp_counts counts = { 0 };

	stp_read(fragment, trace_id, on_packet, &reading, &counts);
	return outcome_is_open(outcome);
}

void stm_messages_free(stm_message_list *messages)
{
	vec_for(message, messages)
		vec_free(&message->bytes);
	vec_free(messages);
}
