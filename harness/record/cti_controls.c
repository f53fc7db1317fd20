// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/record/cti_controls.h"

#include <errno.h>
#include <unistd.h>

#include "harness/machine/cpus.h"
#include "harness/machine/devices.h"
#include "harness/machine/limits.h"
#include "harness/machine/undo.h"
#include "harness/record/observation.h"
#include "harness/source/cti/cti.h"

#define POLLS 100
#define POLL_MICROSECONDS 1000

const char *yes_or_no(bool yes)
{
	return yes ? "yes" : "no";
}

bool cti_command(const struct device *cti, const char *file, const char *opposite, const char *value,
		 struct evidence *evidence)
{
	autofree char *path = xasprintf("channels/%s", file);
	autofree char *other = xasprintf("channels/%s", opposite ?: ""), *undoing = device_path(cti, other);
	struct error error;

	if (!limits_require(DISTURBS_TRIGGERS, cti->id, evidence))
		return false;
	if (opposite && !undo_note_command(undoing, value, &error))
		return evidence_error(evidence, "%s", error.text);
	return observe_write(evidence, cti, path, value, 0);
}

bool cti_set_gate(const struct device *cti, const char *channel, bool open, struct evidence *evidence)
{
	static const char *const files[] = { "chan_gate_disable", "chan_gate_enable" };
	bool was_open = cti_list(cti, "channels/chan_gate_enable") >> strtol(channel, NULL, 10) & 1;

	return was_open == open || cti_command(cti, files[open], files[was_open], channel, evidence);
}

device_list cti_peers(const struct test *test, struct evidence *evidence)
{
	const struct device *cti = test->unit;
	device_list peers = { 0 };

	vec_for(entry, &test->topology->devices) {
		const struct device *other = *entry;

		if (other->kind != KIND_CTI || other == cti ||
		    (other->cpu >= 0 && !cpus_has(&test->topology->online, other->cpu)))
			continue;
		if (other->excluded)
			evidence_leave_out(evidence, "a channel could reach a CTI that --exclude rules out");
		else if (device_number(other, "ctmid") == device_number(cti, "ctmid"))
			vec_push(&peers, other);
	}
	return peers;
}

uint32_t cti_enable(const struct device *cti, struct evidence *evidence)
{
	if (evidence_is_abandoned(evidence) ||
	    (!device_number(cti, "enable") && !device_set(cti, "enable", "1", evidence)))
		return 0;
	return cti_list(cti, "channels/chan_free") & ~device_number(cti, "regs/appset");
}

bool cti_sees(const struct device *cti, int channel)
{
	return device_number(cti, CTI_CHANNELS_IN) >> channel & 1;
}

void observe_tmc_status(const struct test *test, uint64_t bit, bool due, const char *moment,
			struct evidence *evidence)
{
	for (int poll = 0; due && poll < POLLS && !(device_number(test->sink, "mgmt/sts") & bit); poll++)
		usleep(POLL_MICROSECONDS);
	observe_text(evidence, yes_or_no(due), yes_or_no(device_number(test->sink, "mgmt/sts") & bit),
		     "whether %s shows %s in mgmt/sts %s", test->sink->label,
		     bit == TMC_READY ? "TMCReady" : "Triggered", moment);
}

int ctis_keep_powered(struct evidence *evidence)
{
	int latency = cpus_keep_awake();

	if (latency < 0 && errno != ENOENT)
		evidence_error(evidence, "cannot keep the CPUs out of their idle states: %m");
	usleep(POLL_MICROSECONDS);
	return latency;
}

uint32_t ctis_enable_matrix(const struct device *cti, const device_list *peers, struct evidence *evidence)
{
	uint32_t channels = cti_enable(cti, evidence);

	vec_for(peer, peers)
		channels &= cti_enable(*peer, evidence);
	/* A debugger or a CTI that Linux does not know may be holding one. */
	vec_for(peer, peers)
		channels &= ~device_number(*peer, CTI_CHANNELS_IN);
	if (!channels && !evidence_is_abandoned(evidence))
		evidence_skip(evidence, "every channel is in use");
	return channels;
}

void cti_attach_sink(const struct device *cti, const char *channel, const struct device *sink,
		     struct evidence *evidence)
{
	for (uint32_t outputs = cti_outputs_to_sink(cti, sink); outputs; outputs &= outputs - 1) {
		autofree char *pair = xasprintf("%s %d", channel, __builtin_ctz(outputs));

		cti_command(cti, "trigout_attach", "trigout_detach", pair, evidence);
	}
}
