// SPDX-License-Identifier: GPL-2.0-or-later
/* A kind of source that the model has never heard of needs this one file. docs/model.md shows the same
 * device. */
#include "tests/model/rig.h"

#define DATA 0x000

static void written(struct device *device, unsigned offset)
{
	struct transfer transfer = { .source = device, .id = 0x20, .count = 4 };

	if (offset != DATA || !device->output_count)
		return;
	device_require_trace_clock(device);
	memcpy(transfer.bytes, &REGISTER(device, DATA), transfer.count);
	device_send(device, device->outputs[0].out, &transfer);
}

static const struct device_type beacon_type = {
	.compatible = { "example,beacon" },
	.title = "the beacon",
	.size = sizeof(struct device),
	.needs_registers = true,
	.written = written,
};
REGISTER_DEVICE(beacon_type);

static void send_word(void)
{
	const struct device *beacon = rig_device("/beacon@20060000", -1);

	rig_unlock(beacon);
	rig_write(beacon, DATA, 0x12345678);
	rig_lock(beacon);
}

TEST(a_new_source_is_built_wired_and_held_to_the_rules)
{
	rig_build_from("sources.dtb");
	send_word();
	CHECK_TEXT(rig_breaches(), "back-pressure: the beacon is stalled by the closed input port 1\n");
}
