// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/panic.h"

#include <glob.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"

#define TRIGGER "/proc/sysrq-trigger"
#define MARK "csroute: panic of boot "
#define MAX_RECORD (16 << 20)
/* For a terminal at the end of a network or a serial line, and for a user who thinks again. */
#define GRACE_SECONDS 1

static bool has_text(const char *path, const char *wanted)
{
	autofree char *text = attribute_text("%s", path);

	return text && strcmp(text, wanted) == 0;
}

static bool notifies_before_kexec(void)
{
	return has_text("/sys/module/kernel/parameters/crash_kexec_post_notifiers", "Y");
}

bool panic_is_useful(struct evidence *evidence)
{
	bool has_crash_kernel = has_text("/sys/kernel/kexec_crash_loaded", "1");

	if (!path_exists(TRIGGER))
		return evidence_needs(evidence, "it needs " TRIGGER);
	if (has_crash_kernel && !notifies_before_kexec())
		return evidence_needs(evidence, "with a crash kernel, it needs crash_kexec_post_notifiers");
	return has_crash_kernel || !has_text("/proc/sys/kernel/panic", "0") ||
	       evidence_needs(evidence, "the machine would not restart, since kernel.panic is 0");
}

const char *panic_obstacle_to_report(void)
{
	autofree char *backend = attribute_text("/sys/module/pstore/parameters/backend");
	autofree char *command_line = attribute_text("/proc/cmdline");

	if (!backend || !*backend || strcmp(backend, "(null)") == 0)
		return "it needs pstore, to keep the kernel's log";
	if (notifies_before_kexec())
		return "with crash_kexec_post_notifiers, the other CPUs are switched off";
	return command_line && strstr(command_line, "panic_force_cpu=")
		       ? "panic_force_cpu moves the panic to another CPU"
		       : NULL;
}

bool panic_prepare(const struct panic_note *note, struct evidence *evidence)
{
	if (!panic_note_save(note, evidence))
		return false;
	sync();
	sleep(GRACE_SECONDS);
	return true;
}

void panic_now(const struct panic_note *note, struct evidence *evidence)
{
	autofree char *line = xasprintf(MARK "%s\n", note->boot);

	attribute_write(line, "/dev/kmsg");
	if (attribute_write("c", TRIGGER))
		evidence_error(evidence, "the kernel did not panic");
	else
		evidence_error(evidence, TRIGGER ": %m");
}

bool panic_recall(struct panic_note *note, const char *obstacle, struct evidence *evidence)
{
	if (panic_note_load(note, evidence))
		return true;
	if (obstacle)
		return evidence_needs(evidence, obstacle);
	return panic_is_useful(evidence) &&
	       evidence_skip(evidence, "'csroute run panic' has to come first, and the restart after it");
}

/* pstore may cut a log into records, of which Part1 has the end. */
static char *find_log(const struct panic_note *note, const char *pattern)
{
	autofree char *mark = xasprintf(MARK "%s", note->boot);
	char *log = NULL;
	glob_t found;

	glob(pattern, GLOB_BRACE, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && !log; i++) {
		struct error ignored;
		autofree char *record = file_read(found.gl_pathv[i], MAX_RECORD, NULL, &ignored);

		if (record && text_starts_with(record, "Panic#") && strstr(record, " Part1\n") &&
		    strstr(record, mark))
			log = xstrdup(strstr(record, mark));
	}
	globfree(&found);
	return log;
}

char *panic_saved_log(const struct panic_note *note)
{
	/* systemd moves the records while it boots. */
	return find_log(note, "{/sys/fs,/var/lib/systemd}/pstore/dmesg-*");
}

bool panic_log_stayed_in_ram(const struct panic_note *note)
{
	autofree char *log = find_log(note, "/sys/fs/pstore/dmesg-ramoops-*");

	return log;
}
