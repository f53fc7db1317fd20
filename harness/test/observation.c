// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/test/observation.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

static const struct fact_table observation_table =
	FACT_TABLE(struct observation, FACT(struct observation, what), FACT(struct observation, expected),
		   FACT(struct observation, seen));

const struct fact_table observations_table = FACT_TABLE(
	struct observations, FACT_OF(FACT_LIST, struct observations, list, .table = &observation_table));

/* Takes over both answers. */
static bool note(struct evidence *evidence, char *expected, char *seen, const char *what, va_list arguments)
{
	struct observations *observations = evidence->facts;
	char text[512];

	vsnprintf(text, sizeof(text), what, arguments);
	vec_push(&observations->list, (struct observation){ xstrdup(text), expected, seen });
	return strcmp(expected, seen) == 0;
}

#define RETURN_NOTE(expected, seen)                                                                          \
	va_list arguments;                                                                                   \
	va_start(arguments, what);                                                                           \
	bool right = note(evidence, expected, seen, what, arguments);                                        \
	va_end(arguments);                                                                                   \
	return right

bool observe_text(struct evidence *evidence, const char *expected, const char *seen, const char *what, ...)
{
	RETURN_NOTE(xstrdup(expected), xstrdup(seen));
}

bool observe_number(struct evidence *evidence, uint64_t expected, uint64_t seen, const char *what, ...)
{
	RETURN_NOTE(xasprintf("%#" PRIx64, expected), xasprintf("%#" PRIx64, seen));
}

static char *describe_errno(int errnum)
{
	return xstrdup(errnum ? strerror(errnum) : "success");
}

bool observe_errno(struct evidence *evidence, int expected, int seen, const char *what, ...)
{
	RETURN_NOTE(describe_errno(expected), describe_errno(seen));
}
