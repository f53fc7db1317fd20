// SPDX-License-Identifier: GPL-2.0-or-later
/* Drives an ETMv4 or an ETE. Like Linux, it keeps the settings in memory and writes them all at each start.
 */
#include "tests/model/rig.h"

#define TRFCR SYSTEM_REGISTER(3, 0, 1, 2, 1)
#define PSCI_CPU_SUSPEND 0xc4000001
#define POWER_DOWN 0x10000
#define TRBE_STATE 4 /* registers */

static uint64_t settings[CPUS][TRACE_REGISTERS_END / 4];

static struct device *tracer_of(unsigned cpu)
{
	rig_cpu = cpu;
	return &tracer_of_cpu(cpu)->device;
}

void rig_set(unsigned cpu, unsigned offset, uint64_t value)
{
	settings[cpu][offset / 4] = value;
}

void rig_program(unsigned cpu, uint32_t config, uint32_t excluded)
{
	memset(settings[cpu], 0, sizeof(settings[cpu]));
	rig_set(cpu, TRCCONFIGR, config);
	rig_set(cpu, TRCTRACEIDR, rig_does("choose a trace ID") ? 0x10 + 2 * cpu : 0);
	rig_set(cpu, TRCEVENTCTL1R, rig_does("ask only for what the tracer has") ? 0 : 0x800);
	rig_set(cpu, TRCSYNCPR, 10);
	rig_set(cpu, TRCCCCTLR, 16);
	rig_set(cpu, TRCVICTLR, 0x201 | excluded);
}

static void write_settings(const struct device *tracer, bool with_stall_control)
{
	for (unsigned offset = 0; offset < TRACE_REGISTERS_END;
	     offset += offset >= 0x400 && offset < 0x680 ? 8 : 4)
		if (tracer_is_setting(offset) && tracer_implements((const struct tracer *)tracer, offset) &&
		    (offset != TRCSTALLCTLR || with_stall_control))
			rig_write(tracer, offset, settings[tracer->cpu][offset / 4]);
}

static void set_os_lock(const struct device *tracer, bool locked)
{
	if (tracer->cpu == ETE)
		cpu_write_os_lock(&board.cpus[ETE], 0, locked);
	else
		rig_write(tracer, TRCOSLAR, locked);
	rig_barrier(BARRIER_ISB);
}

static void request_power(const struct device *tracer, bool on)
{
	if (tracer->mapped && rig_does(on ? "request power" : "withdraw the power request"))
		rig_write(tracer, TRCPDCR, on ? 0x8 : 0);
}

static void set_filter(unsigned cpu, uint64_t value)
{
	rig_write_system(cpu, TRFCR, value);
	rig_barrier(BARRIER_ISB);
}

static void set_enable(const struct device *tracer, bool enabled)
{
	rig_write(tracer, TRCPRGCTLR, enabled);
	if (rig_does("synchronise after TRCPRGCTLR"))
		rig_barrier(BARRIER_ISB);
	if (rig_does(enabled ? "await the tracer's start" : "await the tracer's stop"))
		rig_await(tracer, TRCSTATR, 0x1, !enabled);
}

void rig_start(unsigned cpu)
{
	const struct device *tracer = tracer_of(cpu);

	set_filter(cpu, 0x3);
	rig_unlock(tracer);
	if (rig_does("clear the OS lock"))
		set_os_lock(tracer, false);
	rig_claim(tracer);
	if (rig_does("await an idle tracer"))
		rig_await(tracer, TRCSTATR, 0x1, true);
	write_settings(tracer, rig_does("program TRCSTALLCTLR"));
	request_power(tracer, true);
	if (rig_does("synchronise the settings"))
		rig_barrier(BARRIER_ISB);
	set_enable(tracer, true);
	rig_lock(tracer);
	cpu_return_from_exception(&board.cpus[cpu]);
}

void rig_stop(unsigned cpu)
{
	const struct device *tracer = tracer_of(cpu);

	rig_unlock(tracer);
	request_power(tracer, false);
	rig_read(tracer, TRCPRGCTLR);
	if (rig_does("prohibit trace"))
		set_filter(cpu, 0);
	if (rig_does("DSB before the stop"))
		rig_barrier(BARRIER_DSB);
	rig_barrier(BARRIER_ISB);
	if (rig_does("TSB before the stop"))
		rig_barrier(BARRIER_TSB);
	set_enable(tracer, false);
	rig_disclaim(tracer);
	rig_lock(tracer);
	cpu_return_from_exception(&board.cpus[cpu]);
}

static void save(const struct device *tracer)
{
	rig_unlock(tracer);
	set_os_lock(tracer, true);
	rig_await(tracer, TRCSTATR, 0x2, true);
	rig_await(tracer, TRCSTATR, rig_does("await idle before the power goes") ? 0x1 : 0x2, true);
	request_power(tracer, false);
	rig_lock(tracer);
}

static void restore(const struct device *tracer)
{
	set_filter(tracer->cpu, 0x3);
	rig_unlock(tracer);
	rig_write(tracer, CLAIM_SET, 0x2);
	rig_write(tracer, TRCPRGCTLR, 1);
	write_settings(tracer, rig_does("restore TRCSTALLCTLR"));
	request_power(tracer, true);
	rig_barrier(BARRIER_DSB);
	rig_barrier(BARRIER_ISB);
	set_os_lock(tracer, false);
	rig_lock(tracer);
}

static void save_trbe(unsigned cpu, uint64_t registers[TRBE_STATE])
{
	registers[0] = rig_read_system(cpu, TRBE_REGISTER(0));
	rig_barrier(BARRIER_TSB);
	rig_barrier(BARRIER_DSB);
	rig_write_system(cpu, TRBE_REGISTER(0), 0);
	rig_barrier(BARRIER_ISB);
	for (unsigned i = 1; i < TRBE_STATE; i++)
		registers[i] = rig_read_system(cpu, TRBE_REGISTER(i));
}

static void restore_trbe(unsigned cpu, const uint64_t registers[TRBE_STATE])
{
	for (unsigned i = TRBE_STATE; i-- > 0;) {
		rig_write_system(cpu, TRBE_REGISTER(i), registers[i]);
		rig_barrier(BARRIER_ISB);
	}
}

void rig_sleep(unsigned cpu)
{
	const struct device *tracer = tracer_of(cpu);
	bool saves_trbe = cpu == ETE && rig_does("save the TRBE");
	uint64_t trbe[TRBE_STATE];

	if (rig_does("save and restore"))
		save(tracer);
	if (saves_trbe)
		save_trbe(cpu, trbe);
	rig_registers[REGISTER_X0] = PSCI_CPU_SUSPEND;
	rig_registers[REGISTER_X0 + 1] = POWER_DOWN;
	cpu_call_firmware(&board.cpus[cpu]);
	if (saves_trbe)
		restore_trbe(cpu, trbe);
	if (rig_does("save and restore") && rig_does("restore"))
		restore(tracer);
	cpu_return_from_exception(&board.cpus[cpu]);
}
