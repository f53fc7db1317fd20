// SPDX-License-Identifier: GPL-2.0-or-later
/* Holding the first of two racing threads, with one host thread playing both CPUs. */
#include "fixtures/vboard/model/core/hold.h"
#include "tests/model/rig.h"

#define FIRST 0
#define SECOND 1
#define CODE 0xffff800000001000

static void begin(enum place_kind kind, unsigned place)
{
	rig_registers[REGISTER_X0] = place;
	rig_registers[REGISTER_X0 + 1] = kind;
	CHECK(!hold_at_mark(FIRST, MARK_OPCODE(MARK_FIRST_BEGINS)));
}

static bool second_waits(void)
{
	return hold_at_mark(SECOND, MARK_OPCODE(MARK_SECOND_BEGINS));
}

static bool is_held_after_unlock(uint64_t address)
{
	host_flags(FIRST)->has_released = true;
	return hold_at_driver_block(FIRST, address);
}

static bool ends_held(void)
{
	hold_at_mark(FIRST, MARK_OPCODE(MARK_FIRST_ENDS));
	CHECK(!host_flags(FIRST)->racing);
	return rig_registers[REGISTER_X0];
}

TEST(the_second_step_runs_exactly_while_the_first_is_held)
{
	begin(PLACE_UNLOCK, 2);
	CHECK(!is_held_after_unlock(CODE) && !hold_at_driver_block(FIRST, CODE + 4));
	CHECK(second_waits());
	CHECK(is_held_after_unlock(CODE + 8));
	CHECK(!second_waits());
	/* An interrupt's code, and the other CPU. */
	CHECK(!hold_at_driver_block(FIRST, CODE) && !hold_at_driver_block(SECOND, CODE + 8));
	CHECK(hold_at_driver_block(FIRST, CODE + 8));
	hold_at_mark(SECOND, MARK_OPCODE(MARK_SECOND_ENDS));
	CHECK(!hold_at_driver_block(FIRST, CODE + 8));
	CHECK(ends_held());
}

TEST(a_loop_and_another_thread_give_no_places)
{
	begin(PLACE_BRANCH, 3);
	for (int turn = 0; turn < 10; turn++)
		CHECK(!hold_at_driver_block(FIRST, CODE));
	rig_registers[REGISTER_CONTEXTIDR_EL1] += 1;
	CHECK(!hold_at_driver_block(FIRST, CODE + 4));
	CHECK(!ends_held());
	CHECK(!second_waits());
}

TEST(a_hold_ends_if_the_second_step_waits_for_the_first)
{
	for (int spins = 0; spins < 2; spins++) {
		int naps = 0;

		begin(PLACE_BRANCH, 1);
		CHECK(hold_at_driver_block(FIRST, CODE) && !second_waits());
		hold_note_idle(SECOND, !spins);
		for (; hold_at_driver_block(FIRST, CODE); naps++)
			if (spins)
				hold_note_spin(SECOND);
		CHECK(naps > 10 && naps < 100);
		CHECK(ends_held());
	}
}
