// SPDX-License-Identifier: GPL-2.0-or-later
/* The devices of sources.dts. */
#include "tests/model/rig.h"

#define STM "/stm@20100000"
#define STM_PORTS 0x28000000
#define STM_CHANNELS_MAPPED 6144

TEST(an_stm_announces_its_channels_whatever_its_window_holds)
{
	rig_build_from("sources.dtb");
	CHECK_EQUAL(rig_read(rig_device(STM, -1), 0xfc8), 65536);
	CHECK_EQUAL(rig_read(rig_device("/stm@20110000", -1), 0xfc8), 128);
}

static void write_channel(unsigned channel)
{
	bus_stored(0, STM_PORTS + 256 * channel, sizeof(uint64_t));
}

TEST(a_store_past_the_stimulus_window_is_a_breach)
{
	rig_build_from("sources.dtb");
	write_channel(STM_CHANNELS_MAPPED - 1);
	CHECK_TEXT(rig_breaches(), "");
	write_channel(STM_CHANNELS_MAPPED);
	CHECK_TEXT(rig_breaches(), "outside-window: channel 6144 was written, and the stimulus window holds "
				   "only 6144 channels\n");
}

static void raise_channels(const char *node, uint32_t channels)
{
	const struct device *cti = rig_device(node, -1);

	rig_unlock(cti);
	rig_claim(cti);
	for (unsigned output = 0; output < 8; output++)
		rig_write(cti, 0x0a0 + 4 * output, 0);
	rig_write(cti, 0x000, 1);
	rig_write(cti, 0x014, channels);
	rig_lock(cti);
}

static uint32_t channels_seen(const char *node)
{
	return rig_read(rig_device(node, -1), 0x138);
}

TEST(a_channel_reaches_only_the_ctis_that_are_wired_to_its_matrix)
{
	rig_build_from("sources.dtb");
	raise_channels("/cti@20020000", 0x1);
	raise_channels("/cti@20040000", 0x2);
	CHECK_EQUAL(channels_seen("/cti@20030000"), 0x1);
	CHECK_EQUAL(channels_seen("/cti@20050000"), 0x2);
	CHECK_EQUAL(channels_seen("/cti@20020000") | channels_seen("/cti@20040000"), 0);
	CHECK_TEXT(rig_breaches(), "");
}
