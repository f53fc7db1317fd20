// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/merge.h"

#include <string.h>

#include "base/file.h"
#include "harness/diagnose/suspects.h"
#include "harness/run/account.h"
#include "results/folder_copy.h"
#include "results/labels.h"

static int gravity(const json_t *result)
{
	static const int of_verdict[VERDICT_COUNT] = {
		[VERDICT_SKIP] = 1,  [VERDICT_PASS] = 2,    [VERDICT_XPASS] = 3, [VERDICT_XFAIL] = 4,
		[VERDICT_ERROR] = 5, [VERDICT_TIMEOUT] = 6, [VERDICT_FAIL] = 7,
	};

	return result ? of_verdict[result_verdict(result)] : 0;
}

/* Of the results that several shards have for one name, the gravest stands. */
static void add_result(json_t *by_name, json_t *result)
{
	const char *name = member_text(result, "name");
	json_t *earlier = json_object_get(by_name, name);
	bool replaces = gravity(result) > gravity(earlier);
	json_t *kept = replaces ? result : earlier, *other = replaces ? earlier : result;

	if (other && verdict_is_failure(result_verdict(other))) {
		autofree char *summary = result_summary(other);

		result_add_detail(kept, "it also failed in shard %lld: %s", member_number(other, "shard", 0),
				  summary);
	}
	json_object_set(by_name, name, kept);
}

static json_t *results_by_name(const struct shards *shards)
{
	json_t *by_name = json_object(), *result;
	size_t i;

	vec_for(shard, shards) {
		json_array_foreach(json_object_get(shard->run, "results"), i, result) {
			json_object_set_new(result, "shard", json_integer(shard - shards->items + 1));
			add_result(by_name, result);
		}
	}
	return by_name;
}

static const json_t *shard_of(const struct shards *shards, const json_t *result)
{
	return shards->items[member_number(result, "shard", 1) - 1].run;
}

/* Each shard may have its own names for the devices, so the suspects go by those of one that ran there. */
static json_t *suspects_on(const struct shards *shards, const json_t *run, const json_t *results)
{
	struct error ignored;
	struct topology *topology = topology_from_json(json_object_get(run, "topology"), &ignored);
	json_auto_t *own = json_array();
	json_t *result;
	size_t i;

	json_array_foreach(results, i, result)
		if (strcmp(run_label(shard_of(shards, result), BOARD_LABEL), run_label(run, BOARD_LABEL)) ==
		    0)
			json_array_append(own, result);

	json_t *suspects = topology ? suspects_find(topology, own) : json_array();

	topology_free(topology);
	return suspects;
}

/* A pass on one board clears no part of another. */
static json_t *find_suspects(const struct shards *shards, const json_t *results)
{
	json_auto_t *boards = json_object();
	json_t *suspects = json_array(), *run, *suspect;
	const char *board;
	size_t i;

	vec_for(shard, shards)
		if (shard->run && !json_object_get(boards, run_label(shard->run, BOARD_LABEL)))
			json_object_set(boards, run_label(shard->run, BOARD_LABEL), shard->run);
	json_object_foreach(boards, board, run) {
		json_auto_t *found = suspects_on(shards, run, results);

		json_array_foreach(found, i, suspect)
			if (json_object_size(boards) > 1 && *board)
				json_object_set_new(
					suspect, "message",
					json_sprintf("on %s, %s", board, member_text(suspect, "message")));
		json_array_extend(suspects, found);
	}
	return suspects;
}

static void keep_what_is_common(json_t *object, const json_t *other)
{
	const char *key;
	json_t *value;
	void *next;

	json_object_foreach_safe(object, next, key,
				 value) if (!json_equal(value, json_object_get(other, key)))
		json_object_del(object, key);
}

static void take_from_shard(json_t *merged, json_t *running, json_t *damaged, const json_t *run)
{
	json_auto_t *its_running = run_running(run);

	json_array_extend(running, its_running);
	json_array_extend(damaged, json_object_get(run, "damaged"));
	keep_what_is_common(json_object_get(merged, "labels"), json_object_get(run, "labels"));
	if (!json_equal(json_object_get(merged, "seed"), json_object_get(run, "seed")))
		json_object_del(merged, "seed");
	if (strcmp(member_text(run, "started"), member_text(merged, "started")) < 0)
		json_object_set(merged, "started", json_object_get(run, "started"));
}

static json_t *header_of(const struct shards *shards)
{
	static const char *const inherited[] = { "format",     "version", "started",  "seed",   "repeats",
						 "route_case", "system",  "topology", "limits", "labels" };
	const json_t *first = shards_first(shards);
	json_auto_t *running = json_array(), *damaged = json_array();
	json_t *merged = json_object();

	for (size_t i = 0; i < ARRAY_SIZE(inherited); i++)
		json_object_set_new(merged, inherited[i],
				    json_deep_copy(json_object_get(first, inherited[i])));
	vec_for(shard, shards)
		if (shard->run)
			take_from_shard(merged, running, damaged, shard->run);
	run_set_running(merged, running);
	if (json_array_size(damaged))
		json_object_set(merged, "damaged", damaged);
	json_object_set_new(merged, "partial", json_boolean(member_flag(run_shard(first), "partial")));
	json_object_set_new(merged, "shards", shards_describe(shards));
	return merged;
}

json_t *merge_runs(const struct shards *shards)
{
	const json_t *whole = run_shard(shards_first(shards));
	json_t *planned = json_object_get(whole, "tests"), *merged = header_of(shards),
	       *results = json_array(), *result;
	json_auto_t *by_name = results_by_name(shards), *placed = json_array();
	const char *name;

	for (size_t i = 0; i < json_array_size(planned); i++) {
		result = json_object_get(by_name, element_text(planned, i));
		json_array_append(placed, result ?: json_null());
		json_array_append(results, result);
		json_object_del(by_name, element_text(planned, i));
	}

	bool complete = shards_are_complete(shards) && json_array_size(results) == json_array_size(planned);

	json_object_foreach(by_name, name, result)
		json_array_append(results, result);
	json_object_update_new(merged,
			       json_pack("{s:b, s:I, s:O*, s:o, s:o, s:o}", "complete", complete, "planned",
					 (json_int_t)json_array_size(planned), "planned_tests", planned,
					 "results", results, "suspects", find_suspects(shards, results),
					 "account", account_settle(json_object_get(whole, "parts"), placed)));
	return merged;
}

/* A result keeps its evidence only if that lies beside the shard's results.json, as it does not in a log. */
static void copy_evidence(const struct shards *shards, json_t *result, const char *folder)
{
	const char *shard = shards->items[member_number(result, "shard", 1) - 1].name;
	const char *name = member_text(result, "evidence");
	autofree char *from =
		path_exists("%s/.", shard) ? xasprintf("%s/%s", shard, name) : path_beside(shard, name);
	autofree char *to = xasprintf("%s/%s", folder, name);
	bool is_there = *name && *name != '.' && !strchr(name, '/') && path_exists("%s/.", from);
	struct error error;

	if (is_there && folder_copy(from, to, &error))
		return;
	if (is_there)
		complain("the evidence of %s stays behind: %s", member_text(result, "name"), error.text);
	json_object_del(result, "evidence");
}

bool merged_run_save(const struct shards *shards, json_t *run, const char *folder, struct error *error)
{
	json_t *result;
	size_t i;

	if (!folder_create(folder, error))
		return false;
	json_array_foreach(json_object_get(run, "results"), i, result)
		copy_evidence(shards, result, folder);
	return run_save(run, folder, error);
}
