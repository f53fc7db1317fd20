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

static bool applies(const struct test *test)
{
	if (!test->sink || test_is_variant(test, CHANNELS))
		return !test->sink && test_is_variant(test, CHANNELS);
	return device_has(test->sink, test_is_variant(test, STOP) ? "stop_on_flush" : "mgmt/rsz");
}

/* This much can be asked even of a CTI that is alone on its matrix. */
static void observe_sending(const struct device *cti, int channel, bool due, const char *moment,
			    struct evidence *evidence)
{
	observe_text(evidence, yes_or_no(due),
		     yes_or_no(device_number(cti, "regs/choutstatus") >> channel & 1),
		     "whether %s sends channel %d %s", cti->id, channel, moment);
}

static void observe_silence(const device_list *peers, int channel, const char *moment,
			    struct evidence *evidence)
{
	vec_for(peer, peers)
		observe_text(evidence, "no", yes_or_no(cti_sees(*peer, channel)),
			     "whether %s sees channel %d %s", (*peer)->id, channel, moment);
}

/* Sets the channel's bit in `reached` for each peer that it gets to. */
static void try_channel(const struct device *cti, const device_list *peers, int channel, uint32_t *reached,
			struct evidence *evidence)
{
	autofree char *number = xasprintf("%d", channel);

	vec_for(peer, peers)
		if (!cti_set_gate(*peer, number, true, evidence))
			return;
	if (!cti_set_gate(cti, number, false, evidence) ||
	    !cti_command(cti, "chan_set", "chan_clear", number, evidence))
		return;
	observe_silence(peers, channel, "through a closed gate", evidence);
	cti_set_gate(cti, number, true, evidence);
	observe_sending(cti, channel, true, "once it is raised", evidence);
	vec_for(peer, peers)
		reached[peer - peers->items] |= (uint32_t)cti_sees(*peer, channel) << channel;
	cti_command(cti, "chan_clear", NULL, number, evidence);
	observe_sending(cti, channel, false, "after it was cleared", evidence);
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
	device_list peers = cti_peers(test, evidence);
	autofree uint32_t *reached = xcalloc(peers.count, sizeof(*reached));
	uint32_t channels = ctis_enable_matrix(test->unit, &peers, evidence);

	for (uint32_t left = channels; left && !evidence_is_abandoned(evidence); left &= left - 1)
		try_channel(test->unit, &peers, __builtin_ctz(left), reached, evidence);
	if (!observe_reach(test->unit, &peers, channels, reached, evidence) && peers.count)
		evidence_not_applicable(
			evidence, "its channels reach no other CTI, and firmware gives it no arm,cti-ctm-id");
	vec_free(&peers);
}

/* The gate stays closed, so the channel never leaves this CTI. */
static void record_trigger(const struct test *test, struct evidence *evidence)
{
	const struct device *cti = test->unit;
	bool stops = test_is_variant(test, STOP);
	uint64_t bit = stops ? TMC_READY : TMC_TRIGGERED;
	uint32_t channels = cti_enable(cti, evidence) & ~device_number(cti, CTI_CHANNELS_IN);

	if (!channels && !evidence_is_abandoned(evidence))
		evidence_skip(evidence, "every channel is in use");
	if (!channels)
		return;

	autofree char *channel = xasprintf("%d", __builtin_ctz(channels));

	if (!sysfs_is_idle(test->topology, evidence) ||
	    !device_set(test->sink, "trigger_cntr", "0x0", evidence) ||
	    (device_has(test->sink, "stop_on_flush") &&
	     !device_set(test->sink, "stop_on_flush", stops ? "0x1" : "0x0", evidence)) ||
	    !cti_set_gate(cti, channel, false, evidence) || !sysfs_hold(test->route, evidence))
		return;
	cti_command(cti, "chan_pulse", NULL, channel, evidence);
	observe_tmc_status(test, bit, false, "after a pulse on a channel that is attached to nothing",
			   evidence);
	cti_attach_sink(cti, channel, test->sink, evidence);
	cti_command(cti, "chan_pulse", NULL, channel, evidence);
	observe_tmc_status(test, bit, true, "after a pulse on its flush and trigger inputs", evidence);
}

static void record(const struct test *test, struct evidence *evidence)
{
	int latency = ctis_keep_powered(evidence);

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
