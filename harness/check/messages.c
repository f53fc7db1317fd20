// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Each channel is followed by itself and byte by byte, since STMs differ in how wide a packet they make of a
 * store, and two mappings of one STM need not keep their order. Only the first master that uses one of our
 * channels is ours: firmware and hardware events write as other masters.
 */
#include "harness/check/messages.h"

#include <inttypes.h>

#include "harness/decode/etm/etm.h"
#include "harness/decode/stm/stp.h"

#define CHANNELS (MAPPED_WRITER + MAPPED_CHANNELS)
static const struct fact_table channel_table =
	FACT_TABLE(struct stm_channel_facts, FACT_AS(struct stm_channel_facts, first, "first_channel"));

const struct fact_table stm_facts_table =
	FACT_TABLE(struct stm_facts, FACT(struct stm_facts, trace_id), FACT(struct stm_facts, messages),
		   FACT_OF(FACT_LIST, struct stm_facts, writers, .table = &channel_table),
		   FACT(struct stm_facts, refused, .optional = true),
		   FACT(struct stm_facts, read_errno, .optional = true));

/* Otherwise an item is a byte. */
#define ITEM_MARKED 0x100
#define ITEM_FLAG 0x200
#define ITEM_NONE 0x400
#define NO_MASTER UINT32_MAX

struct channel {
	unsigned number;
	VEC(uint16_t) items;
	size_t seen;
};

struct reading {
	struct channel channels[CHANNELS];
	struct outcome *outcome;
	unsigned master;
	uint64_t timestamps, first_time, last_time;
	bool went_back, wrong;
};

static void predict(struct reading *reading, const struct stm_facts *facts, uint64_t state)
{
	for (unsigned i = 0; i < CHANNELS; i++)
		reading->channels[i].number =
			i < MAPPED_WRITER ? facts->writers.items[i].first
					  : facts->writers.items[MAPPED_WRITER].first + i - MAPPED_WRITER;
	for (long long i = 0; i < facts->messages; i++) {
		struct message message = message_next(&state);
		struct channel *channel = &reading->channels[message.writer + message.channel];

		for (const struct message_piece *piece = message.pieces;
		     piece < message.pieces + message.count; piece++)
			for (unsigned byte = 0; byte < piece->size; byte++)
				vec_push(&channel->items, (piece->value >> 8 * byte & 0xff) |
								  (piece->marked && !byte ? ITEM_MARKED : 0));
		vec_push(&channel->items, ITEM_FLAG);
	}
}

static struct channel *find_channel(struct reading *reading, unsigned number)
{
	for (struct channel *channel = reading->channels; channel < reading->channels + CHANNELS; channel++)
		if (channel->number == number)
			return channel;
	return NULL;
}

static char *describe_item(unsigned item)
{
	if (item >= ITEM_FLAG)
		return xstrdup(item == ITEM_FLAG ? "the flag that ends a message" : "nothing more");
	return xasprintf("the %sbyte 0x%02x", item & ITEM_MARKED ? "marked " : "", item & 0xff);
}

static bool follow(struct reading *reading, struct channel *channel, unsigned item)
{
	unsigned due = channel->seen < channel->items.count ? channel->items.items[channel->seen] : ITEM_NONE;

	if (item == due) {
		channel->seen++;
		return true;
	}

	autofree char *expected = describe_item(due), *seen = describe_item(item);

	return outcome_fail(reading->outcome, STAGE_MESSAGES,
			    "on channel %u, after %zu of its %zu bytes and flags: expected %s, seen %s",
			    channel->number, channel->seen, channel->items.count, expected, seen);
}

static bool take_write(struct reading *reading, const struct stp_packet *packet)
{
	struct channel *channel = find_channel(reading, packet->channel);
	bool right = true;

	if (channel && reading->master == NO_MASTER)
		reading->master = packet->master;
	if (packet->master != reading->master)
		return true;
	if (!channel)
		return outcome_fail(reading->outcome, STAGE_MESSAGES,
				    "a packet came on channel %u, to which nothing was written",
				    packet->channel);
	if (packet->timestamped) {
		reading->went_back |= packet->timestamp < reading->last_time;
		reading->first_time = reading->timestamps++ ? reading->first_time : packet->timestamp;
		reading->last_time = packet->timestamp;
	}
	for (unsigned bit = 0; right && bit < packet->bits; bit += 8)
		right = follow(reading, channel,
			       (packet->value >> bit & 0xff) | (packet->marked && !bit ? ITEM_MARKED : 0));
	return packet->kind == STP_FLAG ? follow(reading, channel, ITEM_FLAG) : right;
}

static void on_packet(void *context, const struct stp_packet *packet)
{
	struct reading *reading = context;
	char text[256];

	if (reading->wrong)
		return;
	if (packet->kind == STP_DATA || packet->kind == STP_FLAG) {
		reading->wrong = !take_write(reading, packet);
	} else if (packet->kind == STP_BAD) {
		stp_describe(packet, text, sizeof(text));
		reading->wrong = !outcome_fail(reading->outcome, STAGE_PACKETS,
					       "the STM's trace has a bad packet at offset %#" PRIx64 ": %s",
					       packet->offset, text);
	} else if (packet->kind == STP_LOSS && packet->master == reading->master) {
		reading->wrong = !outcome_fail(
			reading->outcome, STAGE_MESSAGES,
			"the STM reports that it dropped a write, although each was a guaranteed one");
	}
}

static bool check_arrival(const struct fragment *fragment, unsigned id, struct outcome *outcome)
{
	uint64_t bytes[TRACE_IDS] = { 0 };
	bool is_stm[TRACE_IDS] = { 0 };

	if (!id || id >= FIRST_RESERVED_ID)
		return outcome_fail(outcome, STAGE_ID, "the STM got the reserved trace ID %#x", id);
	etm_count_ids(fragment, bytes);
	stp_find_ids(fragment, is_stm);
	for (unsigned other = 0; !bytes[id] && other < TRACE_IDS; other++)
		if (is_stm[other])
			return outcome_fail(outcome, STAGE_ID,
					    "expected the STM's trace under ID %#x; seen %" PRIu64
					    " bytes of it under ID %#x",
					    id, bytes[other], other);
	if (!bytes[id])
		return outcome_fail(outcome, STAGE_DATA,
				    "the sink holds %" PRIu64 " bytes, and none is from the STM (ID %#x)",
				    fragment->size, id);
	return is_stm[id] || outcome_fail(outcome, STAGE_SYNC,
					  "the STM's %" PRIu64 " bytes have no ASYNC packet", bytes[id]);
}

static bool check_end(struct reading *reading)
{
	for (struct channel *channel = reading->channels; channel < reading->channels + CHANNELS; channel++)
		if (!follow(reading, channel, ITEM_NONE))
			return false;
	/* A busy STM may put off a timestamp, so no one packet has to have it. */
	if (reading->went_back || reading->last_time == reading->first_time)
		return outcome_fail(reading->outcome, STAGE_TIMESTAMPS, "the STM's %" PRIu64 " timestamps %s",
				    reading->timestamps,
				    reading->went_back ? "sometimes go back" : "never advance");
	return true;
}

bool messages_check(const struct fragment *fragment, const struct stm_facts *facts, uint64_t seed,
		    struct outcome *outcome)
{
	struct reading reading = { .outcome = outcome, .master = NO_MASTER };
	struct stp_counts counts = { 0 };

	if (facts->writers.count != MESSAGE_WRITERS || facts->messages < 1 || facts->messages > MOST_MESSAGES)
		return outcome_error(outcome, STAGE_EVIDENCE,
				     "the evidence does not say what was written to the STM");
	if (!check_arrival(fragment, facts->trace_id, outcome))
		return false;
	predict(&reading, facts, seed);
	stp_read(fragment, facts->trace_id, on_packet, &reading, &counts);

	bool right = !reading.wrong && check_end(&reading);

	for (unsigned i = 0; i < CHANNELS; i++)
		vec_free(&reading.channels[i].items);
	return right;
}
