// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/senders.h"

#include <errno.h>
#include <string.h>

#include "base/text.h"
#include "harness/machine/undo.h"
#include "harness/record/observation.h"
#include "harness/record/sysfs_mode.h"
#include "harness/source/tpdm/tpdm.h"

/* Each write sends ten elements. Several make sure that no FIFO on the way can hold them all. */
#define STIMULUS_ROUNDS 2

int route_open(const struct route *route, struct evidence *evidence)
{
	autofree char *path = device_path(route->source, "enable_source");
	struct error error;

	if (!device_set(route->sink, "enable_sink", "1", evidence))
		return ECANCELED;
	if (!undo_note(path, &error)) {
		evidence_error(evidence, "%s", error.text);
		return ECANCELED;
	}

	int refusal = device_write(route->source, "enable_source", "1");

	device_write(route->sink, "enable_sink", "0");
	return refusal;
}

void sink_drain(const struct device *sink)
{
	size_t size;

	if (sink->kind != KIND_DUMMY && sink->kind != KIND_TPIU)
		free(sysfs_read_sink(sink, 0, &size));
}

void route_close(const struct route *route, struct evidence *evidence)
{
	observe_write(evidence, route->source, "enable_source", "0", 0);
	sink_drain(route->sink);
}

int tpdm_stimulate(const struct device *tpdm)
{
	int refusal = 0;

	/* 1 asks for elements of 64 bits, and 2 for elements of 32. */
	for (int round = 0; !refusal && round < STIMULUS_ROUNDS; round++)
		refusal = device_write(tpdm, "integration_test", "1")
				  ?: device_write(tpdm, "integration_test", "2");
	return refusal;
}

bool sender_open(struct sender *sender, const struct route *route, struct evidence *evidence)
{
	struct arrival_facts *facts = arrival_facts_of(evidence);
	int refusal = route_open(route, evidence);

	*sender = (struct sender){ route, evidence, facts->senders.count };
	vec_push(&facts->senders,
		 (struct sender_facts){ .name = xstrdup(route->source->label),
					.starts_with_itnoc = kind_is_tpdm(route->source->kind) &&
							     tpdm_route_starts_with_itnoc(route),
					.refusal = refusal });
	if (refusal)
		return false;

	/* A driver that has the file has to show the ID of a source that is enabled. */
	autofree char *id = device_text(route->source, "traceid");
	uint64_t number = 0;

	if (id || errno != ENOENT)
		observe_text(evidence, "an ID", id && text_to_number(id, &number) && number ? "an ID" : id ?: strerror(errno),
			     "traceid of %s while it is enabled", route->source->label);
	facts->senders.items[sender->index].trace_id = (long long)number;
	observe_file(evidence, route->source, "enable_source", "1", "while it is enabled");
	return true;
}

void sender_close(const struct sender *sender)
{
	route_close(sender->route, sender->evidence);
	observe_file(sender->evidence, sender->route->source, "enable_source", "0", "after it was disabled");
}

void sender_stimulate(const struct sender *sender)
{
	observe_errno(sender->evidence, 0, tpdm_stimulate(sender->route->source),
		      "writing to integration_test of %s", sender->route->source->label);
}

void sender_read(const struct sender *sender, enum arrival arrival, const char *moment)
{
	struct arrival_facts *facts = arrival_facts_of(sender->evidence);
	const struct device *sink = sender->route->sink;
	size_t size;
	autofree char *bytes = sysfs_read_sink(sink, 0, &size);
	struct reading_facts reading = { .read_errno = bytes ? 0 : errno,
					 .sender = (long long)sender->index,
					 .arrival = arrival };

	reading.file = xasprintf("sink-%zu.bin", facts->readings.count);
	reading.sink = xstrdup(sink->name);
	reading.moment = xstrdup(moment);
	vec_push(&facts->readings, reading);
	if (bytes)
		evidence_add_bytes(sender->evidence, reading.file, bytes, size);
	else if (reading.read_errno == ENOENT)
		evidence_error(sender->evidence, "/dev/%s: %s", sink->name, strerror(ENOENT));
}

void sender_prove(const struct sender *sender, const char *moment)
{
	sink_drain(sender->route->sink);
	sender_read(sender, ARRIVAL_UNASKED, moment);
	sender_stimulate(sender);
	sender_read(sender, ARRIVAL_DUE, moment);
}
