// SPDX-License-Identifier: GPL-2.0-or-later
/* A device honours what its ID registers announce. The rig's speculative tracer has the most of everything.
 */
#include "tests/model/rig.h"

#define LARGEST SPECULATIVE
#define READ_POINTER 0x014

static struct device *tracer_of(unsigned cpu)
{
	rig_cpu = cpu;
	return &tracer_of_cpu(cpu)->device;
}

TEST(the_id_registers_give_the_counts)
{
	rig_build();
	CHECK_EQUAL(rig_read(tracer_of(DENSE), TRCIDR4), 0x11170004);
	CHECK_EQUAL(rig_read(tracer_of(DENSE), TRCIDR5), 0x28070204);
	CHECK_EQUAL(rig_read(tracer_of(LARGEST), TRCIDR4), 0x888f8008);
	CHECK_EQUAL(rig_read(tracer_of(LARGEST), TRCIDR5), 0x48070204);
	CHECK_EQUAL(rig_read(tracer_of(MINIMAL), TRCIDR4), 0);
}

TEST(a_register_exists_only_if_it_is_announced)
{
	static const unsigned offsets[] = { TRCVIPCSSCTLR,    TRCSSPCICR0 + 28, TRCSSCCR0 + 4,
					    TRCCIDCCTLR1,     TRCVMIDCCTLR1,    TRCCNTVR0 + 12,
					    TRCRSCTLR0 + 124, TRCACVR0 + 120,   TRCCIDCVR0 + 56 };

	rig_build();
	for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++)
		rig_read(tracer_of(LARGEST), offsets[i]);
	CHECK_TEXT(rig_breaches(), "");
	for (size_t i = 0; i < G_N_ELEMENTS(offsets); i++) {
		rig_read(tracer_of(DENSE), offsets[i]);
		CHECK(rig_has_breach(CAUSE_ABSENT_REGISTER, offsets[i]));
	}
}

static size_t decoded_with_last_comparators(uint32_t id, uint32_t ignored_bytes)
{
	rig_program(LARGEST, 0, EXCLUDE_KERNEL);
	rig_set(LARGEST, TRCACVR0 + 15 * 8, UINT64_MAX);
	rig_set(LARGEST, TRCACATR0 + 14 * 8, 0x74);
	rig_set(LARGEST, TRCVIIECTLR, 0x80);
	rig_set(LARGEST, TRCCIDCVR0 + 7 * 8, id);
	rig_set(LARGEST, TRCCIDCCTLR1, ignored_bytes << 24);
	return rig_trace(LARGEST, ETF, 6, 3000)->decoded.count;
}

TEST(the_last_range_can_depend_on_the_last_context_comparator)
{
	rig_build();
	CHECK(decoded_with_last_comparators(1000, 0) > 0);
	CHECK_EQUAL(decoded_with_last_comparators(999, 0), 0);
	CHECK(decoded_with_last_comparators(999, 0x1) > 0);
}

TEST(each_single_shot_control_fires_by_itself_and_says_what_it_can_compare)
{
	rig_build();
	rig_program(LARGEST, 0, 0);
	rig_set(LARGEST, TRCACVR0, USER_CODE);
	rig_set(LARGEST, TRCSSCCR0 + 7 * 4, 0x1);
	rig_trace(LARGEST, ETF, 6, 100);
	CHECK_EQUAL(rig_read(tracer_of(LARGEST), TRCSSCSR0 + 7 * 4), 0x80000009);
	CHECK_EQUAL(rig_read(tracer_of(LARGEST), TRCSSCSR0), 0x9);
}

TEST(a_wide_memory_holds_whole_words_and_wants_aligned_pointers)
{
	rig_build();
	for (uint64_t seed = 0; seed < 8; seed++) {
		rig_program(DENSE, CONFIG_CONTEXT_ID, 0);

		const struct outcome *outcome = rig_trace(DENSE, ETB, seed, 200);

		CHECK(rig_is_exact(outcome));
		CHECK_EQUAL(outcome->bytes % 32, 0);
	}
	rig_unlock(rig_device(ETF, -1));
	rig_write(rig_device(ETF, -1), READ_POINTER, 16);
	CHECK(!rig_has_breach(CAUSE_MISALIGNED_POINTER, READ_POINTER));
	rig_unlock(rig_device(ETB, -1));
	rig_write(rig_device(ETB, -1), READ_POINTER, 16);
	CHECK(rig_has_breach(CAUSE_MISALIGNED_POINTER, READ_POINTER));
}
