// SPDX-License-Identifier: GPL-2.0-or-later
/* What the drivers of all devices share. They go by their manuals' numbers, not by the model's names. */
#include "tests/model/rig.h"

#define DRIVER_CODE 0xffff800070000000

const char *rig_omitted;
unsigned rig_cpu;

bool rig_does(const char *step)
{
	return !rig_omitted || !g_str_equal(rig_omitted, step);
}

static bool uses_system_registers(const struct device *device)
{
	return device->cpu >= MINIMAL;
}

static unsigned system_name(unsigned offset)
{
	unsigned number = offset / 4;

	return SYSTEM_REGISTER(2, 1, number >> 7, number & 15, number >> 4 & 7);
}

static void enter_kernel(void)
{
	const uint64_t el1_with_interrupts_masked = 0x84;

	rig_registers[REGISTER_PSTATE] = el1_with_interrupts_masked;
}

void rig_write(const struct device *device, unsigned offset, uint64_t value)
{
	if (uses_system_registers(device)) {
		rig_write_system(device->cpu, system_name(offset), value);
		return;
	}
	enter_kernel();
	if (device->cpu >= 0 && offset >= 0x400 && offset < 0x680)
		REGISTER(device, offset + 4) = value >> 32;
	REGISTER(device, offset) = value;
	bus_word_stored(&board.cpus[rig_cpu], DRIVER_CODE, (uint8_t *)&REGISTER(device, offset) - board.ram);
}

uint32_t rig_read(const struct device *device, unsigned offset)
{
	if (uses_system_registers(device))
		return rig_read_system(device->cpu, system_name(offset));

	uint32_t value = REGISTER(device, offset);

	enter_kernel();
	bus_word_loaded(&board.cpus[rig_cpu], DRIVER_CODE, (uint8_t *)&REGISTER(device, offset) - board.ram);
	return value;
}

void rig_barrier(enum barrier kind)
{
	barriers_execute(&board.cpus[rig_cpu].barriers, kind);
}

void rig_await(const struct device *device, unsigned offset, uint32_t bit, bool set)
{
	for (int tries = 0; tries < 10 && !(rig_read(device, offset) & bit) == set; tries++)
		if (rig_does("synchronise between polls"))
			rig_barrier(BARRIER_ISB);
}

void rig_unlock(const struct device *device)
{
	if (!uses_system_registers(device) && rig_does("unlock"))
		rig_write(device, 0xfb0, 0xc5acce55);
}

void rig_lock(const struct device *device)
{
	if (!uses_system_registers(device) && rig_does("lock"))
		rig_write(device, 0xfb0, 0);
}

void rig_claim(const struct device *device)
{
	if (rig_does("look for a debugger"))
		rig_read(device, 0xfa4);
	if (rig_does("claim"))
		rig_write(device, 0xfa0, 0x2);
	rig_barrier(BARRIER_ISB);
	if (rig_does("confirm the claim"))
		rig_read(device, 0xfa4);
}

void rig_disclaim(const struct device *device)
{
	if (rig_does("disclaim"))
		rig_write(device, 0xfa4, 0x2);
	rig_barrier(BARRIER_ISB);
}
