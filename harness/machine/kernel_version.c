// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/kernel_version.h"

#include <string.h>
#include <sys/utsname.h>

#include "base/file.h"

#define TAINTED_BY_WARNING (1 << 9)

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

uint64_t kernel_parameter(const char *name, int base, uint64_t otherwise)
{
	autofree char *command_line = attribute_text("/proc/cmdline"), *start = xasprintf("%s=", name);
	const char *found = strstr(command_line ?: "", start);

	return found ? strtoull(found + strlen(start), NULL, base) : otherwise;
}

bool kernel_panics_on_warning(void)
{
	uint64_t on_warning = 0, limit = 0;

	attribute_number(&on_warning, "/proc/sys/kernel/panic_on_warn");
	attribute_number(&limit, "/proc/sys/kernel/warn_limit");
	return on_warning || limit || kernel_parameter("panic_on_taint", 16, 0) & TAINTED_BY_WARNING;
}

bool kernel_may_lack_features(void)
{
	return kernel_is_before(7, 3);
}
