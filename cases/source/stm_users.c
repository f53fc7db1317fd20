// SPDX-License-Identifier: GPL-2.0-or-later
/* The STM's other users: the SyS-T protocol, which frames each message, and ftrace, which exports its events.
 */
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

#include "harness/harness.h"

#define SYS_T "sys-t"
#define FTRACE "ftrace"
#define DUMP_FILE "sink.bin"
#define TRACEFS "/sys/kernel/tracing"
#define SOURCE_LINK "/sys/class/stm_source/ftrace/stm_source_link"
/* The intervals are rounded up to a jiffy, and have run out after two more. */
#define INTERVAL_MILLISECONDS "1"
#define LONG_MICROSECONDS 35000
/* The writes are not guaranteed ones, so the STM gets time to send each message. */
#define SHORT_MICROSECONDS 200

enum {
	PLAIN_CHANNEL,
	OPTIONS_CHANNEL
};

struct written {
	long long trace_id, messages;
	long long ftrace_channel, event_type, pid;
	bool has_compact_events;
	uint64_t earliest, latest;
};

CASE_FACTS(struct written, FACT(struct written, trace_id), FACT(struct written, messages),
	   FACT(struct written, ftrace_channel), FACT(struct written, event_type), FACT(struct written, pid),
	   FACT(struct written, has_compact_events), FACT(struct written, earliest),
	   FACT(struct written, latest));

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_REALTIME, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static bool reads(const char *path, const char *expected)
{
	autofree char *text = attribute_text("%s", path);

	return text && strcmp(text, expected) == 0;
}

/* The export would also carry whatever else ftrace is tracing, and could fill the sink. */
static bool ftrace_is_free(struct evidence *evidence)
{
	autofree char *format = attribute_text(TRACEFS "/events/ftrace/print/format");
	const char *id = format ? strstr(format, "ID: ") : NULL;

	if (!path_exists(SOURCE_LINK) || !id)
		return evidence_needs(evidence, "it needs the module stm_ftrace, and tracefs on " TRACEFS);
	if (!reads(SOURCE_LINK, "<none>") || !reads(TRACEFS "/current_tracer", "nop") ||
	    !reads(TRACEFS "/events/enable", "0") || !reads(TRACEFS "/tracing_on", "1") ||
	    reads(TRACEFS "/options/markers", "0"))
		return evidence_needs(evidence, "ftrace is in use, or switched off");
	facts_of(evidence)->event_type = strtoll(id + strlen("ID: "), NULL, 10);
	return true;
}

static void observe_entry(const char *folder, const char *file, const char *value, struct evidence *evidence)
{
	autofree char *seen = attribute_text("%s/%s", folder, file);

	observe_text(evidence, value, seen ?: "unreadable", "%s of %s in configfs", file, basename(folder));
}

/* For the caller to free; NULL after abandoning the evidence. */
static char *make_policy(const struct device *stm, const char *protocol, struct evidence *evidence)
{
	autofree char *other = stm_policy_folder(stm),
		      *path = xasprintf(STM_POLICIES_FOLDER "/%s:%s.csroute", stm->name, protocol);
	autofree char *lack = xasprintf("the module stm_%s is not loaded", protocol);
	struct error error;

	if (!path_exists(STM_POLICIES_FOLDER))
		evidence_needs(evidence, "configfs is not mounted on /sys/kernel/config");
	else if (other)
		evidence_needs(evidence, "the STM has a policy already");
	else if (undo_make_folder(path, &error))
		return xstrdup(path);
	else if (errno == ENODEV)
		evidence_needs(evidence, lack);
	else
		evidence_error(evidence, "%s", error.text);
	return NULL;
}

static void set_node(const char *node, const char *file, const char *value, struct evidence *evidence)
{
	observe_errno(evidence, 0, attribute_write(value, "%s/%s", node, file) ? 0 : errno,
		      "writing %s to %s of the node %s", value, file, basename(node));
}

static void observe_node(const char *node, const char *file, const char *value, struct evidence *evidence)
{
	set_node(node, file, value, evidence);
	observe_entry(node, file, value, evidence);
}

static bool make_node(const char *policy, const char *name, unsigned first, unsigned count, bool has_options,
		      struct evidence *evidence)
{
	autofree char *node = xasprintf("%s/%s", policy, name),
		      *range = xasprintf("%u %u", first, first + count - 1);
	struct error error;

	if (!undo_make_folder(node, &error))
		return evidence_error(evidence, "%s", error.text);

	autofree char *stm = attribute_text("%s/device", policy),
		      *masters = attribute_text("/sys/class/stm/%s/masters", stm ?: "");

	observe_entry(node, "masters", masters ?: "those of its STM", evidence);
	observe_node(node, "channels", range, evidence);
	if (evidence_is_variant(evidence, SYS_T))
		observe_node(node, "uuid", FRAMED_UUID, evidence);
	if (has_options) {
		observe_node(node, "do_len", "1", evidence);
		/* Whole seconds come back as they are, whatever a jiffy is. */
		observe_node(node, "ts_interval", "2000", evidence);
		observe_node(node, "clocksync_interval", "3000", evidence);
		set_node(node, "ts_interval", INTERVAL_MILLISECONDS, evidence);
		set_node(node, "clocksync_interval", INTERVAL_MILLISECONDS, evidence);
	}
	return true;
}

static void write_texts(int fd, unsigned channel, struct evidence *evidence)
{
	int errnum = 0;

	for (unsigned i = 0; i < FRAMED_TEXTS && !errnum; i++) {
		autofree char *text = framed_text(evidence->seed + (uint64_t)channel * FRAMED_TEXTS, i);

		usleep(channel == OPTIONS_CHANNEL && i == FRAMED_TEXTS - 1 ? LONG_MICROSECONDS
									   : SHORT_MICROSECONDS);
		errnum = write(fd, text, strlen(text)) < 0 ? errno : 0;
	}
	observe_errno(evidence, 0, errnum, "writing the messages of channel %u", channel);
}

static void write_through_node(const struct device *stm, const char *policy, const char *node,
			       unsigned channel, struct evidence *evidence)
{
	if (!make_node(policy, node, channel, 1, channel == OPTIONS_CHANNEL, evidence))
		return;

	int fd = device_open(stm, O_RDWR);

	if (observe_errno(evidence, 0, fd < 0 ? errno : stm_take_channels(fd, node, 1),
			  "taking the channel of the node %s", node))
		write_texts(fd, channel, evidence);
	close(fd);
}

/* ftrace takes a channel for each CPU. The STM stays enabled for as long as it is linked. */
static void write_everything(const struct device *stm, const char *policy, struct evidence *evidence)
{
	struct written *written = facts_of(evidence);
	undo_mark unlinked;
	unsigned width = OPTIONS_CHANNEL + 1;
	struct error error;

	while (width < (unsigned)get_nprocs_conf())
		width *= 2;
	if (!make_node(policy, FTRACE, width, width, false, evidence))
		return;
	unlinked = undo_mark_now();
	if (!observe_errno(evidence, 0, undo_write(SOURCE_LINK, stm->name, &error) ? 0 : errno,
			   "linking ftrace to %s", stm->label))
		return;

	int marker = open(TRACEFS "/trace_marker", O_WRONLY | O_CLOEXEC);

	written->ftrace_channel = width + sched_getcpu();
	write_texts(marker, written->ftrace_channel, evidence);
	close(marker);
	if (evidence_is_variant(evidence, SYS_T)) {
		write_through_node(stm, policy, "plain", PLAIN_CHANNEL, evidence);
		write_through_node(stm, policy, "options", OPTIONS_CHANNEL, evidence);
	}
	if (!undo_back_to(unlinked, &error))
		evidence_error(evidence, "%s", error.text);
}

static void record(const struct test *test, struct evidence *evidence)
{
	const struct device *stm = test->route->source;
	struct written *written = facts_of(evidence);
	size_t size;

	if (!in_first_pid_namespace())
		evidence_needs(evidence, "ftrace has other process IDs than this namespace");
	if (evidence_is_abandoned(evidence) || !ftrace_is_free(evidence) ||
	    !sysfs_is_idle(test->topology, evidence))
		return;

	const char *protocol = test_is_variant(test, SYS_T) ? "p_sys-t" : "p_basic";
	autofree char *policy = make_policy(stm, protocol, evidence);

	if (policy) {
		observe_entry(policy, "device", stm->name, evidence);
		observe_entry(policy, "protocol", protocol, evidence);
	}
	if (!policy || !stm_open_every_port(stm, evidence) ||
	    !device_set(test->sink, "enable_sink", "1", evidence))
		return;
	process_pin(0, sched_getcpu());
	written->trace_id = (long long)device_number(stm, "traceid");
	written->messages = FRAMED_TEXTS;
	written->pid = getpid();
	written->has_compact_events = !kernel_is_before(6, 10);
	written->earliest = now();
	write_everything(stm, policy, evidence);
	written->latest = now();

	autofree char *bytes = sysfs_read_sink(test->sink, 0, &size);

	if (observe_errno(evidence, 0, bytes ? 0 : errno, "reading /dev/%s", test->sink->name))
		evidence_add_bytes(evidence, DUMP_FILE, bytes, size);
}

static void check_channels(const struct evidence *evidence, const stm_message_list *messages,
			   struct outcome *outcome)
{
	const struct written *written = facts_of(evidence);
	const unsigned channels[] = { written->ftrace_channel, PLAIN_CHANNEL, OPTIONS_CHANNEL };
	bool is_sys_t = evidence_is_variant(evidence, SYS_T);

	for (size_t i = 0; i < (is_sys_t ? ARRAY_SIZE(channels) : 1); i++) {
		const struct framing framing = {
			.channel = channels[i],
			.seed = evidence->seed + (uint64_t)channels[i] * FRAMED_TEXTS,
			.is_sys_t = is_sys_t,
			.has_options = channels[i] == OPTIONS_CHANNEL,
			.earliest = written->earliest,
			.latest = written->latest,
			.event_type = i ? 0 : written->event_type,
			.pid = written->pid,
			.is_compact = !i && is_sys_t && written->has_compact_events,
		};

		framing_check(&framing, messages, outcome);
	}
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	const struct written *written = facts_of(evidence);
	stm_message_list messages = { 0 };
	size_t size;
	autofree char *bytes = evidence_read(evidence, DUMP_FILE, &size);

	if (!judge_observations(evidence, STAGE_SYSFS, outcome))
		return;
	if (!bytes)
		outcome_error(outcome, STAGE_EVIDENCE, "the evidence lacks " DUMP_FILE);
	else if (stm_messages_read(
			 &(struct fragment){ .bytes = (uint8_t *)bytes, .size = size, .formatted = true },
			 written->trace_id, 0, written->ftrace_channel, &messages, outcome))
		check_channels(evidence, &messages, outcome);
	stm_messages_free(&messages);
}

static const struct test_case stm_users = {
	.name = "stm-users",
	.purpose = "ftrace's events and SyS-T's frames arrive through an STM, field by field",
	.phase = PHASE_DEVICES,
	.disturbs = DISTURBS_SYSFS,
	.actions = ACTION_SYSFS_SESSION | ACTION_STM_MESSAGES,
	.over = &each_stm_route,
	.variants = VARIANTS(FTRACE, SYS_T),
	.lacking = "no STM reaches a sink",
	.skips_only_by_name = true,
	.concerns = CONCERNS_SOURCE,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(stm_users);
