// SPDX-License-Identifier: GPL-2.0-or-later
/* Judges a trial by every stage of a route, from `open` to `scope`. */
#pragma once

#include "harness/check/flow.h"
#include "harness/check/recording.h"

/* How much of the predicted path the trace has to hold. */
enum extent {
	EXTENT_WHOLE,
	EXTENT_PROGRAM, /* all of it, between the program's start-up and its exit */
	EXTENT_HEAD,    /* from the start, as far as it goes */
	EXTENT_TAIL,    /* the sink overfills on purpose; after the last gap, it runs to the path's end */
	EXTENT_PIECES,  /* each unbroken piece lies on the path, after the one before */
};

/* What the decoded trace held. */
struct trace_summary {
	uint64_t instructions; /* of the workload */
	uint64_t predicted_instructions;
	uint64_t pieces;  /* with EXTENT_PIECES */
	uint64_t foreign; /* jumps into other programs */
	struct etm_counts counts;
	struct tracer tracer;
	struct workload workload;
};

/* What the trace has to hold. All zero asks for the whole path of the main trial. */
struct trace_spec {
	const char *label; /* of the trial; NULL for the main one */
	enum extent extent;
	enum stage flow_stage; /* names a mismatch in place of STAGE_FLOW */
	/* It holds code that we can neither pace nor size, so lasting loss is our error and no fault of the
	 * board. */
	bool holds_other_code;

	/* All are optional, and the last two share the context. */
	block_filter *keeps;
	element_visitor *observe;
	uint32_t (*read_kernel)(void *context, uint64_t address, uint8_t *bytes, uint32_t size);
	void *context;

	struct trace_summary *summary; /* optional: gets the last workload's */
};

/* Also judges the trials that preceded it. Returns whether it found nothing to complain of. */
bool judge_trial(const struct evidence *evidence, const struct trace_spec *spec, struct outcome *outcome);
/* A judge() for the cases that ask for no more than the whole path. */
void judge_plain(const struct evidence *evidence, struct outcome *outcome);

/* How many times a record() may lengthen its workload for the next function. */
#define MAX_LENGTHENINGS 3
/*
 * Whether the case's judge finds nothing wrong so far, except that the recording is too short to show
 * anything. The judge is not asked again unless another trial follows, so record all other facts first.
 */
bool judge_is_inconclusive(struct evidence *evidence);
