// SPDX-License-Identifier: GPL-2.0-or-later
/* A trial as the evidence has it, opened for decoding. */
#pragma once

#include "harness/decode/etm/etm.h"
#include "harness/test/evidence.h"
#include "harness/test/outcome.h"
#include "harness/workload/predictor.h"

#define TRBE_PADDING 0x70

struct recording {
	const struct trial_facts *facts;
	struct capture *capture; /* NULL if the kernel refused the event */
	char *image;
	size_t image_size;

	bool whole_cpu; /* other programs are in the trace too */
	bool hops;      /* one workload went through all the routes */
	size_t lanes;   /* workloads */

	/* Optional: code at kernel addresses. */
	uint32_t (*read_kernel)(void *context, uint64_t address, uint8_t *bytes, uint32_t size);
	void *kernel;
};

/* False, with an error in `outcome`, if the evidence is damaged. Close it either way. */
bool recording_open(struct recording *recording, const struct evidence *evidence, const char *label,
		    struct outcome *outcome);
void recording_close(struct recording *recording);

uint64_t recording_bytes(const struct recording *recording);
int recording_cpu(const struct recording *recording, size_t route);
/* NULL if the capture does not describe that CPU. */
const struct tracer *recording_tracer(const struct recording *recording, int cpu);
/* The tracer whose share of the fragment belongs to that workload; NULL if none does. */
const struct tracer *recording_tracer_in(const struct recording *recording, size_t lane,
					 const struct fragment *fragment);
struct workload recording_workload(const struct recording *recording, size_t lane);

typedef void element_visitor(void *context, const struct element *element);

struct trace_visitor {
	/* Comes before the fragment's elements, and also for a fragment that has none. */
	void (*fragment)(void *context, const struct fragment *fragment);
	element_visitor *element;
	void *context;
};

/* Decodes one workload's trace, and adds up its packets in `counts`. */
bool recording_decode(const struct recording *recording, size_t lane, const struct trace_visitor *visitor,
		      struct etm_counts *counts, struct error *error);

static inline bool is_workload_address(uint64_t address)
{
	return address - WORKLOAD_BASE < WORKLOAD_SPAN;
}

static inline bool is_kernel_address(uint64_t address)
{
	return address >> 55 & 1;
}
