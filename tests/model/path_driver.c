// SPDX-License-Identifier: GPL-2.0-or-later
/* Drives the links and the sinks. */
#include "tests/model/rig.h"

#define DMA_TABLE 0x2000000
#define CLOCK_GATES 0x3000000
#define CATU_INPUT 0x100000
#define PAGES (BUFFER_BYTES / PAGE_BYTES)

/* Only the funnel has gates: bit 0 for its bus clock, and bit 1 for its trace clock. */
static void set_clocks(uint32_t gates)
{
	*(uint32_t *)board_memory(CLOCK_GATES, sizeof(gates)) = gates;
	bus_word_stored(&board.cpus[rig_cpu], 0, CLOCK_GATES);
}

/* A link is claimed for as long as one of its ports is open. */
void rig_set_funnel(uint32_t ports)
{
	const struct device *funnel = rig_device(FUNNEL, -1);

	set_clocks(rig_does("start the bus clock") | rig_does("start the trace clock") << 1);
	rig_unlock(funnel);
	if (!rig_read(funnel, 0xfa4))
		rig_claim(funnel);
	rig_write(funnel, 0x0, ports);
	rig_write(funnel, 0x4, 0);
	if (!ports)
		rig_disclaim(funnel);
	rig_lock(funnel);
	if (!ports || !rig_does("keep the clocks running"))
		set_clocks(0);
}

void rig_set_replicator(uint32_t first_filter, uint32_t second_filter)
{
	const struct device *replicator = rig_device(REPLICATOR, -1);

	rig_unlock(replicator);
	if (!rig_read(replicator, 0xfa4))
		rig_claim(replicator);
	rig_write(replicator, 0x0, first_filter);
	rig_write(replicator, 0x4, second_filter);
	if ((first_filter & second_filter) == 0xff)
		rig_disclaim(replicator);
	rig_lock(replicator);
}

/* Both kinds of table list the buffer's pages backwards. */
static uint64_t page_address(unsigned page)
{
	return DMA_BUFFER + (PAGES - 1 - page) * PAGE_BYTES;
}

static void write_table(bool gathers)
{
	uint32_t *entry = memset(board_memory(DMA_TABLE, PAGE_BYTES), 0, PAGE_BYTES);

	for (unsigned page = 0; page < PAGES; page++) {
		if (!gathers) {
			*entry++ = page_address(page) | 1;
			*entry++ = 0;
			continue;
		}
		if (page == 1) {
			*entry = (DMA_TABLE + PAGE_BYTES) >> 8 | 3;
			entry = board_memory(DMA_TABLE + PAGE_BYTES, PAGE_BYTES);
		}
		*entry++ = page_address(page) >> 8 | (page == PAGES - 1 && rig_does("end the table") ? 1 : 2);
	}
	for (unsigned page = 0; page < 2 && rig_does("clean the table"); page++)
		bus_cache_maintained(CACHE_CLEAN, DMA_TABLE + page * PAGE_BYTES);
}

static void set_catu(bool enabled)
{
	static const uint32_t settings[][2] = { { 0x04, 1 },         { 0x08, 0 }, { 0x0c, 0 },
						{ 0x20, DMA_TABLE }, { 0x24, 0 }, { 0x28, CATU_INPUT },
						{ 0x2c, 0 } };
	const struct device *catu = rig_device(CATU, -1);

	rig_unlock(catu);
	if (enabled) {
		rig_await(catu, 0x100, 0x100, true);
		rig_claim(catu);
		for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
			rig_write(catu, settings[i][0], settings[i][1]);
	}
	rig_write(catu, 0x00, enabled);
	if (!enabled && rig_does("await the CATU"))
		rig_await(catu, 0x100, 0x100, true);
	if (!enabled)
		rig_disclaim(catu);
	rig_lock(catu);
}

static void give_buffer(const struct device *etr)
{
	bool gathers = g_str_equal(etr->path, ETR);

	memset(board_memory(DMA_BUFFER, BUFFER_BYTES), 0, BUFFER_BYTES);
	write_table(gathers);
	rig_write(etr, 0x004, BUFFER_BYTES / 4);
	rig_write(etr, 0x110, (gathers ? 0x80 : 0) | (rig_does("make the writes Non-secure") ? 0x2 : 0));
	rig_write(etr, 0x118, gathers ? DMA_TABLE : CATU_INPUT);
	rig_write(etr, 0x11c, 0);
	if (gathers)
		return;
	set_catu(true);
	if (!rig_does("set a SoC-600 ETR's pointers"))
		return;
	rig_write(etr, 0x00c, 0);
	rig_write(etr, 0x014, CATU_INPUT);
	rig_write(etr, 0x018, CATU_INPUT);
	rig_write(etr, 0x038, 0);
	rig_write(etr, 0x03c, 0);
}

static void start_capture(const struct device *device, unsigned mode)
{
	if (rig_read(device, 0x020))
		return;
	rig_unlock(device);
	rig_claim(device);
	if (g_str_equal(device->path, ETB10)) {
		rig_write(device, 0x014, 0);
		rig_write(device, 0x018, 0);
	} else {
		if (rig_does("await a ready TMC"))
			rig_await(device, 0x00c, 0x4, true);
		if (rig_does("program the TMC's mode"))
			rig_write(device, 0x028, mode);
		rig_write(device, 0x034, 0);
	}
	if (device->role == ON_ETR)
		give_buffer(device);
	rig_write(device, 0x01c, 0);
	rig_write(device, 0x304, 0x3);
	rig_write(device, 0x020, 1);
	rig_lock(device);
}

static void start_trbe(unsigned cpu)
{
	memset(rig_kernel_buffer, 0, BUFFER_BYTES);
	if (rig_does("clear TRBSR"))
		rig_write_system(cpu, TRBE_REGISTER(3), 0);
	rig_write_system(cpu, TRBE_REGISTER(2), KERNEL_BUFFER);
	rig_write_system(cpu, TRBE_REGISTER(1), KERNEL_BUFFER);
	if (rig_does("synchronise the TRBE's settings"))
		rig_barrier(BARRIER_ISB);
	rig_write_system(cpu, TRBE_REGISTER(0), KERNEL_BUFFER + BUFFER_BYTES + 0x19);
	rig_barrier(BARRIER_ISB);
}

void rig_open(unsigned cpu, const char *sink)
{
	const struct device *device = rig_device(sink, cpu);

	rig_cpu = cpu;
	if (device->role == ON_TRBE) {
		start_trbe(cpu);
		return;
	}
	start_capture(device, 0);
	if (device->role != ON_ETF)
		start_capture(rig_device(ETF, -1), 2);
	if (rig_does("open the replicator"))
		rig_set_replicator(device->role == ON_ETB ? 0 : 0xff, device->role == ON_ETR ? 0 : 0xff);
	else
		rig_set_replicator(0xff, 0xff);
	if (rig_does("open the funnel"))
		rig_set_funnel((uint8_t)REGISTER(rig_device(FUNNEL, -1), 0) | BIT(MIN(cpu, MINIMAL)));
}

static void flush_and_stop(const struct device *device)
{
	bool is_tmc = !g_str_equal(device->path, ETB10);

	if (!rig_does("flush"))
		return;
	rig_write(device, 0x304, 0x1043);
	if (!rig_does("await the flush"))
		return;
	rig_await(device, 0x304, 0x40, false);
	if (!is_tmc)
		rig_write(device, 0x020, 0);
	if (rig_does("await the sink's stop"))
		rig_await(device, is_tmc ? 0x00c : 0x300, is_tmc ? 0x4 : 0x2, true);
}

static void disable_capture(const struct device *device)
{
	rig_write(device, 0x020, 0);
	rig_disclaim(device);
	rig_lock(device);
}

void rig_stop_capture(const char *node)
{
	const struct device *device = rig_device(node, -1);

	if (!rig_read(device, 0x020))
		return;
	rig_unlock(device);
	flush_and_stop(device);
	disable_capture(device);
}

static void read_etr(const struct device *etr, bool wrapped, GByteArray *trace)
{
	uint64_t pointer = rig_read(etr, 0x018), end = pointer - CATU_INPUT;
	/* A CATU that was left enabled writes to other pages than those which the driver invalidates. */
	bool invalidates = rig_does("invalidate the buffer") && rig_does("disable the CATU");

	if (g_str_equal(etr->path, ETR))
		end = (PAGES - 1 - (pointer - DMA_BUFFER) / PAGE_BYTES) * PAGE_BYTES + pointer % PAGE_BYTES;
	for (unsigned offset = 0; offset < BUFFER_BYTES && invalidates; offset += 64)
		bus_cache_maintained(CACHE_INVALIDATE, DMA_BUFFER + offset);
	for (uint64_t offset = wrapped ? end : 0; offset < end + wrapped * BUFFER_BYTES; offset += 16)
		g_byte_array_append(
			trace,
			board_memory(page_address(offset / PAGE_BYTES % PAGES) + offset % PAGE_BYTES, 16),
			16);
}

static void read_on_chip(const struct device *device, bool wrapped, GByteArray *trace)
{
	bool counted = g_str_equal(device->path, ETB10);
	uint32_t words = wrapped ? REGISTER(device, 0x004) : REGISTER(device, 0x018);

	if (counted)
		rig_write(device, 0x014, wrapped ? REGISTER(device, 0x018) : 0);
	while (counted ? words-- > 0 : REGISTER(device, 0x010) != UINT32_MAX)
		g_byte_array_append(trace, (uint8_t *)&(uint32_t){ rig_read(device, 0x010) }, 4);
}

static GByteArray *stop_trbe(unsigned cpu, bool *wrapped)
{
	if (rig_does("drain the TRBE")) {
		rig_barrier(BARRIER_TSB);
		rig_barrier(BARRIER_DSB);
	}
	rig_write_system(cpu, TRBE_REGISTER(0), 0);
	rig_barrier(BARRIER_ISB);
	*wrapped = rig_read_system(cpu, TRBE_REGISTER(3)) & BIT(20);
	return g_byte_array_append(g_byte_array_new(), rig_kernel_buffer,
				   *wrapped ? BUFFER_BYTES
					    : rig_read_system(cpu, TRBE_REGISTER(1)) - KERNEL_BUFFER);
}

GByteArray *rig_close(unsigned cpu, const char *sink, bool *wrapped)
{
	const struct device *device = rig_device(sink, cpu);

	rig_cpu = cpu;
	if (device->role == ON_TRBE)
		return stop_trbe(cpu, wrapped);

	GByteArray *trace = g_byte_array_new();

	rig_unlock(device);
	flush_and_stop(device);
	*wrapped = REGISTER(device, 0x00c) & 1;
	if (device->role == ON_ETR)
		read_etr(device, *wrapped, trace);
	else
		read_on_chip(device, *wrapped, trace);
	disable_capture(device);
	if (g_str_equal(sink, ETR_WITH_CATU) && rig_does("disable the CATU"))
		set_catu(false);
	rig_stop_capture(ETF);
	rig_set_replicator(0xff, 0xff);
	rig_set_funnel(0);
	return trace;
}
