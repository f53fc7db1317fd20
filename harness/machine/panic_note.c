// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/panic_note.h"

#include <string.h>
#include <sys/utsname.h>

#include "harness/machine/undo.h"

/* clang-format off */
static const struct fact_table sink_table = FACT_TABLE(struct noted_sink,
	FACT(struct noted_sink, id),
	FACT(struct noted_sink, cpu),
	FACT(struct noted_sink, pid),
	FACT(struct noted_sink, seed),
	FACT(struct noted_sink, version),
	FACT(struct noted_sink, steps),
	FACT(struct noted_sink, pace),
	FACT(struct noted_sink, trace_id),
	FACT(struct noted_sink, config),
	FACT(struct noted_sink, capacity),
	FACT(struct noted_sink, overfilled));

static const struct fact_table task_table = FACT_TABLE(struct noted_task,
	FACT(struct noted_task, cpu),
	FACT(struct noted_task, pid));

static const struct fact_table note_table = FACT_TABLE(struct panic_note,
	FACT(struct panic_note, boot),
	FACT(struct panic_note, kernel),
	FACT(struct panic_note, cpu),
	FACT_OF(FACT_LIST, struct panic_note, sinks, .table = &sink_table, .optional = true),
	FACT_OF(FACT_LIST, struct panic_note, tasks, .table = &task_table, .optional = true),
	FACT(struct panic_note, no_report, .optional = true));
/* clang-format on */

static char *this_boot(void)
{
	return attribute_text("/proc/sys/kernel/random/boot_id") ?: xstrdup("");
}

static char *this_kernel(void)
{
	struct utsname kernel = { 0 };

	uname(&kernel);
	return xasprintf("%s %s", kernel.release, kernel.version);
}

struct panic_note panic_note_start(void)
{
	return (struct panic_note){ .boot = this_boot(), .kernel = this_kernel() };
}

void panic_note_release(struct panic_note *note)
{
	facts_release(&note_table, note);
}

bool panic_note_is_of_this_kernel(const struct panic_note *note)
{
	autofree char *kernel = this_kernel();

	return strcmp(kernel, note->kernel) == 0;
}

bool panic_note_save(const struct panic_note *note, struct evidence *evidence)
{
	json_auto_t *json = json_object();
	autofree char *folder = path_beside(PANIC_NOTE, ".");
	struct error error;

	facts_write(&note_table, note, json);

	autofree char *text = json_dumps(json, JSON_COMPACT);

	return (folder_create(folder, &error) &&
		file_replace_for(FOR_OWNER, PANIC_NOTE, text, strlen(text), &error) &&
		undo_note_command(PANIC_NOTE, "void", &error)) ||
	       evidence_error(evidence, "%s", error.text);
}

bool panic_note_load(struct panic_note *note, struct evidence *evidence)
{
	json_auto_t *json = json_load_file(PANIC_NOTE, 0, NULL);
	autofree char *boot = this_boot();
	struct error error;

	*note = (struct panic_note){ 0 };
	if (json && !facts_read(&note_table, note, json, &error))
		return evidence_error(evidence, PANIC_NOTE ": %s", error.text);
	return json && strcmp(boot, note->boot) != 0;
}
