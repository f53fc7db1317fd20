// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A decoder that starts at an A-sync usually falls into step with one that has read all before it, but not
 * always: speculation may be open, or the A-sync may be part of damage. So the decoder that reaches a cut
 * checks. It compares its last elements with those of a fresh decoder, and if they differ, it goes on through
 * the next piece, whose own output is dropped.
 */
#include "harness/decode/etm/parallel.h"

#include <stdio.h>

#include "base/inner_loop.h"
#include "harness/capture/reader.h"
#include "harness/decode/etm/protocols.h"
#include "harness/decode/ordered.h"

#define TRCCONFIGR_VMID (1 << 7 | 1 << 15)
#define KEPT_DECODERS 16
#define DROP_CHECK_BYTES 4096

/* What passes from the workers to the reader. Each record opens with its tag. */
enum tag {
	TAG_RANGE,
	TAG_ELEMENT,
	TAG_PROGRESS,
	TAG_END,
};

/* Nearly all are ranges, which are worth packing. */
struct range_record {
	uint8_t tag, branch, last_size;
	bool taken;
	uint32_t instructions : 30, thumb : 1, resumes_system_call : 1;
	uint64_t start, end, offset;
};

struct element_record {
	uint8_t tag;
	uint16_t size;
	struct element element;
	char message[];
};

struct end_record {
	uint8_t tag;
	size_t next_piece;
	struct etm_counts counts;
};

/* Decoders for the tracers seen lately, and what becomes of their elements. */
struct lane {
	const struct shared *shared;
	struct kept_decoder {
		struct etm_decoder *decoder;
		const struct tracer *tracer;
		bool formatted;
	} kept[KEPT_DECODERS];
	const struct piece *piece;
	struct view view;
	struct ordered_job *job; /* NULL while the elements are only compared */
	bool comparing, followed_code;
	uint64_t digest;
};

struct shared {
	const struct capture *capture;
	struct program *program;
	const struct piece_plan *plan;
	struct lane *lanes; /* two for each worker */
};

int traced_thread(const struct capture *capture, const struct piece *piece, const struct element *element)
{
	/* With the kernel at EL2, the thread's ID arrives as the VMID. */
	bool as_vmid =
		!protocol_is_32_bit(piece->tracer->protocol) && piece->tracer->config & TRCCONFIGR_VMID;

	if (capture->container != CONTAINER_PERF)
		return piece->tracer->cpu;
	if (element && (as_vmid ? element->has_vmid : element->has_context_id))
		return as_vmid ? element->vmid : element->context_id;
	return piece->fragment->tid;
}

static void select_thread(struct lane *lane, const struct element *element)
{
	view_select(&lane->view, lane->shared->program,
		    traced_thread(lane->shared->capture, lane->piece, element),
		    lane->piece->fragment->moment);
}

static uint32_t read_code(void *context, uint64_t address, uint8_t *bytes, uint32_t size)
{
	return view_read(&((struct lane *)context)->view, address, bytes, size);
}

static OUT_OF_LINE void compare(struct lane *lane, const struct element *element)
{
	const uint64_t words[] = { element->type,
				   element->offset,
				   element->start,
				   element->end,
				   element->taken,
				   element->value,
				   element->exception_level,
				   element->has_context_id,
				   element->has_vmid,
				   element->context_id,
				   element->vmid };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		lane->digest = (lane->digest ^ words[i] ^ lane->digest >> 32) * 0x9e3779b97f4a7c15;
	lane->followed_code |= element->type == ELEMENT_RANGE || element->type == ELEMENT_UNREADABLE;
}

static OUT_OF_LINE void write_element(struct ordered_job *job, const struct element *element)
{
	size_t length = element->message ? strlen(element->message) + 1 : 0;
	size_t size = sizeof(struct element_record) + roundup(length, 8);
	struct element_record *record = ordered_append(job, size);

	*record = (struct element_record){ .tag = TAG_ELEMENT, .size = size, .element = *element };
	if (length)
		memcpy(record->message, element->message, length);
}

static void on_element(void *context, const struct element *element)
{
	struct lane *lane = context;

	if (element->type == ELEMENT_TIMESTAMP || element->type == ELEMENT_CYCLES)
		return;
	if (element->type == ELEMENT_CONTEXT)
		select_thread(lane, element);
	if (lane->comparing)
		compare(lane, element);
	if (!lane->job)
		return;
	if (element->type != ELEMENT_RANGE) {
		write_element(lane->job, element);
		return;
	}
	*(struct range_record *)ordered_append(lane->job, sizeof(struct range_record)) =
		(struct range_record){
			.tag = TAG_RANGE,
			.branch = element->branch,
			.last_size = element->last_size,
			.taken = element->taken,
			.thumb = element->thumb,
			.resumes_system_call = element->resumes_system_call,
			.instructions = element->instructions,
			.start = element->start,
			.end = element->end,
			.offset = element->offset,
		};
}

/* Takes a decoder to the point from which a piece is compared. */
static struct etm_decoder *start_lane(struct lane *lane, const struct piece *piece, struct error *error)
{
	const struct capture *capture = lane->shared->capture;
	struct kept_decoder *kept = &lane->kept[(piece->tracer - capture->tracers.items) % KEPT_DECODERS];
	/* A snapshot's dumps are often out of date in places, and Arm's own tools read past that. */
	struct etm_client client = { read_code, on_element, lane,
				     .trust_program = capture->container != CONTAINER_PERF,
				     .counts_as_perf = true };

	if (!kept->decoder || kept->tracer != piece->tracer ||
	    kept->formatted != piece->fragment->formatted) {
		etm_decoder_close(kept->decoder);
		kept->tracer = piece->tracer;
		kept->formatted = piece->fragment->formatted;
		kept->decoder = etm_decoder_open(kept->tracer, kept->formatted, &client, error);
	}
	if (!kept->decoder)
		return NULL;
	lane->piece = piece;
	lane->job = NULL;
	select_thread(lane, NULL);
	etm_decode_from(kept->decoder, piece->fragment, piece->start);
	etm_decode_until(kept->decoder, piece->settled);
	return kept->decoder;
}

static uint64_t digest_to_cut(struct lane *lane, struct etm_decoder *decoder, const struct piece *piece)
{
	lane->comparing = true;
	lane->followed_code = false;
	lane->digest = 0;
	etm_decode_until(decoder, piece->cut);
	lane->comparing = false;
	return lane->digest;
}

static bool can_hand_over(struct lane *lane, struct etm_decoder *decoder, const struct piece *next)
{
	struct lane *probe = lane + 1;
	struct error ignored;
	struct etm_decoder *fresh = start_lane(probe, next, &ignored);

	return digest_to_cut(lane, decoder, next) == (fresh ? digest_to_cut(probe, fresh, next) : 0) &&
	       lane->followed_code;
}

static bool decode_until(struct etm_decoder *decoder, struct ordered_job *job, uint64_t from, uint64_t to)
{
	while (from < to && !ordered_is_dropped(job)) {
		from = MIN(from + DROP_CHECK_BYTES, to);
		etm_decode_until(decoder, from);
	}
	return !ordered_is_dropped(job);
}

static struct etm_counts counts_since(const struct etm_counts *now, const struct etm_counts *before)
{
	struct etm_counts counts = { now->bytes - before->bytes,
				     now->unsynced_bytes - before->unsynced_bytes,
				     { 0 } };

	for (int kind = 0; kind < PACKET_KINDS; kind++)
		counts.packets[kind] = now->packets[kind] - before->packets[kind];
	return counts;
}

static void run_piece(void *context, unsigned worker, size_t number, struct ordered_job *job)
{
	const struct shared *shared = context;
	const struct piece *pieces = shared->plan->pieces.items, *end = pieces + shared->plan->pieces.count;
	const struct piece *piece = &pieces[number];
	struct lane *lane = &shared->lanes[2 * worker];
	struct end_record last = { .tag = TAG_END };
	struct error error;
	struct etm_decoder *decoder = start_lane(lane, piece, &error);

	if (decoder) {
		etm_decode_until(decoder, piece->cut);

		struct etm_counts before = *etm_decoder_counts(decoder);
		bool handed_over = false;

		lane->job = job;
		while (!handed_over && ++piece < end && piece->cut) {
			if (!decode_until(decoder, job, piece[-1].cut, piece->settled))
				return;
			handed_over = can_hand_over(lane, decoder, piece);
			if (!handed_over)
				*(uint8_t *)ordered_append(job, 8) = TAG_PROGRESS;
		}
		if (!handed_over && decode_until(decoder, job, piece[-1].cut, piece[-1].fragment->size))
			etm_decode_end(decoder);
		last.counts = counts_since(etm_decoder_counts(decoder), &before);
	} else {
		write_element(job, &(struct element){ .type = ELEMENT_ERROR,
						      .trace_id = piece->tracer->trace_id,
						      .offset = piece->fragment->offset,
						      .message = error.text });
		while (++piece < end && piece->cut)
			;
	}
	last.next_piece = piece - pieces;
	*(struct end_record *)ordered_append(job, sizeof(last)) = last;
}

struct reading {
	const struct parallel_client *client;
	const struct piece *piece;
	struct element range; /* keeps the context */
	size_t next_piece;
	bool stopped;
};

/* Returns the record's size. */
static size_t read_record(struct reading *reading, const uint8_t *bytes)
{
	const struct parallel_client *client = reading->client;
	struct element *range = &reading->range;

	if (*bytes == TAG_RANGE) {
		const struct range_record *record = (const void *)bytes;

		range->start = record->start;
		range->end = record->end;
		range->offset = record->offset;
		range->instructions = record->instructions;
		range->branch = record->branch;
		range->last_size = record->last_size;
		range->taken = record->taken;
		range->thumb = record->thumb;
		range->resumes_system_call = record->resumes_system_call;
		client->element(client->context, range);
		return sizeof(*record);
	}
	if (*bytes == TAG_ELEMENT) {
		const struct element_record *record = (const void *)bytes;
		struct element element = record->element;

		if (element.type == ELEMENT_CONTEXT) {
			*range = element;
			range->type = ELEMENT_RANGE;
		}
		element.message = element.message ? record->message : NULL;
		client->element(client->context, &element);
		return record->size;
	}
	if (*bytes == TAG_PROGRESS) {
		reading->stopped |= !client->begin(client->context, ++reading->piece);
		return 8;
	}

	const struct end_record *record = (const void *)bytes;

	reading->next_piece = record->next_piece;
	client->end(client->context, &record->counts);
	return sizeof(*record);
}

static size_t read_pieces(struct ordered *ordered, const struct piece_plan *plan,
			  const struct parallel_client *client)
{
	struct reading reading = { .client = client };
	size_t runs = 0, size;

	for (size_t number = 0; number < plan->pieces.count && !reading.stopped;
	     number = reading.next_piece, runs++) {
		reading.piece = &plan->pieces.items[number];
		if (!reading.piece->cut)
			reading.range = (struct element){ .type = ELEMENT_RANGE,
							  .trace_id = reading.piece->tracer->trace_id,
							  .exception_level = -1 };
		reading.stopped = !client->begin(client->context, reading.piece);
		for (const uint8_t *block;
		     !reading.stopped && (block = ordered_read(ordered, number, &size));)
			for (size_t at = 0; at < size;)
				at += read_record(&reading, block + at);
	}
	return runs;
}

size_t decode_in_parallel(const struct capture *capture, struct program *program,
			  const struct piece_plan *plan, unsigned threads,
			  const struct parallel_client *client)
{
	autofree struct lane *lanes = xcalloc(2 * threads, sizeof(*lanes));
	struct shared shared = { capture, program, plan, lanes };

	for (unsigned i = 0; i < 2 * threads; i++)
		lanes[i].shared = &shared;

	struct ordered *ordered = ordered_start(plan->pieces.count, threads, run_piece, &shared);
	size_t runs = read_pieces(ordered, plan, client);

	ordered_stop(ordered);
	for (unsigned i = 0; i < 2 * threads; i++)
		for (int j = 0; j < KEPT_DECODERS; j++)
			etm_decoder_close(lanes[i].kept[j].decoder);
	return runs;
}
