// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs late, since a CPU that comes back wrong spoils whatever follows. */
#include <errno.h>
#include <unistd.h>

#include "harness/harness.h"

/* Firmware may cut the power some time after the kernel has let go of the CPU. */
#define OFFLINE_MICROSECONDS 100000

struct comeback {
	char *stayed_offline; /* why; NULL if it came back */
};

static const struct fact_table facts_table =
	FACT_TABLE(struct comeback, FACT(struct comeback, stayed_offline, .optional = true));

static void record(const struct test *test, struct evidence *evidence)
{
	autofree char *path = xasprintf("/sys/devices/system/cpu/cpu%d/online", test->cpu);
	struct comeback *comeback = evidence->facts;
	struct error error;
	uint64_t online;

	if (!cpusets_note(test->cpu, evidence))
		return;
	if (!undo_write(path, "0", &error)) {
		if (errno == ENOENT || errno == EBUSY || errno == EPERM || errno == EOPNOTSUPP)
			evidence_needs(evidence, "the CPU cannot go offline");
		evidence_error(evidence, "%s", error.text);
		return;
	}
	usleep(OFFLINE_MICROSECONDS);
	/* Another CPU that stayed offline earlier is not this test's failure. */
	if (undo_all(&error) || (attribute_number(&online, "%s", path) && online))
		trial_record_plain(test, evidence);
	else
		comeback->stayed_offline = xstrdup(error.text);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct comeback *comeback = evidence->facts;

	if (comeback->stayed_offline)
		outcome_fail(outcome, STAGE_HOTPLUG, "the CPU did not come back: %s",
			     comeback->stayed_offline);
	judge_plain(evidence, outcome);
}

static const struct test_case hotplug = {
	.name = "hotplug",
	.purpose = "a CPU traces exactly after going offline and back",
	.phase = PHASE_HOTPLUG,
	.needs_root = true,
	.over = &each_cpu,
	.concerns = CONCERNS_SOURCE,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(hotplug);
