// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/rounds.h"

#include <string.h>

#include "base/text.h"
#include "harness/workload/process.h"

#define USUAL_SECONDS 60

/* A test's place in the plan, and one of its repeats. */
struct turn {
	const struct test *test; /* NULL past the last that may start early */
	unsigned repeat;
};

struct member {
	struct turn turn;
	struct finished_attempt made;
	struct worker worker;
	struct log_facts log;
	name_list others; /* of its round */
	bool recorded;
	bool listens; /* what the kernel logs now is about its round */
};

struct rounds {
	struct rounds_setup setup;
	VEC(struct member) members; /* started and not yet taken, in the plan's order */
	VEC(struct worker) idle;
	struct cpus affinity;
};

struct rounds *rounds_open(const struct rounds_setup *setup)
{
	struct rounds *rounds = xcalloc(1, sizeof(*rounds));

	rounds->setup = *setup;
	rounds->affinity = process_affinity();
	return rounds;
}

static struct attempt attempt_for(const struct rounds *rounds, struct turn turn)
{
	unsigned seconds = rounds->setup.seconds ?: turn.test->seconds ?: turn.test->test_case->seconds ?: USUAL_SECONDS;

	return (struct attempt){ *turn.test, turn.repeat, seconds, deadline_in(seconds) };
}

static bool starts_early(const struct rounds *rounds, const struct test *test)
{
	return rounds->setup.jobs && test->test_case->runs_in_parallel;
}

static struct turn turn_after(const struct rounds *rounds, struct turn turn)
{
	const struct rounds_setup *setup = &rounds->setup;
	const struct test *end = setup->tests->items + setup->tests->count, *next = turn.test + 1;

	if (turn.repeat + 1 < setup->repeats)
		return (struct turn){ turn.test, turn.repeat + 1 };
	while (next < end && next->skip)
		next++;
	if (next == end || !starts_early(rounds, next) || !setup->may_start(setup->context, next))
		next = NULL;
	return (struct turn){ next, 0 };
}

static void hand_out_log(struct rounds *rounds)
{
	struct kernel_log *log = &rounds->setup.state->log;
	struct log_facts shared = { 0 };
	bool taken = false, unclear = false;

	vec_for(member, &rounds->members) {
		if (member->listens && !member->others.count) {
			kernel_log_take(log, &member->log);
		} else if (member->listens) {
			unclear |= !taken && kernel_log_take_shared(log, &shared);
			taken = true;
			member->made.log_is_unclear |= unclear;
			member->log.lost += shared.lost;
			member->log.readable = shared.readable;
		}
	}
}

/* The kernel takes a route down some time after we let go of it, so a round listens until the next starts. */
static void end_round(struct rounds *rounds)
{
	hand_out_log(rounds);
	vec_for(member, &rounds->members)
		member->listens = false;
}

static bool shares_a_part(const struct member *members, size_t count, const struct test *test)
{
	for (size_t i = 0; i < count; i++)
		if (tests_share_a_part(members[i].turn.test, test))
			return true;
	return false;
}

static void start_round(struct rounds *rounds, struct turn turn)
{
	const struct rounds_setup *setup = &rounds->setup;
	size_t first = rounds->members.count, count = 0;
	struct cpus judging_cpus = rounds->affinity;
	json_auto_t *names = json_array();

	end_round(rounds);
	do {
		vec_push(&rounds->members, (struct member){ .turn = turn, .listens = true });
		json_array_append_new(names, json_text(turn.test->name));
		turn = turn_after(rounds, turn);
	} while (++count < setup->jobs && turn.test &&
		 !shares_a_part(rounds->members.items + first, count, turn.test));
	if (turn.test && turn.test->cpu >= 0)
		cpus_remove(&judging_cpus, turn.test->cpu);
	setup->announce(setup->context, names);
	kernel_log_between_tests(&setup->state->log);
	for (size_t i = 0; i < count; i++) {
		struct member *member = &rounds->members.items[first + i];

		for (size_t other = 0; other < count; other++)
			if (other != i)
				vec_push(&member->others, xstrdup(element_text(names, other)));
		member->made.attempt = attempt_for(rounds, member->turn);
		if (rounds->idle.count)
			member->worker = rounds->idle.items[--rounds->idle.count];
		member->worker.stays = turn.test;
		attempt_start(setup->state, &member->made.attempt, &member->worker, &judging_cpus);
	}
}

/* Whether any has got further. */
static bool look_at_members(struct rounds *rounds)
{
	bool any = false;

	vec_for(member, &rounds->members) {
		struct finished_attempt *made = &member->made;
		struct handover *handover = member->worker.handover;

		if (made->evidence)
			continue;

		bool recorded = handover && handover_take_news(handover);

		made->evidence =
			attempt_collect(rounds->setup.state, &made->attempt, &member->worker, &made->outcome);
		any |= made->evidence || (recorded && !member->recorded);
		if ((recorded || made->evidence) && !member->recorded)
			attempt_note_recording_over(rounds->setup.state);
		member->recorded |= recorded || made->evidence;
		if (made->evidence && member->worker.pid)
			vec_push(&rounds->idle, member->worker);
	}
	return any;
}

/* Returns once a member has recorded or ended, or may have. False at once if none is under way. */
static bool await_news(struct rounds *rounds)
{
	enum {
		SIGNALS,
		LOG,
		MEMBERS
	};

	struct kernel_log *log = &rounds->setup.state->log;
	size_t count = rounds->members.count;
	autofree struct pollfd *inputs = xcalloc(MEMBERS + count, sizeof(*inputs));
	const struct timespec *deadline = NULL;

	if (look_at_members(rounds))
		return true;
	inputs[LOG] = (struct pollfd){ .fd = log->fd, .events = POLLIN };
	for (size_t i = 0; i < count; i++) {
		const struct member *member = &rounds->members.items[i];
		const struct timespec *its = &member->made.attempt.deadline;

		inputs[MEMBERS + i].fd = member->made.evidence ? -1 : handover_news(member->worker.handover);
		inputs[MEMBERS + i].events = POLLIN;
		if (!member->made.evidence && (!deadline || its->tv_sec < deadline->tv_sec))
			deadline = its;
	}
	if (!deadline)
		return false;
	isolate_await(deadline, inputs, MEMBERS + count);
	if (inputs[LOG].revents)
		kernel_log_keep_up(log);
	return true;
}

bool rounds_is_recording(const struct rounds *rounds)
{
	vec_for(member, &rounds->members)
		if (!member->recorded)
			return true;
	return false;
}

/*
 * Rounds do not overlap, since Linux 6.3 to 6.11 gives trace IDs back only when no perf session at all is
 * left.
 */
static void start_next_round(struct rounds *rounds)
{
	size_t count = rounds->members.count;

	if (rounds->setup.reports_first || count > rounds->setup.jobs || rounds_is_recording(rounds) ||
	    isolate_interruption())
		return;

	struct turn turn = turn_after(rounds, rounds->members.items[count - 1].turn);

	if (turn.test)
		start_round(rounds, turn);
}

static struct finished_attempt take_first(struct rounds *rounds)
{
	struct member *first = rounds->members.items;

	hand_out_log(rounds);

	struct finished_attempt made = first->made;

	made.evidence->kernel_log = first->log;
	made.evidence->recorded_with = first->others;
	memmove(first, first + 1, --rounds->members.count * sizeof(*first));
	return made;
}

struct finished_attempt rounds_take(struct rounds *rounds, const struct test *test, unsigned repeat)
{
	struct turn turn = { test, repeat };

	if (!starts_early(rounds, test))
		return rounds_run_alone(rounds, attempt_for(rounds, turn));
	if (!rounds->members.count)
		start_round(rounds, turn);
	do
		start_next_round(rounds);
	while (!rounds->members.items[0].made.evidence && await_news(rounds));
	if (isolate_interruption())
		return (struct finished_attempt){ 0 };

	struct finished_attempt made = take_first(rounds);

	attempt_sort_log(rounds->setup.state, made.evidence, &made.outcome);
	return made;
}

static void settle(struct rounds *rounds)
{
	while (await_news(rounds))
		continue;
	end_round(rounds);
	vec_for(worker, &rounds->idle)
		worker_dismiss(worker);
	vec_free(&rounds->idle);
}

struct finished_attempt rounds_run_alone(struct rounds *rounds, struct attempt attempt)
{
	const struct rounds_setup *setup = &rounds->setup;
	json_auto_t *names = json_pack("[o]", json_text(attempt.test.name));
	struct finished_attempt made = { .attempt = attempt };

	settle(rounds);
	/* The time that it waited for others is not its own. */
	if (starts_early(rounds, &attempt.test))
		made.attempt.deadline = deadline_in(attempt.seconds);
	if (isolate_interruption())
		return made;
	setup->announce(setup->context, names);
	kernel_log_between_tests(&setup->state->log);
	made.evidence = attempt_run(setup->state, &made.attempt, &made.outcome);
	return made;
}

bool rounds_has_started(const struct rounds *rounds, const struct test *test)
{
	return rounds->members.count && rounds->members.items[0].turn.test == test;
}

void rounds_close(struct rounds *rounds)
{
	vec_for(member, &rounds->members)
		member->made.attempt.deadline = deadline_in(0);
	settle(rounds);
	while (rounds->members.count) {
		struct evidence *evidence = take_first(rounds).evidence;

		kernel_log_set_aside(&rounds->setup.state->log, &evidence->kernel_log);
		evidence_free(evidence);
	}
	vec_free(&rounds->members);
	free(rounds);
}
