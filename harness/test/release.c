// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/test/release.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"

bool release_parse(const char *text, struct release *release)
{
	*release = (struct release){ 0 };

	int numbers =
		text ? sscanf(text, "%5u.%5u.%5u", &release->major, &release->minor, &release->patch) : 0;

	if (numbers < 2)
		return false;
	release->has_patch = numbers == 3;
	release->is_candidate = text_starts_with(text + strspn(text, "0123456789."), "-rc") ||
				/* Fedora's 7.3.0-0.rc2.fc45 */
				strstr(text, ".rc");
	return true;
}

bool release_is_in_series(const struct release *release, const char *series)
{
	struct release other;

	return release_parse(series, &other) && release->major == other.major &&
	       release->minor == other.minor;
}

bool release_includes(const struct release *release, const char *first)
{
	struct release change;

	release_parse(first, &change);
	if (release_is_in_series(release, first))
		return release->patch > change.patch ||
		       (release->patch == change.patch && !release->is_candidate);
	return !change.has_patch && (release->major > change.major ||
				     (release->major == change.major && release->minor > change.minor));
}
