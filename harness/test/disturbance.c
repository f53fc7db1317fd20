// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/test/disturbance.h"

#include <string.h>

#include "base/text.h"
#include "harness/test/case.h"

const char *disturbance_name(enum disturbance kind)
{
	static const char *const names[] = { "sysfs-writes", "hotplug", "reload",
					     "cti",          "pci",     "fault-injection" };

	return names[__builtin_ctz(kind)];
}

char *disturbances_text(unsigned kinds)
{
	char *text = xstrdup("");

	for (; kinds; kinds &= kinds - 1) {
		autofree char *earlier = text;

		text = xasprintf("%s%s%s", earlier, *earlier ? "," : "", disturbance_name(kinds & -kinds));
	}
	return text;
}

/* A wildcard inside a name does not count: `sysfs*` means the cases of that name, and no more. */
static bool is_about(const char *pattern, enum disturbance kind)
{
	return strcasestr(pattern, disturbance_name(kind)) || text_starts_with(pattern, "*.");
}

bool pattern_names_a_disturbance(const char *pattern)
{
	for (unsigned kind = 1; kind & DISTURBS_ANYTHING; kind <<= 1)
		if (disturbance_is_ruled_out(&(name_list){ (char **)&pattern, 1, 1 }, kind, NULL))
			return true;
	return false;
}

bool disturbance_is_ruled_out(const name_list *patterns, enum disturbance kind, const char *target)
{
	autofree char *name = xasprintf("%s.%s", disturbance_name(kind), target ?: "");

	vec_for(pattern, patterns)
		if (is_about(*pattern, kind) && test_name_matches(*pattern, name))
			return true;
	return false;
}
