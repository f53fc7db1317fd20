// SPDX-License-Identifier: GPL-2.0-or-later
/* The model with no QEMU and no Linux: the tests play the emulator and the drivers, and OpenCSD judges. */
#pragma once

#include "fixtures/vboard/model/core/bus.h"
#include "fixtures/vboard/model/core/execution.h"
#include "fixtures/vboard/model/core/inject.h"
#include "fixtures/vboard/model/devices/tracer/tracer.h"
#include "tests/unit/unit.h"

enum {
	PLAIN,
	DENSE,
	SPECULATIVE,
	MINIMAL,
	ETE,
	CPUS
};

#define FUNNEL "/funnel@20000000"
#define ETF "/etf@20010000"
#define REPLICATOR "/replicator@20020000"
#define ETB10 "/bus/etb10@0"
#define ETB "/bus/etb@10000"
#define ETR "/tmc@20050000"
#define ETR_WITH_CATU "/tmc@20060000"
#define CATU "/catu@20070000"
#define TRBE "/trbe"

#define USER_CODE 0x5a5a00000
#define KERNEL_BUFFER 0xffff800000100000
#define DMA_BUFFER 0x1000000
#define TRBE_REGISTER(index) SYSTEM_REGISTER(3, 0, 9, 11, index)
#define BUFFER_BYTES (128 << 10)
#define EXCLUDE_USER BIT(20)
#define EXCLUDE_KERNEL BIT(21)

/* emulator.c */

extern uint64_t rig_registers[REGISTER_COUNT];
extern uint8_t rig_kernel_buffer[BUFFER_BYTES];
extern uint64_t rig_last_device_write; /* its address */

struct step {
	uint64_t address;
	uint32_t level, context_id;
};

typedef VEC(struct step) path;

void rig_build(void);
void rig_build_from(const char *tree);
/* A line for each breach so far, as "RULE: MESSAGE". */
const char *rig_breaches(void);
/* Whether one of them had this cause and register. */
bool rig_has_breach(enum cause cause, int offset);
struct device *rig_device(const char *node, int cpu);
/* Replaces the board's faults with this one, or with none. */
void rig_set_fault(const char *fault);
uint32_t rig_opcode(uint64_t address);
void rig_block(unsigned cpu, uint64_t pc, unsigned count, enum branch branch);
/* Runs a random program with exceptions and context switches, and adds what it executed to `executed`. */
void rig_execute(unsigned cpu, uint64_t seed, unsigned blocks, path *executed);
uint64_t rig_read_system(unsigned cpu, unsigned name);
void rig_write_system(unsigned cpu, unsigned name, uint64_t value);

/* driver.c */

/* The step that the drivers below leave out, as a buggy driver would; NULL for none. */
extern const char *rig_omitted;
/* The CPU that they run on. */
extern unsigned rig_cpu;

bool rig_does(const char *step);
void rig_write(const struct device *device, unsigned offset, uint64_t value);
uint32_t rig_read(const struct device *device, unsigned offset);
void rig_barrier(enum barrier kind);
/* Polls for a while, and then gives up. */
void rig_await(const struct device *device, unsigned offset, uint32_t bit, bool set);
void rig_unlock(const struct device *device);
void rig_lock(const struct device *device);
void rig_claim(const struct device *device);
void rig_disclaim(const struct device *device);

/* tracer_driver.c */

/* Has a tracer trace all but `excluded` from its next start, under the ID 0x10 + 2 * cpu. */
void rig_program(unsigned cpu, uint32_t config, uint32_t excluded);
/* Adds a setting to those of rig_program(). */
void rig_set(unsigned cpu, unsigned offset, uint64_t value);
void rig_start(unsigned cpu);
void rig_stop(unsigned cpu);
/* Takes the CPU through an idle state that powers it down. */
void rig_sleep(unsigned cpu);

/* path_driver.c */

void rig_set_funnel(uint32_t ports);
void rig_set_replicator(uint32_t first_filter, uint32_t second_filter);
void rig_stop_capture(const char *node);
void rig_open(unsigned cpu, const char *sink);
/* Closes the way, and gives what the sink holds. */
GByteArray *rig_close(unsigned cpu, const char *sink, bool *wrapped);

/* judge.c */

struct outcome {
	path executed, decoded;
	unsigned errors, overflows, cycle_counts, timestamps, backward_timestamps;
	uint64_t cycles;
	size_t bytes;
	bool wrapped;
	unsigned headers[256]; /* how many packets began with each */
	char kinds[4096];      /* a letter for each of the first packets */
	unsigned packets, first_id;
};

void rig_decode(unsigned cpu, const GByteArray *trace, bool formatted, struct outcome *outcome);
/* Records and decodes a program with a tracer that has been set up. The result lasts until the next call. */
struct outcome *rig_trace(unsigned cpu, const char *sink, uint64_t seed, unsigned blocks);
bool rig_same_steps(const struct step *first, const struct step *second, size_t count);
bool rig_is_exact(const struct outcome *outcome);
