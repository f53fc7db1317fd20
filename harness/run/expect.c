// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "harness/run/expect_lines.h"
#include "harness/test/case.h"

/* A pattern may stop at any dot: route.cpu1 covers route.cpu1.SINK, but not route.cpu10. */
static bool covers(const struct declaration *declaration, const char *name)
{
	return test_name_matches(declaration->pattern, name);
}

static bool has_all(const struct stage_set *set, const struct stage_set *wanted)
{
	for (int stage = 0; stage < STAGES; stage++)
		if (wanted->has[stage] && !set->has[stage])
			return false;
	return true;
}

static const struct declaration *find(const struct expectations *expectations, enum declared what,
				      const char *test, const struct stage_set *stages)
{
	if (expectations)
		vec_for(declaration, &expectations->declarations)
			if (declaration->what == what && has_all(&declaration->stages, stages) &&
			    covers(declaration, test))
				return declaration;
	return NULL;
}

const char *expect_failure(const struct expectations *expectations, const char *test,
			   const struct stage_set *failed)
{
	const struct declaration *declaration = find(expectations, DECLARED_XFAIL, test, failed);

	return declaration ? declaration->reason : NULL;
}

/* A line without a reason cannot have meant what a test finds in its way only once it runs. */
static bool fits_skip(const struct declaration *declaration, const json_t *result)
{
	if (*declaration->reason)
		return strcasestr(result_skip_reason(result), declaration->reason);
	return result_skip_kind(result) != SKIP_UNTESTED || member_flag(result, "never_started");
}

bool expect_skip(const struct expectations *expectations, const json_t *result, size_t *near_miss)
{
	*near_miss = 0;
	if (!expectations)
		return false;
	vec_for(declaration, &expectations->declarations) {
		if (declaration->what != DECLARED_SKIP || !covers(declaration, member_text(result, "name")))
			continue;
		if (fits_skip(declaration, result))
			return true;
		*near_miss = declaration->line;
	}
	return false;
}

bool expect_unchecked(const struct expectations *expectations, const json_t *result, enum stage stage)
{
	const char *test = member_text(result, "name");
	struct stage_set only = { 0 };

	only.has[stage] = true;
	if (find(expectations, DECLARED_UNCHECKED, test, &only))
		return true;
	if (expectations && result_unchecked_kind(result, stage_name(stage)) != SKIP_UNTESTED)
		vec_for(declaration, &expectations->declarations)
			if (declaration->what == DECLARED_SKIP && !*declaration->reason &&
			    covers(declaration, test))
				return true;
	return false;
}

bool expect_requires(const struct expectations *expectations, const char *test)
{
	return find(expectations, DECLARED_REQUIRED, test, &(struct stage_set){ 0 });
}

bool expect_bug(const struct expectations *expectations, const char *name)
{
	return find(expectations, DECLARED_BUG, name, &(struct stage_set){ 0 });
}

bool expect_no_tracer(const struct expectations *expectations, int cpu)
{
	return expectations && cpus_has(&expectations->without_tracer, cpu);
}

static bool covers_any(const struct declaration *declaration, const json_t *results)
{
	for (size_t i = 0; i < json_array_size(results); i++)
		if (covers(declaration, member_text(json_array_get(results, i), "name")))
			return true;
	return false;
}

void expect_note_unmatched(FILE *out, const struct expectations *expectations, const json_t *run)
{
	if (!expectations || run_is_partial(run))
		return;
	vec_for(declaration, &expectations->declarations)
		if (declaration->what != DECLARED_BUG &&
		    !covers_any(declaration, json_object_get(run, "results")))
			tap_comment(out, "Note: %s:%zu: %s matches no test of this run", expectations->path,
				    declaration->line, declaration->pattern);
}
