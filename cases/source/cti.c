// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Only a channel that no CTI has attached to a trigger is ever raised, and the only triggers that we attach
 * are a sink's. So nothing here can halt a CPU.
 */
#include <errno.h>
#include <unistd.h>

#include "harness/harness.h"

#define CHANNELS "channels"
#define STOP "stop"
#define CHANNELS_IN "regs/chinstatus"
#define TMC_TRIGGERED 0x2
#define TMC_READY 0x4
#define POLLS 100
#define POLL_MICROSECONDS 1000

static bool applies(const struct test *test)
{
	if (!test->sink || test_is_variant(test, CHANNELS))
		return !test->sink && test_is_variant(test, CHANNELS);
	return device_has(test->sink, test_is_variant(test, STOP) ? "stop_on_flush" : "mgmt/rsz");
}

static const char *yes_or_no(bool yes)
{
	return yes ? "yes" : "no";
}

/* Writes to a file in channels/, after noting which other file takes that back. */
static bool command(const struct device *cti, const char *file, const char *opposite, const char *value,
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

static bool set_gate(const struct device *cti, const char *channel, bool open, struct evidence *evidence)
{
	static const char *const files[] = { "chan_gate_disable", "chan_gate_enable" };
	bool was_open = cti_list(cti, "channels/chan_gate_enable") >> strtol(channel, NULL, 10) & 1;

	return was_open == open || command(cti, files[open], files[was_open], channel, evidence);
}

/* The others that have power and the same `ctmid`. An excluded CTI could have a halt attached to any channel.
 */
static device_list find_peers(const struct test *test, struct evidence *evidence)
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

/* Enabling a CTI also replaces whatever firmware had attached. Returns the channels that it leaves free. */
static uint32_t enable(const struct device *cti, struct evidence *evidence)
{
	if (evidence_is_abandoned(evidence) ||
	    (!device_number(cti, "enable") && !device_set(cti, "enable", "1", evidence)))
		return 0;
	return cti_list(cti, "channels/chan_free") & ~device_number(cti, "regs/appset");
}

static bool sees(const struct device *cti, int channel)
{
	return device_number(cti, CHANNELS_IN) >> channel & 1;
}

static void observe_silence(const device_list *peers, int channel, const char *moment,
			    struct evidence *evidence)
{
	vec_for(peer, peers)
		observe_text(evidence, "no", yes_or_no(sees(*peer, channel)), "whether %s sees channel %d %s",
			     (*peer)->id, channel, moment);
}

/* Sets the channel's bit in `reached` for each peer that it gets to. */
static void try_channel(const struct device *cti, const device_list *peers, int channel, uint32_t *reached,
			struct evidence *evidence)
{
	autofree char *number = xasprintf("%d", channel);

	vec_for(peer, peers)
		if (!set_gate(*peer, number, true, evidence))
			return;
	if (!set_gate(cti, number, false, evidence) ||
	    !command(cti, "chan_set", "chan_clear", number, evidence))
		return;
	observe_silence(peers, channel, "through a closed gate", evidence);
	set_gate(cti, number, true, evidence);
	vec_for(peer, peers)
		reached[peer - peers->items] |= (uint32_t)sees(*peer, channel) << channel;
	command(cti, "chan_clear", NULL, number, evidence);
	observe_silence(peers, channel, "after it was cleared", evidence);
}

/*
 * Where firmware does not say that two CTIs share a matrix, they may not. A peer that saw any channel does,
 * and then has to see them all. Returns whether there was a peer that had to.
 */
static bool observe_reach(const struct device *cti, const device_list *peers, uint32_t channels,
			  const uint32_t *reached, struct evidence *evidence)
{
	bool has_peer = false;

	for (size_t i = 0; i < peers->count; i++) {
		if (!reached[i] &&
		    !(cti_matrix_is_described(cti) && cti_matrix_is_described(peers->items[i])))
			continue;
		has_peer = true;
		for (uint32_t left = channels; left; left &= left - 1) {
			observe_text(evidence, "yes", yes_or_no(reached[i] & left & -left),
				     "whether channel %d, raised on %s, reaches %s", __builtin_ctz(left),
				     cti->id, peers->items[i]->id);
			observation_set_key(evidence, OBSERVED_CHANNEL_REACHES, peers->items[i]->id,
					    MOMENT_OTHER);
		}
	}
	return has_peer;
}

static void record_channels(const struct test *test, struct evidence *evidence)
{
	device_list peers = find_peers(test, evidence);
	autofree uint32_t *reached = xcalloc(peers.count, sizeof(*reached));
	uint32_t channels = peers.count ? enable(test->unit, evidence) : 0;

	vec_for(peer, &peers)
		channels &= enable(*peer, evidence);
	/* A debugger or a CTI that Linux does not know may be holding one. */
	vec_for(peer, &peers)
		channels &= ~device_number(*peer, CHANNELS_IN);
	if (!peers.count)
		evidence_skip_as(evidence,
				 topology_lacks_a_device(test->topology) ? SKIP_UNMET_NEED
									 : SKIP_NOT_APPLICABLE,
				 "no other CTI is on its matrix");
	else if (!channels)
		evidence_skip(evidence, "every channel is in use");
	for (uint32_t left = channels; left && !evidence_is_abandoned(evidence); left &= left - 1)
		try_channel(test->unit, &peers, __builtin_ctz(left), reached, evidence);
	if (!observe_reach(test->unit, &peers, channels, reached, evidence))
		evidence_not_applicable(
			evidence, "its channels reach no other CTI, and firmware gives it no arm,cti-ctm-id");
	vec_free(&peers);
}

static void observe_status(const struct test *test, uint64_t bit, bool due, const char *moment,
			   struct evidence *evidence)
{
	for (int poll = 0; due && poll < POLLS && !(device_number(test->sink, "mgmt/sts") & bit); poll++)
		usleep(POLL_MICROSECONDS);
	observe_text(evidence, yes_or_no(due), yes_or_no(device_number(test->sink, "mgmt/sts") & bit),
		     "whether %s shows %s in mgmt/sts %s", test->sink->label,
		     bit == TMC_READY ? "TMCReady" : "Triggered", moment);
}

/* The gate stays closed, so the channel never leaves this CTI. */
static void record_trigger(const struct test *test, struct evidence *evidence)
{
	const struct device *cti = test->unit;
	bool stops = test_is_variant(test, STOP);
	uint64_t bit = stops ? TMC_READY : TMC_TRIGGERED;
	uint32_t channels = enable(cti, evidence) & ~device_number(cti, CHANNELS_IN);

	if (!channels && !evidence_is_abandoned(evidence))
		evidence_skip(evidence, "every channel is in use");
	if (!channels)
		return;

	autofree char *channel = xasprintf("%d", __builtin_ctz(channels));

	if (!sysfs_is_idle(test->topology, evidence) ||
	    !device_set(test->sink, "trigger_cntr", "0x0", evidence) ||
	    (device_has(test->sink, "stop_on_flush") &&
	     !device_set(test->sink, "stop_on_flush", stops ? "0x1" : "0x0", evidence)) ||
	    !set_gate(cti, channel, false, evidence) || !sysfs_hold(test->route, evidence))
		return;
	command(cti, "chan_pulse", NULL, channel, evidence);
	observe_status(test, bit, false, "after a pulse on a channel that is attached to nothing", evidence);
	for (uint32_t outputs = cti_outputs_to_sink(cti, test->sink); outputs; outputs &= outputs - 1) {
		autofree char *pair = xasprintf("%s %d", channel, __builtin_ctz(outputs));

		command(cti, "trigout_attach", "trigout_detach", pair, evidence);
	}
	command(cti, "chan_pulse", NULL, channel, evidence);
	observe_status(test, bit, true, "after a pulse on its flush and trigger inputs", evidence);
}

static void record(const struct test *test, struct evidence *evidence)
{
	/* A CPU's CTI loses its power in deep idle states, and then reads as zero. */
	int latency = cpus_keep_awake();

	if (latency < 0 && errno != ENOENT)
		evidence_error(evidence, "cannot keep the CPUs out of their idle states: %m");
	usleep(POLL_MICROSECONDS);
	if (test->sink)
		record_trigger(test, evidence);
	else
		record_channels(test, evidence);
	close(latency);
}

/* If the channel got to some of the others, it did leave this CTI. */
static void name_unreached_cti(const observation_list *observations, struct outcome *outcome)
{
	const char *unreached = NULL;
	bool any_reached = false;

	vec_for(one, observations) {
		if (one->key.kind != OBSERVED_CHANNEL_REACHES)
			continue;
		if (observation_is_right(one))
			any_reached = true;
		else
			unreached = unreached ?: one->key.subject;
	}
	if (any_reached && unreached)
		outcome_detail(outcome, CTI_SUSPECT_DETAIL "%s", unreached);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	if (!judge_observations(evidence,
				evidence_is_variant(evidence, CHANNELS) ? STAGE_CHANNELS : STAGE_TRIGGER,
				outcome))
		name_unreached_cti(&evidence->observations, outcome);
}

static const struct test_case cti = {
	.name = "cti",
	.purpose =
		"a channel reaches the other CTIs unless its gate is closed, and a trigger reaches its sink",
	.phase = PHASE_DEVICES,
	.disturbs = DISTURBS_SYSFS | DISTURBS_TRIGGERS,
	.actions = ACTION_SYSFS_SESSION,
	.over = &each_cti,
	.variants = VARIANTS(CHANNELS, "trigger", STOP),
	.applies = applies,
	.lacking = "no CTI",
	.skips_only_by_name = true,
	.concerns = CONCERNS_SOFTWARE,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(cti);
