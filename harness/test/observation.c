// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/test/observation.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "harness/test/evidence.h"

#define OPTIONAL .optional = true

static const char *const kind_names[] = {
	[OBSERVED_OTHER] = "other",
	[OBSERVED_CLOCK_COUNT] = "clock-count",
	[OBSERVED_MODULE_REFERENCES] = "module-references",
	[OBSERVED_RUNTIME_USAGE] = "runtime-usage",
	[OBSERVED_LINK_COUNT] = "link-count",
	[OBSERVED_CONNECTION_FILES] = "connection-files",
	[OBSERVED_HELPER_ENABLED] = "helper-enabled",
	[OBSERVED_HELD_MEMORY] = "held-memory",
	[OBSERVED_LOST_MEMORY] = "lost-memory",
	[OBSERVED_START] = "start",
	[OBSERVED_CHANNEL_REACHES] = "channel-reaches",
	[OBSERVED_STEP_ANSWER] = "step-answer",
	[OBSERVED_CAPTURE] = "capture",
	[OBSERVED_START_WITHOUT_ROOM] = "start-without-room",
	[OBSERVED_TRIGGER_FILTER] = "trigger-filter",
	[OBSERVED_PERMITTED_EVENT] = "permitted-event",
	[OBSERVED_SINK_ON_OFFER] = "sink-on-offer",
	NULL,
};

static const char *const moment_names[] = {
	[MOMENT_OTHER] = "other",
	[MOMENT_AFTER_READING] = "after-reading",
	[MOMENT_AFTER_SESSIONS] = "after-sessions",
	[MOMENT_AFTER_REFUSAL] = "after-refusal",
	[MOMENT_AFTER_NO_BUFFER] = "after-no-buffer",
	[MOMENT_AFTER_FAILED_ALLOCATIONS] = "after-failed-allocations",
	[MOMENT_AFTER_FAILED_PATH] = "after-failed-path",
	[MOMENT_AFTER_RELOAD] = "after-reload",
	[MOMENT_AMONG_STEPS] = "among-steps",
	NULL,
};

/* clang-format off */
static const struct fact_table device_table = FACT_TABLE(struct observed_device,
	FACT(struct observed_device, id),
	FACT_OF(FACT_CHOICE, struct observed_device, kind, .choices = device_kind_names),
	FACT(struct observed_device, is_sink, OPTIONAL),
	FACT(struct observed_device, module, OPTIONAL),
	FACT(struct observed_device, place, OPTIONAL),
	FACT(struct observed_device, reloaded, OPTIONAL),
	FACT(struct observed_device, clock, OPTIONAL));

static const struct fact_table key_table = FACT_TABLE(struct observation_key,
	FACT_OF(FACT_CHOICE, struct observation_key, kind, .choices = kind_names),
	FACT(struct observation_key, subject, OPTIONAL),
	FACT_OF(FACT_CHOICE, struct observation_key, moment, .choices = moment_names),
	FACT_OF(FACT_LIST, struct observation_key, devices, .table = &device_table, OPTIONAL));

const struct fact_table observation_table = FACT_TABLE(struct observation,
	FACT(struct observation, what),
	FACT(struct observation, expected),
	FACT(struct observation, seen),
	FACT_AS(struct observation, errnum, "errno", OPTIONAL),
	FACT_OF(FACT_STRUCT, struct observation, key, .table = &key_table, OPTIONAL));
/* clang-format on */

static struct observation *last_of(struct evidence *evidence)
{
	return &evidence->observations.items[evidence->observations.count - 1];
}

/* Takes over both answers. */
static bool note(struct evidence *evidence, char *expected, char *seen, int errnum, const char *what,
		 va_list arguments)
{
	char text[512];

	vsnprintf(text, sizeof(text), what, arguments);
	vec_push(&evidence->observations,
		 (struct observation){ xstrdup(text), expected, seen, .errnum = errnum });
	return strcmp(expected, seen) == 0;
}

#define RETURN_NOTE(expected, seen, errnum)                                                                  \
	va_list arguments;                                                                                   \
	va_start(arguments, what);                                                                           \
	bool right = note(evidence, expected, seen, errnum, what, arguments);                                \
	va_end(arguments);                                                                                   \
	return right

bool observe_text(struct evidence *evidence, const char *expected, const char *seen, const char *what, ...)
{
	RETURN_NOTE(xstrdup(expected), xstrdup(seen), 0);
}

bool observe_number(struct evidence *evidence, uint64_t expected, uint64_t seen, const char *what, ...)
{
	RETURN_NOTE(xasprintf("%#" PRIx64, expected), xasprintf("%#" PRIx64, seen), 0);
}

static char *describe_errno(int errnum)
{
	return xstrdup(errnum ? strerror(errnum) : "success");
}

bool observe_errno(struct evidence *evidence, int expected, int seen, const char *what, ...)
{
	RETURN_NOTE(describe_errno(expected), describe_errno(seen), seen);
}

struct observation_key *observation_set_key(struct evidence *evidence, enum observation_kind kind,
					    const char *subject, enum moment moment)
{
	struct observation_key *key = &last_of(evidence)->key;

	*key = (struct observation_key){ .kind = kind, .moment = moment, .subject = xstrdup(subject) };
	return key;
}

bool observation_is_right(const struct observation *observation)
{
	return strcmp(observation->expected, observation->seen) == 0;
}
