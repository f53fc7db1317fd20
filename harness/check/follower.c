// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/follower.h"

#include <inttypes.h>
#include <linux/perf_event.h>

#include "base/inner_loop.h"
#include "harness/check/delivery.h"

/* A prime, so that the samples fall on every part of a step. */
#define SAMPLE_PERIOD 97
#define VECTOR_SIZE 0x80
/* So many ranges hold enough seeded decisions to fit one place on the path only. */
#define RANGES_TO_PLACE 256
/* A TRBE that stops may cut a packet, and fill up with padding that then reads as the packet's rest. */
#define RAGGED_END_BYTES 64

static bool is_first(struct incident *incident, const struct element *element)
{
	if (incident->count++)
		return false;
	incident->offset = element->offset;
	return true;
}

static OUT_OF_LINE void place_piece(struct follower *follower)
{
	const struct element *ranges = follower->piece.items;
	size_t count = follower->piece.count;

	follower->piece.count = 0;
	if (!count || follower->mismatch.count)
		return;
	follower->summary.pieces++;

	struct cursor found = follower->cursor;

	if (cursor_find(&found, ranges, count))
		follower->cursor = found;
	else if (is_first(&follower->mismatch, ranges))
		error_set(&follower->mismatch.what,
			  "piece %" PRIu64 ", of %zu ranges from %#" PRIx64
			  ", is nowhere on the rest of the path",
			  follower->summary.pieces, count, ranges->start);
}

static void open_gap(struct follower *follower)
{
	place_piece(follower);
	follower->adrift = true;
	follower->gaps++;
	follower->decisions_before_gap = follower->cursor.decisions;
}

/* Whether it is the program's start-up or exit, which the prediction leaves out. */
static bool is_beside_path(const struct follower *follower, const struct element *range)
{
	const struct cursor *cursor = &follower->cursor;
	const struct workload *workload = &cursor->predictor.workload;

	if (follower->adrift)
		return !follower->piece.count && range->start < workload_address(workload, LEAF);
	return cursor->ended || (!cursor->instructions && range->start != cursor_pc(cursor));
}

static void take_range(struct follower *follower, const struct element *range)
{
	bool in_pieces = follower->spec->extent == EXTENT_PIECES;

	if (follower->spec->extent == EXTENT_PROGRAM && is_beside_path(follower, range))
		return;
	follower->summary.instructions += range->instructions;
	if (follower->mismatch.count)
		return;
	if (!follower->adrift && !in_pieces) {
		if (!cursor_follow(&follower->cursor, range, &follower->mismatch.what))
			is_first(&follower->mismatch, range);
		return;
	}
	vec_push(&follower->piece, *range);
	if (!in_pieces && follower->piece.count == RANGES_TO_PLACE) {
		place_piece(follower);
		follower->adrift = false;
	}
}

static void take_unreadable(struct follower *follower, const struct element *element)
{
	/* Healthy trace gives the vector in excluded code that an exception went to, and nothing more. */
	bool ran = element->start % VECTOR_SIZE;

	if (element->secure) {
		if (ran && is_first(&follower->firmware, element))
			error_set(&follower->firmware.what, "%#" PRIx64 " in EL%d", element->start,
				  element->exception_level);
	} else if (is_kernel_address(element->start) || element->exception_level > 0) {
		if (!follower->recording->facts->with_kernel && ran && is_first(&follower->excluded, element))
			error_set(&follower->excluded.what, "%#" PRIx64, element->start);
	} else if (follower->recording->whole_cpu) {
		follower->summary.foreign++;
	} else if (is_first(&follower->mismatch, element)) {
		cursor_stray(&follower->cursor, element->start, &follower->mismatch.what);
	}
}

static INNER_LOOP void take_element(void *context, const struct element *element)
{
	struct follower *follower = context;
	bool trusted = element->offset < follower->trusted_end;

	switch (element->type) {
	case ELEMENT_RANGE:
		if (trusted && !is_kernel_address(element->start))
			take_range(follower, element);
		break;
	case ELEMENT_UNREADABLE:
		if (trusted)
			take_unreadable(follower, element);
		break;
	case ELEMENT_ERROR:
		if (trusted && is_first(&follower->error, element))
			error_set(&follower->error.what, "%s", element->message);
		break;
	case ELEMENT_SYNC:
		follower->syncs++;
		break;
	case ELEMENT_OVERFLOW:
		follower->overflows++;
		open_gap(follower);
		break;
	case ELEMENT_TRACE_ON:
	case ELEMENT_END:
		if (follower->spec->extent == EXTENT_PIECES)
			place_piece(follower);
		break;
	default:
		break;
	}
	if (follower->takes_samples)
		sampler_feed(&follower->sampler, element);
	if (follower->spec->observe)
		follower->spec->observe(follower->spec->context, element);
}

/*
 * A sink with a formatter wraps, and loses what came before its fragment. A TRBE stops, and loses what came
 * after. TRUNCATED also makes the kernel disable the event, but a test of a wrap has one burst, which is over
 * by then. Lost records may have been anywhere.
 */
static void take_fragment(void *context, const struct fragment *fragment)
{
	struct follower *follower = context;
	bool flagged = fragment_reports_loss(fragment);
	bool wrapped = flagged && fragment->formatted && fragment->size;

	if (follower->gap_follows || wrapped || follower->recording->capture->lost_records)
		open_gap(follower);
	follower->resumptions += follower->adrift && !follower->piece.count && fragment->size;
	follower->loss_flags |= flagged ? fragment->flags : 0;
	follower->gap_follows = flagged && !(wrapped && follower->spec->extent == EXTENT_TAIL);
	follower->trusted_end = flagged && !fragment->formatted
					? fragment->offset + fragment->size - RAGGED_END_BYTES
					: UINT64_MAX;
}

bool follower_run(struct follower *follower, const struct recording *recording, size_t lane,
		  const struct trace_spec *spec, struct error *error)
{
	struct workload workload = recording_workload(recording, lane);
	const struct trace_visitor visitor = { take_fragment, take_element, follower };

	*follower = (struct follower){
		.spec = spec,
		.recording = recording,
		.adrift = spec->extent == EXTENT_TAIL,
		.takes_samples =
			spec->extent == EXTENT_WHOLE && !spec->keeps && !recording->facts->with_kernel,
		.sampler = { .branches = true,
			     .period = SAMPLE_PERIOD,
			     .emit = sample_check_take,
			     .context = &follower->samples },
		.summary = { .workload = workload,
			     .tracer = *recording_tracer(recording, recording_cpu(recording, lane)) },
	};
	cursor_start(&follower->cursor, &workload, spec->keeps);
	follower->cursor.open_ended = spec->extent == EXTENT_PROGRAM;
	sample_check_start(&follower->samples, &workload, SAMPLE_PERIOD);

	bool decoded = recording_decode(recording, lane, &visitor, &follower->summary.counts, error);

	if (follower->gap_follows || recording->capture->lost_records)
		open_gap(follower);
	place_piece(follower);
	vec_free(&follower->piece);
	return decoded;
}
