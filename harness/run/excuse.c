// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/excuse.h"

#include <fnmatch.h>
#include <string.h>

#include "base/text.h"
#include "harness/check/kernel_report.h"
#include "harness/check/log_check.h"
#include "harness/check/observation_check.h"

#define WRONG_ANSWERS_SHOWN 8

/* The first sign of one bug. */
struct match {
	const struct known_bug *bug;
	enum stage stage;
	char *message;
};

typedef VEC(struct match) match_list;

bool bug_is_declared(const struct known_bug *bug, const struct software_facts *software)
{
	vec_for(name, &software->declared_bugs)
		if (strcmp(*name, bug->name) == 0)
			return true;
	return false;
}

static bool counts_as_fixed(const struct known_bug *bug, const struct software_facts *software)
{
	return !bug_is_declared(bug, software) &&
	       known_bug_is_fixed(bug, bug->program == PROGRAM_PERF ? software->perf : software->kernel);
}

static bool has_match(const match_list *matches, const struct known_bug *bug)
{
	vec_for(match, matches)
		if (match->bug == bug)
			return true;
	return false;
}

static void add_match(match_list *matches, const struct known_bug *bug, enum stage stage, const char *message)
{
	if (!has_match(matches, bug))
		vec_push(matches, (struct match){ bug, stage, xstrdup(message) });
}

static void free_matches(match_list *matches)
{
	vec_for(match, matches)
		free(match->message);
	vec_free(matches);
}

static bool sink_fits(const char *sink, const char *start)
{
	autofree char *pattern = xasprintf("%s*", start ?: "");

	return fnmatch(pattern, sink ?: "", FNM_EXTMATCH) == 0;
}

static const struct known_bug *bug_of_symptom(struct symptom symptom, const struct evidence *evidence,
					      unsigned situations)
{
	for (const struct known_bug *bug = known_bugs; symptom.kind && bug->name; bug++)
		if (bug->symptom.symptom.kind == symptom.kind &&
		    bug->symptom.symptom.number == symptom.number &&
		    !(bug->symptom.situation & ~situations) && sink_fits(evidence->sink, bug->symptom.sink))
			return bug;
	return NULL;
}

static const struct known_bug *bug_of_answer(const struct observation *answer, const observation_list *all,
					     const match_list *reported)
{
	const struct observation_key *key = &answer->key;

	for (const struct known_bug *bug = known_bugs; bug->name; bug++)
		for (const struct answer_signature *sign = bug->answers; sign->kind; sign++)
			if (sign->kind == key->kind && sign->moment == key->moment &&
			    (!sign->subject || strcmp(sign->subject, key->subject ?: "") == 0) &&
			    (!sign->needs_report || has_match(reported, bug)) &&
			    (!sign->fits || answer->lacks_devices || sign->fits(answer, all)))
				return bug;
	return NULL;
}

static const struct known_bug *bug_of_report(const struct kernel_report *report, unsigned situations)
{
	for (const struct known_bug *bug = known_bugs; bug->name; bug++)
		for (const struct report_signature *sign = bug->reports; sign->kind; sign++)
			if (!(sign->situation & ~situations) && kernel_report_matches(report, sign))
				return bug;
	return NULL;
}

/* kmemleak's own line only announces objects, which the answers then account for one by one. */
static bool has_known_lost_memory(const observation_list *answers)
{
	vec_for(answer, answers)
		if (answer->key.kind == OBSERVED_LOST_MEMORY && !observation_is_right(answer) &&
		    bug_of_answer(answer, answers, &(match_list){ 0 }))
			return true;
	return false;
}

/* Returns the log without the known reports. It borrows the lines' texts. */
static struct log_facts match_reports(const struct evidence *evidence, unsigned situations,
				      match_list *matches)
{
	const struct log_facts *log = &evidence->kernel_log;
	bool expects_kmemleak = has_known_lost_memory(&evidence->observations);
	struct log_facts rest = { .readable = log->readable, .lost = log->lost };

	for (size_t at = 0; at < log->lines.count;) {
		struct kernel_report report = kernel_report_at(log, &log->lines.items[at]);
		const struct known_bug *bug = bug_of_report(&report, situations);

		if (!bug) {
			if (!expects_kmemleak || !strstr(report.first->text, KMEMLEAK_ANNOUNCEMENT))
				vec_push(&rest.lines, *report.first);
			at++;
			continue;
		}

		autofree char *message = log_line_describe(report.first);

		add_match(matches, bug, STAGE_KERNEL_LOG, message);
		at += report.end - report.first;
	}
	return rest;
}

/* A sighting came before whatever the judge found later, so it is the complaint that stands. */
static void fail_first(struct outcome *outcome, enum stage stage, const char *message)
{
	outcome_withdraw(outcome);
	outcome_fail(outcome, stage, "%s", message);
}

/* Returns whether known bugs explain every wrong answer. */
static bool match_answers(const observation_list *answers, enum stage stage, const match_list *reported,
			  match_list *matches, struct outcome *outcome)
{
	size_t unexplained = 0;

	vec_for(answer, answers) {
		if (observation_is_right(answer))
			continue;

		const struct known_bug *bug = bug_of_answer(answer, answers, reported);
		autofree char *message = observation_describe(answer);

		if (bug)
			add_match(matches, bug, stage, message);
		else if (!unexplained++)
			fail_first(outcome, stage, message);
		else if (unexplained <= WRONG_ANSWERS_SHOWN)
			outcome_detail(outcome, "%s", message);
	}
	return !unexplained;
}

static bool match_sightings(const struct evidence *evidence, const match_list *reported, match_list *matches,
			    struct outcome *outcome)
{
	for (const struct sighting *one = outcome->sightings;
	     one < outcome->sightings + outcome->sighting_count; one++) {
		const struct known_bug *bug = bug_of_symptom(one->symptom, evidence, outcome->situations);

		if (one->symptom.kind == SYMPTOM_WRONG_ANSWERS) {
			if (!match_answers(&evidence->observations, one->stage, reported, matches, outcome))
				return false;
		} else if (bug) {
			add_match(matches, bug, one->stage, one->message);
		} else {
			fail_first(outcome, one->stage, one->message);
			return false;
		}
	}
	return true;
}

static void match_failure(const struct evidence *evidence, const match_list *reported, match_list *matches,
			  struct outcome *outcome)
{
	const struct known_bug *bug = bug_of_symptom(outcome->failure_symptom, evidence, outcome->situations);

	if (bug && (!bug->symptom.needs_report || has_match(reported, bug))) {
		add_match(matches, bug, outcome->stage, outcome->message);
		outcome_withdraw(outcome);
	} else if (bug && !counts_as_fixed(bug, &evidence->software) &&
		   (!evidence->kernel_log.readable || evidence->kernel_log.lost)) {
		outcome->verdict = VERDICT_ERROR;
		outcome_detail(outcome, "without the kernel's log, this cannot be told from the known bug %s",
			       bug->name);
	}
}

static void add_name(json_t *members, const char *key, const char *name)
{
	if (!json_object_get(members, key))
		json_object_set_new(members, key, json_array());
	json_array_append_new(json_object_get(members, key), json_string(name));
}

static void fail_as_returned(const struct match *match, struct outcome *outcome)
{
	autofree char *message =
		xasprintf("the known bug %s has returned: %s", match->bug->name, match->message);

	if (outcome->loss)
		outcome_withdraw(outcome);
	outcome_add_failure(outcome, VERDICT_FAIL, match->stage, message);
}

static json_t *settle(const match_list *matches, const struct software_facts *software,
		      struct outcome *outcome)
{
	const struct match *excuse = NULL;
	bool by_chance = true;
	json_t *members = json_object();

	vec_for(match, matches) {
		bool returned = counts_as_fixed(match->bug, software);

		add_name(members, returned ? "returned_bugs" : "known_bugs", match->bug->name);
		by_chance &= match->bug->by_chance;
		if (returned)
			fail_as_returned(match, outcome);
		else
			excuse = excuse ?: match;
	}
	if (excuse && outcome->verdict == VERDICT_PASS) {
		outcome_fail(outcome, excuse->stage, "%s", excuse->message);
		outcome->verdict = VERDICT_XFAIL;
		snprintf(outcome->reason, sizeof(outcome->reason), "%s", excuse->bug->summary);
		json_object_set_new(members, "known_bug", json_string(excuse->bug->name));
		if (by_chance)
			json_object_set_new(members, "by_chance", json_true());
	}
	return members;
}

/* Under ACPI a sink's id is its hardware ID and a number, as in ARMHC97C-03. */
static bool has_ete_or_acpi(const struct evidence *evidence)
{
	bool has_ete = text_starts_with(evidence->source ?: "", "ete");

	vec_for(trial, &evidence->trials)
		vec_for(route, &(*trial)->routes)
			has_ete |= text_starts_with(route->source ?: "", "ete");
	return has_ete || fnmatch("[[:upper:]]*-*", evidence->sink_id ?: "", 0) == 0;
}

json_t *excuse_known_bugs(const struct evidence *evidence, struct outcome *outcome)
{
	match_list matches = { 0 }, reported = { 0 };

	if (has_ete_or_acpi(evidence))
		outcome->situations |= SITUATION_ETE_OR_ACPI;

	struct log_facts rest = match_reports(evidence, outcome->situations, &reported);

	if (match_sightings(evidence, &reported, &matches, outcome))
		match_failure(evidence, &reported, &matches, outcome);
	vec_for(match, &reported)
		add_match(&matches, match->bug, match->stage, match->message);
	check_log(&rest, outcome);

	json_t *members = settle(&matches, &evidence->software, outcome);

	vec_free(&rest.lines);
	free_matches(&matches);
	free_matches(&reported);
	return members;
}
