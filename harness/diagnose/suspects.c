// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Results are weighed in groups: first the plain recordings, then each other case and variant. A pass
 * clears a route's parts only within its group, since a sink that takes a short trace may still lose a long
 * one.
 */
#include "harness/diagnose/suspects.h"

#include <string.h>

#include "base/text.h"
#include "harness/diagnose/parts.h"
#include "harness/source/source.h"

/* No other group's name lacks a dot. */
#define PLAIN_GROUP "plain"

/* What one result says about one route. */
struct route_result {
	const json_t *result;
	const struct route *route;
	const struct source *source; /* of the route */
	char *group;
	bool failed, weighed;
	index_list parts; /* of a failure: those that can be at fault */
};

struct suspect {
	index_list parts;
	json_t *explains;
	const char *stage, *pattern; /* the first seen */
	bool intermittent;
};

/* Which passes clear their parts. Each is tried when the one before leaves a failure with no part. */
enum clearing {
	BY_EVERY_PASS,
	BY_LATER_PASSES, /* something broke during the run */
	BY_NO_PASS,
};

struct inquiry {
	const struct topology *topology;
	source_list sources;
	VEC(struct route_result) observations;
	VEC(struct suspect) suspects;
	bool *passed_plainly; /* each route of a CPU, and then each of the others */
};

/* With a CPU of -1, that of the source which the result names. */
static const struct route *find_route(const struct topology *topology, json_int_t cpu, const json_t *result)
{
	const char *sink_id = member_text(result, "sink_id");

	vec_for(route, &topology->routes)
		if (route->cpu == cpu && route->recordable && strcmp(route->sink->id, sink_id) == 0)
			return route;
	vec_for(route, &topology->cpuless_routes)
		if (cpu < 0 && route->recordable && strcmp(route->sink->id, sink_id) == 0 &&
		    strcmp(route->source->id, member_text(result, "source")) == 0)
			return route;
	return NULL;
}

static bool *passed_plainly(const struct inquiry *inquiry, const struct route *route)
{
	const struct topology *topology = inquiry->topology;

	return route->cpu < 0 ? &inquiry->passed_plainly[topology->routes.count +
							 (route - topology->cpuless_routes.items)]
			      : &inquiry->passed_plainly[route - topology->routes.items];
}

static enum plainness plainness_of(const json_t *result)
{
	const struct test_case *test_case = case_find(member_text(result, "case"));

	return test_case && (!test_case->plain_variant ||
			     strcmp(test_case->plain_variant, member_text(result, "variant")) == 0)
		       ? test_case->plainness
		       : PLAIN_NOT;
}

static enum blame blame_of(const json_t *result)
{
	return stage_blame(stage_find(member_text(result, "stage")));
}

static void observe(struct inquiry *inquiry, const json_t *result, json_int_t cpu, bool failed)
{
	const struct route *route = find_route(inquiry->topology, cpu, result);
	const char *name = member_text(result, "case");
	enum plainness plainness = plainness_of(result);
	bool plain = plainness == PLAIN_ONLY ||
		     (plainness == PLAIN_WITH_MORE_CHECKS && failed && blame_of(result) == BLAMES_BAD_TRACE);

	if (!route)
		return;
	*passed_plainly(inquiry, route) |= plain && !failed;
	vec_push(&inquiry->observations,
		 (struct route_result){
			 .result = result,
			 .route = route,
			 .source = source_of(route->source),
			 .group = plain ? xstrdup(PLAIN_GROUP)
					: xasprintf("%s.%s", name, member_text(result, "variant")),
			 .failed = failed,
		 });
}

static bool accuses_the_board(const json_t *result)
{
	enum verdict verdict = result_verdict(result);

	return (verdict == VERDICT_FAIL || verdict == VERDICT_TIMEOUT) &&
	       blame_of(result) != BLAMES_NOTHING && !result_failed_only_in_parallel(result);
}

static void collect(struct inquiry *inquiry, const json_t *results)
{
	json_t *result, *cpu;
	size_t i, k;

	json_array_foreach(results, i, result) {
		enum verdict verdict = result_judged(result);
		bool failed = accuses_the_board(result);
		json_int_t own_cpu = member_number(result, "cpu", -1);
		bool names_cpus = json_array_size(json_object_get(result, "failing_cpus"));

		bool passed = (verdict == VERDICT_PASS || verdict == VERDICT_XPASS) &&
			      !result_proves_no_data(result);

		if ((failed && (own_cpu >= 0 || !names_cpus)) || passed)
			observe(inquiry, result, own_cpu, failed);
		if (failed)
			json_array_foreach(json_object_get(result, "failing_cpus"), k, cpu)
				observe(inquiry, result, json_integer_value(cpu), true);
	}
}

static bool list_has(const index_list *list, size_t wanted)
{
	vec_for(item, list)
		if (*item == wanted)
			return true;
	return false;
}

/* Whether a part of the route has broken in this very way since plain trace got through. */
static bool has_broken_since(const struct inquiry *inquiry, const struct route *route, const char *stage)
{
	index_list parts = parts_of_route(inquiry->topology, route, CONCERNS_ROUTE);
	bool broken = false;

	vec_for(suspect, &inquiry->suspects)
		vec_for(part, &suspect->parts)
			broken |= suspect->stage && strcmp(suspect->stage, stage) == 0 &&
				  list_has(&parts, *part);
	vec_free(&parts);
	return broken;
}

static enum concern concern_of(const struct inquiry *inquiry, const struct route_result *failure)
{
	const struct test_case *test_case = case_find(member_text(failure->result, "case"));
	const char *stage = member_text(failure->result, "stage");
	bool route_works =
		*passed_plainly(inquiry, failure->route) && !has_broken_since(inquiry, failure->route, stage);

	if (blame_of(failure->result) == BLAMES_SOURCE)
		return CONCERNS_SOURCE;
	if (!test_case || strcmp(failure->group, PLAIN_GROUP) == 0)
		return CONCERNS_ROUTE;
	return route_works || blame_of(failure->result) == BLAMES_AS_CASE_SAYS ? test_case->concerns
									       : CONCERNS_ROUTE;
}

static void explain(struct suspect *suspect, struct route_result *failure)
{
	const json_t *details = json_object_get(failure->result, "details");
	json_t *name = json_object_get(failure->result, "name");

	failure->weighed = true;
	suspect->stage = suspect->stage ?: member_text(failure->result, "stage");
	if (json_array_get(suspect->explains, json_array_size(suspect->explains) - 1) != name)
		json_array_append(suspect->explains, name);
	for (size_t i = 0; i < json_array_size(details) && !suspect->pattern; i++)
		if (text_starts_with(element_text(details, i), "pattern: "))
			suspect->pattern = element_text(details, i);
}

static void try_known_suspects(struct inquiry *inquiry, struct route_result *failure)
{
	vec_for(suspect, &inquiry->suspects) {
		vec_for(part, &suspect->parts) {
			if (list_has(&failure->parts, *part)) {
				explain(suspect, failure);
				return;
			}
		}
	}
}

static bool is_open(const struct route_result *observation, const char *group)
{
	return observation->failed && !observation->weighed && strcmp(observation->group, group) == 0;
}

/* `passed` has a row of parts for each kind of source. A kind may prove less to others than to itself. */
static bool is_cleared(const struct inquiry *inquiry, const bool *passed, const struct route_result *failure,
		       size_t part)
{
	vec_for(entry, &inquiry->sources) {
		const struct source *source = *entry;

		if (passed[part] && (!source->pass_clears || source == failure->source ||
				     source->pass_clears(stage_find(member_text(failure->result, "stage")),
							 part == failure->route->sink->index)))
			return true;
		passed += parts_count(inquiry->topology);
	}
	return false;
}

static void note_pass(const struct inquiry *inquiry, bool *passed, const struct route_result *pass)
{
	index_list parts = parts_of_route(inquiry->topology, pass->route, CONCERNS_ROUTE);

	vec_for(source, &inquiry->sources) {
		vec_for(part, &parts)
			passed[*part] |= *source == pass->source;
		passed += parts_count(inquiry->topology);
	}
	vec_free(&parts);
}

/* Gives each open failure of the group those of its parts that no pass clears. */
static void narrow(struct inquiry *inquiry, const char *group, enum clearing clearing)
{
	autofree bool *passed =
		xcalloc(inquiry->sources.count * parts_count(inquiry->topology), sizeof(*passed));
	bool clears = clearing == BY_EVERY_PASS;

	vec_for(seen, &inquiry->observations) {
		clears |= clearing == BY_LATER_PASSES && is_open(seen, group);
		if (!seen->failed && clears && strcmp(seen->group, group) == 0)
			note_pass(inquiry, passed, seen);
	}
	vec_for(seen, &inquiry->observations) {
		if (!is_open(seen, group))
			continue;

		index_list parts = parts_of_route(inquiry->topology, seen->route, concern_of(inquiry, seen));

		seen->parts.count = 0;
		vec_for(part, &parts)
			if (!is_cleared(inquiry, passed, seen, *part))
				vec_push(&seen->parts, *part);
		vec_free(&parts);
		try_known_suspects(inquiry, seen);
	}
}

/* The parts that could stand in for chosen[which]: those on every failure that only it explains. */
static index_list alternatives(const index_list *involved, size_t failures, const index_list *chosen,
			       size_t which)
{
	index_list common = { 0 };
	bool first = true;

	for (const index_list *parts = involved; parts < involved + failures; parts++) {
		size_t hits = 0, kept = 0;

		vec_for(part, parts)
			hits += list_has(chosen, *part);
		if (hits != 1 || !list_has(parts, chosen->items[which]))
			continue;
		for (size_t i = 0; first && i < parts->count; i++)
			vec_push(&common, parts->items[i]);
		first = false;
		vec_for(part, &common)
			if (list_has(parts, *part))
				common.items[kept++] = *part;
		common.count = kept;
	}
	return common;
}

static void name_suspects(struct inquiry *inquiry, const char *group, enum clearing clearing)
{
	VEC(index_list) involved = { 0 };
	size_t first_new = inquiry->suspects.count;

	vec_for(seen, &inquiry->observations)
		if (is_open(seen, group))
			vec_push(&involved, seen->parts);

	index_list chosen = hitting_set(involved.items, involved.count, parts_count(inquiry->topology));

	for (size_t i = 0; i < chosen.count; i++) {
		struct suspect suspect = {
			.parts = alternatives(involved.items, involved.count, &chosen, i),
			.intermittent = clearing != BY_EVERY_PASS,
		};

		if (suspect.parts.count) {
			suspect.explains = json_array();
			vec_push(&inquiry->suspects, suspect);
		}
	}
	vec_for(seen, &inquiry->observations) {
		bool open = is_open(seen, group);

		for (size_t i = first_new; open && i < inquiry->suspects.count; i++)
			vec_for(part, &inquiry->suspects.items[i].parts)
				if (list_has(&seen->parts, *part))
					explain(&inquiry->suspects.items[i], seen);
	}
	vec_free(&chosen);
	vec_free(&involved);
}

static void weigh_group(struct inquiry *inquiry, const char *group)
{
	for (enum clearing clearing = BY_EVERY_PASS; clearing <= BY_NO_PASS; clearing++) {
		narrow(inquiry, group, clearing);
		name_suspects(inquiry, group, clearing);
	}
	vec_for(seen, &inquiry->observations)
		seen->weighed |= strcmp(seen->group, group) == 0;
}

static json_t *describe(const struct topology *topology, const struct suspect *suspect)
{
	json_t *described = parts_describe(topology, &suspect->parts);
	autofree char *message = xasprintf(
		"%s%s%s%s", member_text(described, "message"),
		suspect->intermittent ? "; the same parts also passed, so the fault comes and goes or began "
					"during the run"
				      : "",
		suspect->pattern ? "; " : "", suspect->pattern ?: "");

	json_object_set_new(described, "message", json_text(message));
	json_object_set(described, "explains", suspect->explains);
	return described;
}

/* A source that has no route is one part by itself. */
static void add_unit_suspects(json_t *suspects, const json_t *results)
{
	json_auto_t *by_name = json_object();
	json_t *result;
	size_t i;

	json_array_foreach(results, i, result) {
		const struct test_case *test_case = case_find(member_text(result, "case"));
		const struct source *source = test_case ? test_case->over->source : NULL;
		autofree char *name = NULL, *description = NULL;

		if (!source || !source->blame || !accuses_the_board(result) ||
		    !source->blame(result, &name, &description))
			continue;

		if (!json_object_get(by_name, name)) {
			json_t *suspect = json_pack("{s:[s], s:[s], s:[], s:s, s:[]}", "devices", name, "ids",
						    name, "links", "message", description, "explains");

			json_array_append_new(suspects, suspect);
			json_object_set(by_name, name, suspect);
		}
		json_array_append(json_object_get(json_object_get(by_name, name), "explains"),
				  json_object_get(result, "name"));
	}
}

json_t *suspects_find(const struct topology *topology, const json_t *results)
{
	autofree bool *passed =
		xcalloc(topology->routes.count + topology->cpuless_routes.count, sizeof(*passed));
	struct inquiry inquiry = { .topology = topology, .sources = sources_all(), .passed_plainly = passed };
	json_t *suspects = json_array();

	collect(&inquiry, results);
	weigh_group(&inquiry, PLAIN_GROUP);
	vec_for(seen, &inquiry.observations)
		if (seen->failed && !seen->weighed)
			weigh_group(&inquiry, seen->group);
	vec_for(suspect, &inquiry.suspects) {
		json_array_append_new(suspects, describe(topology, suspect));
		json_decref(suspect->explains);
		vec_free(&suspect->parts);
	}
	add_unit_suspects(suspects, results);
	vec_for(seen, &inquiry.observations) {
		free(seen->group);
		vec_free(&seen->parts);
	}
	vec_free(&inquiry.sources);
	vec_free(&inquiry.suspects);
	vec_free(&inquiry.observations);
	return suspects;
}
