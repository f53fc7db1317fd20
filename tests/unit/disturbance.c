// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/test/disturbance.h"

#include "tests/unit/unit.h"

static bool rules_out(const char *pattern, enum disturbance kind, const char *target)
{
	return disturbance_is_ruled_out(&(name_list){ (char **)&pattern, 1, 1 }, kind, target);
}

TEST(a_pattern_rules_out_a_disturbance_as_it_would_a_test_of_that_name)
{
	CHECK(rules_out("hotplug", DISTURBS_HOTPLUG, "cpu3"));
	CHECK(rules_out("Hotplug.*", DISTURBS_HOTPLUG, "cpu3"));
	CHECK(rules_out("hotplug.cpu3", DISTURBS_HOTPLUG, "cpu3"));
	CHECK(rules_out("*.cpu3", DISTURBS_HOTPLUG, "cpu3"));
	CHECK(rules_out("reload.coresight_tmc", DISTURBS_MODULES, "coresight_tmc"));
	CHECK(rules_out("sysfs-writes", DISTURBS_SYSFS, NULL));
}

TEST(a_pattern_for_some_tests_rules_out_no_other_disturbance)
{
	CHECK(!rules_out("hotplug.cpu3", DISTURBS_HOTPLUG, "cpu30"));
	CHECK(!rules_out("hotplug", DISTURBS_MODULES, "coresight"));
	CHECK(!rules_out("reload.coresight_tmc", DISTURBS_MODULES, NULL));
	CHECK(!rules_out("sysfs*", DISTURBS_SYSFS, NULL));
	CHECK(!rules_out("*.cpu3", DISTURBS_SYSFS, NULL));
	CHECK(!pattern_names_a_disturbance("route"));
	CHECK(pattern_names_a_disturbance("fault-injection"));
}
