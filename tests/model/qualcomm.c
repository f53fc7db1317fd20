// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules of Qualcomm's devices. The real drivers show on check-qualcomm that a sound one breaks none. */
#include "fixtures/vboard/model/devices/qualcomm/qualcomm.h"
#include "tests/model/rig.h"

#define TPDM "/tpdm@20100000"
#define TPDA "/tpda@20110000"
#define TNOC "/tn@20120000"
#define CTCU "/ctcu@20150000"
#define DSB_CR 0x780
#define DSB_MSR(n) (0x980 + 4 * (n))
#define PORT_3 0x010
#define WIDE_AND_OPEN 0x101

static void put(const char *node, unsigned offset, uint32_t value)
{
	const struct device *device = rig_device(node, -1);

	if (!device->type->is_foreign)
		rig_unlock(device);
	rig_write(device, offset, value);
}

static void enable_tpdm(void)
{
	for (unsigned offset = DSB_CR + 4; offset < 0x868; offset += 4)
		put(TPDM, offset, 0);
	put(TPDM, DSB_MSR(0), 0);
	put(TPDM, DSB_MSR(1), 0);
	put(TPDM, DSB_CR, 1);
}

static void open_route(uint32_t port_control)
{
	rig_build_from("qualcomm.dtb");
	put(TNOC, 0x010, 0x21);
	put(TNOC, 0x020, 0xffff);
	put(TNOC, 0x008, 1);
	put(TPDA, 0x000, 0x20 << 6);
	put(TPDA, PORT_3, port_control);
	enable_tpdm();
	put(TPDM, 0xf00, 1);
	put(TPDM, 0xef0, 0xc01f1409);
}

TEST(a_tpdm_that_is_driven_rightly_breaks_no_rule_until_it_stays_in_integration_mode)
{
	open_route(WIDE_AND_OPEN);
	CHECK_TEXT(rig_breaches(), "");
	rig_lock(rig_device(TPDM, -1));
	CHECK(rig_has_breach(CAUSE_LEFT_IN_INTEGRATION_MODE, 0xf00));
}

TEST(a_tpda_needs_the_size_of_its_tpdms_elements)
{
	open_route(1);
	CHECK(rig_has_breach(CAUSE_WRONG_ELEMENT_SIZE, PORT_3));
}

TEST(a_closed_input_of_a_tpda_stalls_its_tpdm)
{
	open_route(0);
	CHECK(rig_has_breach(CAUSE_CLOSED_INPUT, NO_REGISTER));
}

TEST(qualcomms_devices_are_set_while_idle_and_keep_their_clocks_while_at_work)
{
	open_route(WIDE_AND_OPEN);
	put(TPDM, DSB_MSR(1), 1);
	CHECK(rig_has_breach(CAUSE_WRITE_WHILE_ENABLED, DSB_MSR(1)));
	put(TPDA, 0x000, 0x22 << 6);
	CHECK(rig_has_breach(CAUSE_WRITE_WHILE_ENABLED, 0x000));
	put(TNOC, 0x010, 0x23);
	CHECK(rig_has_breach(CAUSE_WRITE_WHILE_ENABLED, 0x010));
	device_clock_stopped(rig_device(TNOC, -1));
	CHECK(rig_has_breach(CAUSE_SUSPENDED_WHILE_ENABLED, NO_REGISTER));
}

TEST(qualcomms_devices_need_all_their_settings_and_have_no_others)
{
	rig_build_from("qualcomm.dtb");
	put(TPDM, DSB_MSR(2), 0);
	CHECK(rig_has_breach(CAUSE_ABSENT_REGISTER, DSB_MSR(2)));
	put(TPDM, DSB_CR, 1);
	CHECK(rig_has_breach(CAUSE_UNKNOWN_VALUE, DSB_CR + 4));
	put(TPDA, PORT_3, WIDE_AND_OPEN);
	CHECK(rig_has_breach(CAUSE_TRACE_ID_ZERO, 0x000));
}

TEST(a_ctcu_admits_every_id_until_one_is_chosen_for_that_etr)
{
	rig_build_from("qualcomm.dtb");

	const struct device *ctcu = rig_device(CTCU, -1);

	put(CTCU, 0x108 + 4, BIT(1));
	CHECK(ctcu_admits(ctcu, 1, 33) && !ctcu_admits(ctcu, 1, 1) && ctcu_admits(ctcu, 0, 1));
	rig_set_fault("filter-ignored@" CTCU);
	CHECK(ctcu_admits(ctcu, 1, 1));
}
