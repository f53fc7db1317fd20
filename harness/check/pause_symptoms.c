// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/pause_symptoms.h"

#include <string.h>

#include "harness/check/follower.h"
#include "harness/check/kept_blocks.h"
#include "harness/check/pattern.h"

struct stretches {
	uint64_t pauses, instructions_of_first;
};

static struct stretches predict(const struct workload *workload)
{
	struct stretches stretches = { 0 };
	struct predictor predictor;
	struct block block;
	unsigned tracing = 0;

	for (predictor_start(&predictor, workload); predictor_next(&predictor, &block);) {
		bool was_tracing = tracing;

		if (!block_is_between_resume_and_pause(workload, &block, &tracing))
			stretches.pauses += was_tracing;
		else if (!stretches.pauses)
			stretches.instructions_of_first += block.instructions;
	}
	return stretches;
}

static bool is_same_trace(const struct fragment *one, const struct fragment *other)
{
	return one->size == other->size && memcmp(one->bytes, other->bytes, one->size) == 0;
}

/* A stopped ETR hands over its last trace again at each pause. A context switch starts any sink again. */
static bool holds_only_true_pieces(const struct recording *recording, uint64_t least_instructions)
{
	const struct trace_spec spec = { .extent = EXTENT_PIECES,
					 .keeps = block_is_between_resume_and_pause };
	struct capture capture = *recording->capture;
	struct recording without_repeats = *recording;
	const struct fragment *last = NULL;
	struct follower follower;
	struct error ignored;

	memset(&capture.fragments, 0, sizeof(capture.fragments));
	vec_for(fragment, &recording->capture->fragments) {
		if (!last || !is_same_trace(last, fragment))
			vec_push(&capture.fragments, *fragment);
		last = fragment;
	}
	without_repeats.capture = &capture;

	bool holds = follower_run(&follower, &without_repeats, 0, &spec, &ignored) &&
		     !follower.mismatch.count && !follower.error.count && !follower.gaps &&
		     follower.summary.instructions >= least_instructions;

	vec_free(&capture.fragments);
	return holds;
}

struct symptom pause_symptom(const struct evidence *evidence)
{
	struct symptom symptom = { 0 };
	struct outcome ignored = { 0 };
	struct recording recording;

	if (recording_open(&recording, evidence, MAIN_TRIAL, &ignored) && recording.capture) {
		struct workload workload = recording_workload(&recording, 0);
		struct stretches stretches = predict(&workload);

		if (recording.capture->fragments.count >= stretches.pauses &&
		    first_unwritten_fragment(recording.capture))
			symptom.kind = SYMPTOM_OVERWRITTEN_AFTER_PAUSE;
		else if (holds_only_true_pieces(&recording, stretches.instructions_of_first))
			symptom.kind = SYMPTOM_NOTHING_AFTER_PAUSE;
	}
	recording_close(&recording);
	return symptom;
}
