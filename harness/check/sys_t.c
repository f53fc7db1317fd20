// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/sys_t.h"

#include <inttypes.h>
#include <string.h>

#include "base/random.h"

/* MIPI SyS-T headers: a generic string or structured data, each as information with a GUID; and a clock's
 * time. */
#define HEADER_OF_STRING 0x01800042
#define HEADER_OF_EVENT 0x01800049
#define HEADER_OF_CLOCK 0x01000008
#define WITH_LENGTH (1U << 9)
#define WITH_TIME (1U << 11)
#define NANOSECONDS 1000000000
/* A newline and a NUL follow the text of an event, and ftrace rounds its size up. */
#define MOST_PADDING 16

/* FRAMED_UUID, in the order of its text. */
static const uint8_t uuid[] = { 0x3f, 0x2a, 0x9c, 0x41, 0x7b, 0xe0, 0x4d, 0x65,
				0xa1, 0xc8, 0x0e, 0x5d, 0x92, 0xb7, 0xf3, 0x64 };

/* The rest of one message. After the first complaint, the others are dropped. */
struct reader {
	const struct framing *framing;
	const uint8_t *bytes;
	size_t left;
	unsigned index;
	struct outcome *outcome;
};

char *framed_text(uint64_t seed, unsigned index)
{
	uint64_t state = seed + index;

	/* Their lengths differ, so each size of store ends some. */
	return xasprintf("csroute %.*s%012" PRIx64, (int)index, "--------", random_next(&state) >> 16);
}

static uint64_t take(struct reader *reader, size_t size, const char *field)
{
	uint64_t value = 0;

	if (size > reader->left) {
		outcome_fail(reader->outcome, STAGE_MESSAGES, "message %u on channel %u ends within its %s",
			     reader->index, reader->framing->channel, field);
		return 0;
	}
	memcpy(&value, reader->bytes, size);
	reader->bytes += size;
	reader->left -= size;
	return value;
}

static void compare(struct reader *reader, uint64_t expected, uint64_t seen, const char *field)
{
	if (seen != expected)
		outcome_fail(reader->outcome, STAGE_MESSAGES,
			     "message %u on channel %u: expected %#" PRIx64 " in its %s, seen %#" PRIx64,
			     reader->index, reader->framing->channel, expected, field, seen);
}

static void expect(struct reader *reader, size_t size, uint64_t expected, const char *field)
{
	compare(reader, expected, take(reader, size, field), field);
}

static void expect_bytes(struct reader *reader, const void *bytes, size_t size, const char *field)
{
	for (size_t i = 0; i < size; i++)
		expect(reader, 1, ((const uint8_t *)bytes)[i], field);
}

static void expect_time(struct reader *reader)
{
	uint64_t time = take(reader, sizeof(time), "time");

	if (time < reader->framing->earliest || time > reader->framing->latest)
		outcome_fail(reader->outcome, STAGE_TIMESTAMPS,
			     "message %u on channel %u has the time %" PRIu64
			     ", and was written between %" PRIu64 " and %" PRIu64,
			     reader->index, reader->framing->channel, time, reader->framing->earliest,
			     reader->framing->latest);
}

static bool is_clock_message(const struct stm_message *message)
{
	uint32_t header = HEADER_OF_CLOCK;

	return message->bytes.count >= sizeof(header) &&
	       memcmp(message->bytes.items, &header, sizeof(header)) == 0;
}

static void expect_clock(struct reader *reader)
{
	expect(reader, 4, HEADER_OF_CLOCK, "header");
	expect_time(reader);
	expect(reader, 8, NANOSECONDS, "frequency");
	compare(reader, 0, reader->left, "count of further bytes");
}

static void expect_header(struct reader *reader, bool is_due)
{
	const struct framing *framing = reader->framing;
	uint64_t seen = take(reader, 4, "header"),
		 header = framing->is_compact ? HEADER_OF_EVENT : HEADER_OF_STRING;

	if (framing->has_options)
		header |= WITH_LENGTH | (is_due ? WITH_TIME : seen & WITH_TIME);
	compare(reader, header, seen, "header");
	expect_bytes(reader, uuid, sizeof(uuid), "UUID");

	uint64_t length = header & WITH_LENGTH ? take(reader, 2, "length") : 0;

	if (header & WITH_TIME)
		expect_time(reader);
	if (header & WITH_LENGTH)
		compare(reader, reader->left, length, "length");
}

static void expect_text(struct reader *reader)
{
	const struct framing *framing = reader->framing;
	autofree char *text = framed_text(framing->seed, reader->index);

	if (framing->event_type) {
		expect(reader, 2, framing->event_type, "event type");

		uint64_t flags = take(reader, 2, "flags");

		if (framing->is_compact)
			compare(reader, 0, flags, "flags");
		expect(reader, 4, framing->is_compact ? 0 : framing->pid, "process ID");
		take(reader, 8, "address");
	}
	expect_bytes(reader, text, strlen(text), "text");
	if (framing->event_type)
		expect_bytes(reader, "\n", 2, "text");
	if (!framing->event_type || reader->left > MOST_PADDING)
		compare(reader, 0, reader->left, "count of further bytes");
}

bool framing_check(const struct framing *framing, const stm_message_list *messages, struct outcome *outcome)
{
	bool has_clock = false;
	unsigned index = 0;

	vec_for(message, messages) {
		struct reader reader = { framing, message->bytes.items, message->bytes.count, index,
					 outcome };
		bool is_due = framing->has_options && (index == 0 || index == FRAMED_TEXTS - 1);

		if (message->channel != framing->channel)
			continue;
		if (!message->is_whole || index == FRAMED_TEXTS)
			return outcome_fail(outcome, STAGE_MESSAGES,
					    "on channel %u, stray bytes follow %u of the %d messages",
					    framing->channel, index, FRAMED_TEXTS);
		if (framing->has_options && !has_clock && (is_due || is_clock_message(message))) {
			expect_clock(&reader);
			has_clock = true;
			continue;
		}
		if (framing->is_sys_t)
			expect_header(&reader, is_due);
		expect_text(&reader);
		has_clock = false;
		index++;
	}
	if (index < FRAMED_TEXTS)
		outcome_fail(outcome, STAGE_MESSAGES, "expected %d messages on channel %u, seen %u",
			     FRAMED_TEXTS, framing->channel, index);
	return outcome_is_open(outcome);
}
