// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/decode/decoding.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <string.h>

#include "base/text.h"
#include "harness/decode/frames.h"

/* Of one code. Past it, further messages count as repeats of the last. */
#define MESSAGE_LIMIT 200
/* Noise gives a different one for each header byte. */
#define DECODE_ERROR_LIMIT 8

size_t decoding_problem(struct decoding *decoding, enum problem_level level, const char *code, int trace_id,
			uint64_t offset, const char *format, ...)
{
	char message[2048];
	size_t alike = 0, limit = strcmp(code, "decode-error") == 0 ? DECODE_ERROR_LIMIT : MESSAGE_LIMIT;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	vec_for(problem, &decoding->problems) {
		if (strcmp(problem->code, code) == 0 &&
		    (++alike > limit ||
		     (problem->trace_id == trace_id && strcmp(problem->message, message) == 0))) {
			problem->count++;
			return problem - decoding->problems.items;
		}
	}

	struct problem problem = { level, code, trace_id, offset, 1, NULL };

	problem.message = xstrdup(alike < limit ? message : "more of this kind than are listed");
	vec_push(&decoding->problems, problem);
	return decoding->problems.count - 1;
}

bool decoding_progress(struct decoding *decoding, uint64_t done, uint64_t total)
{
	int percent = total ? 100 * done / total : 0;

	if (decoding->shows_progress && percent != decoding->percent_shown) {
		fprintf(stderr, "\rDecoding: %d%%", percent);
		decoding->percent_shown = percent;
	}
	return !ferror(decoding->out);
}

void decoding_end_progress(struct decoding *decoding)
{
	if (decoding->percent_shown)
		fputs("\r\033[K", stderr);
	decoding->percent_shown = 0;
}

static int own_trace_id(const struct capture *capture, const struct fragment *fragment)
{
	vec_for(tracer, &capture->tracers)
		if (tracer->cpu == fragment->cpu || capture->tracers.count == 1)
			return tracer->trace_id;
	return NO_TRACE_ID;
}

static void check_fragment(struct decoding *decoding, const struct fragment *fragment)
{
	const struct capture *capture = decoding->capture;
	const char *loss = NULL;

	if (fragment->flags & PERF_AUX_FLAG_TRUNCATED)
		loss = fragment->size ? "trace was lost for lack of room (TRUNCATED)"
				      : "tracing could not start or had no room (an empty TRUNCATED record)";
	else if (fragment->flags & PERF_AUX_FLAG_PARTIAL)
		loss = "trace ends in a partly written record (PARTIAL)";
	else if (fragment->flags & PERF_AUX_FLAG_COLLISION)
		loss = capture->kind == CAPTURE_SPE
			       ? "samples were dropped because they overlapped (COLLISION)"
			       : "trace has a gap while the full buffer was replaced (COLLISION)";
	if (loss)
		decoding_problem(decoding, PROBLEM_WARNING, "lost-trace", own_trace_id(capture, fragment),
				 fragment->offset, "%s", loss);
	if (fragment->formatted && fragment->size % FRAME_SIZE)
		decoding_problem(decoding, PROBLEM_ERROR, "damaged", own_trace_id(capture, fragment),
				 fragment->offset + fragment->size - fragment->size % FRAME_SIZE,
				 "formatted trace ends inside a frame");
}

/* Returns the bytes of trace. */
static uint64_t check_capture(struct decoding *decoding)
{
	const struct capture *capture = decoding->capture;
	uint64_t bytes = 0;

	vec_for(damage, &capture->problems)
		decoding_problem(decoding, PROBLEM_ERROR, "damaged", NO_TRACE_ID, NO_OFFSET, "%s", *damage);
	vec_for(fragment, &capture->fragments) {
		check_fragment(decoding, fragment);
		bytes += fragment->size;
	}
	if (capture->lost_records)
		decoding_problem(decoding, PROBLEM_WARNING, "lost-records", NO_TRACE_ID, NO_OFFSET,
				 "the kernel dropped %" PRIu64
				 " records, so names, mappings or trace may be missing",
				 capture->lost_records);
	if (!bytes)
		decoding_problem(decoding, PROBLEM_ERROR, "no-trace", NO_TRACE_ID, NO_OFFSET,
				 "the capture holds no trace");
	return bytes;
}

static const char *level_name(enum problem_level level)
{
	return level == PROBLEM_ERROR ? "error" : "warning";
}

static json_t *problems_json(const struct decoding *decoding)
{
	json_t *list = json_array();

	vec_for(problem, &decoding->problems)
		json_array_append_new(
			list,
			json_pack("{ss ss so* so* sI so}", "severity", level_name(problem->level), "code",
				  problem->code, "trace_id",
				  problem->trace_id == NO_TRACE_ID ? NULL : json_integer(problem->trace_id),
				  "offset", problem->offset == NO_OFFSET ? NULL : json_hex(problem->offset),
				  "count", (json_int_t)problem->count, "message",
				  json_text(problem->message)));
	return list;
}

static void write_json(struct decoding *decoding)
{
	fputc('{', decoding->out);
	if (decoding->long_list.key) {
		fprintf(decoding->out, "\n  \"%s\": [", decoding->long_list.key);
		decoding->long_list.write(decoding);
		fputs("\n  ],", decoding->out);
	}
	json_put(decoding->out, decoding->json, JSON_INDENT(2) | JSON_EMBED);
	fputs("}\n", decoding->out);
}

int decoding_run(struct decoding *decoding, const char *kind, capture_decoder *decoder, struct error *error)
{
	const struct capture *capture = decoding->capture;
	uint64_t bytes = check_capture(decoding);

	decoding->json = json_pack("{si so ss sI sI}", "format", 1, "capture", json_text(capture->path),
				   "kind", kind, "fragments", (json_int_t)capture->fragments.count,
				   "trace_bytes", (json_int_t)bytes);
	if (!decoder(decoding, error))
		return STATUS_USAGE;
	decoding_end_progress(decoding);
	if (decoding->format == DECODE_JSON) {
		json_object_set_new(decoding->json, "problems", problems_json(decoding));
		write_json(decoding);
	}
	vec_for(problem, &decoding->problems)
		if (problem->level == PROBLEM_ERROR)
			return STATUS_FAILED;
	return STATUS_OK;
}

void decoding_print_problems(const struct decoding *decoding)
{
	vec_for(problem, &decoding->problems) {
		char id[32] = "", offset[48] = "", count[48] = "";

		if (problem->trace_id != NO_TRACE_ID)
			snprintf(id, sizeof(id), "trace ID %#x%s ", problem->trace_id,
				 problem->offset == NO_OFFSET ? ":" : ",");
		if (problem->offset != NO_OFFSET)
			snprintf(offset, sizeof(offset), "offset 0x%" PRIx64 ": ", problem->offset);
		if (problem->count > 1)
			snprintf(count, sizeof(count), " (%" PRIu64 " times)", problem->count);
		complain("%s: %s: %s%s%s%s", decoding->capture->path, level_name(problem->level), id, offset,
			 problem->message, count);
	}
}

void decoding_free(struct decoding *decoding)
{
	vec_for(problem, &decoding->problems)
		free(problem->message);
	vec_free(&decoding->problems);
	json_decref(decoding->json);
}
