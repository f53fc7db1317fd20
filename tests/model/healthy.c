// SPDX-License-Identifier: GPL-2.0-or-later
/* Healthy hardware delivers exactly what ran. */
#include "base/random.h"
#include "tests/model/rig.h"

static const char *const shared_sinks[] = { ETF, ETB10, ETB, ETR, ETR_WITH_CATU };

static void check_exact(const struct outcome *outcome, unsigned cpu, uint64_t seed)
{
	if (!rig_is_exact(outcome))
		unit_fail(__FILE__, __LINE__, "CPU %u, seed %lu: %zu executed, %zu decoded, %u errors", cpu,
			  seed, outcome->executed.count, outcome->decoded.count, outcome->errors);
}

TEST(any_style_with_any_options_decodes_exactly_from_any_sink)
{
	static const unsigned cpus[] = { PLAIN, DENSE, SPECULATIVE, ETE };
	static const uint32_t exclusions[] = { 0, EXCLUDE_KERNEL, EXCLUDE_USER };
	const char *wanted = getenv("MODEL_SEEDS");
	uint64_t seeds = wanted ? strtoul(wanted, NULL, 10) : 200;

	rig_build();
	for (uint64_t seed = 0; seed < seeds; seed++) {
		uint64_t random = seed;
		unsigned cpu = cpus[seed % G_N_ELEMENTS(cpus)];
		uint32_t config =
			random_next(&random) & (CONFIG_BROADCAST | CONFIG_CYCLES | CONFIG_CONTEXT_ID |
						CONFIG_VMID | CONFIG_TIMESTAMPS | CONFIG_RETURN_STACK);
		const char *sink = shared_sinks[random_below(&random, G_N_ELEMENTS(shared_sinks))];

		tracer_of_cpu(ETE)->style.speculative = random_below(&random, 2);
		rig_set_fault(NULL);
		rig_program(cpu, config, exclusions[random_below(&random, G_N_ELEMENTS(exclusions))]);
		check_exact(rig_trace(cpu, seed % 8 == 3 ? TRBE : sink, seed, 3000), cpu, seed);
	}
	CHECK_TEXT(rig_breaches(), "");
}

TEST(the_speculative_style_uses_every_format)
{
	static const uint8_t headers[] = { 0x00, 0x01, 0x03, 0x04, 0x06, 0x07, 0x0d, 0x0e, 0x10, 0x2d,
					   0x2e, 0x2f, 0x30, 0x34, 0x38, 0x3e, 0x81, 0x85, 0x90, 0x91,
					   0x92, 0x95, 0x9a, 0x9d, 0xc0, 0xd5, 0xd6, 0xd7, 0xd9, 0xdc,
					   0xdd, 0xde, 0xdf, 0xe1, 0xf5, 0xf6, 0xfa };

	rig_build();
	rig_program(SPECULATIVE, CONFIG_CYCLES | CONFIG_TIMESTAMPS, 0);

	struct outcome *outcome = rig_trace(SPECULATIVE, ETF, 1, 40000);

	check_exact(outcome, SPECULATIVE, 1);
	for (size_t i = 0; i < sizeof(headers); i++)
		if (!outcome->headers[headers[i]])
			unit_fail(__FILE__, __LINE__, "no packet begins with %#x", headers[i]);
}

TEST(a_dense_ete_gives_source_addresses)
{
	struct packets packets = { .options = { .ete = true, .dense = true }, .history = { USER_CODE } };
	struct run run = { .start = USER_CODE, .count = 1, .branch = BRANCH_CONDITIONAL };

	packets.context_known = true;
	for (unsigned i = 0; i < 4; i++, run.start += INSTRUCTION_BYTES) {
		run.taken = i == 3;
		packets_branch(&packets, &run, false);
	}
	packets_flush(&packets);
	CHECK_EQUAL(packets.count, 2);
	CHECK(memcmp(packets.bytes, "\xb4\x03", 2) == 0);
}

static unsigned addresses_with(uint32_t config)
{
	rig_program(PLAIN, config, 0);
	return rig_trace(PLAIN, ETF, 2, 3000)->headers[0x9d];
}

TEST(options_take_effect_unless_ignored)
{
	rig_build();
	tracer_of_cpu(PLAIN)->style.habits = 0;

	unsigned usual = addresses_with(0);

	CHECK(addresses_with(CONFIG_RETURN_STACK) < usual - 50);
	CHECK(addresses_with(CONFIG_BROADCAST) > 2 * usual);
	rig_program(PLAIN, CONFIG_CYCLES, 0);

	struct outcome *outcome = rig_trace(PLAIN, ETF, 2, 3000);

	CHECK(outcome->cycles <= outcome->executed.count && outcome->cycles > outcome->executed.count - 64);

	rig_set_fault("options-ignored@/etm@22000000");
	CHECK_EQUAL(addresses_with(CONFIG_RETURN_STACK | CONFIG_BROADCAST | CONFIG_CYCLES), usual);
}

TEST(a_full_buffer_keeps_the_tail_and_says_so)
{
	rig_build();
	rig_program(PLAIN, 0, 0);
	for (size_t i = 0; i < G_N_ELEMENTS(shared_sinks); i++) {
		struct outcome *outcome = rig_trace(PLAIN, shared_sinks[i], i, 70000);
		size_t kept = outcome->decoded.count;

		CHECK(outcome->wrapped && !outcome->errors && kept < outcome->executed.count);
		CHECK_EQUAL(outcome->bytes, BUFFER_BYTES);
		CHECK(rig_same_steps(outcome->decoded.items,
				     outcome->executed.items + outcome->executed.count - kept, kept));
	}
}

TEST(a_full_trbe_keeps_the_head_and_interrupts_its_cpu)
{
	const uint64_t third_redistributor_of_the_second_region = 0x9000000 + 2 * 0x20000;

	rig_build();
	rig_program(ETE, 0, 0);

	struct outcome *outcome = rig_trace(ETE, TRBE, 3, 120000);

	CHECK(outcome->wrapped && outcome->decoded.count < outcome->executed.count);
	CHECK(rig_same_steps(outcome->decoded.items, outcome->executed.items, outcome->decoded.count));
	CHECK_EQUAL(rig_last_device_write, third_redistributor_of_the_second_region + 0x10200);

	rig_set_fault("lost-interrupt@/trbe#4");
	rig_last_device_write = 0;
	CHECK(rig_trace(ETE, TRBE, 3, 120000)->wrapped);
	CHECK_EQUAL(rig_last_device_write, 0);
}

static size_t bytes_with(uint32_t funnel_ports, uint32_t replicator_filter, const char *stopped)
{
	path executed = { 0 };
	bool wrapped;

	rig_open(DENSE, ETR);
	rig_set_funnel(funnel_ports);
	rig_set_replicator(0xff, replicator_filter);
	if (stopped)
		rig_stop_capture(stopped);
	rig_start(DENSE);
	rig_execute(DENSE, 4, 100, &executed);
	rig_stop(DENSE);
	vec_free(&executed);

	g_autoptr(GByteArray) trace = rig_close(DENSE, ETR, &wrapped);

	return trace->len;
}

TEST(trace_flows_only_where_the_way_is_open)
{
	rig_build();
	rig_program(DENSE, 0, 0);
	CHECK(bytes_with(0x02, 0, NULL) > 0);
	CHECK_EQUAL(bytes_with(0xfd, 0, NULL), 0);
	CHECK(bytes_with(0x02, 0xfd, NULL) > 0);
	CHECK_EQUAL(bytes_with(0x02, 0x02, NULL), 0);
	CHECK_EQUAL(bytes_with(0x02, 0, ETF), 0);
	CHECK_EQUAL(bytes_with(0x02, 0, ETR), 0);
}

TEST(dense_branches_overflow_and_the_decoder_recovers)
{
	rig_build();
	rig_program(MINIMAL, 0, 0);

	struct outcome *outcome = rig_trace(MINIMAL, ETF, 5, 5000);

	CHECK(outcome->overflows > 3 && !outcome->errors);
	CHECK(outcome->decoded.count > outcome->executed.count / 4 &&
	      outcome->decoded.count < outcome->executed.count);
}

/* The protocol shows everything from an instruction in view up to the next branch or exception. */
static void keep_in_view(path *executed, bool (*in_view)(uint64_t address, size_t index))
{
	size_t kept = 0;
	bool midway = false;

	for (size_t i = 0; i < executed->count; i++) {
		struct step step = executed->items[i];

		midway |= in_view(step.address, i);
		if (midway)
			executed->items[kept++] = step;
		if (a64_branch(rig_opcode(step.address)) ||
		    executed->items[MIN(i + 1, executed->count - 1)].address != step.address + 4)
			midway = false;
	}
	executed->count = kept;
}

static void check_view(bool (*in_view)(uint64_t address, size_t index), const char *fault)
{
	struct outcome *outcome = rig_trace(DENSE, ETF, 6, 20000);
	size_t all = outcome->executed.count;

	keep_in_view(&outcome->executed, in_view);
	check_exact(outcome, DENSE, 6);
	CHECK(outcome->decoded.count > 100 && outcome->decoded.count < all - 100);

	rig_set_fault(fault);
	check_exact(rig_trace(DENSE, ETF, 6, 20000), DENSE, 6);
}

#define HANDLER 0xffff800080010c80

static bool is_in_range(uint64_t address, size_t index)
{
	return address >= HANDLER + 4 && address <= HANDLER + 0x200 &&
	       (address < HANDLER + 0x40 || address > HANDLER + 0x80);
}

TEST(address_ranges_include_and_exclude)
{
	static const unsigned offsets[] = { 4, 0x200, 0x40, 0x80 };

	rig_build();
	rig_program(DENSE, CONFIG_RETURN_STACK, 0);
	for (unsigned i = 0; i < G_N_ELEMENTS(offsets); i++)
		rig_set(DENSE, TRCACVR0 + 8 * i, HANDLER + offsets[i]);
	rig_set(DENSE, TRCVIIECTLR, 0x20001);
	check_view(is_in_range, "filter-ignored@/etm@22100000");
}

static bool is_started(uint64_t address, size_t index)
{
	static bool started;
	bool in_view = started || address == HANDLER;

	started = in_view && address != HANDLER - 0x80;
	return in_view;
}

TEST(start_and_stop_points_switch_trace)
{
	rig_build();
	rig_program(DENSE, 0, 0);
	rig_set(DENSE, TRCACVR0, HANDLER);
	rig_set(DENSE, TRCACVR0 + 8, HANDLER - 0x80);
	rig_set(DENSE, TRCVISSCTLR, 0x20001);
	rig_set(DENSE, TRCVICTLR, 0x1);
	check_view(is_started, "filter-ignored@/etm@22100000");
}

static size_t decoded_in_context(uint32_t id, uint32_t ignored_bytes)
{
	rig_program(DENSE, 0, EXCLUDE_KERNEL);
	rig_set(DENSE, TRCACVR0 + 8, UINT64_MAX);
	rig_set(DENSE, TRCACATR0, 0x4);
	rig_set(DENSE, TRCVIIECTLR, 0x1);
	rig_set(DENSE, TRCCIDCVR0, id);
	rig_set(DENSE, TRCCIDCCTLR0, ignored_bytes);
	return rig_trace(DENSE, ETF, 6, 3000)->decoded.count;
}

TEST(a_range_can_depend_on_the_context_id)
{
	rig_build();
	CHECK(decoded_in_context(1000, 0) > 0);
	CHECK_EQUAL(decoded_in_context(999, 0), 0);
	CHECK(decoded_in_context(999, 0x1) > decoded_in_context(1000, 0));
}

static bool single_shot_has_fired(uint64_t address)
{
	rig_program(DENSE, 0, 0);
	rig_set(DENSE, TRCACVR0, address);
	rig_set(DENSE, TRCSSCCR0, 0x1);
	rig_trace(DENSE, ETF, 6, 100);
	return rig_read((struct device *)tracer_of_cpu(DENSE), TRCSSCSR0) & BIT(31);
}

TEST(a_single_shot_comparator_notes_its_match)
{
	rig_build();
	CHECK(single_shot_has_fired(USER_CODE));
	CHECK(!single_shot_has_fired(0x1000));
}

/* A counter that reloads with 99 fires every 100 cycles; the second passes through 3, 2, 1 and 0. */
static bool is_in_window(uint64_t address, size_t index)
{
	return (index + 399) / 100 % 4 == 3;
}

TEST(linuxs_strobing_configuration_opens_windows)
{
	static const uint32_t settings[][2] = { { 0x208, 0x20001 }, { 0x20c, 0x20002 }, { 0x140, 99 },
						{ 0x150, 0x10001 }, { 0x144, 3 },       { 0x154, 0x8102 },
						{ 0x100, 0x81 },    { 0x080, 0x203 } };

	rig_build();
	rig_program(DENSE, 0, 0);
	for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
		rig_set(DENSE, settings[i][0], settings[i][1]);
	check_view(is_in_window, "strobing-ignored@/etm@22100000");
}

static uint32_t config_after_writing_zero(unsigned cpu)
{
	rig_program(cpu, 0, 0);
	rig_start(cpu);
	return rig_read((struct device *)tracer_of_cpu(cpu), TRCCONFIGR);
}

TEST(vmidopt_reads_as_one_on_an_ete_only)
{
	rig_build();
	CHECK(rig_read(&tracer_of_cpu(ETE)->device, TRCCONFIGR) & 0x8000);
	CHECK_EQUAL(config_after_writing_zero(ETE), 0x8000);
	CHECK_EQUAL(config_after_writing_zero(DENSE), 0);
}
