// SPDX-License-Identifier: GPL-2.0-or-later
/* Tracers send the packet sequences that silicon sends, and a bus of finite speed makes them overflow. */
#include "tests/model/rig.h"

#define SESSIONS 12

/* The kinds of packet in a few sessions, a letter for each. judge.c has the letters. */
static char *kinds_with(unsigned habits, uint32_t config)
{
	GString *kinds = g_string_new(NULL);

	tracer_of_cpu(DENSE)->style.habits = habits;
	rig_program(DENSE, config, 0);
	rig_set(DENSE, TRCSYNCPR, 8);
	for (uint64_t seed = 0; seed < SESSIONS; seed++) {
		const struct outcome *outcome = rig_trace(DENSE, ETF, seed, 1500);

		CHECK(tracer_of_cpu(DENSE)->spares_opencsd ? rig_is_exact(outcome) : outcome->bytes > 0);
		g_string_append_printf(kinds, "%s\n", outcome->kinds);
	}
	return g_string_free(kinds, false);
}

static bool holds(const char *kinds, const char *pattern)
{
	return g_regex_match_simple(pattern, kinds, G_REGEX_MULTILINE, 0);
}

TEST(each_habit_gives_its_sequence_and_decodes_exactly)
{
	static const struct {
		enum habit habit;
		const char *pattern;
	} rows[] = {
		{ HABIT_LATE_INFO, "Sb" },
		{ HABIT_LATE_ADDRESS, "Ib[cC]" },
		{ HABIT_EXCEPTION_AT_TARGET, "bTa" },
		{ HABIT_LATE_RETURN, "CR" },
		{ HABIT_IDLE_ADDRESS, "SIaO" },
		{ HABIT_SECOND_SYNC, "SISIO" },
	};

	rig_build();

	g_autofree char *never = kinds_with(0, 0);

	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		g_autofree char *kinds = kinds_with(rows[i].habit, 0);

		if (!holds(kinds, rows[i].pattern) || holds(never, rows[i].pattern))
			unit_fail(__FILE__, __LINE__, "%s does not go with its habit", rows[i].pattern);
	}
}

TEST(opencsd_is_spared_only_on_request)
{
	rig_build();

	g_autofree char *spared = kinds_with(ALL_HABITS, CONFIG_RETURN_STACK);

	tracer_of_cpu(DENSE)->spares_opencsd = false;

	g_autofree char *usual = kinds_with(HABIT_LATE_ADDRESS, CONFIG_RETURN_STACK);

	CHECK(!holds(spared, "Ib|T") && holds(usual, "Ib"));
}

TEST(an_exception_can_stand_for_the_target_of_a_jump)
{
	struct packets packets = { .options = { .dense = true, .habits = HABIT_EXCEPTION_AT_TARGET },
				   .history = { USER_CODE },
				   .context_known = true };
	const struct run jump = { .start = USER_CODE,
				  .next = USER_CODE + 0x40,
				  .count = 1,
				  .branch = BRANCH_INDIRECT,
				  .taken = true };

	packets_branch(&packets, &jump, false);
	packets_exception(&packets, EXCEPTION_IRQ, jump.next);
	CHECK_EQUAL(packets.count, 5);
	CHECK(memcmp(packets.bytes, "\xf7\x06\x5c\x95\x10", 5) == 0);
}

static bool sends_ignore(struct packet_options options)
{
	struct packets packets = { .options = options, .context_known = true };
	const struct run run = { .start = USER_CODE, .count = 1, .branch = BRANCH_CONDITIONAL };

	for (unsigned i = 0; i < 400; i++)
		packets_branch(&packets, &run, false);
	return memchr(packets.bytes, 0x70, packets.count);
}

TEST(only_an_ete_sends_packets_that_say_nothing)
{
	CHECK(sends_ignore((struct packet_options){ .ete = true, .habits = HABIT_IGNORE }));
	CHECK(!sends_ignore((struct packet_options){ .ete = true }));
	CHECK(!sends_ignore((struct packet_options){ .habits = HABIT_IGNORE }));
}

TEST(a_sink_may_begin_with_bytes_of_its_last_session)
{
	unsigned leftovers = 0;

	rig_build();
	rig_program(PLAIN, 0, 0);
	rig_program(DENSE, 0, 0);
	for (uint64_t seed = 0; seed < 64; seed++) {
		unsigned cpu = seed % 2 ? DENSE : PLAIN;
		const struct outcome *outcome = rig_trace(cpu, ETF, seed, 100);

		CHECK(rig_is_exact(outcome));
		leftovers += outcome->first_id != 0x10 + 2 * cpu;
	}
	CHECK(leftovers > 0 && leftovers < SESSIONS);
}

static const struct outcome *at_bandwidth(unsigned megabytes_a_second)
{
	tracer_of_cpu(DENSE)->fifo.bandwidth = megabytes_a_second;
	tracer_of_cpu(DENSE)->fifo.mips = 1000;
	rig_program(DENSE, 0, 0);
	return rig_trace(DENSE, ETF, 1, 5000);
}

TEST(a_slow_bus_passes_no_more_than_its_bandwidth)
{
	rig_build();
	CHECK(rig_is_exact(at_bandwidth(2000)));

	const struct outcome *outcome = at_bandwidth(100);
	size_t carried = outcome->executed.count / 10;

	CHECK(outcome->overflows > 3 && !outcome->errors);
	/* Frames add a fifteenth, and their IDs. */
	CHECK(outcome->bytes > carried * 3 / 4 && outcome->bytes < carried * 5 / 4);
}

TEST(running_tracers_share_the_bus)
{
	rig_build();
	CHECK_EQUAL(at_bandwidth(900)->overflows, 0);
	for (unsigned cpu = PLAIN; cpu <= SPECULATIVE; cpu += 2) {
		rig_program(cpu, 0, 0);
		rig_open(cpu, ETF);
		rig_start(cpu);
	}
	CHECK(at_bandwidth(900)->overflows > 0);
}
