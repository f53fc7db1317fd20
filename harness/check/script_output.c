// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/script_output.h"

#include <string.h>

#include "base/text.h"

#define LINES_IN_MESSAGE 3
#define LINES_IN_DETAILS 20
#define LINE_LENGTH 200

/* Those that are not blank. It cuts `text` up. */
static name_list lines_of(char *text, size_t size)
{
	name_list lines = { 0 };

	for (size_t at = 0; at < size; at++)
		text[at] = text[at] ?: ' ';
	for (char *line; (line = strsep(&text, "\n"));)
		if (*text_trim(line))
			vec_push(&lines, text_trim(line));
	return lines;
}

static size_t first_of_last(const name_list *lines, size_t count)
{
	return lines->count > count ? lines->count - count : 0;
}

static char *last_words(const name_list *lines)
{
	size_t first = first_of_last(lines, LINES_IN_MESSAGE);
	char *words = xstrdup(lines->count ? ": " : ", and printed nothing");

	for (size_t i = first; i < lines->count; i++) {
		autofree char *earlier = words;

		words = xasprintf("%s%s%.*s", earlier, i > first ? " | " : "", LINE_LENGTH, lines->items[i]);
	}
	return words;
}

static const struct tool_facts *find_run(const struct evidence *evidence)
{
	vec_for(tool, &evidence->tools)
		if (strcmp(tool->name, SCRIPT_OUTPUT) == 0)
			return tool;
	return NULL;
}

bool script_hung(const struct evidence *evidence)
{
	const struct tool_facts *run = find_run(evidence);

	return run && run->status == SCRIPT_HUNG;
}

void judge_script(const struct evidence *evidence, const int *skipping, struct outcome *outcome)
{
	const struct tool_facts *run = find_run(evidence);

	if (!run)
		outcome_fail(outcome, STAGE_EVIDENCE, "the evidence has no exit status of the script");
	if (!run || !run->status)
		return;

	size_t size = 0;
	autofree char *output = evidence_read(evidence, SCRIPT_OUTPUT ".txt", &size);
	name_list lines = lines_of(output, output ? size : 0);
	autofree char *words = last_words(&lines);

	while (*skipping && *skipping != run->status)
		skipping++;
	if (*skipping)
		outcome_skip(outcome, "the script skipped");
	else if (run->status == SCRIPT_HUNG)
		outcome_fail(outcome, STAGE_SCRIPT, "the script %s%s", run->complaint, words);
	else
		outcome_fail(outcome, STAGE_SCRIPT, "the script exited with status %lld%s", run->status,
			     words);
	for (size_t i = first_of_last(&lines, *skipping ? 1 : LINES_IN_DETAILS); i < lines.count; i++)
		outcome_detail(outcome, "output: %.*s", LINE_LENGTH, lines.items[i]);
	vec_free(&lines);
}
