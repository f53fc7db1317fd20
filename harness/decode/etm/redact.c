// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/decode/etm/redact.h"

#include <string.h>

#include "harness/decode/etm/protocols.h"
#include "harness/decode/frames.h"

/* Headers of packets. The filler is a context packet that changes nothing. */
#define FILLER 0x80
#define EXTENSION 0x00
#define COMMIT 0x2d
#define IGNORE 0x70
#define RESERVED 0x84
#define ONE_TAKEN_ATOM 0xf7
#define LONG_RUN_OF_ATOMS 0xc0 /* format 6: four, and as many more as its low bits say */

#define TRCCONFIGR_CYCLE_COUNTS (1 << 4)
#define TRCCONFIGR_TIMESTAMPS (1 << 11)
#define KERNEL_ADDRESS_BIT 55
#define VECTOR_SIZE 0x80
#define LEAST_PADDING 4

/* One tracer's bytes, from one synchronisation of the sink to the next. */
struct stream {
	const struct vouched_trace *trace;
	VEC(uint8_t) bytes;
	VEC(uint64_t) offsets; /* as the decoder of the whole fragment gives them */
	uint8_t *kept;

	size_t vouched_end;
	size_t start; /* of the part that is being decoded */
	bool in_sync, follows_async, in_program, at_vector, awaits_return_address, has_other_program;
};

static void hide_context(const struct stream *stream, const struct etm_packet *packet, uint8_t *kept,
			 size_t info_at)
{
	bool is_own = packet->context_id == stream->trace->pid || packet->vmid == stream->trace->pid;

	if (!is_own && packet->size > info_at + 1)
		memset(kept + info_at + 1, 0, packet->size - info_at - 1);
}

/* A foreign address keeps what a judge asks of it: whether it is the kernel's, and whether it is a vector. */
static void take_address(struct stream *stream, const struct etm_packet *packet, uint8_t *kept)
{
	const struct vouched_trace *trace = stream->trace;
	int wrong_bits = __builtin_popcountll((packet->address ^ trace->code_start) & -trace->code_size);
	bool has_context = packet->bytes[0] < 0x90, is_kernel = packet->address >> KERNEL_ADDRESS_BIT & 1;
	size_t size = !has_context ? packet->size - 1 : packet->bytes[0] < 0x84 ? 4 : 8;

	stream->in_program = !wrong_bits && !stream->awaits_return_address;
	stream->at_vector = is_kernel && packet->address % VECTOR_SIZE == 0;
	stream->awaits_return_address = false;
	hide_context(stream, packet, kept, 1 + size);
	/* With one wrong bit it is the program's own, after a bad data line. */
	if (wrong_bits <= 1 || !size)
		return;
	stream->has_other_program |= !is_kernel;
	memset(kept + 1, 0, size);
	kept[1] = (size == 2 ? 0x80 : 0) | (packet->address % VECTOR_SIZE != 0);
	if (size == 8 && is_kernel)
		kept[1 + KERNEL_ADDRESS_BIT / 8] = 1 << KERNEL_ADDRESS_BIT % 8;
}

/* A packet that the tracer was not set up to send can only be other bytes, misread. */
static bool is_expected(const struct stream *stream, const struct etm_packet *packet)
{
	const struct tracer *tracer = stream->trace->tracer;
	uint8_t header = packet->bytes[0];

	switch (packet->kind) {
	case PACKET_TRACE_ON:
	case PACKET_ATOM:
	case PACKET_ADDRESS:
	case PACKET_CONTEXT:
	case PACKET_EXCEPTION:
		return true;
	case PACKET_TIMESTAMP:
		return tracer->config & TRCCONFIGR_TIMESTAMPS;
	case PACKET_CYCLE_COUNT:
		return tracer->config & TRCCONFIGR_CYCLE_COUNTS;
	case PACKET_SPECULATION:
		return header == EXTENSION ||
		       (tracer->idr8 && (header == COMMIT || stream->in_program || stream->at_vector ||
					 stream->trace->keeps_atom_counts));
	default:
		return false;
	}
}

/* A tracer that speculates commits atoms by their number, so that has to stay. */
static uint8_t as_many_taken_atoms(uint8_t header)
{
	switch (header) {
	case 0xf6 ... 0xf7: /* format 1 */
		return ONE_TAKEN_ATOM;
	case 0xd8 ... 0xdb: /* format 2 */
		return 0xdb;
	case 0xf8 ... 0xff: /* format 3 */
		return 0xff;
	case 0xdc ... 0xdf: /* format 4 */
		return LONG_RUN_OF_ATOMS;
	case 0xd5 ... 0xd7: /* format 5 */
	case 0xf5:
		return LONG_RUN_OF_ATOMS + 1;
	default:
		return LONG_RUN_OF_ATOMS | (header & 0x1f);
	}
}

static void take_vouched(struct stream *stream, const struct etm_packet *packet, uint8_t *kept)
{
	memcpy(kept, packet->bytes, packet->size);
	stream->vouched_end = kept - stream->kept + packet->size;
	if (packet->kind == PACKET_ADDRESS)
		take_address(stream, packet, kept);
	else if (packet->kind == PACKET_CONTEXT)
		hide_context(stream, packet, kept, 1);
	else if (packet->kind == PACKET_ATOM && !stream->in_program)
		*kept = stream->trace->keeps_atom_counts ? as_many_taken_atoms(*kept) : ONE_TAKEN_ATOM;
	else if (packet->kind == PACKET_TRACE_ON)
		stream->in_program = false;
	else if (packet->kind == PACKET_EXCEPTION && packet->size > 1)
		stream->awaits_return_address = true;
	/* An exception that is cancelled leaves the program where it was. */
	else if (packet->kind == PACKET_SPECULATION && *kept != COMMIT)
		stream->in_program |= stream->at_vector;
}

static void keep_packet(struct stream *stream, const struct etm_packet *packet, size_t at)
{
	uint8_t *kept = stream->kept + at;
	bool on_path = stream->in_sync && (stream->offsets.items[at] <= stream->trace->last_offset ||
					   (packet->kind == PACKET_ADDRESS && stream->awaits_return_address));

	/* Where synchronisation comes and goes decides the stage of a failure, so that much always stays. */
	if (packet->kind == PACKET_OVERFLOW || (packet->kind == PACKET_TRACE_INFO && stream->follows_async))
		memcpy(kept, packet->bytes, packet->size);
	else if (packet->kind == PACKET_BAD)
		*kept = on_path && packet->size == 1 ? packet->bytes[0] : RESERVED;
	else if (on_path && is_expected(stream, packet))
		take_vouched(stream, packet, kept);
}

static void lose_sync(struct stream *stream)
{
	stream->in_sync = stream->follows_async = false;
	stream->in_program = stream->at_vector = stream->awaits_return_address = false;
}

static void take_packet(void *context, const struct etm_packet *packet)
{
	struct stream *stream = context;
	size_t at = stream->start + packet->offset;

	if (packet->size && at + packet->size <= stream->bytes.count &&
	    memcmp(stream->bytes.items + at, packet->bytes, packet->size) == 0)
		keep_packet(stream, packet, at);
	if (packet->kind == PACKET_ASYNC) {
		stream->follows_async = true;
	} else if (packet->kind == PACKET_TRACE_INFO && stream->follows_async) {
		stream->follows_async = false;
		stream->in_sync = true;
	} else if (packet->kind == PACKET_BAD || packet->kind == PACKET_OVERFLOW) {
		lose_sync(stream);
	}
}

/* OpenCSD misplaces an A-sync that has more zeros than it needs, or that follows another. */
static void keep_asyncs(struct stream *stream, size_t end)
{
	for (size_t at = stream->start, zeros = 0; at < end; at++) {
		if (zeros >= ASYNC_ZEROS && stream->bytes.items[at] == ASYNC_END)
			memset(stream->kept + at - ASYNC_ZEROS, 0, ASYNC_ZEROS);
		zeros = stream->bytes.items[at] ? 0 : zeros + 1;
	}
}

/* A wrong atom shows only once it is committed, and the packet that did so is gone. */
static void commit_what_is_open(struct stream *stream, size_t end)
{
	size_t at = stream->vouched_end;
	uint8_t *kept = stream->kept;

	if (at <= stream->start || at >= end || stream->offsets.items[at] <= stream->trace->last_offset)
		return;
	for (uint32_t left = stream->trace->tracer->idr8;
	     left && at + 2 <= end && kept[at] == FILLER && kept[at + 1] == FILLER; left--) {
		kept[at++] = COMMIT;
		kept[at++] = 1;
	}
}

static void ignore_element(void *context, const struct element *element)
{
}

static void decode_until(struct stream *stream, size_t end)
{
	struct etm_client client = { .element = ignore_element, .packet = take_packet, .context = stream };
	struct error ignored;
	struct etm_decoder *decoder =
		end > stream->start ? etm_decoder_open(stream->trace->tracer, false, &client, &ignored)
				    : NULL;

	lose_sync(stream);
	keep_asyncs(stream, end);
	if (decoder)
		etm_decode(decoder, &(struct fragment){ .bytes = stream->bytes.items + stream->start,
							.size = end - stream->start });
	etm_decoder_close(decoder);
	commit_what_is_open(stream, end);
	stream->start = end;
}

static void add_byte(struct stream *stream, uint8_t byte, uint64_t offset)
{
	vec_push(&stream->bytes, byte);
	vec_push(&stream->offsets, offset);
}

static void redact_framed(struct stream *stream, const struct fragment *fragment, uint8_t *copy)
{
	uint8_t own = stream->trace->tracer->trace_id, id = 0;
	struct frame frame, reduced;
	size_t next = 0;

	for (uint64_t at = 0; at + FRAME_SIZE <= fragment->size; at += FRAME_SIZE) {
		if (frame_is_barrier(fragment->bytes + at))
			decode_until(stream, stream->bytes.count);
		frame_unpack(fragment->bytes + at, &id, &frame);
		for (unsigned i = 0, count = 0; i < frame.count; i++)
			if (frame.ids[i] == own)
				add_byte(stream, frame.bytes[i], fragment->offset + at + count++);
	}
	decode_until(stream, stream->bytes.count);
	id = 0;
	for (uint64_t at = 0; at + FRAME_SIZE <= fragment->size; at += FRAME_SIZE) {
		frame_unpack(fragment->bytes + at, &id, &frame);
		frame_unpack(copy + at, &(uint8_t){ 0 }, &reduced);
		for (unsigned i = 0; i < frame.count; i++)
			if (frame.ids[i] == own)
				reduced.bytes[i] = stream->kept[next++];
		frame_repack(copy + at, &reduced);
	}
}

static void redact_raw(struct stream *stream, const struct fragment *fragment, uint8_t *copy)
{
	for (uint64_t at = 0; at < fragment->size; at++)
		add_byte(stream, fragment->bytes[at], fragment->offset + at);
	memcpy(stream->kept, copy, fragment->size);
	decode_until(stream, stream->bytes.count);
	memcpy(copy, stream->kept, fragment->size);
}

/* A TRBE's padding stays, since it does not count as trace. */
static void blank_raw(const struct fragment *fragment, uint8_t *copy)
{
	for (uint64_t at = 0, run = 0; at < fragment->size; at++) {
		run = fragment->bytes[at] == IGNORE ? run + 1 : 0;
		if (run >= LEAST_PADDING)
			memset(copy + at + 1 - LEAST_PADDING, IGNORE, LEAST_PADDING);
	}
}

/* In a damaged frame any byte may pass for a trace ID, so of the strangers only the commonest stays itself.
 */
static void choose_ids(const struct fragment *fragment, const bool known[TRACE_IDS], uint8_t shown[TRACE_IDS])
{
	uint64_t bytes[TRACE_IDS] = { 0 };
	uint8_t commonest = 0;

	etm_count_ids(fragment, bytes);
	bytes[0] = 0;
	for (unsigned id = 1; id < FIRST_RESERVED_ID; id++)
		commonest = !known[id] && bytes[id] > bytes[commonest] ? id : commonest;
	for (unsigned id = 0; id < TRACE_IDS; id++)
		shown[id] = known[id] ? id : id && id < FIRST_RESERVED_ID ? commonest : 0;
}

static void blank_frames(const struct fragment *fragment, const struct vouched_trace *traces, size_t count,
			 uint8_t *copy)
{
	bool known[TRACE_IDS] = { 0 };
	uint8_t shown[TRACE_IDS], id = 0;
	struct frame frame;

	for (size_t i = 0; i < count; i++)
		known[traces[i].tracer->trace_id % TRACE_IDS] = true;
	choose_ids(fragment, known, shown);
	for (uint64_t at = 0; at + FRAME_SIZE <= fragment->size; at += FRAME_SIZE) {
		uint8_t *packed = memcpy(copy + at, fragment->bytes + at, FRAME_SIZE);

		frame_unpack(packed, &id, &frame);
		for (unsigned i = 0; i < frame.count; i++)
			frame.bytes[i] = shown[frame.ids[i]] ? FILLER : 0;
		frame_repack(packed, &frame);
		for (unsigned i = 0; frame.count && i < FRAME_SIZE; i += 2)
			packed[i] = packed[i] & 1 ? shown[packed[i] >> 1] << 1 | 1 : packed[i];
	}
}

bool etm_redact(const struct fragment *fragment, const struct vouched_trace *traces, size_t count,
		uint8_t *copy)
{
	bool alone = true;

	memset(copy, FILLER, fragment->size);
	if (fragment->formatted)
		blank_frames(fragment, traces, count, copy);
	else
		blank_raw(fragment, copy);
	for (size_t i = 0; i < count; i++) {
		autofree uint8_t *kept = memset(xcalloc(fragment->size + 1, 1), FILLER, fragment->size);
		struct stream stream = { .trace = &traces[i], .kept = kept };

		(fragment->formatted ? redact_framed : redact_raw)(&stream, fragment, copy);
		alone &= !stream.has_other_program;
		vec_free(&stream.bytes);
		vec_free(&stream.offsets);
	}
	return alone;
}
