// SPDX-License-Identifier: GPL-2.0-or-later
#include "paths/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *const severity_names[] = {
	[SEVERITY_NOTE] = "note", [SEVERITY_WARNING] = "warning", [SEVERITY_ERROR] = "error", NULL, NULL,
};

static const struct {
	const char *code, *cause, *advice;
} catalogue[] = {
#define FINDING(name, code, cause, advice) { code, cause, advice },
#include "paths/findings.def"
#undef FINDING
};

struct finding *topology_report(struct topology *topology, enum severity severity, enum finding_code code,
				const struct device *device, const char *format, ...)
{
	char message[2048];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);

	struct finding finding = {
		.severity = severity,
		.code = xstrdup(catalogue[code].code),
		.device = device ? xstrdup(device->name) : NULL,
		.cpu = device ? device->cpu : -1,
		.message = xstrdup(message),
		.cause = xstrdup(catalogue[code].cause),
		.advice = xstrdup(catalogue[code].advice),
	};

	vec_push(&topology->findings, finding);
	return &topology->findings.items[topology->findings.count - 1];
}

bool finding_is(const struct finding *finding, enum finding_code code)
{
	return strcmp(finding->code, catalogue[code].code) == 0;
}

void finding_recode(struct finding *finding, enum finding_code code, const char *message)
{
	free((char *)finding->code);
	free(finding->message);
	free(finding->cause);
	free(finding->advice);
	finding->code = xstrdup(catalogue[code].code);
	finding->message = xstrdup(message);
	finding->cause = xstrdup(catalogue[code].cause);
	finding->advice = xstrdup(catalogue[code].advice);
}

bool topology_has_finding(const struct topology *topology, enum finding_code code)
{
	vec_for(finding, &topology->findings)
		if (finding_is(finding, code))
			return true;
	return false;
}

size_t topology_count_findings(const struct topology *topology, enum severity severity)
{
	size_t count = 0;

	vec_for(finding, &topology->findings)
		count += finding->severity == severity;
	return count;
}

bool topology_lacks_a_device(const struct topology *topology)
{
	vec_for(finding, &topology->findings)
		if (finding->absence != ABSENT_NOT)
			return true;
	return false;
}
