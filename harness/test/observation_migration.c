// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * csroute 0.1.0 saved an observation as words alone. These are its words, so they must not follow a change to
 * today's. Such evidence does not say which devices a count stood for, and gets the wider signatures of its
 * day.
 */
#include <string.h>

#include "base/text.h"
#include "harness/test/observation.h"

#define AFTER_RELOAD " after the reload"
#define LINK_COUNT "nr_links of "

static void set_key(struct observation *one, enum observation_kind kind, const char *subject,
		    enum moment moment)
{
	free(one->key.subject);
	one->key.kind = kind;
	one->key.moment = moment;
	one->key.subject = subject ? xstrdup(subject) : NULL;
	one->lacks_devices = true;
}

static bool cti_has_lost_link(const observation_list *observations)
{
	vec_for(one, observations)
		if (text_starts_with(one->what, LINK_COUNT) && strstr(one->what, "cti") &&
		    !observation_is_right(one))
			return true;
	return false;
}

static void migrate_reload(struct observation *one, bool lost_link)
{
	if (!strstr(one->what, AFTER_RELOAD))
		return;
	if (text_starts_with(one->what, "the objects that kmemleak finds no pointer to"))
		set_key(one, OBSERVED_LOST_MEMORY, "coresight_register", MOMENT_AFTER_RELOAD);
	else if (text_starts_with(one->what, "the enable count of clock "))
		set_key(one, OBSERVED_CLOCK_COUNT, NULL, MOMENT_AFTER_RELOAD);
	else if (lost_link && text_starts_with(one->what, LINK_COUNT))
		set_key(one, OBSERVED_LINK_COUNT, NULL, MOMENT_AFTER_RELOAD);
	else if (lost_link && strstr(one->what, "files in connections"))
		set_key(one, OBSERVED_CONNECTION_FILES, NULL, MOMENT_AFTER_RELOAD);
}

static void migrate_failed_path(struct observation *one)
{
	if (text_starts_with(one->what, "the reference count of module "))
		set_key(one, OBSERVED_MODULE_REFERENCES, NULL, MOMENT_AFTER_FAILED_PATH);
	else if (text_starts_with(one->what, "runtime_usage of "))
		set_key(one, OBSERVED_RUNTIME_USAGE, NULL, MOMENT_AFTER_FAILED_PATH);
	else if (text_starts_with(one->what, "the enable count of clock "))
		set_key(one, OBSERVED_CLOCK_COUNT, NULL, MOMENT_AFTER_FAILED_PATH);
	else if (strstr(one->what, " _coresight_build_path() "))
		set_key(one, strstr(one->what, "kmemleak") ? OBSERVED_LOST_MEMORY : OBSERVED_HELD_MEMORY,
			"_coresight_build_path", MOMENT_AFTER_FAILED_PATH);
}

void observations_migrate(observation_list *observations, const char *case_name)
{
	bool lost_link = cti_has_lost_link(observations);

	vec_for(one, observations) {
		if (strcmp(case_name, "reload") == 0)
			migrate_reload(one, lost_link);
		else if (strcmp(case_name, "failed-path") == 0)
			migrate_failed_path(one);
		else if (strstr(one->what, ", reaches "))
			set_key(one, OBSERVED_CHANNEL_REACHES, strrchr(one->what, ' ') + 1, MOMENT_OTHER);
	}
}
