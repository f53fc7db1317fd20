// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/stm/stm.h"

#include "harness/source/cpuless.h"

static const struct source stm_source;

static bool owns(const struct device *device)
{
	return device->kind == KIND_STM;
}

static void list_routes(const struct scope *scope, test_list *tests)
{
	cpuless_list_tests(&stm_source, scope, tests);
}

const struct subject each_stm_route = { "STM route", &stm_source, list_routes, false };

static void list_parts(const struct scope *scope, part_list *parts)
{
	cpuless_list_parts(&stm_source, "stm", scope, parts);
}

/*
 * An STM's trace is short, and goes through sysfs mode. It proves that a link is not dead, and nothing about
 * damage that comes now and then, or about the sink under perf.
 */
static bool pass_clears(enum stage stage, bool is_sink)
{
	return stage == STAGE_DATA && !is_sink;
}

static const struct source stm_source = {
	.name = "STM",
	.owns = owns,
	.list_parts = list_parts,
	.pass_clears = pass_clears,
};
REGISTER_SOURCE(stm_source);
