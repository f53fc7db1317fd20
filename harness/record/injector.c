// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/injector.h"

#include <string.h>

#include "base/text.h"
#include "harness/machine/tool.h"

name_list injector_plan(const name_list *operations)
{
	name_list argv = { 0 }, lines = { 0 };

	if (!getenv(INJECTOR_VARIABLE))
		return lines;
	vec_push(&argv, getenv(INJECTOR_VARIABLE));
	vec_push(&argv, "plan");
	vec_for(operation, operations)
		vec_push(&argv, *operation);
	vec_push(&argv, NULL);

	autofree char *output = tool_output((const char *const *)argv.items, NULL);

	if (!output)
		exit(complain(INJECTOR_VARIABLE ": '%s plan' failed", argv.items[0]));
	for (char *rest = output, *line; (line = strsep(&rest, "\n"));)
		if (*text_trim(line))
			vec_push(&lines, xstrdup(text_trim(line)));
	vec_free(&argv);
	return lines;
}

/* Its answer, for the caller to free. */
static char *ask(const char *request, const char *operation, const char *failure, struct evidence *evidence)
{
	const char *injector = getenv(INJECTOR_VARIABLE);
	char *answer =
		tool_output((const char *const[]){ injector, request, operation, failure, NULL }, NULL);

	if (!answer)
		evidence_error(evidence, "'%s %s' failed", injector, request);
	return answer;
}

bool injector_arm(const char *operation, const char *failure, struct evidence *evidence)
{
	autofree char *answer = ask("arm", operation, failure, evidence);

	return answer;
}

bool injector_disarm(const char *operation, const char *failure, struct evidence *evidence)
{
	autofree char *answer = ask("disarm", operation, failure, evidence);

	return answer && strcmp(text_trim(answer), "failed") == 0;
}
