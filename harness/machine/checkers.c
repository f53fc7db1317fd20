// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/machine/checkers.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "harness/machine/kernel_version.h"
#include "harness/test/known_bug.h"
#include "harness/test/stage.h"

#define TEXT_LIMIT (64 << 20)
/* KASAN sets this bit of /proc/sys/kernel/tainted with each report. */
#define TAINT_BAD_PAGE (1 << 5)
#define TAINT_DIE (1 << 7)

static char *read_text(const char *path)
{
	struct error ignored;

	return file_read(path, TEXT_LIMIT, NULL, &ignored) ?: xstrdup("");
}

static bool file_has(const char *path, const char *part)
{
	autofree char *text = read_text(path);

	return strstr(text, part);
}

static bool lockdep_is_off(void)
{
	autofree char *statistics = read_text("/proc/lockdep_stats");
	const char *line = strstr(statistics, " debug_locks:");

	return line && strtol(strchr(line, ':') + 1, NULL, 10) == 0;
}

static bool is_tainted(unsigned bit)
{
	uint64_t taints = 0;

	attribute_number(&taints, "/proc/sys/kernel/tainted");
	return taints & bit;
}

bool kernel_has_oopsed(void)
{
	return is_tainted(TAINT_DIE);
}

static bool kasan_has_had_its_say(void)
{
	return is_tainted(TAINT_BAD_PAGE) && !file_has("/proc/cmdline", "kasan_multi_shot") &&
	       file_has("/proc/kallsyms", " kasan_report\n");
}

void checkers_list_quiet(name_list *stages)
{
	if (lockdep_is_off())
		vec_push(stages, xstrdup(stage_name(STAGE_LOCKDEP)));
	if (kasan_has_had_its_say())
		vec_push(stages, xstrdup(stage_name(STAGE_KASAN)));
}

void checkers_rearm_warnings(void)
{
	attribute_write("1", "/sys/kernel/debug/clear_warn_once");
}

unsigned checkers_fatal_reports(void)
{
	if (!kernel_panics_on_warning())
		return 0;

	autofree char *symbols = read_text("/proc/kallsyms");

	return 1U << REPORT_WARNING | (strstr(symbols, " kasan_report\n") ? 1U << REPORT_BAD_ACCESS : 0) |
	       (strstr(symbols, " __ubsan_handle_shift_out_of_bounds\n") ? 1U << REPORT_BAD_SHIFT : 0) |
	       (strstr(symbols, " __might_sleep\n") ? 1U << REPORT_ATOMIC_SLEEP : 0);
}
