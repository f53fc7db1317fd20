// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/decode/spe/spe.h"

#include <endian.h>
#include <string.h>

#define HEADER_PC 0xb0
#define HEADER_DATA_ADDRESS 0xb2
#define HEADER_EXTENDED 0x20
#define ADDRESS_BITS UINT64_C(0x00ffffffffffffff)
#define TOP_BYTE (~ADDRESS_BITS)

const char *const spe_operation_names[SPE_OPERATIONS] = { "other", "load", "store", "branch" };

/* Where a record keeps each packet: the bit numbers of enum spe_field, and one for all the rest. */
enum slot {
	SLOT_PC,
	SLOT_TARGET,
	SLOT_DATA_ADDRESS,
	SLOT_PHYSICAL_ADDRESS,
	SLOT_PREVIOUS_TARGET,
	SLOT_TOTAL_LATENCY,
	SLOT_ISSUE_LATENCY,
	SLOT_TRANSLATION_LATENCY,
	SLOT_CONTEXT,
	SLOT_OPERATION,
	SLOT_EVENTS,
	SLOT_SOURCE,
	SLOT_TIMESTAMP,
	SLOT_IGNORED,
	SLOTS,
};

_Static_assert(SPE_HAS_TIMESTAMP == 1 << SLOT_TIMESTAMP, "slots and fields are in the same order");

/* What a one-byte header opens. Packets follow each other at random, so a table is much faster than branches.
 */
static const struct header {
	uint8_t type, length, slot, index_mask;
} headers[256] = {
	[0x00] = { SPE_PADDING, 0, SLOT_IGNORED, 0 },
	[0x01] = { SPE_END, 0, SLOT_IGNORED, 0 },
	[0x42] = { SPE_EVENTS, 1, SLOT_EVENTS, 0 },
	[0x52] = { SPE_EVENTS, 2, SLOT_EVENTS, 0 },
	[0x62] = { SPE_EVENTS, 4, SLOT_EVENTS, 0 },
	[0x72] = { SPE_EVENTS, 8, SLOT_EVENTS, 0 },
	[0x43] = { SPE_SOURCE, 1, SLOT_SOURCE, 0 },
	[0x53] = { SPE_SOURCE, 2, SLOT_SOURCE, 0 },
	[0x63] = { SPE_SOURCE, 4, SLOT_SOURCE, 0 },
	[0x73] = { SPE_SOURCE, 8, SLOT_SOURCE, 0 },
	[0x48 ... 0x4a] = { SPE_OPERATION, 1, SLOT_OPERATION, 3 },
	[0x64 ... 0x67] = { SPE_CONTEXT, 4, SLOT_CONTEXT, 3 },
	[0x71] = { SPE_TIMESTAMP, 8, SLOT_TIMESTAMP, 0 },
	[0x98] = { SPE_COUNTER, 2, SLOT_TOTAL_LATENCY, 7 },
	[0x99] = { SPE_COUNTER, 2, SLOT_ISSUE_LATENCY, 7 },
	[0x9a] = { SPE_COUNTER, 2, SLOT_TRANSLATION_LATENCY, 7 },
	[0x9b ... 0x9f] = { SPE_COUNTER, 2, SLOT_IGNORED, 7 },
	[0xb0] = { SPE_ADDRESS, 8, SLOT_PC, 7 },
	[0xb1] = { SPE_ADDRESS, 8, SLOT_TARGET, 7 },
	[0xb2] = { SPE_ADDRESS, 8, SLOT_DATA_ADDRESS, 7 },
	[0xb3] = { SPE_ADDRESS, 8, SLOT_PHYSICAL_ADDRESS, 7 },
	[0xb4] = { SPE_ADDRESS, 8, SLOT_PREVIOUS_TARGET, 7 },
	[0xb5 ... 0xb7] = { SPE_ADDRESS, 8, SLOT_IGNORED, 7 },
};

#define HOT static inline __attribute__((always_inline))

/* Padding comes in packets of up to eight bytes. */
HOT struct spe_packet short_packet(const uint8_t *bytes, size_t left, enum slot *slot)
{
	static const uint64_t masks[] = {
		[1] = UINT8_MAX, [2] = UINT16_MAX, [4] = UINT32_MAX, [8] = UINT64_MAX
	};
	const struct header *header = &headers[*bytes];
	uint64_t next = UINT64_MAX;

	if (__builtin_expect(left > sizeof(next), true))
		memcpy(&next, bytes + 1, sizeof(next));
	else
		memcpy(&next, bytes + 1, left - 1);
	next = le64toh(next);

	size_t zeros = __builtin_ctzll(next | UINT64_C(1) << 63) / 8;
	size_t size = 1 + header->length + (zeros & -(size_t) !*bytes);

	*slot = header->slot;
	if (__builtin_expect(size > left, false))
		return (struct spe_packet){ .type = SPE_CUT, .size = left };
	return (struct spe_packet){ header->type, *bytes & header->index_mask, size,
				    next & masks[header->length] };
}

static struct spe_packet extended_packet(const uint8_t *bytes, size_t size, size_t at, enum slot *slot)
{
	size_t left = size - at;
	unsigned high_bits = bytes[at] & 3;

	*slot = SLOT_IGNORED;
	if (left < 2)
		return (struct spe_packet){ .type = SPE_CUT, .size = left };
	if (!bytes[at + 1]) {
		/* The first SPE revision's alignment packet pads to a multiple of 2 to 16 bytes. */
		size_t alignment = (size_t)2 << high_bits, length = alignment - at % alignment;

		return length > left ? (struct spe_packet){ .type = SPE_CUT, .size = left }
				     : (struct spe_packet){ .type = SPE_PADDING, .size = length };
	}
	if (headers[bytes[at + 1]].type != SPE_ADDRESS && headers[bytes[at + 1]].type != SPE_COUNTER)
		return (struct spe_packet){ .type = SPE_BAD, .size = 1 };

	struct spe_packet packet = short_packet(bytes + at + 1, left - 1, slot);

	packet.index |= high_bits << 3;
	packet.size++;
	if (high_bits)
		*slot = SLOT_IGNORED;
	return packet;
}

HOT struct spe_packet packet_at(const uint8_t *bytes, size_t size, size_t at, enum slot *slot)
{
	if (__builtin_expect((bytes[at] & 0xfc) == HEADER_EXTENDED, false))
		return extended_packet(bytes, size, at, slot);
	return short_packet(bytes + at, size - at, slot);
}

struct spe_packet spe_packet_at(const uint8_t *bytes, size_t size, size_t at)
{
	enum slot slot;
	struct spe_packet packet = packet_at(bytes, size, at, &slot);

	while (packet.type == SPE_PADDING && at + packet.size < size && !bytes[at + packet.size])
		packet.size++;
	return packet;
}

/* Non-secure code at EL1 or EL2 is the kernel's. */
HOT uint64_t code_address(uint64_t payload)
{
	return (payload & ADDRESS_BITS) | (TOP_BYTE & -(uint64_t)((payload >> 61) - 5 < 2));
}

HOT uint64_t data_address(uint64_t payload)
{
	uint64_t address = payload & ADDRESS_BITS;

	return address | (TOP_BYTE & -(uint64_t)(address >> 52 == 0xf));
}

bool spe_is_buffer(const uint8_t *bytes, size_t size)
{
	enum {
		SAMPLE = 256 << 10,
		RECORDS_FOR_AN_ERROR = 8,
		USUAL_FIELDS = SPE_HAS_PC | SPE_HAS_OPERATION | SPE_HAS_EVENTS,
	};
	struct spe_reader reader = { .bytes = bytes, .size = size < SAMPLE ? size : SAMPLE, .ragged = true };
	struct spe_record record;
	uint64_t sound = 0;

	while (spe_next(&reader, &record))
		sound += (record.fields & USUAL_FIELDS) == USUAL_FIELDS;
	return sound > RECORDS_FOR_AN_ERROR * reader.errors && reader.skipped_bytes < reader.size / 2;
}

bool spe_next_possible_address(const uint8_t **bytes, const uint8_t *end, uint64_t *address)
{
	const uint8_t *header = memchr(*bytes, HEADER_DATA_ADDRESS, end - *bytes);
	uint64_t payload;

	if (!header || (size_t)(end - header) <= sizeof(payload))
		return false;
	*bytes = header + 1;
	memcpy(&payload, *bytes, sizeof(payload));
	*address = data_address(le64toh(payload));
	return true;
}

HOT void fill_record(struct spe_record *record, const uint64_t *slots, uint32_t fields, unsigned class)
{
	static const enum spe_operation operations[4][2] = { { SPE_OTHER, SPE_OTHER },
							     { SPE_LOAD, SPE_STORE },
							     { SPE_BRANCH, SPE_BRANCH } };

	record->pc = code_address(slots[SLOT_PC]);
	record->target = code_address(slots[SLOT_TARGET]);
	record->data_address = data_address(slots[SLOT_DATA_ADDRESS]);
	record->physical_address = slots[SLOT_PHYSICAL_ADDRESS] & ADDRESS_BITS;
	record->previous_target = code_address(slots[SLOT_PREVIOUS_TARGET]);
	record->events = slots[SLOT_EVENTS];
	record->source = slots[SLOT_SOURCE];
	record->timestamp = slots[SLOT_TIMESTAMP];
	record->fields = fields & ~(1U << SLOT_IGNORED);
	record->context = slots[SLOT_CONTEXT];
	record->total_latency = slots[SLOT_TOTAL_LATENCY];
	record->issue_latency = slots[SLOT_ISSUE_LATENCY];
	record->translation_latency = slots[SLOT_TRANSLATION_LATENCY];
	record->exception_level = slots[SLOT_PC] >> 61 & 3;
	record->subclass = slots[SLOT_OPERATION];
	record->operation = operations[class][slots[SLOT_OPERATION] & 1];
}

enum outcome {
	WHOLE,
	UNCLOSED,
	CUT,
	BROKEN,
};

/* More than the largest record, of 2 KiB, can hold. It keeps the search for a record linear. */
#define MOST_PACKETS 320

/* A field that comes twice belongs to the next record. Only contexts come in pairs, for EL1 and EL2. */
#define MAY_REPEAT (1U << SLOT_CONTEXT | 1U << SLOT_IGNORED)

/* Moves `end` from the record's start to its end, or to the packet at fault. Only a whole record is filled
 * in. */
static enum outcome read_record(const struct spe_reader *reader, size_t *end, struct spe_record *record)
{
	static const uint64_t empty[SLOTS];
	uint64_t slots[SLOTS];
	uint32_t fields = 0;
	unsigned class = 0;
	size_t at = *end;

	memcpy(slots, empty, sizeof(slots));
	for (int count = 0; at < reader->size; count++) {
		enum slot slot;
		struct spe_packet packet = packet_at(reader->bytes, reader->size, at, &slot);

		if (packet.type <= SPE_CUT || (fields & ~MAY_REPEAT) >> slot & 1 || count == MOST_PACKETS) {
			*end = at;
			return packet.type == SPE_CUT ? CUT : BROKEN;
		}
		slots[slot] = packet.payload;
		fields |= 1U << slot;
		class |= packet.index & -(unsigned)(slot == SLOT_OPERATION);
		at += packet.size;
		if (packet.type == SPE_END || packet.type == SPE_TIMESTAMP) {
			*end = at;
			fill_record(record, slots, fields, class);
			return WHOLE;
		}
	}
	return UNCLOSED;
}

static bool has_essentials(const struct spe_record *record)
{
	return (record->fields & SPE_HAS_PC) && (record->fields & SPE_HAS_OPERATION);
}

/* The search starts within the broken record, whose last packet may have swallowed the start of the next. */
static size_t next_whole_record(const struct spe_reader *reader, size_t from)
{
	const uint8_t *header;

	for (; (header = memchr(reader->bytes + from, HEADER_PC, reader->size - from)); from++) {
		size_t end = from = header - reader->bytes;
		struct spe_record record;

		if (read_record(reader, &end, &record) == WHOLE && has_essentials(&record) &&
		    record.pc % 4 == 0)
			return from;
	}
	return reader->size;
}

static void resynchronise(struct spe_reader *reader, size_t start, size_t fault, enum outcome outcome)
{
	bool first = !reader->at;

	reader->at = next_whole_record(reader, start + 1);
	reader->skipped_bytes += reader->at - start;

	bool last = reader->at == reader->size;

	if ((last && outcome == UNCLOSED) || (reader->ragged && (first || (last && outcome == CUT))))
		reader->partial++;
	else if (!reader->errors++)
		reader->first_error = outcome == BROKEN ? fault : start;
}

bool spe_next(struct spe_reader *reader, struct spe_record *record)
{
	for (;;) {
		size_t start = reader->at, end;

		while (start < reader->size && !reader->bytes[start])
			start++;
		if (start == reader->size) {
			reader->at = start;
			return false;
		}
		end = start;

		enum outcome outcome = read_record(reader, &end, record);
		/* Where the bytes may begin within a packet, what precedes the first PC cannot be trusted. */
		bool headless = outcome == WHOLE && !has_essentials(record) && !reader->at && !reader->ragged;

		if (outcome != WHOLE || !(headless || has_essentials(record))) {
			resynchronise(reader, start, end, outcome);
			continue;
		}
		reader->at = end;
		reader->partial += headless;
		if (record->fields & SPE_HAS_OPERATION)
			return true;
	}
}
