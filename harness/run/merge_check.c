// SPDX-License-Identifier: GPL-2.0-or-later
/* Each shard of a check boots every board, and runs its share of that board's tests. */
#include "harness/run/merge_check.h"

#include <string.h>

#include "base/file.h"
#include "harness/run/merge.h"
#include "results/check_summary.h"
#include "results/driver_check.h"
#include "results/folder_copy.h"
#include "results/lcov.h"

struct board {
	char *name;
	struct shards runs;
	json_t *breaches;
};

struct merger {
	const struct shards *checks;
	const char *folder;
	VEC(struct board) boards;
	json_t *boots, *gaps;
	struct error *error;
};

static struct board *board_named(struct merger *merger, const char *name)
{
	vec_for(board, &merger->boards)
		if (strcmp(board->name, name) == 0)
			return board;
	vec_push(&merger->boards, (struct board){ .name = xstrdup(name), .breaches = json_array() });
	return &merger->boards.items[merger->boards.count - 1];
}

static const json_t *summary_of(const struct saved_shard *check)
{
	return json_object_get(check->run, "driver_check");
}

/* A boot for one test, or for exploring, is no share of a board's run. */
static bool is_share(const char *boot)
{
	return !strchr(boot, '.');
}

/* Each worker has built the drivers for itself, from the same source but in a folder of its own. */
static void forget_kernel_builds(json_t *shard)
{
	json_t *own = json_object_get(json_object_get(shard, "builds"), "csroute");

	json_object_set_new(shard, "builds", json_pack("{s:O*}", "csroute", own));
}

static bool read_boot(struct merger *merger, const struct saved_shard *check, const char *boot)
{
	struct board *board = board_named(merger, boot);
	autofree char *folder = xasprintf("%s/%s", check->name, boot),
		      *path = xasprintf("%s/" BREACHES_FILE, folder);
	json_auto_t *breaches = json_load_file(path, 0, NULL);

	json_array_extend(board->breaches, breaches);
	if (!path_exists("%s/" RESULTS_FILE, folder))
		return true;

	json_auto_t *run = run_load(folder, merger->error);

	if (member_flag(run_shard(check->run), "from_source"))
		forget_kernel_builds(json_object_get(run, "shard"));
	return run && shards_add(&board->runs, folder, run, 1, merger->error);
}

static bool save_json(const char *folder, const char *name, const json_t *json, struct error *error)
{
	autofree char *path = xasprintf("%s/%s", folder, name), *dump = json_dumps(json, JSON_INDENT(1));
	autofree char *text = xasprintf("%s\n", dump);

	return file_replace(path, text, strlen(text), error);
}

static bool save_board(struct merger *merger, const struct board *board)
{
	autofree char *folder = xasprintf("%s/%s", merger->folder, board->name);
	json_auto_t *run = board->runs.count ? merge_runs(&board->runs) : NULL;

	json_array_append_new(merger->boots, json_string(board->name));
	if (!run_is_complete(run))
		json_array_append_new(merger->gaps,
				      json_sprintf("%s did not run all its tests", board->name));
	return folder_create(folder, merger->error) &&
	       (!run || merged_run_save(&board->runs, run, folder, merger->error)) &&
	       (!json_array_size(board->breaches) ||
		save_json(folder, BREACHES_FILE, board->breaches, merger->error));
}

static bool copy_boot(struct merger *merger, const struct saved_shard *check, const char *boot)
{
	bool is_taken = path_exists("%s/%s", merger->folder, boot);
	autofree char *name =
		is_taken ? xasprintf("%s.shard-%td", boot, check - merger->checks->items + 1) : xstrdup(boot);
	autofree char *from = xasprintf("%s/%s", check->name, boot),
		      *to = xasprintf("%s/%s", merger->folder, name);

	json_array_append_new(merger->boots, json_string(name));
	return !path_exists("%s", from) || folder_copy(from, to, merger->error);
}

static bool each_boot(struct merger *merger, bool shares,
		      bool (*visit)(struct merger *merger, const struct saved_shard *check, const char *boot))
{
	vec_for(check, merger->checks) {
		const json_t *boots = json_object_get(summary_of(check), "boots");

		for (size_t i = 0; i < json_array_size(boots); i++)
			if (is_share(element_text(boots, i)) == shares &&
			    !visit(merger, check, element_text(boots, i)))
				return false;
	}
	return true;
}

static bool save_coverage(const struct merger *merger)
{
	json_auto_t *files = json_object();
	autofree char *merged = xasprintf("%s/" LCOV_FILE, merger->folder);

	vec_for(check, merger->checks) {
		autofree char *path = check->run ? xasprintf("%s/" LCOV_FILE, check->name) : NULL;

		if (path && path_exists("%s", path) && !lcov_add(files, path, merger->error))
			return false;
	}
	return !json_object_size(files) || lcov_save(files, merged, merger->error);
}

static enum status save_summary(const struct merger *merger)
{
	json_auto_t *summary = check_summary_merge(merger->checks, merger->gaps);
	autofree char *text = check_summary_text(summary),
		      *path = xasprintf("%s/" CHECK_SUMMARY_TEXT_FILE, merger->folder);
	enum verdict verdict = result_verdict(summary);

	json_object_set(summary, "boots", merger->boots);
	if (!file_replace(path, text, strlen(text), merger->error) ||
	    !save_json(merger->folder, CHECK_SUMMARY_FILE, summary, merger->error))
		return STATUS_USAGE;
	fputs(text, stdout);
	return verdict == VERDICT_PASS   ? STATUS_OK
	       : verdict == VERDICT_FAIL ? STATUS_FAILED
					 : STATUS_UNTESTABLE;
}

enum status merge_checks(const struct shards *checks, const char *folder, struct error *error)
{
	json_auto_t *boots = json_array(), *gaps = json_array();
	struct merger merger = { checks, folder, .boots = boots, .gaps = gaps, .error = error };
	bool saved = each_boot(&merger, true, read_boot) && folder_create(folder, error);

	vec_for(board, &merger.boards) {
		saved = saved && save_board(&merger, board);
		shards_free(&board->runs);
		json_decref(board->breaches);
		free(board->name);
	}
	vec_free(&merger.boards);
	return saved && each_boot(&merger, false, copy_boot) && save_coverage(&merger) ? save_summary(&merger)
										       : STATUS_USAGE;
}
