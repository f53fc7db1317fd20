// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/run/console_copy.h"

#include <string.h>
#include <syslog.h>

#include "base/masking.h"
#include "base/text.h"
#include "harness/check/log_check.h"
#include "harness/check/pattern.h"
#include "harness/check/redacted_capture.h"
#include "harness/check/verdict.h"
#include "harness/run/conclude.h"
#include "harness/run/isolate.h"
#include "harness/test/evidence_folder.h"
#include "results/embed.h"

#define COPYING_SECONDS 120

static json_t *judge(const struct evidence *evidence)
{
	struct outcome outcome = { 0 };

	verdict_on_recording(evidence, &outcome);
	return verdict_conclude(evidence, &outcome);
}

/* All that the policy and the suspects go by. */
static bool agree(const json_t *one, const json_t *other)
{
	static const char *const members[] = { "verdict", "stage", "known_bug", "also_failed",
					       "failing_cpus" };

	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		const json_t *value = json_object_get(one, members[i]),
			     *other_value = json_object_get(other, members[i]);

		if ((value || other_value) && !json_equal(value, other_value))
			return false;
	}
	return true;
}

/* The rest is only context, and may be about anything on the machine. */
static void drop_chatter(struct log_facts *log)
{
	size_t kept = 0;

	vec_for(line, &log->lines) {
		if (line->level <= LOG_WARNING || log_line_matters(line))
			log->lines.items[kept++] = *line;
		else
			free(line->text);
	}
	log->omitted += (long long)(log->lines.count - kept);
	log->lines.count = kept;
}

/* A stuck bit needs the whole trace to show, and a tracer that speculates may seem to go wrong elsewhere. */
static void save_details(struct evidence *copy, const json_t *of_whole, const json_t *of_copy)
{
	const json_t *details = json_object_get(of_whole, "details");
	autofree char *message = text_masked(member_text(of_whole, "message"));
	autofree char *own_message = text_masked(member_text(of_copy, "message"));

	for (size_t i = 0; i < json_array_size(details); i++)
		if (text_starts_with(element_text(details, i), PATTERN_DETAIL))
			vec_push(&copy->saved_details, text_masked(element_text(details, i)));
	if (strcmp(message, own_message) != 0)
		vec_push(&copy->saved_details, xasprintf("the whole evidence gave: %s", message));
}

static void add_files(struct evidence *copy, const struct evidence *whole)
{
	static const char *const our_own[] = { WORKLOAD_FILE, INSTRUCTIONS_FILE };

	for (size_t i = 0; i < ARRAY_SIZE(our_own); i++)
		if (evidence_file(whole, our_own[i]) >= 0)
			evidence_share_file(copy, our_own[i], evidence_file(whole, our_own[i]));
	vec_for(trial, &whole->trials) {
		size_t size;
		autofree char *capture = redacted_capture(whole, *trial, &size);

		if (capture)
			evidence_add_bytes(copy, (*trial)->file, capture, size);
	}
}

static void save_if_judged_alike(const struct evidence *whole, const char *folder)
{
	json_auto_t *result = judge(whole), *facts = evidence_to_json(whole), *masked = json_masked(facts);
	struct evidence *copy = evidence_read_facts(whole->test_case, masked);
	struct error ignored;

	copy->redacted = true;
	drop_chatter(&copy->kernel_log);
	add_files(copy, whole);

	json_auto_t *of_copy = judge(copy);

	save_details(copy, result, of_copy);
	if (!copy->damage && agree(result, of_copy))
		evidence_save(copy, folder, &ignored);
	evidence_free(copy);
}

void console_copy_make(const char *folder)
{
	autofree char *of_copy = xasprintf("%s/" CONSOLE_COPY, folder);
	struct error ignored;
	struct evidence *whole = evidence_load(folder, &ignored);

	if (whole)
		save_if_judged_alike(whole, of_copy);
	evidence_free(whole);
}

static void make(void *folder)
{
	console_copy_make(folder);
}

void console_copy_make_isolated(const char *folder)
{
	isolate(&(struct isolation){
		.work = make, .context = (void *)folder, .deadline = deadline_in(COPYING_SECONDS) });
}
