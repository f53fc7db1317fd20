// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs a sampled loop on the test's CPU, under one SPE event after another. */
#pragma once

#include "harness/record/pmu_recording.h"
#include "harness/source/spe/spe.h"
#include "harness/workload/sampled.h"

struct sampling {
	const struct test *test;
	struct evidence *evidence;
	/* Optional: asked after each burst. */
	bool (*wants_more)(const struct sampling *sampling, unsigned bursts);
	/* Have the buffer interrupt after every page, and not only when it is full. */
	bool interrupts_often;

	/* Set by sampling_begin(). */
	uint8_t *data;
	uint64_t rounds; /* of each burst */
	size_t aux_size;
	pid_t pid;
};

/* The period that we ask for. */
uint64_t sampling_period(const struct spe_pmu *pmu);

/* A burst is long enough for `samples`, if no filter drops any. End it whether or not it began. */
bool sampling_begin(struct sampling *sampling, const struct sampled_loop *loop, uint64_t samples);
/* `filter` is in perf's terms. False if the evidence has to say why not. */
bool sampling_record(struct sampling *sampling, const char *label, const char *filter);
void sampling_end(struct sampling *sampling);
