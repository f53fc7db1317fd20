// SPDX-License-Identifier: GPL-2.0-or-later
/* Each fault harms what crosses the faulty part, and nothing else. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/model/rig.h"

#define TRACER "/etm@22100000"

static bool delivers(unsigned cpu, const char *sink, unsigned blocks)
{
	static uint64_t seed;

	rig_program(cpu, CONFIG_CONTEXT_ID, EXCLUDE_KERNEL);
	return rig_is_exact(rig_trace(cpu, sink, seed++, blocks));
}

TEST(faults_break_the_routes_through_them)
{
	static const struct {
		const char *fault;
		const char *routes; /* PLAIN to ETF, DENSE to ETF, ETB10 and ETR, ETE to TRBE; x where it
				       breaks */
	} rows[] = {
		{ "flipped-atoms@" TRACER, ".xxx." },
		{ "wrong-id@" TRACER, ".xxx." },
		{ "no-sync@" TRACER, ".xxx." },
		{ "endless-overflow@" TRACER, ".xxx." },
		{ "silent-overflow@" TRACER, ".xxx." },
		{ "exclusion-ignored@" TRACER, ".xxx." },
		{ "wrong-context-id@" TRACER, ".xxx." },
		{ "bad-id-register@" TRACER, ".xxx." },
		{ "debug-forbidden@" TRACER, ".xxx." },
		{ "flipped-atoms@/ete-4", "....x" },
		{ "duplicate-id@" TRACER ":0", "....." },
		{ "contention-loss@" FUNNEL, "....." },
		{ "dead-link@" FUNNEL, "xxxx." },
		{ "dead-link@" FUNNEL ":1", ".xxx." },
		{ "dead-link@" ETF, "..xx." },
		{ "dead-link@" REPLICATOR ":1", "...x." },
		{ "dead-link@/bus/replicator-old:0", "..x.." },
		{ "miswired-port@" FUNNEL, "xxxx." },
		{ "miswired-port@" FUNNEL ":1", ".xxx." },
		{ "miswired-port@" REPLICATOR, "..xx." },
		{ "lost-frames@" FUNNEL, "xxxx." },
		{ "lost-frames@" ETR, "...x." },
		{ "lost-frames@" TRBE, "....x" },
		{ "corrupt-frames@" REPLICATOR, "..xx." },
		{ "stuck-bit@" ETF ":9", "xxxx." },
		{ "stale-buffer@" ETF, "xx..." },
		{ "stale-buffer@" ETR, "...x." },
		{ "stale-buffer@" TRBE "#4", "....x" },
		{ "stale-buffer@" TRBE "#0", "....." },
		{ "lost-tail@" ETB10, "..x.." },
		{ "lost-tail@" TRBE, "....x" },
		{ "misplaced-dma@" ETR, "...x." },
		{ "misplaced-dma@" TRBE, "....x" },
		{ "dead-read-port@" ETF, "xx..." },
		{ "sticks-after@" ETF ":1", ".x..." },
		{ "short-memory@" ETF, "....." },
	};

	rig_build();
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		static const unsigned cpus[] = { PLAIN, DENSE, DENSE, DENSE, ETE };
		static const char *const sinks[] = { ETF, ETF, ETB10, ETR, TRBE };
		char seen[G_N_ELEMENTS(cpus) + 1] = "";

		rig_set_fault(rows[i].fault);
		for (size_t route = 0; route < G_N_ELEMENTS(cpus); route++)
			seen[route] = delivers(cpus[route], sinks[route], 3000) ? '.' : 'x';
		if (!g_str_equal(seen, rows[i].routes))
			unit_fail(__FILE__, __LINE__, "%s gives %s, expected %s", rows[i].fault, seen,
				  rows[i].routes);
	}
}

TEST(some_faults_show_only_in_a_well_filled_buffer)
{
	rig_build();
	CHECK(delivers(PLAIN, ETF, 90000));
	rig_set_fault("short-memory@" ETF);
	CHECK(!delivers(PLAIN, ETF, 90000));

	rig_set_fault("no-full-flag@" ETF);
	rig_program(PLAIN, 0, 0);

	struct outcome *outcome = rig_trace(PLAIN, ETF, 0, 70000);

	CHECK(!outcome->wrapped && outcome->decoded.count < outcome->executed.count / 2);
}

/* Runs two CPUs by turns into one sink, and counts those whose trace is exact. */
static unsigned exact_of_two(const char *fault)
{
	struct outcome outcomes[2] = { 0 };
	unsigned exact = 0;
	bool wrapped;

	rig_set_fault(fault);
	for (unsigned cpu = PLAIN; cpu <= DENSE; cpu++) {
		rig_program(cpu, CONFIG_CONTEXT_ID, 0);
		rig_open(cpu, ETF);
		rig_start(cpu);
	}
	for (unsigned turn = 0; turn < 200; turn++)
		rig_execute(turn % 2, turn, 20, &outcomes[turn % 2].executed);
	rig_stop(PLAIN);
	rig_stop(DENSE);

	g_autoptr(GByteArray) trace = rig_close(PLAIN, ETF, &wrapped);

	for (unsigned cpu = PLAIN; cpu <= DENSE; cpu++) {
		rig_decode(cpu, trace, true, &outcomes[cpu]);
		exact += rig_is_exact(&outcomes[cpu]);
		vec_free(&outcomes[cpu].executed);
		vec_free(&outcomes[cpu].decoded);
	}
	return exact;
}

TEST(some_faults_show_only_when_cpus_share_a_sink)
{
	rig_build();
	CHECK_EQUAL(exact_of_two(NULL), 2);
	CHECK_EQUAL(exact_of_two("duplicate-id@" TRACER ":0"), 0);
	CHECK_EQUAL(exact_of_two("contention-loss@" FUNNEL), 0);
}

static struct outcome *timed(const char *fault)
{
	rig_set_fault(fault);
	rig_program(DENSE, CONFIG_TIMESTAMPS, 0);
	return rig_trace(DENSE, ETF, 7, 3000);
}

TEST(clocks_run_stick_and_step_back)
{
	rig_build();

	struct outcome *outcome = timed(NULL);

	CHECK(outcome->timestamps > 20 && outcome->backward_timestamps == 0);
	CHECK(timed("stuck-clock@" TRACER)->timestamps <= 1);
	CHECK(timed("backward-clock@" TRACER)->backward_timestamps > 0);
}

static bool runs_after_idle_and_hotplug(const char *fault, bool hotplug)
{
	struct cpu *cpu = &board.cpus[DENSE];

	rig_set_fault(fault);
	rig_program(DENSE, 0, 0);
	rig_start(DENSE);
	cpu_idle(cpu);
	if (hotplug) {
		rig_registers[REGISTER_X0] = 0x84000002;
		cpu_call_firmware(cpu);
		CHECK(!tracer_of_cpu(DENSE)->running);
		rig_start(DENSE);
	}
	return tracer_of_cpu(DENSE)->running;
}

TEST(power_faults_wait_for_their_event)
{
	rig_build();
	CHECK(runs_after_idle_and_hotplug(NULL, false));
	CHECK(!runs_after_idle_and_hotplug("lost-in-idle@" TRACER, false));
	CHECK(runs_after_idle_and_hotplug("lost-in-idle@" TRACER, true));
	CHECK(runs_after_idle_and_hotplug("dead-after-hotplug@" TRACER, false));
	CHECK(!runs_after_idle_and_hotplug("dead-after-hotplug@" TRACER, true));
}

static uint32_t after_two_writes(const char *fault, const char *node, unsigned offset, uint32_t first,
				 uint32_t second)
{
	const struct device *device = rig_device(node, -1);

	rig_set_fault(fault);
	rig_unlock(device);
	rig_write(device, offset, first);
	rig_write(device, offset, second);
	return REGISTER(device, offset);
}

TEST(some_faults_show_in_registers)
{
	rig_build();
	CHECK_EQUAL(after_two_writes(NULL, FUNNEL, 0, 0x6, 0), 0);
	CHECK_EQUAL(after_two_writes("stuck-port@" FUNNEL ":2", FUNNEL, 0, 0x6, 0), 0x4);
	CHECK_EQUAL(after_two_writes(NULL, REPLICATOR, 4, 0, 0xff), 0xff);
	CHECK_EQUAL(after_two_writes("stuck-port@" REPLICATOR, REPLICATOR, 4, 0, 0xff), 0);
	CHECK_EQUAL(after_two_writes(NULL, ETF, 0x304, 0x1000, 0x1040), 0x1000);
	CHECK_EQUAL(after_two_writes("flush-timeout@" ETF, ETF, 0x304, 0x1000, 0x1040), 0x1040);
}

TEST(a_fault_that_cannot_act_is_refused)
{
	static const char *const rows[][2] = {
		{ "dead-link", "a fault is KIND@DEVICE" },
		{ "gremlins@" ETF, "no such kind of fault" },
		{ "dead-link@/nowhere", "no such device" },
		{ "lost-tail@" TRBE "#5", "no such device" },
		{ "flipped-atoms@" ETF, "cannot have that fault" },
		{ "dead-link@" FUNNEL ":4", "nothing is connected" },
		{ "dead-link@" FUNNEL ":x", "a number must follow" },
		{ "stuck-port@/funnel-static", "static link" },
		{ "locks-bus@/funnel-static", "no registers" },
		{ "stuck-bit@" ETF, "needs :BIT" },
		{ "stuck-bit@" ETF ":32", "from 0 to 31" },
		{ "no-sync@" TRACER ":1", "takes no argument" },
		{ "duplicate-id@" TRACER ":1", "another CPU" },
	};
	g_autofree char *log = g_build_filename(unit_scratch(), "stderr", NULL);

	rig_build();
	for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
		g_autofree char *message = NULL;
		int status = 0;

		if (fork() == 0) {
			CHECK(freopen(log, "w", stderr) && setvbuf(stderr, NULL, _IONBF, 0) == 0);
			fault_inject(rows[i][0]);
			_exit(0);
		}
		wait(&status);
		CHECK_EQUAL(WEXITSTATUS(status), 2);
		CHECK(g_file_get_contents(log, &message, NULL, NULL));
		CHECK_CONTAINS(message, rows[i][0]);
		CHECK_CONTAINS(message, rows[i][1]);
	}
}

static void touch(const struct device *device)
{
	rig_cpu = MAX(device->cpu, 0);
	if (device->role == ON_TRBE)
		rig_read_system(device->cpu, TRBE_REGISTER(0));
	else if (device->role == ON_SPE)
		rig_read_system(device->cpu, SYSTEM_REGISTER(3, 0, 9, 9, 0));
	else
		rig_read(device, DEVICE_TYPE);
}

static unsigned lockups(void)
{
	unsigned count = 0;

	for (const char *at = rig_breaches(); (at = strstr(at, "bus-lockup: ")); at++)
		count++;
	return count;
}

static void lock_each_device_in_turn(const char *tree, unsigned devices)
{
	rig_build_from(tree);
	for (unsigned i = 0; i < board.devices->len; i++) {
		struct device *device = board.devices->pdata[i];
		g_autofree char *share = device->cpu < 0 ? g_strdup("") : g_strdup_printf("#%d", device->cpu);
		g_autofree char *fault = g_strdup_printf("locks-bus@%s%s", device->path, share);
		unsigned before = lockups();

		if (!device->registers && device->cpu < 0)
			continue;
		board.has_booted = true;
		touch(device);
		board.has_booted = false;
		fault_inject(fault);
		touch(device);
		CHECK_EQUAL(lockups(), before);
		board.has_booted = true;
		touch(device);
		CHECK_EQUAL(lockups(), before + 1);
	}
	CHECK_EQUAL(lockups(), devices);
}

TEST(any_tracer_link_or_sink_can_lock_the_bus_once_the_guest_has_booted)
{
	lock_each_device_in_turn("rig.dtb", 3 * CPUS + 8);
}

TEST(an_stm_or_a_cti_can_lock_the_bus_too)
{
	lock_each_device_in_turn("sources.dtb", 9);
}

TEST(a_second_fault_does_not_hide_a_lockup)
{
	rig_build();
	fault_inject("locks-bus@" ETF);
	fault_inject("lost-tail@" ETF);
	board.has_booted = true;
	touch(rig_device(ETF, -1));
	CHECK_EQUAL(lockups(), 1);
}
