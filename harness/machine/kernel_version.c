// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/kernel_version.h"

#include <string.h>
#include <sys/utsname.h>

#define OLDEST_MAJOR 5
#define OLDEST_MINOR 10

char *kernel_release(void)
{
	struct utsname names;

	uname(&names);
	return xstrdup(names.release);
}

bool kernel_is_before(unsigned major, unsigned minor)
{
	autofree char *version = xasprintf("%u.%u", major, minor);
	struct utsname names;

	uname(&names);
	return strverscmp(names.release, version) < 0;
}

bool kernel_is_supported(struct error *error)
{
	struct utsname names;

	uname(&names);
	return !kernel_is_before(OLDEST_MAJOR, OLDEST_MINOR) ||
	       error_set(error, "recording needs Linux %d.%d or later, and this is %s", OLDEST_MAJOR,
			 OLDEST_MINOR, names.release);
}
