// SPDX-License-Identifier: GPL-2.0-or-later
#include "results/check_summary.h"

#include <string.h>

#include "base/text.h"

static const json_t *summary_of(const struct saved_shard *check)
{
	return json_object_get(check->run, "driver_check");
}

static bool list_has(const json_t *list, const json_t *wanted)
{
	for (size_t i = 0; i < json_array_size(list); i++)
		if (json_equal(json_array_get(list, i), wanted))
			return true;
	return false;
}

static void add_distinct(json_t *list, const json_t *more)
{
	for (size_t i = 0; i < json_array_size(more); i++)
		if (!list_has(list, json_array_get(more, i)))
			json_array_append(list, json_array_get(more, i));
}

/* One shard may have run only the tests that the fix cures, while another still meets the bug. */
static json_t *fixed_bugs(const struct shards *checks)
{
	json_auto_t *claimed = json_array(), *seen = json_array();
	json_t *fixed = json_array(), *bug;
	size_t i;

	vec_for(check, checks) {
		add_distinct(claimed, json_object_get(summary_of(check), "fixed_bugs"));
		add_distinct(seen, json_object_get(run_shard(check->run), "bugs_seen"));
	}
	json_array_foreach(shards_are_complete(checks) ? claimed : NULL, i, bug)
		if (!list_has(seen, bug))
			json_array_append(fixed, bug);
	return fixed;
}

static json_t *changed_lines(const struct shards *checks)
{
	json_auto_t *by_place = json_object();
	json_t *lines = json_array(), *line;
	const char *key;
	size_t i;

	vec_for(check, checks) {
		json_array_foreach(json_object_get(summary_of(check), "changed_lines"), i, line) {
			autofree char *place = xasprintf("%s:%lld", member_text(line, "file"),
							 member_number(line, "line", 0));

			if (!member_flag(json_object_get(by_place, place), "ran"))
				json_object_set(by_place, place, line);
		}
	}
	json_object_foreach(by_place, key, line)
		json_array_append(lines, line);
	return lines;
}

/* Each shard names the first commit that fails its own tests. */
static json_t *commits_of(const struct shards *checks, const json_t *fixed)
{
	json_t *commits = json_deep_copy(
		       json_object_get(json_object_get(shards_first(checks), "driver_check"), "commits")),
	       *commit, *bug;
	bool found = false;
	size_t i, k;

	json_array_foreach(commits, i, commit) {
		json_t *fixes = json_array();
		bool fails = false;

		vec_for(check, checks) {
			const json_t *own = json_array_get(json_object_get(summary_of(check), "commits"), i);

			fails |= member_flag(own, "first_to_fail");
			json_array_foreach(json_object_get(own, "fixed_bugs"), k, bug)
				if (list_has(fixed, bug) && !list_has(fixes, bug))
					json_array_append(fixes, bug);
		}
		json_object_set_new(commit, "first_to_fail", json_boolean(fails && !found));
		json_object_set_new(commit, "fixed_bugs", fixes);
		found |= fails;
	}
	return commits;
}

/* What is wrong with a build or a boot, every shard sees. Returns whether the failure is new. */
static bool add_failure(json_t *merged, json_t *seen, json_t *failure, size_t shard)
{
	autofree char *key = xasprintf("%s %s", member_text(failure, "boot"), member_text(failure, "line"));

	if (json_object_get(seen, key))
		return false;
	json_object_set(seen, key, json_true());
	json_object_set_new(failure, "shard", json_integer((json_int_t)shard));
	json_array_append(json_object_get(merged, "failures"), failure);
	return true;
}

static void add_to(json_t *totals, const char *key, json_int_t amount)
{
	json_object_set_new(totals, key, json_integer(member_number(totals, key, 0) + amount));
}

/* Adds up the numbers of two objects, at any depth. */
static void add_up(json_t *sums, json_t *more)
{
	const char *key;
	json_t *value;

	json_object_foreach(more, key, value) {
		if (json_is_object(value) && !json_object_get(sums, key))
			json_object_set_new(sums, key, json_object());
		if (json_is_object(value))
			add_up(json_object_get(sums, key), value);
		else
			add_to(sums, key, json_integer_value(value));
	}
}

static void add_shard(json_t *merged, json_t *seen, const json_t *summary, size_t shard)
{
	json_t *totals = json_object_get(merged, "totals"), *item;
	json_auto_t *counts = json_pack("{s:O*, s:O*}", "totals", json_object_get(summary, "totals"),
					"explored", json_object_get(summary, "explored"));
	size_t i;

	add_up(merged, counts);
	json_array_foreach(json_object_get(summary, "failures"), i, item)
		if (!add_failure(merged, seen, item, shard) && *member_text(item, "boot"))
			add_to(totals, member_flag(item, "on_base") ? "failed_on_base" : "failed", -1);
	add_distinct(json_object_get(merged, "returned_bugs"), json_object_get(summary, "returned_bugs"));
	add_distinct(json_object_get(merged, "untested_interfaces"),
		     json_object_get(summary, "untested_interfaces"));
	add_distinct(json_object_get(merged, "not_checked"),
		     json_object_get(run_shard(summary), "not_checked"));
}

json_t *check_summary_merge(const struct shards *checks, const json_t *gaps)
{
	const json_t *first = json_object_get(shards_first(checks), "driver_check");
	json_t *fixed = fixed_bugs(checks), *all_gaps = json_array();
	json_t *merged =
		json_pack("{s:i, s:n, s:b, s:o, s:[], s:o, s:[], s:{}, s:[], s:o, s:o, s:O*, s:o*}", "format",
			  RESULTS_FORMAT, "verdict", "partial", member_flag(first, "partial"), "fixed_bugs",
			  fixed, "returned_bugs", "changed_lines", changed_lines(checks), "failures",
			  "totals", "not_checked", "gaps", all_gaps, "shards", shards_describe(checks),
			  "base", json_object_get(first, "base"), "commits", commits_of(checks, fixed));
	json_auto_t *seen = json_object();
	bool failed = false;

	json_object_set_new(merged, "untested_interfaces", json_array());
	vec_for(check, checks) {
		size_t number = check - checks->items + 1;
		enum verdict verdict = result_verdict(summary_of(check));

		add_shard(merged, seen, summary_of(check), number);
		failed |= verdict == VERDICT_FAIL;
		if (verdict != VERDICT_PASS && verdict != VERDICT_FAIL)
			json_array_append_new(all_gaps,
					      json_sprintf("shard %zu of %zu %s", number, checks->count,
							   check->run ? "has no verdict" : "is missing"));
		else if (verdict == VERDICT_PASS && !run_is_complete(check->run))
			json_array_append_new(all_gaps, json_sprintf("shard %zu of %zu lacks results", number,
								     checks->count));
	}

	const json_t *totals = json_object_get(merged, "totals");

	if (!failed && !member_number(totals, "passed", 0) && !member_number(totals, "known_bugs", 0))
		json_array_append_new(
			all_gaps, json_string(member_number(totals, "failed_on_base", 0)
						      ? "no test passed, and the base fails in the same way"
						      : "every test skipped"));
	json_array_extend(all_gaps, (json_t *)gaps);
	result_set_verdict(merged, failed                      ? VERDICT_FAIL
				   : json_array_size(all_gaps) ? VERDICT_ERROR
							       : VERDICT_PASS);
	return merged;
}

static void put_line(FILE *out, const char *lead, const char *text)
{
	fputs(lead, out);
	text_put_line(out, text);
	fputc('\n', out);
}

static void put_each(FILE *out, const char *lead, const json_t *lines)
{
	for (size_t i = 0; i < json_array_size(lines); i++)
		put_line(out, lead, element_text(lines, i));
}

/* Returns whether lines that hold code were changed, and none of them ran. */
static bool put_changed_lines(FILE *out, const json_t *lines)
{
	size_t i, ran = 0;
	json_t *line;

	json_array_foreach(lines, i, line) {
		autofree char *place =
			xasprintf("%s:%lld", member_text(line, "file"), member_number(line, "line", 0));

		ran += member_flag(line, "ran");
		if (!member_flag(line, "ran"))
			put_line(out, "No test reached ", place);
	}
	if (json_array_size(lines))
		fprintf(out, "Changed lines that ran: %zu of %zu\n", ran, json_array_size(lines));
	return json_array_size(lines) && !ran;
}

static void put_failures(FILE *out, const json_t *summary)
{
	json_auto_t *heading = NULL;
	json_t *item;
	size_t i;

	json_array_foreach(json_object_get(summary, "failures"), i, item) {
		json_t *own = json_sprintf(
			"%s %s (see shard %lld):",
			member_flag(item, "on_base") ? "The base has these failures too, on" : "Failures on",
			*member_text(item, "boot") ? member_text(item, "boot")
						   : "a build or an explored board",
			member_number(item, "shard", 0));

		if (!json_equal(own, heading))
			put_line(out, "", json_string_value(own));
		json_decref(heading);
		heading = own;
		put_line(out, "  ", member_text(item, "line"));
		if (*member_text(item, "repeat"))
			put_line(out, "    repeat: ", member_text(item, "repeat"));
	}
	json_array_foreach(json_object_get(summary, "commits"), i, item) {
		autofree char *commit =
			xasprintf("%.12s %s", member_text(item, "hash"), member_text(item, "subject"));

		if (member_flag(item, "first_to_fail"))
			put_line(out, "The first commit that fails: ", commit);
	}
}

char *check_summary_text(const json_t *summary)
{
	const json_t *totals = json_object_get(summary, "totals");
	size_t shards = json_array_size(json_object_get(summary, "shards")), size;
	char *text = NULL;
	FILE *out = open_memstream(&text, &size);

	put_each(out, "", json_object_get(summary, "not_checked"));

	bool reached_none = put_changed_lines(out, json_object_get(summary, "changed_lines"));

	put_each(out, "This known bug is fixed: ", json_object_get(summary, "fixed_bugs"));
	put_failures(out, summary);
	put_each(out, "This known bug has returned: ", json_object_get(summary, "returned_bugs"));
	put_each(out, "Incomplete: ", json_object_get(summary, "gaps"));
	fprintf(out, "%lld tests passed, %lld declared skips, %lld known bugs, on virtual hardware\n",
		member_number(totals, "passed", 0), member_number(totals, "skipped", 0),
		member_number(totals, "known_bugs", 0));
	if (result_verdict(summary) == VERDICT_FAIL)
		fputs("FAIL: the drivers failed\n", out);
	else if (result_verdict(summary) != VERDICT_PASS)
		fputs("ERROR: there is no verdict, since the check is incomplete\n", out);
	else
		fprintf(out, "PASS: the drivers passed all %zu shards of %s%s%s\n", shards,
			member_flag(summary, "partial") ? "the part of the check that was asked for"
							: "the check",
			member_number(totals, "failed_on_base", 0) ? ", apart from the base's own failures"
								   : "",
			reached_none ? ", but no test reached any of the changed lines" : "");
	fclose(out);
	return text;
}
