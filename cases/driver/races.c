// SPDX-License-Identifier: GPL-2.0-or-later
/* Pairs of steps at once, each tried at every unlock of its first step. */
#include "harness/harness.h"

#define DRAWN "drawn"

/* A and B stand for two CPUs, and S and T for their sinks, which are the test's own if both reach it. */
static const struct {
	const char *variant, *steps;
} pairs[] = {
	/* The first session gives an ETF its buffer. */
	{ "modes", "select S\n sysfs-on A\n sysfs-off A\n open B T\n sysfs-on A | start B" },
	{ "starts", "select S\n sysfs-on A\n sysfs-off A\n open B T\n start B | sysfs-on A\n clear\n"
		    "select S\n sysfs-on A\n sysfs-off A\n open A S\n sysfs-on A | start A\n clear\n"
		    "open A S\n open B T\n start A | start B\n trace A\n clear\n"
		    "open A S | open B T\n start A\n start B" },
	{ "stops", "select S\n open B T\n sysfs-on A\n sysfs-off A | start B\n clear\n"
		   "select S\n sysfs-on A\n sysfs-off A\n open B T\n start B\n stop B | sysfs-on A\n clear\n"
		   "select S\n sysfs-on A\n sysfs-off A | set A\n clear\n"
		   "open A S\n open B T\n start A\n start B\n stop A | close B" },
	{ "files", "select S\n sysfs-on A\n open-file S | open-file S\n clear\n"
		   "select S\n sysfs-on A\n open-file S\n close-file S | open-file S\n clear\n"
		   "select S\n sysfs-on A\n sysfs-off A\n open A S\n start A | open-file S\n clear\n"
		   "select S\n sysfs-on A | resize S\n trace A" },
};

static const struct route *other_route(const struct test *test)
{
	route_list peers = test_peers(test);
	const struct route *other = NULL;

	vec_for(route, &peers)
		other = other ?: (*route)->cpu != test->cpu ? *route : NULL;
	vec_for(route, test->usable)
		other = other ?: (*route)->cpu != test->cpu ? *route : NULL;
	vec_free(&peers);
	return other;
}

static bool applies(const struct test *test)
{
	return other_route(test) && (route_has_sysfs_mode(test->route) ||
				     !(test_is_variant(test, "modes") || test_is_variant(test, "files")));
}

static char *fill_in(const char *steps, const struct test *test)
{
	const struct route *other = other_route(test);
	char *text = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for (const char *at = steps; *at; at++)
		if (*at == 'A' || *at == 'B')
			fprintf(out, "cpu%d", *at == 'A' ? test->cpu : other->cpu);
		else if (*at == 'S' || *at == 'T')
			fputs(*at == 'S' ? test->sink->name : other->sink->name, out);
		else
			fputc(*at, out);
	fclose(out);
	return text;
}

static void record(const struct test *test, struct evidence *evidence)
{
	if (test_is_variant(test, DRAWN))
		steps_record_races(test, evidence);
	for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
		autofree char *text =
			test_is_variant(test, pairs[i].variant) ? fill_in(pairs[i].steps, test) : NULL;

		if (text)
			steps_record_text(text, test, evidence);
	}
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_steps(evidence, outcome);
	if (outcome->verdict == VERDICT_PASS && !outcome->sighting_count && !steps_facts_of(evidence)->races)
		outcome_needs(outcome, "each of its races would meet a bug of this kernel");
}

static const struct test_case races = {
	.name = "races",
	.purpose = "two steps at once end as they would in one order or the other",
	.phase = PHASE_STEPS,
	.only_by_name = true,
	.disturbs = DISTURBS_SYSFS,
	.actions = STEPS_ACTIONS,
	.over = &each_sink,
	.variants = VARIANTS("modes", "starts", "stops", "files", DRAWN),
	.applies = applies,
	.lacking = "it needs two CPUs",
	.concerns = CONCERNS_SOFTWARE,
	.seconds = 600,
	.facts = &steps_facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(races);
