// SPDX-License-Identifier: GPL-2.0-or-later
/* A run goes through a console's log, which is then spoilt at random as labs and kernels spoil it. */
#include "results/embed.h"
#include "base/file.h"
#include "base/random.h"
#include "base/text.h"
#include "results/log_runs.h"
#include "tests/unit/unit.h"

#define SEEDS 200
#define RESULTS 5
#define FAILING 2
#define TRACE_BYTES 1500

struct printed {
	json_t *run;
	char *log, trace[TRACE_BYTES];
};

static struct error error;

static struct printed print_run(const char *evidence, size_t limit)
{
	struct printed printed = {
		.run = json_pack("{s:i, s:i, s:i, s:{s:s}, s:{s:[]}, s:[], s:[], s:[], s:[], s:n, s:b}",
				 "format", 1, "seed", 7, "planned", RESULTS, "system", "kernel", "6.12",
				 "topology", "devices", "planned_tests", "results", "suspects", "account",
				 "running", "complete", false)
	};
	autofree char *folder = xasprintf("%s/run/%s/" CONSOLE_COPY, unit_scratch(), evidence),
		      *path = xasprintf("%s/perf.data", folder);
	autofree char *run_folder = xasprintf("%s/run", unit_scratch());
	const json_t *names = json_object_get(printed.run, "planned_tests");
	uint64_t random = 1;
	size_t size;
	FILE *out = open_memstream(&printed.log, &size);

	for (size_t i = 0; i < TRACE_BYTES; i++)
		printed.trace[i] = (char)random_next(&random);
	CHECK(folder_create(folder, &error) && file_replace(path, printed.trace, TRACE_BYTES, &error));
	for (int i = 0; i < RESULTS; i++)
		json_array_append_new((json_t *)names, json_sprintf("route.cpu%d", i));

	struct embedder *embedder = embed_begin(out, printed.run, run_folder, limit);

	for (int i = 0; i < RESULTS; i++) {
		json_auto_t *running = json_pack("[O]", json_array_get(names, i));
		json_auto_t *result =
			json_pack("{s:O, s:s, s:s*}", "name", json_array_get(names, i), "verdict",
				  i == FAILING ? "fail" : "pass", "evidence", i == FAILING ? evidence : NULL);

		embed_running(embedder, running);
		tap_result(out, i + 1, result);
		embed_result(embedder, i, result);
		json_array_append(json_object_get(printed.run, "results"), result);
	}
	json_object_set(printed.run, "complete", json_true());
	embed_end(embedder, printed.run);
	embed_close(embedder);
	fclose(out);
	return printed;
}

static void printed_free(struct printed *printed)
{
	json_decref(printed->run);
	free(printed->log);
}

struct reading {
	const struct printed *printed;
	int files;
};

static bool check_file(void *context, const char *path, const char *bytes, size_t size)
{
	struct reading *reading = context;

	CHECK_TEXT(path, "route.cpu2/perf.data");
	CHECK(size == TRACE_BYTES && memcmp(bytes, reading->printed->trace, size) == 0);
	reading->files++;
	return true;
}

/* The run of a log that holds at most one, and how many files came with it. */
static json_t *read_back(const struct printed *printed, const char *text, size_t size, int *files)
{
	struct log *log = log_parse(text, size);
	json_t *run = log_run_count(log) ? log_run(log, 0) : NULL;
	struct reading reading = { printed, 0 };

	CHECK(log_run_count(log) <= 1);
	CHECK(!run || log_visit_files(log, 0, run, check_file, &reading));
	log_free(log);
	*files = reading.files;
	return run;
}

/* What a lab puts before and after each line. */
static const char *const frames[][2] = {
	{ "", "\n" },
	{ "", "\r\n" },
	{ "", "\r" },
	{ "[2026-01-02 03:04:05.678] ", "\r\r\n" },
	{ "2026-01-02T03:04:05.678Z", "\n" },
	{ "[   12.345678 0.000123] # ", "  \n" },
	{ "\033[1;32m", "\033[0m\033[K\n" },
	{ "- {\"dt\": \"2026-01-02T03:04:05.678\", \"lvl\": \"target\", \"msg\": \"\\e[0m", "\\r\"}\n" },
};

static const char *const stamped_messages[] = {
	"[  101.234567] usb 1-1: new high-speed USB device number 2",
	"<6>[  101.234567] eth0: gfp=GFP_KERNEL|__GFP_ZERO on 6.12-1~bpo12",
	"[  101.234567][    T1] audit: type=1400",
};

static void spoil_line(FILE *out, const char *line, const char *const frame[2], uint64_t *random)
{
	size_t length = strlen(line), first = random_below(random, length + 1),
	       second = random_below(random, length + 1);
	/* With a prefix that ends in a letter, only the checksum tells where a fragment starts; two are too
	 * many. */
	int kind = (int)random_below(random, frame == frames[4] ? 4 : 5);

	fputs(frame[0], out);
	for (size_t at = 0; at <= length; at++) {
		const char *message = stamped_messages[random_below(random, ARRAY_SIZE(stamped_messages))];

		if (kind == 1 && at == first)
			fputs("\033[31m", out);
		if (kind == 2 && at == first)
			fprintf(out, "random: crng init done%s%s", frame[1], frame[0]);
		if (kind >= 3 && (at == first || (kind == 4 && at == second && first > strlen("# csroute~") &&
						  second > strlen("# csroute~"))))
			fprintf(out, "%s%s%s%s%s%s", message, frame[1], frame[0], stamped_messages[0],
				frame[1], frame[0]);
		if (at < length)
			fputc(line[at], out);
	}
	fputs(frame[1], out);
}

TEST(a_log_gives_the_whole_run_through_prefixes_colours_and_the_kernels_messages)
{
	struct printed printed = print_run("route.cpu2", 1 << 20);

	for (uint64_t seed = 0; seed < SEEDS; seed++) {
		autofree char *copy = xstrdup(printed.log), *spoilt = NULL;
		uint64_t random = seed;
		size_t size;
		FILE *out = open_memstream(&spoilt, &size);
		int files;

		for (char *rest = copy, *line; (line = strsep(&rest, "\n"));)
			for (int times = random_below(&random, 20) ? 1 : 2; times; times--)
				spoil_line(out, line, frames[seed % ARRAY_SIZE(frames)], &random);
		fclose(out);

		json_auto_t *run = read_back(&printed, spoilt, size, &files);

		if (!json_equal(run, printed.run) || files != 1)
			unit_fail(__FILE__, __LINE__, "seed %d gave %s", (int)seed, json_dumps(run, 0));
	}
	printed_free(&printed);
}

TEST(a_damaged_line_is_named_costs_one_piece_and_never_makes_a_run_green)
{
	struct printed printed = print_run("route.cpu2", 1 << 20);
	const json_t *expected = json_object_get(printed.run, "results");
	int unnoticed = 0, files;

	for (char *at = printed.log; (at = strchr(at, '~')); at++) {
		at[5] ^= 1;

		json_auto_t *run = read_back(&printed, printed.log, strlen(printed.log), &files);
		size_t damaged = json_array_size(json_object_get(run, "damaged")), differing = !files;

		at[5] ^= 1;
		for (size_t i = 0; i < RESULTS; i++) {
			const json_t *result = json_array_get(json_object_get(run, "results"), i);

			CHECK_TEXT(member_text(result, "name"),
				   member_text(json_array_get(expected, i), "name"));
			differing += !json_equal(result, json_array_get(expected, i));
			CHECK(json_equal(result, json_array_get(expected, i)) ||
			      result_verdict(result) == VERDICT_ERROR);
		}
		CHECK(differing <= damaged && damaged <= 1);
		CHECK_EQUAL(run_status(run), STATUS_FAILED);
		unnoticed += !damaged && run_is_complete(run);
	}
	/* The line that says which test starts matters only if the log ends there. */
	CHECK_EQUAL(unnoticed, RESULTS);
	printed_free(&printed);
}

TEST(a_log_cut_off_anywhere_gives_the_results_so_far_and_the_running_test)
{
	struct printed printed = print_run("route.cpu2", 1 << 20);
	size_t before = 0;
	int files;

	for (size_t size = 0; size < strlen(printed.log) - 1; size += 7) {
		json_auto_t *run = read_back(&printed, printed.log, size, &files);
		const json_t *results = json_object_get(run, "results");
		size_t count = json_array_size(results);

		CHECK(!run_is_complete(run) && count >= before && count <= before + 1);
		CHECK(!count ||
		      json_equal(json_array_get(results, count - 1),
				 json_array_get(json_object_get(printed.run, "results"), count - 1)));
		before = count;
	}
	CHECK_EQUAL(before, RESULTS);

	json_auto_t *hung =
		read_back(&printed, printed.log, strstr(printed.log, "ok 4") - printed.log, &files);

	CHECK_TEXT(member_text(hung, "running"), "route.cpu3");
	CHECK_EQUAL(json_array_size(json_object_get(hung, "results")), 3);
	CHECK(files == 1 && !json_object_get(hung, "damaged"));
	printed_free(&printed);
}

TEST(evidence_past_the_limit_stays_behind_and_the_log_says_so)
{
	struct printed printed = print_run("route.cpu2", TRACE_BYTES);
	int files;
	json_auto_t *run = read_back(&printed, printed.log, strlen(printed.log), &files);

	CHECK(files == 0 && json_equal(run, printed.run));
	CHECK_CONTAINS(printed.log, "# The evidence of route.cpu2 is not embedded");
	printed_free(&printed);
}

TEST(no_path_in_a_log_leads_out_of_the_folder_or_over_the_results)
{
	static const char *const folders[] = { "../beside", "test/../../beside", "/absolute",
					       ".hidden",   "results.json",      "a/b/c",
					       "a b" };

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		struct printed printed = print_run(folders[i], 1 << 20);
		int files;
		json_auto_t *run = read_back(&printed, printed.log, strlen(printed.log), &files);

		CHECK_EQUAL(files, 0);
		CHECK_CONTAINS(element_text(json_object_get(run, "damaged"), 0), "a file whose path is not");
		printed_free(&printed);
	}
}
