// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/decode/etm/streams.h"

#include <inttypes.h>
#include <search.h>

#include "base/inner_loop.h"
#include "harness/capture/reader.h"
#include "harness/decode/etm/parallel.h"

/* As in perf, samples run on from fragment to fragment of one thread's buffer, or of one tracer in one CPU's.
 */
struct sequence {
	int buffer;
	const struct tracer *tracer;
	struct sampler sampler;
	int last_tid, last_cpu; /* of the previous range */
	uint64_t last_moment;
};

struct follower {
	struct etm_streams *all;
	const struct piece_plan *plan;
	void *sequences;

	const struct piece *piece;
	struct stream *stream;
	struct sequence *sequence;
	struct view view, earlier_view;
	uint64_t must_go_on_at; /* after a branch that was not taken; else zero */

	/* Unreadable code comes in floods, which must not each cost a message. */
	bool has_last_unreadable;
	const struct image *last_unreadable;
	size_t last_unreadable_problem;
};

static void note(const struct follower *follower, const struct element *element, enum problem_level level,
		 const char *code, const char *message)
{
	decoding_problem(follower->all->decoding, level, code, element->trace_id, element->offset, "%s",
			 message);
}

static void on_sample(void *context, const struct sample *sample)
{
	struct follower *follower = context;
	struct etm_streams *all = follower->all;
	const struct sequence *sequence = follower->sequence;
	struct view *from = &follower->view;
	int cpu = follower->piece->tracer->cpu;

	/* A branch belongs to the thread that took it, and another may be running by now. */
	if (sample->is_branch && sample->ip) {
		cpu = sequence->last_cpu;
		if (sequence->last_tid != from->tid || sequence->last_moment != from->moment) {
			from = &follower->earlier_view;
			view_select(from, all->program, sequence->last_tid, sequence->last_moment);
		}
	}
	if (sample->is_branch)
		follower->stream->branch_samples++;
	else
		follower->stream->instruction_samples++;
	if (all->printer)
		sample_print(all->printer, sample, cpu, from, &follower->view);
	else
		profile_add(sample->is_branch ? all->branch_profile : all->instruction_profile, from,
			    sample->ip);
}

static uint32_t read_code(void *context, uint64_t address, uint8_t *bytes, uint32_t size)
{
	return view_read(&((struct follower *)context)->view, address, bytes, size);
}

static int by_buffer(const void *left, const void *right)
{
	const struct sequence *a = left, *b = right;

	return COMPARE(a->buffer, b->buffer) ?: COMPARE(a->tracer, b->tracer);
}

static struct sequence *find_sequence(struct follower *follower, const struct piece *piece)
{
	const struct etm_streams *all = follower->all;
	bool per_thread = all->decoding->capture->per_thread;
	struct sequence key = {
		.buffer = per_thread ? piece->fragment->tid : piece->fragment->cpu,
		.tracer = per_thread ? NULL : piece->tracer,
		.sampler = { all->branches, all->period, on_sample, follower, .read_code = read_code },
	};
	struct sequence **found = tfind(&key, &follower->sequences, by_buffer);

	if (!found)
		found = tsearch(memcpy(xcalloc(1, sizeof(key)), &key, sizeof(key)), &follower->sequences,
				by_buffer);
	return *found;
}

static void select_thread(struct follower *follower, const struct element *element)
{
	view_select(&follower->view, follower->all->program,
		    traced_thread(follower->all->decoding->capture, follower->piece, element),
		    follower->piece->fragment->moment);
}

static struct stream *stream_of(const struct etm_streams *all, const struct piece *piece)
{
	struct stream *stream = &all->streams[piece->tracer - all->decoding->capture->tracers.items];

	if (!stream->counts.bytes && !piece->cut)
		stream->first_offset = piece->fragment->offset;
	return stream;
}

static bool on_begin(void *context, const struct piece *piece)
{
	struct follower *follower = context;

	follower->piece = piece;
	if (!piece->cut) {
		follower->stream = stream_of(follower->all, piece);
		follower->sequence = find_sequence(follower, piece);
		follower->has_last_unreadable = false;
		select_thread(follower, NULL);
	}
	return decoding_progress(follower->all->decoding, piece - follower->plan->pieces.items,
				 follower->plan->pieces.count);
}

static void add_counts(struct stream *stream, const struct etm_counts *counts)
{
	stream->counts.bytes += counts->bytes;
	stream->counts.unsynced_bytes += counts->unsynced_bytes;
	for (int kind = 0; kind < PACKET_KINDS; kind++)
		stream->counts.packets[kind] += counts->packets[kind];
}

static void on_end(void *context, const struct etm_counts *counts)
{
	add_counts(((struct follower *)context)->stream, counts);
}

static const char *const unmapped_messages[] = {
	[CONTAINER_PERF] = "code ran at addresses where the capture maps nothing",
	[CONTAINER_SNAPSHOT] = "code ran that is in no memory dump",
	[CONTAINER_DUMP] = "code ran that is in no --image",
};

static OUT_OF_LINE void on_unreadable(struct follower *follower, const struct element *element)
{
	struct decoding *decoding = follower->all->decoding;
	const struct image *image = view_span(&follower->view, element->start)->image;
	struct stream *stream = follower->stream;
	autofree char *message = NULL;

	stream->lowest_unreadable =
		stream->unreadable++ ? MIN(stream->lowest_unreadable, element->start) : element->start;
	stream->highest_unreadable = MAX(stream->highest_unreadable, element->start);
	if (follower->has_last_unreadable && image == follower->last_unreadable) {
		decoding->problems.items[follower->last_unreadable_problem].count++;
		return;
	}

	bool mismatched = image && image->state == IMAGE_MISMATCHED;

	if (!image)
		message = xstrdup(unmapped_messages[decoding->capture->container]);
	else if (image->complaint && image->state != IMAGE_LOADED)
		message = xasprintf("code ran in %s, which is %s: %s", image->name,
				    mismatched ? "not the traced file" : "missing", image->complaint);
	else
		message = xasprintf("code ran in a part of %s that the file does not have", image->name);
	follower->has_last_unreadable = true;
	follower->last_unreadable = image;
	follower->last_unreadable_problem =
		decoding_problem(decoding, mismatched ? PROBLEM_ERROR : PROBLEM_WARNING,
				 mismatched ? "mismatched-image" : "missing-image", element->trace_id,
				 element->offset, "%s", message);
}

static bool branches_to_next_instruction(struct follower *follower, const struct element *range)
{
	uint8_t bytes[4] = { 0 };

	view_read(&follower->view, range->end - sizeof(bytes), bytes, sizeof(bytes));
	return (load(bytes, sizeof(bytes)) & 0x7fffffff) == 0x14000001;
}

static __attribute__((cold)) void note_misfit(struct follower *follower, const struct element *range,
					      uint64_t address)
{
	/* A snapshot's dumps of a kernel are taken from its file, which the kernel patches. */
	bool expected = follower->all->decoding->capture->container == CONTAINER_SNAPSHOT;
	autofree char *message = xasprintf(
		"the trace does not fit %s: the file differs from what ran, or the trace is corrupt",
		view_locate(&follower->view, address).image);

	follower->stream->errors += !expected;
	note(follower, range, expected ? PROBLEM_WARNING : PROBLEM_ERROR, "mismatched-image", message);
}

/*
 * OpenCSD before 1.5.4 follows the wrong program without a word. These two things cannot happen in the right
 * one. The bitwise operators keep the CPU from having to predict the traced program's branches.
 */
static void check_fit(struct follower *follower, const struct element *range)
{
	uint64_t fell_through = (range->branch != BRANCH_NONE) & !range->taken;

	if (fell_through & (range->branch == BRANCH_DIRECT) && !range->thumb &&
	    !branches_to_next_instruction(follower, range))
		note_misfit(follower, range, range->start);
	else if ((follower->must_go_on_at != 0) & (range->start != follower->must_go_on_at))
		note_misfit(follower, range, follower->must_go_on_at);
	follower->must_go_on_at = range->end & -fell_through;
}

/* What matters with and without a program. */
static void on_packet_level_element(void *context, const struct element *element)
{
	struct follower *follower = context;

	if (element->type == ELEMENT_SYNC) {
		follower->stream->synchronised = true;
	} else if (element->type == ELEMENT_OVERFLOW) {
		follower->stream->overflows++;
		note(follower, element, PROBLEM_WARNING, "lost-trace",
		     "the trace unit overflowed and dropped trace");
	} else if (element->type == ELEMENT_ERROR) {
		follower->stream->errors++;
		note(follower, element, PROBLEM_ERROR, "decode-error", element->message);
	}
}

static void on_element(void *context, const struct element *element)
{
	struct follower *follower = context;
	struct sequence *sequence = follower->sequence;

	if (element->type == ELEMENT_RANGE) {
		follower->stream->instructions += element->instructions;
		check_fit(follower, element);
		sampler_feed(&sequence->sampler, element);
		sequence->last_tid = follower->view.tid;
		sequence->last_moment = follower->view.moment;
		sequence->last_cpu = follower->piece->tracer->cpu;
		return;
	}
	if (element->type == ELEMENT_CONTEXT)
		select_thread(follower, element);
	else
		follower->must_go_on_at = 0;
	if (element->type == ELEMENT_UNREADABLE)
		on_unreadable(follower, element);
	follower->stream->exceptions += element->type == ELEMENT_EXCEPTION;
	on_packet_level_element(follower, element);
	sampler_feed(&sequence->sampler, element);
}

void etm_streams_decode(struct etm_streams *all, const struct piece_plan *plan)
{
	struct follower follower = { .all = all, .plan = plan };
	struct parallel_client client = { on_begin, on_element, on_end, &follower };

	decode_in_parallel(all->decoding->capture, all->program, plan, all->decoding->threads, &client);
	tdestroy(follower.sequences, free);
}

static void on_packet(void *context, const struct etm_packet *packet)
{
	const struct follower *follower = context;

	fprintf(follower->all->decoding->out, "Idx:%" PRIu64 "; ID:%x;\t%s\n", packet->offset,
		follower->piece->tracer->trace_id, packet->text);
}

static void list_fragment(struct follower *follower, struct etm_decoder *decoder)
{
	enum {
		STEP = 64 << 10
	};
	struct decoding *decoding = follower->all->decoding;
	const struct fragment *fragment = follower->piece->fragment;
	const struct piece_plan *plan = follower->plan;

	etm_decode_from(decoder, fragment, follower->piece->start);
	for (uint64_t at = 0;
	     at < fragment->size &&
	     decoding_progress(decoding, follower->piece - plan->pieces.items, plan->pieces.count);
	     at += STEP)
		etm_decode_until(decoder, MIN(at + STEP, fragment->size));
	etm_decode_end(decoder);
}

void etm_streams_list_packets(struct etm_streams *all, const struct piece_plan *plan)
{
	struct follower follower = { .all = all, .plan = plan };
	struct etm_client client = { .element = on_packet_level_element,
				     .context = &follower,
				     .packet = on_packet };
	struct error error;

	vec_for(piece, &plan->pieces) {
		if (piece->cut)
			continue;

		struct etm_decoder *decoder =
			etm_decoder_open(piece->tracer, piece->fragment->formatted, &client, &error);

		follower.piece = piece;
		follower.stream = stream_of(all, piece);
		if (decoder) {
			list_fragment(&follower, decoder);
			add_counts(follower.stream, etm_decoder_counts(decoder));
		} else {
			decoding_problem(all->decoding, PROBLEM_ERROR, "decode-error",
					 piece->tracer->trace_id, piece->fragment->offset, "%s", error.text);
		}
		etm_decoder_close(decoder);
	}
}
