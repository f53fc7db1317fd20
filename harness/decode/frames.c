// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/decode/frames.h"

#include "harness/capture/reader.h"
#include "harness/decode/etm/protocols.h"

#define TWO_FRAME_SYNCS 0x7fffffff7fffffff
#define ID_MARKS 0x0001000100010001

bool frame_is_barrier(const uint8_t *packed)
{
	return load(packed, 8) == TWO_FRAME_SYNCS && load(packed + 8, 8) == TWO_FRAME_SYNCS;
}

bool frame_changes_id(const uint8_t *packed)
{
	return (load(packed, 8) | load(packed + 8, 8)) & ID_MARKS;
}

/*
 * An even byte is an ID if its low bit is set. The last byte has a bit for each even one: for data, the true
 * low bit; for an ID, whether the next byte still belongs to the old one.
 */
void frame_unpack(const uint8_t *packed, uint8_t *id, struct frame *frame)
{
	unsigned count = 0;
	uint8_t current = *id;

	if (frame_is_barrier(packed)) {
		frame->count = *id = 0;
		return;
	}
	for (unsigned at = 0; at < FRAME_SIZE; at += 2) {
		unsigned extra = packed[FRAME_SIZE - 1] >> (at / 2) & 1;
		uint8_t owner = current;

		if (packed[at] & 1) {
			current = packed[at] >> 1;
			owner = extra ? owner : current;
		} else {
			frame->ids[count] = current;
			frame->bytes[count++] = packed[at] | extra;
		}
		frame->ids[count] = owner;
		frame->bytes[count++] = packed[at + 1];
	}
	frame->count = count - 1; /* the last byte is not data */
	*id = current;
}

void frame_repack(uint8_t *packed, const struct frame *frame)
{
	uint8_t *extras = &packed[FRAME_SIZE - 1];

	for (unsigned at = 0, next = 0; next < frame->count; at++) {
		if (at % 2) {
			packed[at] = frame->bytes[next++];
		} else if (!(packed[at] & 1)) {
			packed[at] = frame->bytes[next] & ~1;
			*extras = (*extras & ~(1 << at / 2)) | (frame->bytes[next++] & 1) << at / 2;
		}
	}
}

void etm_count_ids(const struct fragment *fragment, uint64_t bytes[TRACE_IDS])
{
	struct frame frame;
	uint8_t id = 0;

	for (uint64_t at = 0; at + FRAME_SIZE <= fragment->size; at += FRAME_SIZE) {
		if (!frame_changes_id(fragment->bytes + at)) {
			bytes[id] += FRAME_SIZE - 1;
			continue;
		}
		frame_unpack(fragment->bytes + at, &id, &frame);
		for (unsigned i = 0; i < frame.count; i++)
			bytes[frame.ids[i]]++;
	}
}

void etm_count_ids_before_sync(const struct fragment *fragment, const bool expected[TRACE_IDS],
			       uint64_t bytes[TRACE_IDS])
{
	unsigned zeros[TRACE_IDS] = { 0 };
	struct frame frame;
	uint8_t current = 0;

	for (uint64_t at = 0; at + FRAME_SIZE <= fragment->size; at += FRAME_SIZE) {
		frame_unpack(fragment->bytes + at, &current, &frame);
		for (unsigned i = 0; i < frame.count; i++) {
			uint8_t id = frame.ids[i];

			if (expected[id] && zeros[id] >= ASYNC_ZEROS && frame.bytes[i] == ASYNC_END)
				return;
			zeros[id] = frame.bytes[i] ? 0 : zeros[id] + 1;
			bytes[id]++;
		}
	}
}
