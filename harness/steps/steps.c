// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/steps/steps.h"

#include "harness/steps/draw.h"

void steps_record_text(const char *text, const struct test *test, struct evidence *evidence)
{
	struct step_list list;
	struct error error;

	if (step_list_read(&list, text, test->topology, test->usable, &error))
		step_list_play(&list, NULL, test, evidence);
	else
		evidence_error(evidence, "cannot read the steps: %s", error.text);
	step_list_free(&list);
}

static void record_drawn(step_list_writer *write, const struct test *test, struct evidence *evidence)
{
	struct step_list list = { .cast = cast_for(test) };

	step_list_play(&list, write, test, evidence);
	step_list_free(&list);
}

void steps_record_sequence(const struct test *test, struct evidence *evidence)
{
	record_drawn(draw_sequence, test, evidence);
}

void steps_record_races(const struct test *test, struct evidence *evidence)
{
	record_drawn(draw_races, test, evidence);
}

unsigned steps_do_without(const struct test *test)
{
	return DISTURBS_HOTPLUG;
}
