// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "harness/cli/command.h"
#include "harness/diagnose/suspects.h"
#include "harness/test/evidence_folder.h"
#include "results/folder_copy.h"
#include "results/log_runs.h"

struct extraction {
	const char *folder;
	struct error error;
};

/* The folder was empty and no link is ever made in it, so a plain path cannot lead out of it. */
static bool write_file(void *context, const char *path, const char *bytes, size_t size)
{
	struct extraction *extraction = context;
	autofree char *whole = xasprintf("%s/%s", extraction->folder, path);
	autofree char *parent = xasprintf("%.*s", (int)(strrchr(whole, '/') - whole), whole);

	return folder_create(parent, &extraction->error) &&
	       evidence_write_file(whole, bytes, size, &extraction->error);
}

/* The board names its suspects at the end, which a run that hung never reached. */
static void find_suspects(json_t *run)
{
	struct error ignored;
	struct topology *topology = topology_from_json(json_object_get(run, "topology"), &ignored);

	if (topology && !json_array_size(json_object_get(run, "suspects")))
		json_object_set_new(run, "suspects",
				    suspects_find(topology, json_object_get(run, "results")));
	topology_free(topology);
}

/* `check` would refuse the whole folder for one test's evidence that is not all there. */
static void forget_absent_evidence(const char *folder, json_t *run)
{
	json_t *result;
	size_t i;

	json_array_foreach(json_object_get(run, "results"), i, result) {
		const char *name = member_text(result, "evidence");
		autofree char *path = xasprintf("%s/%s", folder, name);

		if (*name && (strchr(name, '/') || !evidence_is_whole(path)))
			json_object_del(result, "evidence");
	}
}

static void put_line(const char *folder, const char *label, const char *text)
{
	text_put_line(stdout, folder);
	printf(": %s", label);
	text_put_line(stdout, text);
	putchar('\n');
}

static void describe(const char *folder, const json_t *run)
{
	const json_t *results = json_object_get(run, "results"), *damaged = json_object_get(run, "damaged");
	json_auto_t *running = run_running(run);
	autofree char *running_names = list_text(running, SIZE_MAX);
	struct totals totals = results_totals(results);
	size_t with_evidence = 0;

	for (size_t i = 0; i < totals.all; i++)
		with_evidence += *member_text(json_array_get(results, i), "evidence") != '\0';

	autofree char *counts = xasprintf("%zu result%s, %zu failed, %zu with evidence", totals.all,
					  totals.all == 1 ? "" : "s", totals.failures, with_evidence);

	put_line(folder, "", counts);
	if (json_is_true(json_object_get(run, "cut_off")))
		put_line(folder, *running_names ? "the log ends during " : "the log ends before the run does",
			 running_names);
	for (size_t i = 0; i < json_array_size(damaged); i++)
		put_line(folder, "damaged in the log: ", element_text(damaged, i));
}

static enum status extract_run(const struct log *log, size_t index, const char *folder)
{
	struct extraction extraction = { .folder = folder };
	json_auto_t *run = log_run(log, index);

	if (!log_visit_files(log, index, run, write_file, &extraction))
		return complain("%s", extraction.error.text);
	find_suspects(run);
	forget_absent_evidence(folder, run);
	if (!run_save(run, folder, &extraction.error))
		return complain("%s", extraction.error.text);
	describe(folder, run);
	return json_array_size(json_object_get(run, "damaged")) ? STATUS_FAILED : STATUS_OK;
}

static int extract_main(int argc, char **argv)
{
	static const struct option options[] = { { "output", required_argument, NULL, 'o' }, { 0 } };
	const char *folder = "";
	enum status status = STATUS_OK;
	struct error error;

	while (command_next_option(argc, argv, "o:", options) != -1)
		folder = optarg;
	if (argc - optind != 1 || !*folder)
		return complain("extract needs one log, and a folder after -o; see 'csroute extract --help'");
	if (!folder_is_empty(folder))
		return complain("%s: is not empty; name another folder with -o", folder);

	struct log *log = log_load(strcmp(argv[optind], "-") == 0 ? "/dev/stdin" : argv[optind], &error);

	if (!log)
		return complain("%s", error.text);
	for (size_t i = 0, count = log_run_count(log); i < count && status != STATUS_USAGE; i++) {
		autofree char *own = count > 1 ? xasprintf("%s/run-%zu", folder, i + 1) : xstrdup(folder);

		status = extract_run(log, i, own) ?: status;
	}
	log_free(log);
	return status;
}

static const struct command command = {
	.name = "extract",
	.position = 10,
	.purpose = "Rebuild a run's folder from the console's log of 'run --embed'",
	.usage = "LOG -o DIR",
	.options = "  -o DIR  a new or empty folder; a log with several runs fills DIR/run-1, DIR/run-2 and "
		   "so on\n",
	.main = extract_main,
};
REGISTER_COMMAND(command);
