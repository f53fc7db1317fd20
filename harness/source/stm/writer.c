// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/source/stm/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/stm.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "base/random.h"
#include "base/text.h"
#include "harness/machine/devices.h"
#include "harness/machine/undo.h"

#define PROTOCOL "p_basic"
#define NODE_NAME "csroute%u"
#define OPTION_GUARANTEED 0
#define IOMEM_LIMIT (16 << 20)

/* Where in a channel's port a store lands says what kind of packet it makes. All these are guaranteed. */
#define PORT_BYTES 256
#define WITHOUT_TIMESTAMP 0x08
#define WITHOUT_MARKER 0x10
#define FLAG_PORT 0x68

static unsigned channels_in_a_page(void)
{
	return getpagesize() / PORT_BYTES;
}

/* An STM can have only one policy, so one that is there already gets our nodes. */
static char *find_policy(const struct device *stm, struct evidence *evidence)
{
	char *path = stm_policy_folder(stm);
	struct error error;

	if (!path_exists(STM_POLICIES_FOLDER)) {
		evidence_needs(evidence, "configfs is not mounted on /sys/kernel/config");
	} else if (path) {
		autofree char *protocol = attribute_text("%s/protocol", path);

		if (protocol && strcmp(protocol, PROTOCOL) != 0)
			evidence_needs(evidence, "the STM's policy has another protocol than " PROTOCOL);
	} else if (!undo_make_folder(
			   path = xasprintf(STM_POLICIES_FOLDER "/%s:" PROTOCOL ".csroute", stm->name),
			   &error)) {
		if (errno == ENODEV)
			evidence_needs(evidence, "the module stm_" PROTOCOL " is not loaded");
		else
			evidence_error(evidence, "%s", error.text);
	}
	return path;
}

/*
 * The driver announces the channels that DEVID counts, although firmware may map far fewer: 6,144 of 65,536
 * on Qualcomm's boards. It would oops on the rest. The window is the largest region that the STM has claimed.
 */
static uint64_t mapped_channels(const struct device *stm)
{
	autofree char *link = device_path(stm, ".."), *parent = realpath(link, NULL);
	struct error ignored;
	autofree char *regions = file_read("/proc/iomem", IOMEM_LIMIT, NULL, &ignored);
	uint64_t largest = 0;

	/* A line reads "16280000-163fffff : 6002000.stm stm-stimulus-base". */
	for (char *rest = regions, *line; parent && (line = strsep(&rest, "\n"));) {
		uint64_t start = strtoull(line, &line, 16), end = *line ? strtoull(line + 1, &line, 16) : 0;
		char *owner = line + strspn(line, " :");

		if (strcmp(strsep(&owner, " "), basename(parent)) == 0 && end > start)
			largest = MAX(largest, end - start + 1);
	}
	return largest / PORT_BYTES;
}

/* A user's settings could drop our messages, or fill the sink with hardware events. */
bool stm_open_every_port(const struct device *stm, struct evidence *evidence)
{
	return device_set(stm, "port_enable", "0xffffffff", evidence) &&
	       device_set(stm, "port_select", "0", evidence) &&
	       device_set(stm, "hwevent_enable", "0", evidence);
}

/* A new node has them anyway, so the messages show whether the write did any harm. */
static bool give_every_master(const struct device *stm, const char *node, struct evidence *evidence)
{
	autofree char *masters = attribute_text("/sys/class/stm/%s/masters", stm->name);

	return (masters && attribute_write(masters, "%s/masters", node)) ||
	       evidence_error(evidence, "cannot give %s the masters of %s: %m", node, stm->name);
}

bool stm_writer_prepare(struct stm_writer *writer, const struct test *test, struct evidence *evidence)
{
	const struct device *stm = test->route->source;
	autofree char *policy = find_policy(stm, evidence);
	uint64_t channels, mapped = mapped_channels(stm), state = ~test->seed, width = channels_in_a_page();
	struct error error;

	*writer = (struct stm_writer){ .stm = stm, .evidence = evidence, .facts = stm_facts_of(evidence) };
	if (evidence_is_abandoned(evidence) || !stm_open_every_port(stm, evidence))
		return false;
	if (!mapped)
		return evidence_error(evidence, "/proc/iomem does not show the stimulus ports of %s",
				      stm->label);
	if (!attribute_number(&channels, "/sys/class/stm/%s/channels", stm->name))
		return evidence_error(evidence, "/sys/class/stm/%s/channels: %m", stm->name);

	/* Each writer gets a page of channels in a share of its own. */
	uint64_t share = MIN(channels, mapped) / width / MESSAGE_WRITERS;

	if (!share)
		return evidence_not_applicable(evidence, "the STM has too few channels");
	for (unsigned i = 0; i < MESSAGE_WRITERS; i++) {
		uint64_t first = (i * share + random_below(&state, share)) * width;

		first += i == MAPPED_WRITER ? 0 : random_below(&state, width);

		autofree char *node = xasprintf("%s/" NODE_NAME, policy, i);
		autofree char *range = xasprintf("%u %u", (unsigned)first,
						 (unsigned)(i == MAPPED_WRITER ? first + width - 1 : first));

		if (!undo_make_folder(node, &error))
			return evidence_error(evidence, "%s", error.text);
		if (!attribute_write(range, "%s/channels", node))
			return evidence_error(evidence, "writing %s to %s/channels: %m", range, node);
		if (!give_every_master(stm, node, evidence))
			return false;
		vec_push(&writer->facts->writers, (struct stm_channel_facts){ (long long)first });
	}
	/* They fill a quarter of the sink at the most. */
	writer->facts->messages = MIN(MOST_MESSAGES, sink_capacity(test->sink, 0) / 4 / MOST_MESSAGE_BYTES);
	writer->facts->trace_id = (long long)device_number(stm, "traceid");
	return true;
}

int stm_take_channels(int fd, const char *node, unsigned width)
{
	size_t size = sizeof(struct stp_policy_id) + strlen(node) + 1;
	autofree struct stp_policy_id *id = xcalloc(1, size);

	id->size = size;
	id->width = width;
	memcpy(id->id, node, strlen(node) + 1);
	return ioctl(fd, STP_POLICY_ID_SET, id) == 0 ? 0 : errno;
}

static bool note_refusal(struct stm_writer *writer, const char *request)
{
	if (!writer->facts->refused)
		writer->facts->refused = xasprintf("%s on /dev/%s: %m", request, writer->stm->name);
	return false;
}

static bool open_channels(struct stm_writer *writer, unsigned index)
{
	autofree char *path = xasprintf("/dev/%s", writer->stm->name), *node = xasprintf(NODE_NAME, index);
	uint64_t options = OPTION_GUARANTEED;
	int fd = writer->files[index] = device_open(writer->stm, O_RDWR);

	if (fd < 0)
		return errno == ENOENT ? evidence_error(writer->evidence, "%s: %m", path)
				       : note_refusal(writer, "open()");
	if ((errno = stm_take_channels(fd, node, index == MAPPED_WRITER ? channels_in_a_page() : 1)))
		return note_refusal(writer, "STP_POLICY_ID_SET");
	/* Without this, the STM may drop what write() gives it. */
	return ioctl(fd, STP_SET_OPTIONS, &options) == 0 || note_refusal(writer, "STP_SET_OPTIONS");
}

void stm_writer_open(struct stm_writer *writer)
{
	writer->state = writer->evidence->seed;
	writer->written = 0;
	memset(writer->files, -1, sizeof(writer->files));
	for (unsigned i = 0; i < MESSAGE_WRITERS; i++)
		if (!open_channels(writer, i))
			return;

	void *ports = mmap(NULL, getpagesize(), PROT_WRITE, MAP_SHARED, writer->files[MAPPED_WRITER], 0);

	if (ports == MAP_FAILED)
		note_refusal(writer, "mmap()");
	else
		writer->ports = ports;
}

static void store_message(volatile uint8_t *port, const struct message *message)
{
	for (const struct message_piece *piece = message->pieces; piece < message->pieces + message->count;
	     piece++) {
		volatile void *at = port + (piece->marked ? 0 : WITHOUT_MARKER) +
				    (piece->timestamped ? 0 : WITHOUT_TIMESTAMP);

		if (piece->size == 1)
			*(volatile uint8_t *)at = piece->value;
		else if (piece->size == 2)
			*(volatile uint16_t *)at = piece->value;
		else if (piece->size == 4)
			*(volatile uint32_t *)at = piece->value;
		else
			*(volatile uint64_t *)at = piece->value;
	}
	port[FLAG_PORT] = 0;
}

static void send_message(struct stm_writer *writer, const struct message *message)
{
	uint8_t bytes[MOST_MESSAGE_PIECES * sizeof(uint64_t)], *end = bytes;

	for (unsigned i = 0; i < message->count; i++)
		end = mempcpy(end, &message->pieces[i].value, message->pieces[i].size);
	if (write(writer->files[message->writer], bytes, end - bytes) < 0)
		note_refusal(writer, "write()");
}

void stm_writer_write(struct stm_writer *writer, unsigned messages)
{
	for (; writer->ports && !writer->facts->refused && writer->written < messages; writer->written++) {
		struct message message = message_next(&writer->state);

		if (message.writer == MAPPED_WRITER)
			store_message(writer->ports + (size_t)message.channel * PORT_BYTES, &message);
		else
			send_message(writer, &message);
	}
}

void stm_writer_close(struct stm_writer *writer)
{
	if (writer->ports)
		munmap((void *)writer->ports, getpagesize());
	writer->ports = NULL;
	for (unsigned i = 0; i < MESSAGE_WRITERS; i++) {
		close(writer->files[i]);
		writer->files[i] = -1;
	}
}
