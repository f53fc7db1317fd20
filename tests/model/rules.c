// SPDX-License-Identifier: GPL-2.0-or-later
/* A driver that leaves out one step breaks the rule about that step, and does the damage that it would on
 * silicon. */
#include <sys/wait.h>
#include <unistd.h>

#include "tests/model/rig.h"

#define SPE_CONTROL SYSTEM_REGISTER(3, 0, 9, 9, 0)
#define SPE_BUFFER(index) SYSTEM_REGISTER(3, 0, 9, 10, index)

static struct device *tracer_of(unsigned cpu)
{
	return &tracer_of_cpu(cpu)->device;
}

static void write_unlocked(const struct device *device, unsigned offset, uint32_t value)
{
	rig_unlock(device);
	rig_write(device, offset, value);
	rig_lock(device);
}

static void change_tracer(unsigned cpu)
{
	write_unlocked(tracer_of(cpu), TRCSYNCPR, 12);
}

static void change_etf(unsigned cpu)
{
	write_unlocked(rig_device(ETF, -1), 0x028, 2);
}

static void change_catu(unsigned cpu)
{
	write_unlocked(rig_device(CATU, -1), 0x00c, 1);
}

static void change_trbe(unsigned cpu)
{
	rig_write_system(cpu, SYSTEM_REGISTER(3, 0, 9, 11, 1), KERNEL_BUFFER);
}

static void disclaim_etf(unsigned cpu)
{
	write_unlocked(rig_device(ETF, -1), CLAIM_CLEAR, 0x2);
}

static void take_debuggers_tag(unsigned cpu)
{
	write_unlocked(rig_device(ETF, -1), CLAIM_SET, 0x1);
}

static void read_a_counter(unsigned cpu)
{
	rig_read(tracer_of(cpu), TRCCNTVR0);
}

static void read_from_another_cpu(unsigned cpu)
{
	rig_cpu = cpu + 1;
	rig_read(tracer_of(cpu), TRCCONFIGR);
}

static void go_offline(unsigned cpu)
{
	rig_registers[REGISTER_X0] = 0x84000002;
	cpu_call_firmware(&board.cpus[cpu]);
}

static void lock_the_bus(unsigned cpu)
{
	fault_inject("locks-bus@" FUNNEL);
	board.has_booted = true;
}

static void write_an_absent_comparator(unsigned cpu)
{
	write_unlocked(tracer_of(cpu), 0x2c0, 0);
}

static void restart_with_a_reserved_id(unsigned cpu)
{
	rig_stop(cpu);
	rig_set(cpu, TRCTRACEIDR, 0x70);
	rig_start(cpu);
}

static void profile(unsigned cpu)
{
	rig_write_system(cpu, SPE_BUFFER(1), KERNEL_BUFFER);
	rig_write_system(cpu, SPE_BUFFER(0), KERNEL_BUFFER + PAGE_BYTES + 1);
	rig_write_system(cpu, SPE_CONTROL, 1);
	rig_write_system(cpu, SPE_CONTROL, 0);
	if (rig_does("drain SPE"))
		rig_barrier(BARRIER_PSB);
	rig_barrier(BARRIER_DSB);
	rig_write_system(cpu, SPE_BUFFER(0), 0);
}

static const struct row {
	unsigned cpu;
	const char *sink, *omitted;
	void (*meanwhile)(unsigned cpu); /* runs while the tracer is enabled */
	const char *breach;              /* how the first one starts */
} rows[] = {
	{ DENSE, ETF, "unlock", NULL, "locked-access: CLAIMSET was written" },
	{ DENSE, ETF, "lock", NULL, "left-unlocked: " },
	{ DENSE, ETF, "clear the OS lock", NULL, "os-lock: the tracer was left enabled" },
	{ DENSE, ETF, "claim", NULL, "unclaimed: MODE was written" },
	{ DENSE, ETF, NULL, disclaim_etf, "unclaimed: the claim tag was cleared" },
	{ DENSE, ETF, "look for a debugger", NULL, "claim-protocol: the claim tag was set without" },
	{ DENSE, ETF, "confirm the claim", NULL, "claim-protocol: the claim tags were not read back" },
	{ DENSE, ETF, NULL, take_debuggers_tag, "claim-protocol: claim tags 0x1 were set" },
	{ DENSE, ETF, "disclaim", NULL, "left-claimed: " },
	{ DENSE, ETF, NULL, change_tracer, "not-idle: TRCSYNCPR was written" },
	{ DENSE, ETF, NULL, change_etf, "not-idle: MODE was written" },
	{ DENSE, ETR_WITH_CATU, NULL, change_catu, "not-idle: IRQEN was written" },
	{ ETE, TRBE, NULL, change_trbe, "not-idle: a buffer pointer was written" },
	{ DENSE, ETF, "await an idle tracer", NULL, "not-awaited: the tracer was programmed" },
	{ DENSE, ETF, "await the tracer's start", NULL,
	  "not-awaited: the driver went on without having seen TRCSTATR.IDLE" },
	{ DENSE, ETF, "await the tracer's stop", NULL,
	  "not-awaited: the driver went on without having seen TRCSTATR.PM" },
	{ DENSE, ETF, "await a ready TMC", NULL, "not-awaited: the TMC was programmed" },
	{ DENSE, ETR, "await the flush", NULL,
	  "not-awaited: RWP was read before the driver had seen the end" },
	{ DENSE, ETR, "await the sink's stop", NULL,
	  "not-awaited: RWP was read before the driver had seen STS" },
	{ DENSE, ETB10, "await the sink's stop", NULL, "not-awaited: the ETB was programmed" },
	{ DENSE, ETR_WITH_CATU, "await the CATU", NULL, "not-awaited: the CATU was locked" },
	{ DENSE, ETF, "flush", NULL, "not-flushed: capture was disabled" },
	{ DENSE, ETR, "flush", NULL, "not-flushed: RWP was read" },
	{ DENSE, ETF, "program TRCSTALLCTLR", NULL,
	  "unprogrammed: the device was enabled while TRCSTALLCTLR" },
	{ DENSE, ETF, "program the TMC's mode", NULL, "unprogrammed: the device was enabled while MODE" },
	{ DENSE, ETR_WITH_CATU, "set a SoC-600 ETR's pointers", NULL,
	  "unprogrammed: the device was enabled while RRP" },
	{ DENSE, ETF, "choose a trace ID", NULL, "bad-setting: the tracer was enabled with the reserved" },
	{ DENSE, ETF, "ask only for what the tracer has", NULL,
	  "bad-setting: TRCEVENTCTL1R has a bit set for ATB" },
	{ DENSE, ETR, "make the writes Non-secure", NULL, "bad-setting: the ETR was enabled with AXICTL" },
	{ DENSE, ETR, "end the table", NULL, "bad-setting: the scatter-gather table" },
	{ ETE, TRBE, "clear TRBSR", NULL, "bad-setting: the TRBE was enabled with an old event" },
	{ MINIMAL, ETF, NULL, read_a_counter, "no-such-register: TRCCNTVR0 was read" },
	{ ETE, TRBE, "synchronise the settings", NULL,
	  "no-barrier: no ISB came between programming the tracer" },
	{ ETE, TRBE, "synchronise after TRCPRGCTLR", NULL,
	  "no-barrier: no ISB came between the write to TRCPRGCTLR" },
	{ ETE, TRBE, "synchronise between polls", NULL, "no-barrier: TRCSTATR was polled again" },
	{ ETE, TRBE, "prohibit trace", NULL, "no-barrier: the tracer was disabled before TRFCR" },
	{ DENSE, ETF, "DSB before the stop", NULL, "no-barrier: the tracer was disabled with no DSB" },
	{ DENSE, ETF, "TSB before the stop", NULL, "no-barrier: the tracer was disabled with no TSB" },
	{ ETE, TRBE, "synchronise the TRBE's settings", NULL,
	  "no-barrier: no ISB came between programming the TRBE" },
	{ ETE, TRBE, "drain the TRBE", NULL, "no-barrier: the TRBE was disabled" },
	{ DENSE, ETF, "drain SPE", profile, "no-barrier: the buffer was disabled with no PSB" },
	{ DENSE, ETF, "open the funnel", NULL, "back-pressure: the tracer of CPU 1 is stalled" },
	{ DENSE, ETR, "open the replicator", NULL, "back-pressure: trace from the tracer of CPU 1 arrived" },
	{ DENSE, ETF, "start the bus clock", NULL, "no-clock: LAR was written" },
	{ DENSE, ETF, "start the trace clock", NULL,
	  "no-clock: the device was enabled while its trace clock" },
	{ DENSE, ETF, "keep the clocks running", NULL, "no-clock: the bus clock was stopped" },
	{ DENSE, ETF, NULL, read_from_another_cpu, "wrong-cpu: TRCCONFIGR was accessed from CPU 2" },
	{ DENSE, ETF, "request power", NULL, "power-request: the tracer was left enabled" },
	{ DENSE, ETF, "withdraw the power request", NULL, "power-request: TRCPDCR.PU was still set" },
	{ DENSE, ETF, NULL, go_offline, "context-lost: the CPU went offline" },
	{ ETE, TRBE, "save and restore", rig_sleep, "context-lost: the CPU powered down in idle" },
	{ ETE, TRBE, "save the TRBE", rig_sleep, "context-lost: the CPU powered down in idle with its TRBE" },
	{ DENSE, ETF, "await idle before the power goes", rig_sleep,
	  "not-awaited: the CPU powered down before the driver had seen TRCSTATR.IDLE" },
	{ DENSE, ETF, "restore", rig_sleep, "context-lost: the tracer was not started again" },
	{ DENSE, ETF, "restore TRCSTALLCTLR", rig_sleep, "context-lost: TRCSTALLCTLR was 0 before" },
	{ DENSE, ETR, "clean the table", NULL, "stale-cache: the table at 0x2000000" },
	{ DENSE, ETR_WITH_CATU, "clean the table", NULL, "stale-cache: the table at 0x2000000" },
	{ DENSE, ETR, "invalidate the buffer", NULL, "stale-cache: trace was collected here" },
	{ DENSE, ETF, NULL, lock_the_bus, "bus-lockup: LAR was accessed" },
};

/* The second session shows what the first left behind. */
static void run_sessions(const struct row *row)
{
	path executed = { 0 };
	bool wrapped;

	rig_program(row->cpu, 0, 0);
	for (int session = 0; session < 2; session++) {
		rig_open(row->cpu, row->sink);
		rig_start(row->cpu);
		if (row->meanwhile)
			row->meanwhile(row->cpu);
		rig_execute(row->cpu, 1, 200, &executed);
		rig_stop(row->cpu);
		g_byte_array_unref(rig_close(row->cpu, row->sink, &wrapped));
	}
	vec_free(&executed);
}

static void check_row(const struct row *row)
{
	rig_build();
	rig_omitted = row->omitted;
	run_sessions(row);
	if (!g_str_has_prefix(rig_breaches(), row->breach))
		unit_fail(__FILE__, __LINE__, "expected %s..., and got:\n%s", row->breach, rig_breaches());
}

TEST(each_mistake_breaks_its_rule_first)
{
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		int status = -1;

		if (fork() == 0) {
			check_row(&rows[i]);
			_exit(0);
		}
		wait(&status);
		CHECK_EQUAL(status, 0);
	}
}

/* The launcher tells known bugs of the drivers by these facts. */
static const struct signature {
	struct row mistake;
	enum cause cause;
	int offset;
} signatures[] = {
	{ { DENSE, ETR_WITH_CATU, .omitted = "disable the CATU" }, CAUSE_CATU_NEVER_DISABLED, NO_REGISTER },
	{ { ETE, TRBE, "save the TRBE", .meanwhile = rig_sleep }, CAUSE_TRBE_ENABLED_IN_IDLE, NO_REGISTER },
	{ { ETE, TRBE, "save and restore", .meanwhile = rig_sleep },
	  CAUSE_TRACER_RUNNING_IN_IDLE,
	  NO_REGISTER },
	{ { DENSE, ETF, .omitted = "start the bus clock" }, CAUSE_BUS_CLOCK_OFF, 0xfb0 },
	{ { DENSE, ETF, .omitted = "start the trace clock" }, CAUSE_ATCLK_OFF, NO_REGISTER },
	{ { DENSE, ETF, .meanwhile = write_an_absent_comparator }, CAUSE_ABSENT_REGISTER, 0x2c0 },
	{ { DENSE, ETF, .omitted = "TSB before the stop" }, CAUSE_NO_TSB_BEFORE_STOP, NO_REGISTER },
	{ { DENSE, ETF, .meanwhile = restart_with_a_reserved_id }, CAUSE_TRACE_ID_RESERVED, 0x040 },
	{ { DENSE, ETF, .omitted = "choose a trace ID" }, CAUSE_TRACE_ID_ZERO, 0x040 },
	{ { DENSE, ETF, .meanwhile = read_from_another_cpu }, CAUSE_ACCESS_FROM_OTHER_CPU, 0x010 },
	{ { DENSE, ETR, .omitted = "invalidate the buffer" }, CAUSE_BUFFER_NOT_INVALIDATED, NO_REGISTER },
	{ { DENSE, ETR, .omitted = "await the flush" }, CAUSE_FLUSH_NOT_AWAITED, 0x304 },
};

TEST(a_breach_gives_its_cause_and_its_register)
{
	for (const struct signature *row = signatures; row < signatures + G_N_ELEMENTS(signatures); row++) {
		int status = -1;

		if (fork() == 0) {
			rig_build();
			rig_omitted = row->mistake.omitted;
			/* A CATU shows that it was left enabled only in the fourth session. */
			run_sessions(&row->mistake);
			run_sessions(&row->mistake);
			if (!rig_has_breach(row->cause, row->offset))
				unit_fail(__FILE__, __LINE__, "row %td gave:\n%s", row - signatures,
					  rig_breaches());
			_exit(0);
		}
		wait(&status);
		CHECK_EQUAL(status, 0);
	}
}

static bool has_row(const char *prefix)
{
	/* This rig has no STM, so sources.c breaks that rule. */
	if (g_str_equal(prefix, "outside-window: "))
		return true;
	/* Nor has it a kernel. Two bugs of the driver check's set "stable" break that rule. */
	if (g_str_equal(prefix, "atomic-sleep: "))
		return true;
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
		if (g_str_has_prefix(rows[i].breach, prefix))
			return true;
	return false;
}

TEST(every_rule_has_a_row)
{
#define RULE(symbol, name, requirement) CHECK(has_row(name ": "));
#include "fixtures/vboard/model/interface/rules.def"
#undef RULE
}

TEST(a_sound_driver_breaks_no_rule)
{
	rig_build();
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
		run_sessions(&(struct row){ rows[i].cpu, rows[i].sink,
					    .meanwhile = rows[i].omitted ? rows[i].meanwhile : NULL });
	CHECK_TEXT(rig_breaches(), "");
}

TEST(a_faulty_device_is_not_held_against_its_driver)
{
	rig_build();
	rig_set_fault("flush-timeout@" ETF);
	rig_omitted = "flush";
	run_sessions(&(struct row){ DENSE, .sink = ETF });
	CHECK_TEXT(rig_breaches(), "");
}

static const struct outcome *trace_without(const char *step, const char *sink)
{
	rig_omitted = step;
	rig_program(DENSE, CONFIG_CONTEXT_ID, 0);
	return rig_trace(DENSE, sink, 1, 1000);
}

TEST(a_locked_device_ignores_writes)
{
	rig_build();
	rig_write(rig_device(FUNNEL, -1), 0, 0x301);
	CHECK_EQUAL(rig_read(rig_device(FUNNEL, -1), 0), 0x300);
}

TEST(a_tracer_is_silent_under_its_os_lock)
{
	rig_build();
	CHECK_EQUAL(trace_without("clear the OS lock", ETF)->bytes, 0);
}

TEST(the_tail_of_the_trace_is_lost_without_a_flush)
{
	rig_build();

	size_t whole = trace_without(NULL, ETR)->decoded.count;
	size_t part = trace_without("flush", ETR)->decoded.count;

	CHECK(part > whole / 2 && part < whole);
}

TEST(the_cpu_sees_stale_memory_until_it_invalidates)
{
	rig_build();
	CHECK(rig_is_exact(trace_without(NULL, ETR)));

	const struct outcome *outcome = trace_without("invalidate the buffer", ETR);

	CHECK(outcome->bytes > 0 && outcome->decoded.count == 0);
}

TEST(an_uncached_buffer_needs_no_invalidation)
{
	const uint64_t root = 0x4000000, pages_of_4k_and_39_bits = 2ULL << 30 | 25 << 16;

	rig_build();

	uint64_t *tables = board_memory(root, 2 * PAGE_BYTES);

	/* One 2 MiB block, with the second of the memory attributes. */
	tables[511] = (root + PAGE_BYTES) | 0x3;
	tables[512 + 7] = DMA_BUFFER | 1 << 2 | 0x1;
	rig_registers[REGISTER_TTBR1_EL1] = root;
	rig_registers[REGISTER_TCR_EL1] = pages_of_4k_and_39_bits;
	rig_registers[REGISTER_MAIR_EL1] = 0x44ff;
	CHECK(rig_is_exact(trace_without("invalidate the buffer", ETR)));
	rig_registers[REGISTER_MAIR_EL1] = 0xff44;
	CHECK(!rig_is_exact(trace_without("invalidate the buffer", ETR)));
}

TEST(a_trbe_may_be_restored_to_where_it_stopped)
{
	path executed = { 0 };

	rig_build();
	rig_program(ETE, 0, 0);
	rig_open(ETE, TRBE);
	rig_start(ETE);
	for (uint64_t seed = 0; seed < 3; seed++) {
		rig_execute(ETE, seed, 50, &executed);
		rig_sleep(ETE);
	}
	vec_free(&executed);
	CHECK(rig_read_system(ETE, TRBE_REGISTER(1)) % 64 != 0);
	CHECK_TEXT(rig_breaches(), "");
}

TEST(idle_wipes_a_tracer_unless_its_power_request_holds)
{
	rig_build();
	rig_omitted = "save and restore";
	for (unsigned cpu = PLAIN; cpu <= DENSE; cpu++) {
		rig_program(cpu, 0, 0);
		rig_start(cpu);
		rig_sleep(cpu);
	}
	CHECK(tracer_of_cpu(PLAIN)->running);
	CHECK(!tracer_of_cpu(DENSE)->running);
	CHECK(REGISTER(tracer_of(DENSE), TRCSYNCPR) != REGISTER(tracer_of(PLAIN), TRCSYNCPR));
}
