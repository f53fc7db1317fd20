// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/merge.h"

#include "harness/cli/command.h"
#include "harness/run/merge_check.h"
#include "results/diff.h"
#include "results/folder_copy.h"

/* A shard cannot tell a test that has vanished from one that another shard has. */
static bool vet_baseline(const struct shards *shards, const json_t *baseline, struct error *error)
{
	vec_for(shard, shards)
		if (!baseline && json_object_get(shard->run, "baseline"))
			return error_set(error,
					 "%s was held against a baseline; give merge that --baseline too",
					 shard->name);
	return true;
}

static int save_run(const struct shards *shards, const json_t *baseline, const char *folder)
{
	json_auto_t *run = merge_runs(shards);
	struct error error;

	if (baseline && run_is_complete(run))
		json_object_set_new(run, "baseline", diff_runs(baseline, run));
	if (!vet_baseline(shards, baseline, &error) || !merged_run_save(shards, run, folder, &error))
		return complain("%s", error.text);
	tap_write(stdout, run);
	return run_status(run);
}

static int save_check(const struct shards *shards, const json_t *baseline, const char *folder)
{
	struct error error;

	if (baseline)
		return complain(
			"--baseline does not go with the shards of a driver check; use 'csroute diff'");

	enum status status = merge_checks(shards, folder, &error);

	return status == STATUS_USAGE ? complain("%s", error.text) : (int)status;
}

static int merge_main(int argc, char **argv)
{
	static const struct option options[] = { { "output", required_argument, NULL, 'o' },
						 { "baseline", required_argument, NULL, 'b' },
						 { 0 } };
	const char *folder = "", *baseline_file = NULL;
	struct shards shards = { 0 };
	struct error error;

	for (int option; (option = command_next_option(argc, argv, "o:", options)) != -1;)
		*(option == 'o' ? &folder : &baseline_file) = optarg;
	if (optind == argc || !*folder)
		return complain("merge needs the shards, and a folder after -o; see 'csroute merge --help'");
	if (!folder_is_empty(folder))
		return complain("%s: is not empty; name another folder with -o", folder);

	json_auto_t *baseline = baseline_file ? baseline_load(baseline_file, &error) : NULL;
	bool read = baseline || !baseline_file;

	for (int i = optind; read && i < argc; i++)
		read = runs_load(argv[i], shards_add, &shards, &error);

	int status = read ? (run_is_driver_check(shards_first(&shards)) ? save_check
									: save_run)(&shards, baseline, folder)
			  : complain("%s", error.text);

	shards_free(&shards);
	return status;
}

static const struct command command = {
	.name = "merge",
	.position = 10,
	.purpose = "Make one result of the shards of a run or a driver check, and exit as the whole would",
	.usage = "RUN... -o DIR [--baseline FILE]",
	.options = "  -o DIR           a new or empty folder\n"
		   "  --baseline FILE  also fail on a regression from this results.json\n",
	.main = merge_main,
};
REGISTER_COMMAND(command);
