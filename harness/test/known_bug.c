// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/test/known_bug.h"

#include <strings.h>

#include "harness/test/release.h"

const char *const spoilage_names[] = {
	[SPOILS_NOTHING] = "nothing", [SPOILS_CHECKERS] = "checkers", [SPOILS_UNLOADING] = "unloading",
	[SPOILS_HELPER] = "helper",   [SPOILS_ROUTE] = "route",       [SPOILS_MACHINE] = "machine",
};

const struct known_bug *known_bug_find(const char *name)
{
	for (const struct known_bug *bug = known_bugs; bug->name; bug++)
		if (strcasecmp(bug->name, name) == 0)
			return bug;
	return NULL;
}

static bool holds_for_any(const char *text, const char *const *list,
			  bool (*holds)(const struct release *release, const char *entry))
{
	struct release release;

	if (!release_parse(text, &release))
		return false;
	for (size_t i = 0; i < MAX_RELEASES && list[i]; i++)
		if (holds(&release, list[i]))
			return true;
	return false;
}

bool known_bug_is_fixed(const struct known_bug *bug, const char *release)
{
	return holds_for_any(release, bug->fixed_in, release_includes);
}

bool known_bug_may_be_in(const struct known_bug *bug, const char *release)
{
	return !known_bug_is_fixed(bug, release) &&
	       !holds_for_any(release, bug->absent_from, release_is_in_series);
}
