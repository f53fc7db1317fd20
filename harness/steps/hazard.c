// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/steps/hazard.h"

#include <string.h>

#include "harness/test/known_bug.h"
#include "harness/test/release.h"

static const struct {
	const char *words;
	const char *bug;        /* the known bug that it meets */
	const char *clean_from; /* without one: the release from which it is harmless, if any */
} hazards[HAZARDS] = {
	[HAZARD_MAKES_NO_SENSE] = { .words = "it does not apply here" },
	[HAZARD_UNSPECIFIED] = { .words = "the drivers promise no one answer" },
	[HAZARD_ETF_WITHOUT_BUFFER] = { AFTER_ETF_WITHOUT_BUFFER, .bug = "etf-keeps-freed-buffer" },
	[HAZARD_STOP_WHILE_READ] = { AFTER_STOP_WHILE_READ, .bug = "tmc-stuck-after-read" },
	[HAZARD_SINK_AS_LINK] = { "a session passes through an ETF that is another's sink",
				  .bug = "etf-swallows-session" },
	[HAZARD_LINK_AS_SINK] = { AFTER_LINK_AS_SINK, .bug = "etf-link-taken-as-sink" },
	[HAZARD_START_RACES_READER] = { AFTER_START_RACES_READER, .bug = "etr-start-races-reader" },
	[HAZARD_START_RACES_STOP] = { AFTER_START_RACES_STOP, .bug = "sink-stops-under-joiner" },
	[HAZARD_REFUSAL_WITH_CATU] = { "an ETR with a CATU refuses", .bug = "catu-left-enabled" },
	[HAZARD_REFUSAL_WITH_CTI] = { "a device with a CTI refuses", .bug = "cti-left-enabled" },
	[HAZARD_CATU_WITHOUT_BUFFER] = { "a CATU gets no buffer", .bug = "catu-stays-claimed" },
	[HAZARD_RACE_THROUGH_CATU] = { .words = "two sessions race for a CATU" },
	[HAZARD_RESIZE_BEHIND_CATU] = { "sysfs mode starts while its ETR with a CATU is resized",
					.bug = "catu-keeps-old-table" },
	[HAZARD_REMOTE_STOP] = { "another CPU disables a tracer", .bug = "restore-after-disable" },
	[HAZARD_REMOTE_CONFIGURATION] = { "two CPUs use a tracer that has a configuration",
					  .bug = "configuration-lock-order" },
	[HAZARD_RACE_WITH_HOTPLUG] = { "sysfs mode races with hotplug", .clean_from = "7.3" },
	[HAZARD_HOTPLUG_WITH_CTI] = { "a CPU goes offline while its CTI is enabled", .clean_from = "7.3" },
	[HAZARD_HOTPLUG_WITH_TRBE] = { "a CPU goes offline while its TRBE runs",
				       .bug = "trbe-undrained-in-hotplug" },
	[HAZARD_OPEN_RACES_CLOSE] = { "an event opens while the sink's trace IDs are released",
				      .clean_from = "7.3" },
};

static bool has_name(const name_list *names, const char *wanted)
{
	vec_for(name, names)
		if (strcmp(*name, wanted) == 0)
			return true;
	return false;
}

bool kernel_may_have_bug(const struct software_facts *software, const char *name)
{
	return has_name(&software->declared_bugs, name) ||
	       known_bug_may_be_in(known_bug_find(name), software->kernel);
}

unsigned hazards_of_bugs(const struct software_facts *software)
{
	unsigned set = 0;

	for (enum hazard hazard = 0; hazard < HAZARDS; hazard++)
		if (hazards[hazard].bug && kernel_may_have_bug(software, hazards[hazard].bug))
			set |= HAZARD_BIT(hazard);
	return set;
}

unsigned hazards_to_avoid(const struct software_facts *software, const name_list *provoked)
{
	unsigned set = hazards_of_bugs(software);
	struct release release;
	bool is_known = release_parse(software->kernel, &release);

	for (enum hazard hazard = 0; hazard < HAZARDS; hazard++) {
		const char *bug = hazards[hazard].bug, *clean_from = hazards[hazard].clean_from;

		if (bug && has_name(provoked, bug))
			set &= ~HAZARD_BIT(hazard);
		else if (!bug && !(clean_from && is_known && release_includes(&release, clean_from)))
			set |= HAZARD_BIT(hazard);
	}
	return set;
}

const char *hazard_words(unsigned set)
{
	return hazards[__builtin_ctz(set)].words;
}
