// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/perf_output.h"

#include <inttypes.h>
#include <string.h>

#include "harness/check/judge.h"
#include "harness/check/sample_check.h"

/* perf pauses the decoder each time it has queued this many packets, and forgets to resume it at the end. */
#define QUEUE_PACKETS 1023
/* The last bytes of a fragment stand for at most this many: two runs of atoms, and an exception. */
#define MOST_DROPPED_PACKETS 56
/* Our elements and perf's packets do not match one to one at the ends of a fragment. */
#define COUNTING_SLACK 8
/* So many samples in a row fit at one place of the path only. */
#define SAMPLES_TO_RESUME 64

typedef VEC(struct sample) sample_list;

struct queue {
	uint64_t packets; /* of the present fragment */
	unsigned full_at_end;
};

/* What perf left out at the ends of fragments. */
struct dropped {
	unsigned places, most_places;
	uint64_t instructions;
};

static void count_packets(void *context, const struct element *element)
{
	struct queue *queue = context;
	enum element_type type = element->type;
	uint64_t reach = queue->packets + COUNTING_SLACK;

	if (type == ELEMENT_END) {
		queue->full_at_end += reach >= QUEUE_PACKETS &&
				      reach % QUEUE_PACKETS <= MOST_DROPPED_PACKETS + COUNTING_SLACK;
		queue->packets = 0;
	}
	queue->packets += type == ELEMENT_RANGE || type == ELEMENT_TRACE_ON || type == ELEMENT_NO_SYNC ||
			  type == ELEMENT_EXCEPTION || type == ELEMENT_EXCEPTION_RETURN;
}

static bool check_statuses(const struct evidence *evidence, struct outcome *outcome)
{
	autofree char *features = evidence_tool_output(evidence, "version");

	vec_for(tool, &evidence->tools) {
		if (tool->status == 0)
			continue;
		/* How a perf without OpenCSD meets AUXTRACE_INFO, where its build options do not name the
		 * library. */
		if (strstr(tool->complaint, "failed to process type: 70") && !strstr(features, "libopencsd"))
			return outcome_needs(outcome, "perf was built without OpenCSD");
		if (strstr(tool->complaint, "perf_event_paranoid"))
			return outcome_error(outcome, STAGE_PERF, "no right to trace: %s", tool->complaint);
		return outcome_fail(outcome, STAGE_PERF, "perf ended with status %lld at the step %s: %s",
				    tool->status, tool->name, tool->complaint);
	}
	return true;
}

static sample_list read_script(const struct evidence *evidence)
{
	autofree char *text = evidence_tool_output(evidence, "script");
	sample_list samples = { 0 };

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		struct sample sample = { .is_branch = true };

		if (sscanf(line, "%" SCNx64 " => %" SCNx64, &sample.ip, &sample.addr) != 2)
			continue;
		sample.flags = sample.ip ? 0 : SAMPLE_TRACE_BEGIN;
		vec_push(&samples, sample);
	}
	return samples;
}

/* Whether the trace that begins with the sample `first` goes on from where `check` stands. */
static bool resumes_here(struct sample_check check, const sample_list *samples, size_t first)
{
	for (size_t i = first; i < samples->count && i < first + SAMPLES_TO_RESUME && !check.branches.ended;
	     i++) {
		if (i > first && !samples->items[i].ip)
			break;
		sample_check_take(&check, &samples->items[i]);
	}
	return !check.failed;
}

/* Moves `check` to where the trace begins again, if that is just a few packets further on. */
static void pass_dropped_end(struct sample_check *check, const sample_list *samples, size_t first,
			     struct dropped *dropped)
{
	struct sample_check ahead = *check;
	uint64_t instructions = 0;

	for (unsigned blocks = 0; blocks <= MOST_DROPPED_PACKETS; instructions++) {
		if (resumes_here(ahead, samples, first)) {
			*check = ahead;
			dropped->places += instructions != 0;
			dropped->instructions += instructions;
			return;
		}
		cursor_skip(&ahead.branches, 1);
		blocks += !ahead.branches.used;
	}
}

/* Returns how many samples lie in the symbol walkN. */
static uint64_t check_script(const struct evidence *evidence, const struct workload *workload,
			     struct dropped *dropped, struct outcome *outcome)
{
	sample_list samples = read_script(evidence);
	uint64_t in_walk = 0;
	struct sample_check check;
	bool begun = false;

	sample_check_start(&check, workload, 0);
	vec_for(sample, &samples) {
		in_walk += sample->ip >= workload_address(workload, LEAF) && is_workload_address(sample->ip);
		if (begun && !sample->ip && !check.failed && dropped->places < dropped->most_places)
			pass_dropped_end(&check, &samples, sample - samples.items, dropped);
		/* perf also traces the program's start and end, which the prediction leaves out. */
		begun |= sample->addr == workload_address(workload, BURST);
		if (begun && !check.branches.ended)
			sample_check_take(&check, sample);
	}
	if (!sample_check_finish(&check))
		outcome_fail(outcome, STAGE_PERF, "perf script: %s", check.mismatch.text);
	vec_free(&samples);
	return in_walk;
}

static void check_report(const struct evidence *evidence, const char *name, uint64_t expected,
			 uint64_t may_lack, struct outcome *outcome)
{
	autofree char *text = evidence_tool_output(evidence, name);
	uint64_t seen = 0;

	for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
		if (strstr(line, "[.] walk"))
			seen += strtoull(line, NULL, 10);
	if (seen > expected || seen + may_lack < expected)
		outcome_fail(outcome, STAGE_PERF,
			     "perf report: expected %" PRIu64 " %s in the workload's walk, seen %" PRIu64,
			     expected, name, seen);
}

unsigned judge_perf_output(const struct evidence *evidence, struct outcome *outcome)
{
	struct trace_summary summary;
	struct queue queue = { 0 };
	const struct trace_spec spec = {
		.extent = EXTENT_PROGRAM, .observe = count_packets, .context = &queue, .summary = &summary
	};

	/* Our own decoder goes first, which tells a bad trace from a bad perf. */
	if (!check_statuses(evidence, outcome) || !judge_trial(evidence, &spec, outcome))
		return 0;

	struct dropped dropped = { .most_places = queue.full_at_end };
	uint64_t branches = check_script(evidence, &summary.workload, &dropped, outcome);

	check_report(evidence, "branches", branches, 0, outcome);
	check_report(evidence, "instructions", workload_totals(&summary.workload).walk_instructions,
		     dropped.instructions, outcome);
	if (dropped.places)
		outcome_saw(outcome, (struct symptom){ .kind = SYMPTOM_SAMPLES_DROPPED }, STAGE_PERF,
			    "the trace is exact, but perf left out %" PRIu64
			    " instructions at the ends of %u fragments",
			    dropped.instructions, dropped.places);
	return queue.full_at_end;
}
