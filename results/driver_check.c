// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/driver_check.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"

#define SUMMARY_LIMIT (256 << 20)
#define BOARD_PREFIX "check-"

struct gathering {
	json_t *run;
	json_t *results; /* by name, so that a test's own boot replaces its skip in the board's first */
	bool complete, partial;
};

/* A check writes each board's --expect file before the first boot. */
bool is_driver_check(const char *folder)
{
	name_list names = folder_list("%s", folder);
	bool found = false, is_run = false;

	vec_for(name, &names) {
		is_run |= text_starts_with(*name, RESULTS_FILE);
		found |= strcmp(*name, CHECK_SUMMARY_FILE) == 0 ||
			 strcmp(*name, CHECK_SUMMARY_TEXT_FILE) == 0 ||
			 (text_starts_with(*name, BOARD_PREFIX) &&
			  strcmp(strrchr(*name, '.') ?: "", ".expect") == 0);
	}
	name_list_free(&names);
	return found && !is_run;
}

static json_t *boots_in(const char *folder)
{
	name_list names = folder_list("%s", folder);
	json_t *boots = json_array();

	vec_for(name, &names)
		if (text_starts_with(*name, BOARD_PREFIX) && path_exists("%s/%s/.", folder, *name))
			json_array_append_new(boots, json_text(*name));
	name_list_free(&names);
	return boots;
}

static json_t *summary_from_text(const char *folder)
{
	autofree char *path = xasprintf("%s/" CHECK_SUMMARY_TEXT_FILE, folder);
	struct error ignored;
	autofree char *text = file_read(path, SUMMARY_LIMIT, NULL, &ignored);
	json_t *summary = json_pack("{s:o, s:[]}", "boots", boots_in(folder), "failures");
	char *rest = text;

	for (char *line; (line = strsep(&rest, "\n"));) {
		if (text_starts_with(line, "  "))
			json_array_append_new(json_object_get(summary, "failures"),
					      json_text(text_trim(line)));
		if (text_starts_with(line, "PASS: ") || text_starts_with(line, "FAIL: "))
			json_object_set_new(summary, "verdict", json_string(*line == 'P' ? "pass" : "fail"));
		if (text_starts_with(line, "PASS: ") && strstr(line, "the part of the check"))
			json_object_set_new(summary, "partial", json_true());
	}
	return summary;
}

static json_t *read_json(const char *path, struct error *error)
{
	size_t size;
	json_error_t problem;
	autofree char *text = file_read(path, SUMMARY_LIMIT, &size, error);
	json_t *json =
		text ? json_loads(text + byte_order_mark_length(text), JSON_REJECT_DUPLICATES, &problem)
		     : NULL;

	if (text && !json)
		error_set(error, "%s:%d: not valid JSON: %s", path, problem.line, problem.text);
	return json;
}

static json_t *driver_check_summary(const char *folder, struct error *error)
{
	autofree char *path = xasprintf("%s/" CHECK_SUMMARY_FILE, folder);

	if (!path_exists("%s", path))
		return summary_from_text(folder);

	json_auto_t *summary = read_json(path, error);

	if (summary && member_number(summary, "format", 0) != RESULTS_FORMAT) {
		error_set(error, "%s: not a check's summary of format %d, which this csroute reads", path,
			  RESULTS_FORMAT);
		return NULL;
	}
	if (summary && !json_is_array(json_object_get(summary, "boots")))
		json_object_set_new(summary, "boots", boots_in(folder));
	return json_incref(summary);
}

/* Does nothing if the object lacks that member. */
static void put_before(json_t *object, const char *key, const char *prefix, const char *separator)
{
	if (*member_text(object, key))
		json_object_set_new(object, key,
				    json_sprintf("%s%s%s", prefix, separator, member_text(object, key)));
}

/* Takes over `result`. */
static void add_result(struct gathering *check, const char *board, json_t *result)
{
	put_before(result, "name", board, ".");
	json_object_set_new(result, "board", json_text(board));

	const json_t *earlier = json_object_get(check->results, member_text(result, "name"));
	bool had_failed = earlier && verdict_is_failure(result_verdict(earlier));

	if (!had_failed && !(earlier && member_flag(result, "needs_own_boot")))
		json_object_set(check->results, member_text(result, "name"), result);
	json_decref(result);
}

/* Takes over both. Such a result is there only when something went wrong. */
static json_t *extra_result(json_t *name, enum verdict verdict, json_t *message)
{
	return json_pack("{s:o, s:s, s:s, s:o, s:b}", "name", name, "case", CHECK_RESULT, "verdict",
			 verdict_name(verdict), "message", message, "unplanned", true);
}

static bool add_breaches(struct gathering *check, const char *board, const char *folder, struct error *error)
{
	autofree char *path = xasprintf("%s/" BREACHES_FILE, folder);
	json_auto_t *breaches = path_exists("%s", path) ? read_json(path, error) : json_array();
	json_t *breach;
	size_t i;

	json_array_foreach(breaches, i, breach) {
		const char *function = member_text(breach, "function");

		add_result(check, board,
			   extra_result(json_sprintf("rule.%s", member_text(breach, "rule")), VERDICT_FAIL,
					json_sprintf("device %s%s%s: %s", member_text(breach, "device"),
						     *function ? ", in " : "", function,
						     member_text(breach, "message"))));
	}
	return breaches;
}

static void add_diagnosis(struct gathering *check, const char *board, const json_t *run, bool is_own_boot)
{
	json_t *item;
	size_t i;

	json_array_foreach(json_object_get(run, "suspects"), i, item) {
		json_t *explains = json_object_get(item, "explains");

		put_before(item, "message", board, ": ");
		for (size_t k = 0; k < json_array_size(explains); k++)
			json_array_set_new(explains, k,
					   json_sprintf("%s.%s", board, element_text(explains, k)));
		json_array_append(json_object_get(check->run, "suspects"), item);
	}
	json_array_foreach(is_own_boot ? NULL : json_object_get(run, "account"), i, item) {
		put_before(item, "name", board, ".");
		json_array_append(json_object_get(check->run, "account"), item);
	}
}

/* The check began when its first boot did. */
static void take_description(json_t *check, const json_t *run)
{
	static const char *const shared[] = { "version", "started", "labels", "route_case" };
	json_t *system = json_object_get(check, "system");

	if (*member_text(check, "started") &&
	    strcmp(member_text(check, "started"), member_text(run, "started")) <= 0)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(shared); i++)
		json_object_set(check, shared[i], json_object_get(run, shared[i]));
	json_object_set(system, "kernel", json_object_get(json_object_get(run, "system"), "kernel"));
}

static bool add_boot(struct gathering *check, const char *check_folder, const char *boot, struct error *error)
{
	autofree char *board = xasprintf("%.*s", (int)strcspn(boot, "."), boot);
	autofree char *folder = xasprintf("%s/%s", check_folder, boot);
	bool is_own_boot = strchr(boot, '.');

	if (!*board || strchr(boot, '/'))
		return error_set(error, "%s/" CHECK_SUMMARY_FILE ": \"boots\" must hold plain names",
				 check_folder);
	if (!path_exists("%s/" RESULTS_FILE, folder) && !path_exists("%s/" RESULTS_FILE ".gz", folder)) {
		check->complete = false;
		add_result(check, board,
			   extra_result(json_string("boot"), VERDICT_ERROR,
					json_sprintf("the boot %s left no results", boot)));
		return add_breaches(check, board, folder, error);
	}

	json_auto_t *run = run_load(folder, error), *results = run ? run_reported_results(run) : NULL;
	json_t *result;
	size_t i;

	if (!run)
		return false;
	check->complete &= run_is_complete(run);
	check->partial |= !is_own_boot && run_is_partial(run);
	take_description(check->run, run);
	add_diagnosis(check, board, run, is_own_boot);
	json_array_foreach(results, i, result) {
		put_before(result, "evidence", boot, "/");
		add_result(check, board, json_incref(result));
	}
	return add_breaches(check, board, folder, error);
}

static json_t *verdict_result(const json_t *summary)
{
	json_t *result = json_pack("{s:s, s:s}", "name", CHECK_RESULT, "case", CHECK_RESULT), *failure;
	enum verdict verdict = result_verdict(summary);
	size_t i;

	result_set_verdict(result,
			   verdict == VERDICT_PASS || verdict == VERDICT_FAIL ? verdict : VERDICT_ERROR);
	if (verdict == VERDICT_PASS)
		return result;
	json_object_set_new(result, "message",
			    json_string(verdict == VERDICT_FAIL ? "the drivers failed the check"
					: *member_text(summary, "verdict")
						? "the check could not be made"
						: "the check was cut off before its verdict"));
	json_array_foreach(json_object_get(summary, "failures"), i, failure)
		result_add_detail(result, "%s", json_string_value(failure) ?: member_text(failure, "line"));
	json_array_foreach(json_object_get(summary, "gaps"), i, failure)
		result_add_detail(result, "%s", json_string_value(failure) ?: "");
	return result;
}

/* A check that is relative to a base passes with the failures that the base has too. */
static void excuse_if_on_base(json_t *result, const json_t *summary)
{
	if (result_verdict(summary) != VERDICT_PASS || !verdict_is_failure(result_verdict(result)) ||
	    !member_number(json_object_get(summary, "totals"), "failed_on_base", 0))
		return;
	result_set_verdict(result, VERDICT_XFAIL);
	json_object_set_new(result, "reason", json_string("the base fails in the same way"));
}

json_t *driver_check_load(const char *folder, struct error *error)
{
	json_auto_t *summary = driver_check_summary(folder, error), *results = json_object();
	json_auto_t *run = json_pack("{s:i, s:O?, s:{s:s, s:b}, s:[], s:[], s:[]}", "format", RESULTS_FORMAT,
				     "driver_check", summary, "system", "model", "driver check", "virtual",
				     true, "suspects", "account", "results");
	const json_t *boots = json_object_get(summary, "boots");
	struct gathering check = { run, results, *member_text(summary, "verdict") && json_array_size(boots),
				   false };
	const char *name;
	json_t *result;

	if (!summary)
		return NULL;
	for (size_t i = 0; i < json_array_size(boots); i++)
		if (!add_boot(&check, folder, element_text(boots, i), error))
			return NULL;
	json_object_foreach(results, name, result) {
		excuse_if_on_base(result, summary);
		json_array_append(json_object_get(run, "results"), result);
	}
	json_array_append_new(json_object_get(run, "results"), verdict_result(summary));
	json_object_set(run, "shard", json_object_get(summary, "shard"));
	json_object_set_new(run, "complete", json_boolean(check.complete));
	json_object_set_new(run, "partial",
			    json_is_boolean(json_object_get(summary, "partial"))
				    ? json_boolean(member_flag(summary, "partial") || run_shard(run))
				    : json_boolean(check.partial));
	return json_incref(run);
}
