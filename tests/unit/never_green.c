// SPDX-License-Identifier: GPL-2.0-or-later
/* Random runs through the real runner, against the rules for exit 0 stated a second time. */
#include <signal.h>

#include "base/random.h"
#include "base/text.h"
#include "harness/workload/layout.h"
#include "tests/unit/scripted_run.h"
#include "tests/unit/unit.h"

#define RUNS 200

enum {
	AT_FLOW = 1 << 0,
	AT_DATA = 1 << 1,
	AT_PACKETS = 1 << 2,
	AT_LOG = 1 << 3,
	AT_MACHINE = 1 << 4,
	AT_OOPS = 1 << 5,
	AT_SINK = 1 << 6,
	AT_SINK_FOR_NEED = 1 << 7, /* the same check, not made since the kernel lacks something */
};

/* Why a test skips. */
enum {
	FOR_OFFLINE = 1 << 0,
	FOR_CPUSET = 1 << 1,
	FOR_OBSTACLE = 1 << 2, /* that it met while it ran */
	FOR_NEED = 1 << 3,
	FOR_CHANCE = 1 << 4,
	FOR_HARDWARE = 1 << 5,
};

/* A line of the --expect file, and the stages that it is about. */
struct declaration {
	const char *keyword, *rest;
	unsigned may_fail, may_not_check, may_skip;
	bool requires;
};

static const struct declaration declarations[] = {
	{ "#", "", .may_skip = 0 },
	{ "skip", "", .may_not_check = AT_SINK_FOR_NEED, .may_skip = ~FOR_OBSTACLE },
	{ "skip", SCRIPT_SKIP, .may_skip = FOR_OBSTACLE },
	{ "skip", "offline", .may_skip = FOR_OFFLINE },
	{ "skip", "no perf", .may_skip = FOR_NEED },
	{ "require", "", .requires = true },
	{ "xfail", "erratum", .may_fail = ~AT_OOPS },
	{ "xfail", "stage=flow erratum", .may_fail = AT_FLOW },
	{ "xfail", "stage=flow,oops erratum", .may_fail = AT_FLOW | AT_OOPS | AT_LOG | AT_MACHINE },
	{ "unchecked", "stage=sink", .may_not_check = AT_SINK | AT_SINK_FOR_NEED },
	{ "unchecked", "stage=kernel-log", .may_not_check = AT_LOG },
};

struct drawn {
	struct script script;
	const struct declaration *declared[SCRIPT_CPUS];
};

static bool one_in(uint64_t *random, unsigned odds)
{
	return random_below(random, odds) == 0;
}

/* A test mostly does the same each time, or a declaration would seldom fit all its repeats. */
static void draw_steps(uint64_t *random, const struct declaration *declared, struct step *steps)
{
	enum judgement usual = one_in(random, 3)    ? random_below(random, FINDINGS)
			       : declared->may_fail ? FINDS_WRONG_FLOW
						    : FINDS_NOTHING;

	for (struct step *step = steps; step < steps + SCRIPT_STEPS; step++) {
		step->finding = one_in(random, 8)    ? FINDS_OVERFLOW + random_below(random, 2)
				: one_in(random, 12) ? random_below(random, FINDINGS)
						     : usual;
		step->logged = one_in(random, 8) ? random_below(random, LOGGED_KINDS) : LOGS_NOTHING;
		step->signal = one_in(random, 60) ? (one_in(random, 2) ? SIGTERM : SIGINT) : 0;
	}
}

static struct drawn draw(uint64_t seed)
{
	struct drawn drawn = { .script.repeats = 1 + random_below(&seed, 3) };
	struct script *script = &drawn.script;
	FILE *file = fmemopen(script->expectations, sizeof(script->expectations), "w");

	script->named = one_in(&seed, 2);
	script->stop_on_failure = one_in(&seed, 4);
	script->before_the_tests = one_in(&seed, 12) ? random_below(&seed, LOGGED_KINDS) : LOGS_NOTHING;
	for (int cpu = 0; cpu < SCRIPT_CPUS; cpu++) {
		const struct declaration *declared =
			&declarations[one_in(&seed, 3) ? 0 : random_below(&seed, ARRAY_SIZE(declarations))];

		drawn.declared[cpu] = declared;
		fprintf(file, "%s scripted.cpu%d %s\n", declared->keyword, cpu, declared->rest);
		script->offline[cpu] = one_in(&seed, declared->may_skip & FOR_OFFLINE ? 3 : 25);
		script->outside_cpuset[cpu] = one_in(&seed, 25);
		script->left_out[cpu] = cpu && one_in(&seed, 3);
		draw_steps(&seed, declared, script->steps[cpu]);
	}
	/* With repeats, a retry would come after the next repeat's attempt, and take another step. */
	script->jobs = script->repeats == 1 && !one_in(&seed, 4);
	fclose(file);
	return drawn;
}

static unsigned failures_in_trace(enum judgement finding)
{
	static const unsigned stages[FINDINGS] = {
		[FINDS_WRONG_FLOW] = AT_FLOW,
		[FINDS_OVERFLOW_THEN_WRONG_FLOW] = AT_FLOW,
		[FINDS_KNOWN_BUG_THEN_WRONG_FLOW] = AT_FLOW,
		[FINDS_NO_DATA] = AT_DATA,
		[FINDS_OVERFLOW] = AT_PACKETS,
	};

	return stages[finding];
}

static unsigned failures_in_log(enum logged logged)
{
	static const unsigned stages[LOGGED_KINDS] = {
		[LOGS_DRIVER_WARNING] = AT_LOG,
		[LOGS_OOPS] = AT_LOG | AT_OOPS,
		[LOGS_OTHERS_BUG] = AT_MACHINE | AT_OOPS,
	};

	return stages[logged];
}

/* Passes over the attempts of one repeat that had flagged loss and nothing else, while a retry is left. */
static const struct step *last_attempt(const struct step *step, bool *log_overran)
{
	for (unsigned overflows = 0, full_sinks = 0;; step++) {
		*log_overran |= step->logged == LOGS_OVERRUN;
		if (step->signal || failures_in_log(step->logged) ||
		    !((step->finding == FINDS_OVERFLOW && ++overflows < PACES) ||
		      (step->finding == FINDS_FULL_SINK && ++full_sinks <= MAX_SHRINK)))
			return step;
	}
}

static unsigned why_it_skips(enum judgement finding)
{
	static const unsigned reasons[FINDINGS] = {
		[RECORDING_SKIPS] = FOR_OBSTACLE,
		[RECORDING_NEEDS] = FOR_NEED,
		[FINDS_NOTHING_HAPPENED] = FOR_CHANCE,
		[RECORDING_DOES_NOT_APPLY] = FOR_HARDWARE,
	};

	return reasons[finding];
}

static bool passed_or_was_declared(const struct step *step, bool log_overran, bool named,
				   const struct declaration *declared)
{
	enum judgement finding = step->finding;
	unsigned failed = failures_in_trace(finding) | failures_in_log(step->logged);
	unsigned unchecked = (finding == FINDS_SINK_UNCHECKED ? AT_SINK : 0) | (log_overran ? AT_LOG : 0);
	bool insists = named || declared->requires;
	unsigned harmless = declared->requires ? 0 : FOR_HARDWARE | FOR_CHANCE | (named ? 0 : FOR_NEED);
	bool killed_by_oops = finding == RECORDING_CRASHES && failed & AT_OOPS;

	if (step->signal || finding == RECORDING_FAILS || finding == JUDGE_CRASHES ||
	    finding == FINDS_FULL_SINK || (finding == RECORDING_CRASHES && !killed_by_oops))
		return false;
	/* Somebody else's bug beside a good test is the machine's failure, which no line here declares. */
	if (step->logged == LOGS_OTHERS_BUG && !failures_in_trace(finding) && !killed_by_oops)
		return false;
	if (why_it_skips(finding) && !failed)
		return why_it_skips(finding) & (declared->may_skip | harmless);
	if (finding == FINDS_SINK_UNKNOWABLE && insists)
		unchecked |= AT_SINK_FOR_NEED;
	return !(failed & ~declared->may_fail) && !(unchecked & ~declared->may_not_check);
}

static bool may_be_green(const struct drawn *drawn)
{
	const struct script *script = &drawn->script;
	bool tested_something = false;

	if (script->before_the_tests > LOGS_CHATTER)
		return false;
	for (int cpu = 0; cpu < SCRIPT_CPUS; cpu++) {
		const struct step *step = script->steps[cpu];
		unsigned unavailable = script->offline[cpu]          ? FOR_OFFLINE
				       : script->outside_cpuset[cpu] ? FOR_CPUSET
								     : 0;
		bool skipped = false;

		if (script->left_out[cpu] || (unavailable & drawn->declared[cpu]->may_skip))
			continue;
		if (unavailable)
			return false;
		for (unsigned repeat = 0; repeat < script->repeats; repeat++, step++) {
			bool log_overran = false;

			step = last_attempt(step, &log_overran);
			if (!passed_or_was_declared(step, log_overran, script->named, drawn->declared[cpu]))
				return false;
			skipped |= why_it_skips(step->finding) != 0;
		}
		tested_something |= !skipped;
	}
	return tested_something;
}

static void check_account(const struct script *script, const struct scripted_run *run)
{
	for (int cpu = 0; cpu < SCRIPT_CPUS; cpu++) {
		const char *status = member_text(scripted_account(run, cpu), "status");

		if (script->left_out[cpu])
			CHECK_TEXT(status, "left-out");
		else if (strstr(member_text(scripted_result(run, cpu), "verdict"), "pass"))
			CHECK_TEXT(status, "passed");
		else if (result_verdict(scripted_result(run, cpu)) == VERDICT_SKIP &&
			 !member_flag(scripted_result(run, cpu), "declared"))
			CHECK(strcmp(status, "unmet-need") == 0 || strcmp(status, "not-applicable") == 0);
		else
			CHECK_TEXT(status, "declared");
	}
}

TEST(a_strict_run_exits_with_0_exactly_if_each_selected_part_passed_or_was_declared)
{
	unsigned first = RUNS * strtoul(getenv("NEVER_GREEN_BATCH") ?: "0", NULL, 10), green = 0;

	for (unsigned seed = first; seed < first + RUNS; seed++) {
		struct drawn drawn = draw(seed);
		struct scripted_run run = script_run(&drawn.script);

		if ((run.status == STATUS_OK) != may_be_green(&drawn))
			unit_fail(__FILE__, __LINE__, "seed %u: exit status %d, with\n%s%s", seed, run.status,
				  drawn.script.expectations,
				  json_dumps(json_object_get(run.saved, "results"), 0));
		/* Whoever reads the saved run later must come to the same end. */
		CHECK_EQUAL(run_status(run.saved) == STATUS_OK, run.status == STATUS_OK);
		if (run.status == STATUS_OK)
			check_account(&drawn.script, &run);
		green += run.status == STATUS_OK;
		scripted_run_free(&run);
	}
	CHECK(green > RUNS / 10 && green < RUNS * 9 / 10);
}
