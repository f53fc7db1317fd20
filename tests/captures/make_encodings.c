// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * make-encodings FOLDER FIRST COUNT
 *
 * Turns FOLDER, which holds a copy of the workload, into a run for `csroute check`. For each seed from FIRST
 * on, it draws a test and writes its evidence twice: SEED.right has a legal trace of the workload's path, and
 * SEED.changed a legal trace of that path with one decision changed. It prints the right result of each, in
 * the form that judge-encodings compares.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/random.h"
#include "base/text.h"
#include "harness/capture/perf_writer.h"
#include "tests/captures/random_trace.h"

#define PMU_TYPE 8
#define THREAD_ID 146
#define NO_STEP UINT32_MAX
#define MOST_LOST_BLOCKS 30

enum scenario {
	WHOLE_PATH,
	WRAPPED_SINK,
	RANGE_FILTER,
	START_STOP_FILTER,
	OVERFLOW,
};

/* A step may change if the trace is sure to hold it, and in one of the bits whose effect is traced. */
static const struct {
	const char *case_name, *variant, *stage;
	unsigned least_steps, first_step, first_bit, last_bit;
} scenarios[] = {
	[WHOLE_PATH] = { "route", NULL, "flow", 1, 0, TABLE_BIT, 63 },
	[WRAPPED_SINK] = { "wrap", NULL, "flow", 80, 10, TABLE_BIT, 63 },
	[RANGE_FILTER] = { "filter", "range", "filter", 8, 0, FUNCTION_BIT, LEAF_BIT },
	[START_STOP_FILTER] = { "filter", "start-stop", "filter", 40, 0, LEAF_BIT, LEAF_BIT },
	[OVERFLOW] = { "route", NULL, "flow", 40, 10, TABLE_BIT, 63 },
};

struct drawn_test {
	enum scenario scenario;
	struct workload workload;
	struct trace_loss loss;
	uint32_t changed_step;
	unsigned changed_bit;
	uint64_t trace_seed;
};

static struct drawn_test draw_test(uint64_t random)
{
	unsigned lot = random_below(&random, 16);
	struct drawn_test test = { .scenario = lot < ARRAY_SIZE(scenarios) ? lot : WHOLE_PATH };
	__auto_type scenario = &scenarios[test.scenario];
	struct workload *workload = &test.workload;

	workload->seed = random_next(&random) >> 11;
	workload->steps = scenario->least_steps + random_below(&random, 6);
	workload->bursts = test.scenario == WHOLE_PATH ? 1 + random_below(&random, 2) : 1;
	workload->pace = test.scenario == WHOLE_PATH && !random_below(&random, 16);
	if (test.scenario == WRAPPED_SINK || test.scenario == OVERFLOW)
		test.loss = (struct trace_loss){ 1 + random_below(&random, MOST_LOST_BLOCKS),
						 test.scenario == OVERFLOW };
	test.changed_step = scenario->first_step +
			    random_below(&random, workload->steps * workload->bursts - scenario->first_step);
	test.changed_bit =
		scenario->first_bit + random_below(&random, scenario->last_bit + 1 - scenario->first_bit);
	test.trace_seed = random_next(&random);
	return test;
}

/* Makes the predictor's next step draw `state`, by running its generator backwards. */
static void force_state(struct predictor *predictor, uint64_t state)
{
	uint64_t inverse = MULTIPLIER;

	for (int i = 0; i < 5; i++)
		inverse *= 2 - MULTIPLIER * inverse;
	predictor->state = (state - INCREMENT) * inverse;
}

/* As the trace unit would decide under the filters that cases/trace/filter.c sets. */
static bool is_traced(const struct drawn_test *test, const struct block *block, bool *started)
{
	uint64_t leaf = workload_address(&test->workload, LEAF);
	bool traced = *started || block->start == leaf;

	if (test->scenario == RANGE_FILTER)
		return block->start - leaf < FUNCTIONS_END - LEAF;
	if (test->scenario != START_STOP_FILTER)
		return true;
	*started = traced && block->start + (uint64_t)INSTRUCTION_SIZE * (block->instructions - 1) !=
				     workload_loop_branch(&test->workload);
	return traced;
}

/* The workload's path, but with one of the bits that it decides by inverted in one step. */
static block_list walk_path(const struct drawn_test *test, uint32_t changed_step)
{
	block_list path = { 0 };
	uint64_t state = test->workload.seed;
	struct predictor predictor;
	struct block block;
	bool started = false;

	predictor_start(&predictor, &test->workload);
	for (uint32_t step = 0;;) {
		if (predictor.delivered == predictor.queued) {
			state = state * MULTIPLIER + INCREMENT;
			force_state(&predictor, state ^ (uint64_t)(step++ == changed_step)
								<< test->changed_bit);
		}
		if (!predictor_next(&predictor, &block))
			return path;
		if (is_traced(test, &block, &started))
			vec_push(&path, block);
	}
}

static int create(const char *folder, const char *name)
{
	autofree char *path = xasprintf("%s/%s", folder, name);
	int fd = open(path, O_RDWR | O_CREAT | O_EXCL, 0666);

	if (fd < 0)
		exit(complain("%s: %m", path));
	return fd;
}

static void write_capture(const char *folder, const struct random_trace *trace, uint64_t flags)
{
	const struct perf_origin origin = { .pid = THREAD_ID, .tid = THREAD_ID, .id = 1 };
	struct perf_aux_record aux = { .header = { PERF_RECORD_AUX, 0, sizeof(aux) },
				       .flags = flags,
				       .origin = origin };
	struct perf_event_attr attr = { .type = PMU_TYPE };
	info_words info = perf_etm_info(PMU_TYPE, false, &trace->tracer, 1);
	int fd = create(folder, "perf.data");

	perf_writer_prepare(&attr);

	struct perf_writer *writer = perf_writer_open(fd, CAPTURE_ETM, "cs_etm", &attr, info.count);

	perf_writer_add_event(writer, origin.id);
	perf_writer_program(writer, &origin, "workload", WORKLOAD_BASE, WORKLOAD_SPAN);
	vec_for(fragment, &trace->fragments) {
		aux.offset += aux.size;
		aux.size = fragment->count;
		perf_writer_trace(
			writer, &origin, aux.offset,
			(struct iovec[]){ { fragment->items, fragment->count }, { fragment->items, 0 } });
		perf_writer_record(writer, &aux.header);
	}
	if (!perf_writer_close(writer, info.items, 0) || close(fd))
		exit(complain("%s/perf.data: %m", folder));
	vec_free(&info);
}

/* In format 1, which every release reads. */
static void write_evidence(const char *folder, const char *name, const struct drawn_test *test,
			   const struct random_trace *trace)
{
	const struct workload *workload = &test->workload;
	int flags = (trace->formatted ? 0 : PERF_AUX_FLAG_CORESIGHT_FORMAT_RAW) |
		    (test->scenario == WRAPPED_SINK ? PERF_AUX_FLAG_TRUNCATED : 0);
	int bytes = 0, fd = create(folder, "evidence.json");

	vec_for(fragment, &trace->fragments)
		bytes += fragment->count;

	json_t *route = json_pack("{si ss ss ss sI}", "cpu", 0, "source", "etm0", "sink", "sink0",
				  "sink_used", "sink0", "seed", (json_int_t)workload->seed);
	json_t *sizes = json_pack("{si si si si}", "version", WORKLOAD_VERSION, "steps", workload->steps,
				  "bursts", workload->bursts, "pace", workload->pace);
	json_t *trial =
		json_pack("{ss ss s[o] so sb sb sb si si si}", "file", "perf.data", "binding", "task-on-cpu",
			  "routes", route, "workload", sizes, "sink_named", true, "with_kernel", false,
			  "snapshot", false, "capacity", bytes, "bytes", bytes, "flags", flags);
	json_t *facts = json_pack("{si ss ss ss ss* si sb s{so} s[] s[ss]}", "format", 1, "version",
				  CSROUTE_VERSION, "name", name, "case", scenarios[test->scenario].case_name,
				  "variant", scenarios[test->scenario].variant, "seed", 1, "is_trbe", false,
				  "trials", "main", trial, "kernel_log", "files", "workload", "perf.data");
	autofree char *text = json_dumps(facts, 0);

	if (dprintf(fd, "%s\n", text) < 0 || close(fd))
		exit(complain("%s/evidence.json: %m", folder));
	json_decref(facts);
	write_capture(folder, trace, flags);
}

static char *add_folder(const char *run, const char *name)
{
	char *folder = xasprintf("%s/%s", run, name);
	autofree char *original = xasprintf("%s/workload", run), *copy = xasprintf("%s/workload", folder);

	if (mkdir(folder, 0777) != 0 || link(original, copy) != 0)
		exit(complain("%s: %m", copy));
	return folder;
}

static void add_test(const char *run, json_t *results, uint64_t seed, bool changed)
{
	struct drawn_test test = draw_test(seed);
	block_list path = walk_path(&test, changed ? test.changed_step : NO_STEP);
	struct random_trace trace = random_trace_draw(test.trace_seed, &path, test.loss);
	autofree char *name = xasprintf("%" PRIu64 ".%s", seed, changed ? "changed" : "right");
	autofree char *folder = add_folder(run, name);

	write_evidence(folder, name, &test, &trace);
	json_array_append_new(results, json_pack("{ss ss ss ss}", "name", name, "case",
						 scenarios[test.scenario].case_name, "verdict", "pass",
						 "evidence", name));
	if (changed)
		printf("%s fail %s\n", name, scenarios[test.scenario].stage);
	else if (test.scenario == OVERFLOW)
		printf("%s overflow\n", name);
	else
		printf("%s %s %u\n", name, trace.shows_firmware ? "xfail scope" : "pass",
		       trace.leftover_bytes);
	random_trace_free(&trace);
	vec_free(&path);
}

int main(int argc, char **argv)
{
	uint64_t first, count;

	if (argc != 4 || !text_to_number(argv[2], &first) || !text_to_number(argv[3], &count))
		return complain("usage: make-encodings FOLDER FIRST COUNT");

	json_auto_t *run = json_pack("{si sb s[]}", "format", 1, "complete", true, "results");
	autofree char *path = xasprintf("%s/results.json", argv[1]);

	for (uint64_t seed = first; seed < first + count; seed++) {
		add_test(argv[1], json_object_get(run, "results"), seed, false);
		add_test(argv[1], json_object_get(run, "results"), seed, true);
	}
	return json_dump_file(run, path, 0) == 0 ? STATUS_OK : complain("%s: %m", path);
}
