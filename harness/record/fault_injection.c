// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/fault_injection.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#include "base/file.h"
#include "harness/machine/kernel_version.h"
#include "harness/machine/limits.h"
#include "harness/machine/undo.h"
#include "harness/record/driver_memory.h"
#include "harness/record/driver_state.h"
#include "harness/record/exercise.h"
#include "harness/record/sysfs_mode.h"
#include "harness/record/trial.h"

#define FAILSLAB_FOLDER "/sys/kernel/debug/failslab"
#define COUNTDOWN_FILE "/proc/thread-self/fail-nth"
#define MOST_ALLOCATIONS 1000

struct range {
	uint64_t start, end;
};

typedef VEC(uint64_t) address_list;

/* Returns the address of coresight_build_path(), or 0. */
static uint64_t list_core_functions(address_list *addresses)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	autofree char *line = NULL;
	uint64_t path_builder = 0;
	size_t size;

	while (symbols && getline(&line, &size, symbols) > 0) {
		char *type;
		uint64_t address = strtoull(line, &type, 16);

		if (!strstr(type, "\t[coresight]") || !strchr("tT", type[1]))
			continue;
		vec_push(addresses, address);
		if (strstr(type, " coresight_build_path\t"))
			path_builder = address;
	}
	if (symbols)
		fclose(symbols);
	return path_builder;
}

/* Every session is set up through the core, so its code is in the stack of each driver's allocations. */
static bool find_code(struct range *core, struct range *path)
{
	address_list addresses = { 0 };

	*core = (struct range){ UINT64_MAX, 0 };
	*path = (struct range){ list_core_functions(&addresses), UINT64_MAX };
	vec_for(address, &addresses) {
		core->start = MIN(core->start, *address);
		core->end = MAX(core->end, *address);
		if (*address > path->start)
			path->end = MIN(path->end, *address);
	}
	vec_free(&addresses);
	return path->start && path->end != UINT64_MAX;
}

static bool set(const char *file, const char *value, struct evidence *evidence)
{
	autofree char *path = xasprintf(FAILSLAB_FOLDER "/%s", file);
	struct error error;

	return undo_write(path, value, &error) || evidence_error(evidence, "%s", error.text);
}

static bool set_range(const char *filter, struct range range, struct evidence *evidence)
{
	autofree char *start_file = xasprintf("%s-start", filter), *end_file = xasprintf("%s-end", filter);
	autofree char *start = xasprintf("%#" PRIx64, range.start), *end = xasprintf("%#" PRIx64, range.end);

	return set(start_file, start, evidence) && set(end_file, end, evidence);
}

bool fault_injection_is_offered(void)
{
	/* Before 6.2 the countdown ignores the filter, and would fail any allocation of ours. */
	return path_exists(FAILSLAB_FOLDER "/require-start") && !kernel_is_before(6, 2);
}

bool fault_injection_prepare(enum failing_allocations which, struct evidence *evidence)
{
	if (!fault_injection_is_offered())
		return evidence_needs(evidence, "it needs Linux 6.2, debugfs, CONFIG_FAILSLAB and "
						"CONFIG_FAULT_INJECTION_STACKTRACE_FILTER");

	struct range core, path, nothing = { 0 };

	if (!find_code(&core, &path))
		return evidence_needs(evidence, "/proc/kallsyms shows no address in a module coresight");
	return set_range("require", which == FAIL_IN_PATH ? path : core, evidence) &&
	       set_range("reject", which == FAIL_IN_PATH ? nothing : path, evidence) &&
	       set("ignore-gfp-wait", "N", evidence) && set("verbose", "0", evidence);
}

/* The first allocation is number 1. */
static bool arm(unsigned nth, struct evidence *evidence)
{
	autofree char *number = xasprintf("%u", nth);

	return attribute_write(number, COUNTDOWN_FILE) || evidence_error(evidence, COUNTDOWN_FILE ": %m");
}

/* Returns whether that many allocations were made, and so one failed. */
static bool disarm(struct evidence *evidence)
{
	uint64_t left;

	if (!attribute_number(&left, COUNTDOWN_FILE))
		return evidence_error(evidence, COUNTDOWN_FILE ": %m");
	return arm(0, evidence) && !left;
}

void fault_injection_sweep(const struct occasion *occasion,
			   void (*start)(const struct test *, struct evidence *), struct evidence *evidence)
{
	const struct test *test = occasion->test;
	json_auto_t *state = driver_state_read(test->topology);
	struct driver_memory memory = driver_memory_read();
	unsigned nth = 0;

	while (++nth <= MOST_ALLOCATIONS && arm(nth, evidence)) {
		start(test, evidence);
		if (!disarm(evidence))
			break;
	}
	/* An ETF's buffer of over two pages comes from the page allocator, where failslab has no say. */
	if (nth == 1 && occasion->moment == MOMENT_AFTER_NO_BUFFER && test->sink->kind != KIND_ETR)
		evidence_not_applicable(evidence, "a start into this sink allocates nothing from the slab");
	else if (nth == 1)
		evidence_error(evidence, "the kernel made no allocation fail");
	if (nth > MOST_ALLOCATIONS)
		evidence_error(evidence, "a start makes more than %d allocations", MOST_ALLOCATIONS);
	if (sysfs_release(evidence)) {
		driver_state_observe(occasion, state, evidence);
		driver_memory_observe(occasion, &memory, evidence);
		if (exercise_catu_is_idle(occasion, evidence) &&
		    (occasion->moment != MOMENT_AFTER_NO_BUFFER ||
		     exercise_sysfs_still_starts(occasion, evidence)))
			trial_record_plain(test, evidence);
	}
	driver_memory_free(&memory);
}
