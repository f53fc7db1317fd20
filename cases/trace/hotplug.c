// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs late, since a CPU that comes back wrong spoils whatever follows. */
#include <unistd.h>

#include "harness/harness.h"

/* Firmware may cut the power some time after the kernel has let go of the CPU. */
#define OFFLINE_MICROSECONDS 100000

struct comeback {
	char *stayed_offline; /* why; NULL if it came back */
};

CASE_FACTS(struct comeback, FACT(struct comeback, stayed_offline, .optional = true));

static void record(const struct test *test, struct evidence *evidence)
{
	struct comeback *comeback = facts_of(evidence);

	if (!cpu_take_offline(test->topology, test->cpu, evidence))
		return;
	usleep(OFFLINE_MICROSECONDS);

	int errnum = cpu_bring_back(test->cpu, evidence);

	if (errnum)
		comeback->stayed_offline = xstrdup(strerror(errnum));
	else
		trial_record_plain(test, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct comeback *comeback = facts_of(evidence);

	if (comeback->stayed_offline)
		outcome_fail(outcome, STAGE_HOTPLUG, "the CPU did not come back: %s",
			     comeback->stayed_offline);
	judge_plain(evidence, outcome);
}

static const struct test_case hotplug = {
	.name = "hotplug",
	.purpose = "a CPU traces exactly after going offline and back",
	.phase = PHASE_HOTPLUG,
	.disturbs = DISTURBS_HOTPLUG,
	.over = &each_cpu,
	.effort = 6,
	.concerns = CONCERNS_SOURCE,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(hotplug);
