// SPDX-License-Identifier: GPL-2.0-or-later
/* The stages that need decoding: sync, packets, flow, samples and scope. */
#include "harness/check/judge.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <string.h>

#include "harness/check/delivery.h"
#include "harness/check/follower.h"
#include "harness/check/pattern.h"
#include "harness/test/case.h"

/* What a sink may hold of a session's end before the next one's A-sync. */
#define LEFTOVER_BYTES 64
/* Another seed's path parts from ours at once. */
#define EARLY_DECISIONS 16
#define SYNC_PERIOD 4096
#define LEAST_TAIL_DECISIONS 1024
/* A gap so far along the path leaves no room for a tail. */
#define LATE_GAP_PERCENT 90

static bool check_scope(const struct follower *follower, struct outcome *outcome)
{
	const struct incident *firmware = &follower->firmware;

	if (follower->excluded.count)
		return outcome_fail(outcome, STAGE_SCOPE,
				    "the kernel was excluded, yet the trace has it running in %" PRIu64
				    " places, first at %s (file offset %#" PRIx64 ")",
				    follower->excluded.count, follower->excluded.what.text,
				    follower->excluded.offset);
	/* The path is exact all the same, so the case's own checks go on. */
	if (firmware->count)
		outcome_saw(outcome, (struct symptom){ .kind = SYMPTOM_SECURE_CODE }, STAGE_SCOPE,
			    "the trace has secure firmware running, first at %s (file offset %#" PRIx64 ")",
			    firmware->what.text, firmware->offset);
	return true;
}

static bool check_flagged_loss(const struct follower *follower, struct outcome *outcome)
{
	const struct workload *workload = &follower->summary.workload;
	uint64_t flags = follower->spec->extent == EXTENT_TAIL ? 0 : follower->loss_flags;
	const char *sign = flags & PERF_AUX_FLAG_TRUNCATED   ? "TRUNCATED"
			   : flags & PERF_AUX_FLAG_COLLISION ? "COLLISION"
			   : flags                           ? "PARTIAL"
							     : "lost records";
	bool crowded = follower->spec->holds_other_code || follower->firmware.count;

	if (follower->overflows && crowded)
		return outcome_flagged_loss(
			outcome, LOSS_TRACER_OVERFLOW, VERDICT_SKIP, STAGE_FLOW,
			"the trace unit overflowed %" PRIu64
			" times, in a trace with other code that csroute cannot slow down",
			follower->overflows);
	if (follower->overflows)
		return outcome_flagged_loss(outcome, LOSS_TRACER_OVERFLOW, VERDICT_FAIL, STAGE_FLOW,
					    "the trace unit overflowed %" PRIu64
					    " times, even with %d more instructions between decisions",
					    follower->overflows, PADDING(workload->pace));
	if (!flags && !follower->recording->capture->lost_records)
		return true;
	if (crowded)
		return outcome_flagged_loss(outcome, LOSS_SINK_FULL, VERDICT_ERROR, STAGE_DATA,
					    "the kernel reports lost trace (%s), in a trace with other code "
					    "that may have filled the sink",
					    sign);
	return outcome_flagged_loss(
		outcome, LOSS_SINK_FULL, VERDICT_FAIL, STAGE_DATA,
		"the kernel reports lost trace (%s), although bursts of %u steps fit the sink's %lld bytes",
		sign, workload->steps, follower->recording->facts->capacity);
}

static bool check_packets(const struct follower *follower, bool exact, struct outcome *outcome)
{
	const struct etm_counts *counts = &follower->summary.counts;
	bool should_start_in_sync = follower->spec->extent != EXTENT_TAIL && !follower->gaps;

	if (counts->bytes > (follower->gaps ? 2 * SYNC_PERIOD * follower->resumptions : 0) &&
	    !follower->syncs)
		return outcome_fail(outcome, STAGE_SYNC,
				    "%" PRIu64 " bytes of trace hold no synchronisation point",
				    counts->bytes);
	if (!exact && should_start_in_sync && !follower->error.count &&
	    counts->unsynced_bytes > LEFTOVER_BYTES * follower->syncs)
		return outcome_fail(outcome, STAGE_SYNC,
				    "%" PRIu64 " of %" PRIu64
				    " bytes of trace come before a synchronisation point",
				    counts->unsynced_bytes, counts->bytes);
	/* Once the decoder is off the true path, well-formed packets stop making sense too. */
	if (!follower->error.count || (follower->mismatch.count && !counts->packets[PACKET_BAD] &&
				       follower->mismatch.offset <= follower->error.offset))
		return true;
	return outcome_fail(outcome, STAGE_PACKETS,
			    "%s, at file offset %#" PRIx64 " (%" PRIu64 " errors in all)",
			    follower->error.what.text, follower->error.offset, follower->error.count);
}

static bool check_flow(struct follower *follower, bool exact, struct outcome *outcome)
{
	enum stage stage = follower->spec->flow_stage ?: STAGE_FLOW;
	struct cursor *cursor = &follower->cursor;
	uint64_t instructions = cursor->instructions, decisions = cursor->decisions, pc = cursor_pc(cursor);

	cursor_skip(cursor, UINT64_MAX);
	follower->summary.predicted_instructions = cursor->instructions;
	if (exact)
		return true;
	if (!follower->mismatch.count) {
		outcome_fail(outcome, stage,
			     "the trace ends early, before %#" PRIx64 ": expected %" PRIu64
			     " instructions and %" PRIu64 " decisions, seen %" PRIu64 " and %" PRIu64,
			     pc, cursor->instructions, cursor->decisions, instructions, decisions);
		outcome_classify(outcome, (struct symptom){ .kind = SYMPTOM_ENDS_EARLY });
		return false;
	}
	if (instructions && decisions < EARLY_DECISIONS && !follower->error.count &&
	    follower->mismatch.count == 1 && follower->spec->extent == EXTENT_WHOLE &&
	    !follower->spec->keeps && follower->summary.instructions > cursor->instructions / 2)
		outcome_detail(outcome,
			       "pattern: the trace is well formed but follows another seed from the start, "
			       "like one that a sink kept from an earlier run");
	return outcome_fail(outcome, stage,
			    "after %" PRIu64 " of %" PRIu64 " decisions: %s (instruction %" PRIu64
			    ", file offset %#" PRIx64 ")",
			    decisions, cursor->decisions, follower->mismatch.what.text, instructions,
			    follower->mismatch.offset);
}

/* An empty tail is exact too, so there has to be enough of it. */
static bool check_tail(const struct follower *follower, struct outcome *outcome)
{
	const struct cursor *end = &follower->cursor;
	uint64_t unsynced = follower->summary.counts.unsynced_bytes,
		 decisions = follower->adrift ? 0 : end->decisions - end->found_after;

	if (follower->spec->extent != EXTENT_TAIL)
		return true;
	if (unsynced > 2 * SYNC_PERIOD * follower->resumptions)
		return outcome_fail(outcome, STAGE_SYNC,
				    "expected a synchronisation point every %d bytes, seen none in %" PRIu64,
				    SYNC_PERIOD, unsynced);
	if (decisions >= LEAST_TAIL_DECISIONS)
		return true;
	if (follower->decisions_before_gap * 100 >= end->decisions * LATE_GAP_PERCENT)
		return outcome_error(
			       outcome, STAGE_DATA,
			       "the buffer filled too near the workload's end to show that trace goes on") ||
		       outcome_inconclusive(outcome);
	return outcome_fail(outcome, STAGE_DATA,
			    "the trace does not go on after the buffer filled: expected at least %d more "
			    "decisions, seen %" PRIu64,
			    LEAST_TAIL_DECISIONS, decisions);
}

static bool check_samples(struct follower *follower, struct outcome *outcome)
{
	return !follower->takes_samples || sample_check_finish(&follower->samples) ||
	       outcome_fail(outcome, STAGE_SAMPLES, "%s", follower->samples.mismatch.text);
}

static bool check_lane(const struct recording *recording, size_t lane, const struct trace_spec *spec,
		       struct outcome *outcome)
{
	struct follower follower;
	struct error error;

	if (!follower_run(&follower, recording, lane, spec, &error))
		return outcome_fail(outcome, STAGE_PACKETS, "the tracer's ID registers give no decoder: %s",
				    error.text);

	bool exact =
		!follower.mismatch.count && (follower.cursor.ended || follower.adrift ||
					     spec->extent == EXTENT_PIECES || spec->extent == EXTENT_HEAD);
	/* Kernel trace floods a sink that was sized for the workload, and is then the cause to report. */
	bool holds = (!follower.gaps || check_scope(&follower, outcome)) &&
		     check_packets(&follower, exact, outcome) && check_flow(&follower, exact, outcome) &&
		     check_flagged_loss(&follower, outcome) && check_tail(&follower, outcome) &&
		     check_samples(&follower, outcome) && check_scope(&follower, outcome);

	if (spec->summary)
		*spec->summary = follower.summary;
	return holds;
}

/* Every CPU is judged, since the suspects follow from which of them fail. */
static bool check_lanes(const struct recording *recording, const struct trace_spec *spec,
			struct outcome *outcome)
{
	bool holds = true;

	if (recording->lanes == 1)
		return check_lane(recording, 0, spec, outcome);
	for (size_t lane = 0; lane < recording->lanes; lane++) {
		struct outcome own = { 0 };

		holds &= check_lane(recording, lane, spec, &own);
		outcome_add_cpu(outcome, recording_cpu(recording, lane), &own);
	}
	return holds;
}

/* Whether several CPUs each have the start of their exact path, up to a fragment that was not written. */
static bool is_exact_until_unwritten(const struct recording *recording, const struct trace_spec *spec)
{
	struct capture start = *recording->capture;
	struct recording shortened = *recording;
	const struct trace_spec plain = { .label = spec->label, .keeps = spec->keeps };

	start.fragments.count = first_unwritten_fragment(recording->capture);
	shortened.capture = &start;
	for (size_t lane = 0; start.fragments.count && lane < recording->lanes; lane++) {
		struct follower follower;
		struct error ignored;

		if (!follower_run(&follower, &shortened, lane, &plain, &ignored) || follower.mismatch.count ||
		    follower.error.count || !follower.cursor.decisions)
			return false;
	}
	return start.fragments.count && recording->lanes > 1;
}

static bool judge_recording(const struct evidence *evidence, const char *label, const struct trace_spec *spec,
			    struct outcome *outcome)
{
	struct recording recording;
	bool delivered =
		recording_open(&recording, evidence, label, outcome) && check_delivery(&recording, outcome);

	recording.read_kernel = spec->read_kernel;
	recording.kernel = spec->context;

	bool holds = delivered && check_lanes(&recording, spec, outcome);

	if (!holds && outcome->verdict == VERDICT_FAIL && recording.capture) {
		if (!evidence->redacted)
			describe_damage(recording.capture, outcome);
		if (delivered && is_exact_until_unwritten(&recording, spec))
			outcome_classify(outcome, (struct symptom){ .kind = SYMPTOM_UNWRITTEN_FRAGMENT });
	}
	recording_close(&recording);
	return holds;
}

/* Such a trial was not meant to prove anything, so only a fault in it counts. */
static bool judge_predecessor(const struct evidence *evidence, const struct trial_facts *trial,
			      const struct trace_spec *spec, struct outcome *outcome)
{
	const struct trace_spec own_spec = { .extent = trial->is_calibration ? EXTENT_WHOLE : spec->extent };
	struct outcome own = *outcome;

	judge_recording(evidence, trial->label, &own_spec, &own);
	if (outcome_is_open(&own) || own.inconclusive)
		return true;
	*outcome = own;
	outcome_detail(outcome, "seen in %s, which was recorded to size the workload", trial->file);
	return false;
}

bool judge_trial(const struct evidence *evidence, const struct trace_spec *spec, struct outcome *outcome)
{
	const char *label = spec->label ?: MAIN_TRIAL;

	if (!outcome_is_open(outcome))
		return false;
	vec_for(trial, &evidence->trials)
		if ((*trial)->precedes && strcmp((*trial)->precedes, label) == 0 &&
		    !judge_predecessor(evidence, *trial, spec, outcome))
			return false;
	return judge_recording(evidence, label, spec, outcome);
}

void judge_plain(const struct evidence *evidence, struct outcome *outcome)
{
	judge_trial(evidence, &(struct trace_spec){ 0 }, outcome);
}

bool judge_is_inconclusive(struct evidence *evidence)
{
	if (evidence_is_abandoned(evidence))
		return false;
	free(evidence->early_outcome);
	evidence->early_outcome = xcalloc(1, sizeof(*evidence->early_outcome));
	evidence->trials_judged_early = evidence->trials.count;
	evidence->test_case->judge(evidence, evidence->early_outcome);
	return evidence->early_outcome->inconclusive;
}
