// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/configurations.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "harness/machine/devices.h"
#include "harness/machine/limits.h"
#include "harness/machine/pmu.h"
#include "harness/machine/undo.h"

#define CONFIGURATION CONFIGURATIONS_FOLDER "/configurations/%s"
#define PARAMETER CONFIGURATIONS_FOLDER "/features/%s/params/%s/value"
#define POLLS 400
#define POLL_MICROSECONDS 5000

bool configuration_exists(const char *name)
{
	return path_exists(CONFIGURATION, name);
}

char *configuration_answer(const char *name, const char *file)
{
	return attribute_text(CONFIGURATION "/%s", name, file) ?: xstrdup(strerror(errno));
}

char *configuration_term(const char *name)
{
	return attribute_text(PMU_FOLDER "/" ETM_PMU "/events/%s", name) ?: xstrdup("");
}

static bool set(const char *path, const char *value, struct evidence *evidence)
{
	struct error error;

	return limits_require(DISTURBS_SYSFS, NULL, evidence) &&
	       (undo_write(path, value, &error) || evidence_error(evidence, "%s", error.text));
}

bool configuration_set(const char *name, const char *file, const char *value, struct evidence *evidence)
{
	autofree char *path = xasprintf(CONFIGURATION "/%s", name, file);

	return set(path, value, evidence);
}

bool feature_set_parameter(const char *feature, const char *parameter, uint64_t value,
			   struct evidence *evidence)
{
	autofree char *path = xasprintf(PARAMETER, feature, parameter), *text = xasprintf("%#" PRIx64, value);

	configurations_await_perf();
	return set(path, text, evidence);
}

/* Every kernel that has configurations has this parameter, and writing its own value changes nothing. */
void configurations_await_perf(void)
{
	autofree char *value = attribute_text(PARAMETER, "strobing", "window");

	for (int poll = 0; value && poll < POLLS && limits_allow(DISTURBS_SYSFS, NULL); poll++) {
		if (attribute_write(value, PARAMETER, "strobing", "window") || errno != EBUSY)
			return;
		usleep(POLL_MICROSECONDS);
	}
}
