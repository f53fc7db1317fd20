// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "base/file.h"
#include "base/masking.h"
#include "base/text.h"
#include "harness/cli/command.h"
#include "harness/diagnose/suspects.h"
#include "harness/run/conclude.h"
#include "harness/run/handover.h"
#include "harness/run/policy.h"
#include "harness/test/evidence_folder.h"

#define JUDGING_SECONDS 600

struct job {
	struct handover *handover;
	const struct evidence *evidence;
};

static void judge(void *context)
{
	const struct job *job = context;

	handover_end_recording(job->handover);
	handover_judge(job->handover, job->evidence);
}

static json_t *judge_folder(const char *folder, struct error *error)
{
	struct evidence *evidence = evidence_load(folder, error);

	if (!evidence)
		return NULL;

	struct job job = { handover_open(error), evidence };
	struct outcome outcome = { 0 };
	json_t *result = NULL;

	if (job.handover) {
		struct isolated ended = isolate(&(struct isolation){
			.work = judge, .context = &job, .deadline = deadline_in(JUDGING_SECONDS) });

		if (isolate_interruption())
			isolate_die();
		handover_take_outcome(job.handover, ended, JUDGING_SECONDS, &outcome);
		result = verdict_conclude(evidence, &outcome);
		json_object_set_new(result, "evidence", json_text(folder));
	}
	handover_close(job.handover);
	evidence_free(evidence);
	return result;
}

/* The evidence is of one repeat, and only the run knows about the others. */
static void take_over_counts(json_t *result, const json_t *saved)
{
	static const char *const counts[] = { "runs", "failures", "verdicts" };

	for (size_t i = 0; member_number(saved, "runs", 1) > 1 && i < ARRAY_SIZE(counts); i++)
		json_object_set(result, counts[i], json_object_get(saved, counts[i]));
}

/* Replaces each result that has evidence. The others stay as the board gave them, for the suspects' sake. */
static bool judge_run(const char *folder, json_t *run, struct error *error)
{
	json_t *results = json_object_get(run, "results"), *saved;
	size_t i, judged = 0;

	json_array_foreach(results, i, saved) {
		const char *name = member_text(saved, "evidence");
		autofree char *path = xasprintf("%s/%s", folder, name);

		if (!*name)
			continue;
		if (strchr(name, '/'))
			return error_set(error, "%s/" RESULTS_FILE ": the evidence '%s' is not a plain name",
					 folder, name);

		json_t *result = judge_folder(path, error);

		if (!result)
			return false;
		policy_take_over(result, saved);
		take_over_counts(result, saved);
		json_array_set_new(results, i, result);
		judged++;
	}
	if (!judged)
		return error_set(
			error,
			"%s: holds no evidence; a run keeps it for failures, or for every test with --keep",
			folder);
	if (judged < json_array_size(results))
		complain("%zu of %zu results have no evidence, and stand as the board gave them",
			 json_array_size(results) - judged, json_array_size(results));

	struct error ignored;
	struct topology *topology = topology_from_json(json_object_get(run, "topology"), &ignored);

	if (topology)
		json_object_set_new(run, "suspects", suspects_find(topology, results));
	topology_free(topology);
	return true;
}

static json_t *check_folder(const char *folder, struct error *error)
{
	if (path_exists("%s/" EVIDENCE_FILE, folder)) {
		json_t *result = judge_folder(folder, error);

		return result ? json_pack("{s:b, s:[o]}", "complete", true, "results", result) : NULL;
	}
	if (path_exists("%s", folder) && !path_exists("%s/.", folder)) {
		error_set(error,
			  "%s: is a file, and check needs a folder; 'csroute extract' makes one from a log, "
			  "and 'tar -xf' from an archive",
			  folder);
		return NULL;
	}
	if (!path_exists("%s/" RESULTS_FILE, folder) && !path_exists("%s/" RESULTS_FILE ".gz", folder)) {
		error_set(error, "%s: not a folder with " RESULTS_FILE " or " EVIDENCE_FILE, folder);
		return NULL;
	}

	json_auto_t *run = run_load(folder, error);

	return run && judge_run(folder, run, error) ? json_incref(run) : NULL;
}

static int check_main(int argc, char **argv)
{
	static const struct option options[] = { { "show-private", no_argument, NULL, 'p' }, { 0 } };
	struct error error;

	while (command_next_option(argc, argv, "", options) != -1)
		console_show_private();
	if (argc - optind != 1)
		return complain("check needs one folder, a run's or a test's; see 'csroute check --help'");

	isolate_prepare();

	json_auto_t *run = check_folder(argv[optind], &error);

	if (!run)
		return complain("%s", error.text);
	tap_write(stdout, run);
	return run_status(run);
}

static const struct command command = {
	.name = "check",
	.position = 6,
	.purpose = "Judge a run's or a test's saved evidence again, on any machine",
	.usage = "DIR [--show-private]",
	.options = "  --show-private  print kernel addresses and register dumps as they are\n",
	.main = check_main,
};
REGISTER_COMMAND(command);
