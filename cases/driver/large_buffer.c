// SPDX-License-Identifier: GPL-2.0-or-later
/* A user may ask an ETR for more contiguous memory than the kernel has. That is no reason for a warning. */
#include <errno.h>

#include "harness/harness.h"

#define MEBIBYTE (1ULL << 20)
/* More than the page allocator's largest block with 4 KiB pages. */
#define BEYOND_CMA (8 * MEBIBYTE)
/* Behind an IOMMU the driver does get the buffer, so the machine has to be able to spare it. */
#define SHARE_OF_FREE_MEMORY 4
#define LARGEST_BUFFER (1024 * MEBIBYTE)

/* With a table the driver can do without contiguous memory, and `balance` has the refusals of a helper's
 * device. */
static bool applies(const struct test *test)
{
	return test->sink->kind == KIND_ETR && !device_has_helper(test->topology, test->sink) &&
	       !device_has(test->sink, "../of_node/arm,scatter-gather") &&
	       device_has(test->sink, "buffer_size");
}

/* In bytes. Zero for a line that this kernel lacks. */
static uint64_t memory_figure(const char *label)
{
	struct error ignored;
	autofree char *text = file_read("/proc/meminfo", MEBIBYTE, NULL, &ignored);
	const char *line = text ? strstr(text, label) : NULL;

	return line ? strtoull(line + strlen(label), NULL, 10) << 10 : 0;
}

static void record(const struct test *test, struct evidence *evidence)
{
	uint64_t size = (memory_figure("CmaTotal:") + BEYOND_CMA) / MEBIBYTE * MEBIBYTE;
	autofree char *size_text = xasprintf("%#" PRIx64, size);
	const struct device *source = test->route->source;
	autofree char *source_switch = device_path(source, "enable_source");
	struct error error;

	if (size > LARGEST_BUFFER || size > memory_figure("MemAvailable:") / SHARE_OF_FREE_MEMORY)
		evidence_not_applicable(evidence, "the machine cannot spare more memory than its CMA has");
	if (evidence_is_abandoned(evidence) || !sysfs_is_idle(test->topology, evidence))
		return;

	json_auto_t *before = driver_state_read(test->topology);

	if (!sysfs_make_plain(source, evidence) ||
	    !device_set(test->sink, "buffer_size", size_text, evidence) ||
	    !device_set(test->sink, "enable_sink", "1", evidence))
		return;

	int refusal = undo_write(source_switch, "1", &error) ? 0 : errno;

	observe_errno(evidence, refusal ? ENOMEM : 0, refusal, "starting with a buffer of %s bytes",
		      size_text);
	if (!refusal)
		observe_write(evidence, source, "enable_source", "0", 0);
	exercise_release_buffer(test->sink);
	if (!sysfs_release(evidence))
		return;
	driver_state_observe(&(struct occasion){ .test = test, .moment = MOMENT_AFTER_REFUSAL }, before,
			     evidence);
	trial_record_plain(test, evidence);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	judge_what_is_left(evidence, STAGE_REFUSAL, outcome);
}

static const struct test_case large_buffer = {
	.name = "large-buffer",
	.purpose = "an ETR that cannot get its buffer_size refuses without a warning, and still traces",
	.phase = PHASE_REFUSALS,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_SYSFS_SESSION | ACTION_LARGE_BUFFER,
	.over = &each_sink,
	.applies = applies,
	.lacking = "no ETR needs contiguous memory",
	.skips_only_by_name = true,
	.concerns = CONCERNS_SOFTWARE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(large_buffer);
