// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/redacted_capture.h"

#include "harness/capture/perf_reader.h"
#include "harness/check/follower.h"
#include "harness/decode/etm/protocols.h"
#include "harness/decode/etm/redact.h"

#define MAP_ADDRESS_AT 16

/* perf's own files have more, such as the kernel's mappings. */
static bool is_harmless(const struct perf_event_header *header, const uint8_t *record)
{
	switch (header->type) {
	case PERF_RECORD_MMAP2:
		return header->size >= MAP_ADDRESS_AT + 8 &&
		       is_workload_address(load(record + MAP_ADDRESS_AT, 8));
	case RECORD_AUXTRACE:
		return header->size >= sizeof(*header) + 8;
	case RECORD_AUXTRACE_INFO:
	case PERF_RECORD_COMM:
	case PERF_RECORD_LOST:
	case PERF_RECORD_AUX:
	case PERF_RECORD_ITRACE_START:
	case PERF_RECORD_AUX_OUTPUT_HW_ID:
		return true;
	default:
		return false;
	}
}

/* Also the trace that belongs to no fragment. False if the file has records that we cannot vouch for. */
static bool erase_trace(uint8_t *file, size_t size)
{
	struct file_header head;
	struct perf_event_header header;

	if (size < sizeof(head))
		return false;
	memcpy(&head, file, sizeof(head));
	if (head.size != sizeof(head) || head.data.offset > size || head.data.size > size - head.data.offset)
		return false;
	for (uint8_t *at = file + head.data.offset, *end = at + head.data.size; at < end;) {
		size_t left = end - at;

		if (left < sizeof(header))
			return false;
		memcpy(&header, at, sizeof(header));
		if (header.size < sizeof(header) || header.size > left || !is_harmless(&header, at))
			return false;

		uint64_t trace = header.type == RECORD_AUXTRACE ? load(at + sizeof(header), 8) : 0;

		if (trace > left - header.size)
			return false;
		at = (uint8_t *)memset(at + header.size, 0, trace) + trace;
	}
	return true;
}

static uint64_t offset_of(const struct incident *incident)
{
	return incident->count ? incident->offset : UINT64_MAX;
}

/* The case knows how much of the path to expect, and we do not. Whichever extent fits longest is proof. */
static uint64_t offset_of_parting(const struct recording *recording, size_t lane)
{
	static const enum extent extents[] = { EXTENT_WHOLE, EXTENT_TAIL, EXTENT_PIECES };
	uint64_t furthest = 0;

	for (size_t i = 0; i < ARRAY_SIZE(extents) && furthest != UINT64_MAX; i++) {
		const struct trace_spec spec = { .extent = extents[i] };
		struct follower follower;
		struct error ignored;

		if (follower_run(&follower, recording, lane, &spec, &ignored))
			furthest =
				MAX(furthest, MIN(offset_of(&follower.mismatch), offset_of(&follower.error)));
	}
	return furthest;
}

/* False if a trace of whole CPUs has other programs in it. */
static bool restore_own_trace(const struct recording *recording, uint8_t *file)
{
	autofree uint64_t *partings = xcalloc(recording->lanes, sizeof(*partings));
	autofree struct vouched_trace *traces = xcalloc(recording->lanes, sizeof(*traces));
	bool alone = true;

	for (size_t lane = 0; lane < recording->lanes; lane++)
		partings[lane] = offset_of_parting(recording, lane);
	vec_for(fragment, &recording->capture->fragments) {
		size_t count = 0;

		for (size_t lane = 0; lane < recording->lanes; lane++) {
			const struct tracer *tracer = recording_tracer_in(recording, lane, fragment);

			if (tracer && !protocol_is_32_bit(tracer->protocol))
				traces[count++] = (struct vouched_trace){
					tracer,         WORKLOAD_BASE,
					WORKLOAD_SPAN,  recording->facts->routes.items[lane].pid,
					partings[lane], partings[lane] == UINT64_MAX && tracer->idr8
				};
		}
		if (fragment->size)
			alone &= etm_redact(fragment, traces, count, file + fragment->offset);
	}
	return alone || !recording->whole_cpu;
}

char *redacted_capture(const struct evidence *evidence, const struct trial_facts *trial, size_t *size)
{
	char *file = trial->with_kernel ? NULL : evidence_read(evidence, trial->file, size);
	struct recording recording = { 0 };
	struct outcome ignored = { 0 };
	bool redacted = file && erase_trace((uint8_t *)file, *size) &&
			recording_open(&recording, evidence, trial->label, &ignored) && recording.capture &&
			restore_own_trace(&recording, (uint8_t *)file);

	recording_close(&recording);
	if (redacted)
		return file;
	free(file);
	return NULL;
}
