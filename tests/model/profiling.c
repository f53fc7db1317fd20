// SPDX-License-Identifier: GPL-2.0-or-later
/* SPE and its cache. Stock perf checks the packets themselves, in tests/board/model.bats. */
#include "fixtures/vboard/model/devices/spe/cache.h"
#include "tests/model/rig.h"

#define SAMPLING(index) SYSTEM_REGISTER(3, 0, 9, 9, index)
#define BUFFER(index) SYSTEM_REGISTER(3, 0, 9, 10, index)
#define DATA 0x7000000
#define RECORD 64
#define LOOP 5 /* a load, a store, two others and a branch; it has no factor in common with the period */

enum {
	BY_EVENT = 1,
	BY_OPERATION = 2,
	BY_LATENCY = 4,
	BRANCHES = 1 << 16,
	LOADS = 1 << 17,
	STORES = 1 << 18
};

/* Profiles the loop, one instruction in 256, and returns the number of records. */
static unsigned profile(unsigned filters, uint64_t stride, unsigned samples)
{
	const struct cpu_device *spe = &board.cpus[0].memory_watcher;

	rig_write_system(0, BUFFER(3), 0);
	rig_write_system(0, BUFFER(1), KERNEL_BUFFER);
	rig_write_system(0, BUFFER(0), KERNEL_BUFFER + PAGE_BYTES + 1);
	rig_write_system(0, SAMPLING(2), 0);
	rig_write_system(0, SAMPLING(3), 256);
	rig_write_system(0, SAMPLING(4), filters);
	rig_write_system(0, SAMPLING(5), BIT(3));
	rig_write_system(0, SAMPLING(6), 100);
	rig_write_system(0, SAMPLING(0), 1);
	rig_registers[REGISTER_PSTATE] = 0;
	for (unsigned turn = 0; turn <= samples * 256 / LOOP; turn++) {
		rig_block(0, USER_CODE, LOOP, BRANCH_CONDITIONAL);
		spe->hooks->access(spe->device, 0, DATA + turn * stride, DATA + turn * stride, false);
		spe->hooks->access(spe->device, 4, DATA - 64, DATA - 64, true);
		host_flags(0)->finished = true;
	}
	rig_write_system(0, SAMPLING(0), 0);
	return (rig_read_system(0, BUFFER(1)) - KERNEL_BUFFER) / RECORD;
}

static uint64_t field_of_first_record(unsigned offset, uint8_t header, unsigned bytes)
{
	uint64_t value = 0;

	CHECK_EQUAL(rig_kernel_buffer[offset], header);
	memcpy(&value, rig_kernel_buffer + offset + 1, bytes);
	return value;
}

TEST(samples_follow_the_period_and_the_filters)
{
	rig_build();
	CHECK_EQUAL(profile(0, 0, 50), 50);
	CHECK_EQUAL(profile(BY_OPERATION | LOADS, 0, 50), 10);
	CHECK_EQUAL(field_of_first_record(0, 0xb0, 7), USER_CODE);
	CHECK_EQUAL(profile(BY_OPERATION | STORES | BRANCHES, 0, 50), 20);
	CHECK_EQUAL(field_of_first_record(0, 0xb0, 7), USER_CODE + 4);
	CHECK_EQUAL(profile(BY_LATENCY, 0, 50), 0);
	CHECK_EQUAL(profile(BY_EVENT, 0, 50), 0);
	CHECK_EQUAL(profile(BY_LATENCY, 64, 50), 10);
	CHECK_EQUAL(profile(BY_EVENT, 4096, 50), 10);
}

TEST(a_full_buffer_stops_sampling_and_interrupts)
{
	rig_build();
	CHECK_EQUAL(profile(0, 0, 100), PAGE_BYTES / RECORD);
	CHECK_EQUAL(rig_read_system(0, BUFFER(3)), BIT(17) | 1);
	CHECK_EQUAL(rig_last_device_write, 0x80a0000 + 0x10200);

	rig_set_fault("spe-no-interrupt@/spe#0");
	rig_last_device_write = 0;
	CHECK_EQUAL(profile(0, 0, 100), PAGE_BYTES / RECORD);
	CHECK_EQUAL(rig_last_device_write, 0);
}

TEST(faults_change_addresses_and_sources)
{
	rig_build();
	profile(BY_OPERATION | LOADS, 64, 5);
	CHECK_EQUAL(field_of_first_record(20, 0xb2, 8), DATA + 255 / LOOP * 64);
	CHECK_EQUAL(field_of_first_record(32, 0x53, 2), SOURCE_DRAM);

	rig_set_fault("spe-wrong-address@/spe");
	profile(BY_OPERATION | LOADS, 0, 5);
	CHECK(field_of_first_record(20, 0xb2, 8) != DATA);
	rig_set_fault("spe-stuck-l1@/spe");
	profile(BY_OPERATION | LOADS, 4096, 5);
	CHECK_EQUAL(field_of_first_record(32, 0x53, 2), SOURCE_L1);
}

TEST(a_line_is_contended_only_while_another_cpu_writes_it)
{
	rig_build();
	CHECK_EQUAL(cache_access(0, DATA, false), SOURCE_DRAM);
	CHECK_EQUAL(cache_access(0, DATA + 8, false), SOURCE_L1);
	CHECK_EQUAL(cache_access(1, DATA, false), SOURCE_SYSTEM_CACHE);
	cache_access(1, DATA + 64, true);
	CHECK_EQUAL(cache_access(0, DATA, false), SOURCE_L1);

	cache_access(1, DATA + 56, true);
	for (unsigned turn = 0; turn < 1000; turn++) {
		CHECK_EQUAL(cache_access(0, DATA, false), SOURCE_PEER_CORE);
		cache_access(0, DATA, true);
	}
	cache_interrupt(1);
	CHECK_EQUAL(cache_access(0, DATA, false), SOURCE_L1);
	cache_access(0, DATA + 65536, false);
	CHECK_EQUAL(cache_access(0, DATA, false), SOURCE_L2);
}
