// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * An entry does not say which way it went, so that is inferred from its IDs. Peer-to-peer traffic can turn
 * round at the root port, and so only what PCIe's routing rules out counts as wrong.
 */
#include "harness/check/tlps.h"

#include <inttypes.h>

#include "harness/check/delivery.h"
#include "harness/workload/config_reads.h"

#define ID_FORMAT "%02x:%02x.%x"
#define ID_PARTS(id) (id) >> 8, (id) >> 3 & 0x1f, (id) % 8

static bool is_filtered(const struct tlp_spec *spec, uint16_t id)
{
	return id >= spec->first_id && id <= spec->last_id;
}

/* These three give the stage at which the entry is wrong, or STAGE_NONE. */

static enum stage check_inbound(const struct ptt_entry *entry, const struct tlp_spec *spec)
{
	bool belongs = is_filtered(spec, entry->requester);

	if (entry->kind->layout == TLP_CONFIGURATION)
		return STAGE_DIRECTION;
	/* A function answers as 00:00.0 until it has learnt its bus number. */
	if (entry->kind->layout == TLP_RESPONSE)
		belongs |= is_filtered(spec, entry->completer) || !entry->completer;
	/* Some messages leave the requester's ID reserved. */
	if (entry->kind->layout == TLP_MESSAGE)
		belongs |= !entry->requester;
	return belongs ? STAGE_NONE : STAGE_FILTER;
}

static enum stage check_outbound(const struct ptt_entry *entry, const struct tlp_spec *spec)
{
	if (entry->kind->layout == TLP_RESPONSE && !is_filtered(spec, entry->requester))
		return is_filtered(spec, entry->completer) ? STAGE_DIRECTION : STAGE_FILTER;
	if (entry->kind->layout == TLP_CONFIGURATION && spec->root_port &&
	    !is_filtered(spec, entry->completer))
		return STAGE_FILTER;
	return STAGE_NONE;
}

static enum stage check_entry(const struct ptt_entry *entry, const struct tlp_spec *spec)
{
	if (entry->zero || !entry->kind || entry->word_count != spec->word_count)
		return STAGE_ENTRIES;
	if (entry->kind->class != spec->class)
		return STAGE_TYPE;
	return spec->outbound ? check_outbound(entry, spec) : check_inbound(entry, spec);
}

static void describe(const struct ptt_entry *entry, const struct tlp_spec *spec, struct error *what)
{
	if (entry->zero)
		error_set(what, "is all zero, as if the device's DMA had not reached the buffer");
	else if (entry->word_count != spec->word_count)
		error_set(what, "is in the %uDW format", entry->word_count);
	else if (!entry->kind)
		error_set(what, "has Fmt %u and Type %#x, which no TLP has", entry->fmt, entry->type);
	else if (entry->kind->layout == TLP_RESPONSE || entry->kind->layout == TLP_CONFIGURATION)
		error_set(what, "is %s with requester " ID_FORMAT " and completer " ID_FORMAT,
			  entry->kind->name, ID_PARTS(entry->requester), ID_PARTS(entry->completer));
	else
		error_set(what, "is %s from " ID_FORMAT, entry->kind->name, ID_PARTS(entry->requester));
}

/* Other software may read the same header meanwhile, so the series has to lie among the entries, in order. */
static uint64_t count_series(const struct capture *capture, const struct tlp_spec *spec)
{
	struct config_reads reads = { .seed = spec->read_seed };
	unsigned due = config_reads_next(&reads);
	uint64_t found = 0;

	vec_for(fragment, &capture->fragments) {
		struct ptt_reader reader = { .bytes = fragment->bytes, .size = fragment->size };

		for (struct ptt_entry entry; found < spec->read_words && ptt_next(&reader, &entry);) {
			if (!entry.kind || entry.completer != spec->read_target ||
			    (spec->outbound && (entry.kind->layout != TLP_CONFIGURATION || entry.fmt ||
						entry.address != due * sizeof(uint32_t))))
				continue;
			found++;
			due = config_reads_next(&reads);
		}
	}
	return found;
}

static void check_completeness(const struct capture *capture, const struct tlp_spec *spec,
			       struct outcome *outcome)
{
	bool has_series =
		spec->read_words && spec->class == (spec->outbound ? TLP_NON_POSTED : TLP_COMPLETION);
	uint64_t bytes = 0, found = has_series ? count_series(capture, spec) : spec->read_words;
	bool flagged = capture->lost_records;

	vec_for(fragment, &capture->fragments) {
		bytes += fragment->size;
		flagged |= fragment_reports_loss(fragment);
	}

	/* The driver stops once the AUX buffer has no room for another DMA buffer. */
	bool full = bytes >= PTT_AUX_SIZE - PTT_DMA_BUFFER_SIZE;

	if (flagged && !full)
		outcome_fail(outcome, STAGE_FLAGS,
			     "%s: the kernel flagged a loss, although the AUX buffer held only %" PRIu64
			     " bytes",
			     spec->file, bytes);
	else if (found < spec->read_words && full)
		outcome_flagged_loss(outcome, LOSS_SINK_FULL, VERDICT_ERROR, STAGE_READS,
				     "%s: other traffic filled the AUX buffer before our reads were over",
				     spec->file);
	else if (found < spec->read_words)
		outcome_fail(outcome, STAGE_READS,
			     "%s: %" PRIu64 " configuration reads went to " ID_FORMAT ", and only %" PRIu64
			     " of %s were traced",
			     spec->file, spec->read_words, ID_PARTS(spec->read_target), found,
			     spec->outbound ? "them, in order," : "their completions");
}

uint64_t tlps_check(const struct capture *capture, const struct tlp_spec *spec, struct outcome *outcome)
{
	const char *class = spec->class == TLP_POSTED       ? "posted requests"
			    : spec->class == TLP_NON_POSTED ? "non-posted requests"
							    : "completions";
	uint64_t entries = 0, wrong = 0, offset = 0;
	enum stage stage = STAGE_NONE;
	struct error what;

	vec_for(fragment, &capture->fragments) {
		struct ptt_reader reader = { .bytes = fragment->bytes, .size = fragment->size };
		struct ptt_entry entry;

		for (; ptt_next(&reader, &entry); entries++) {
			enum stage problem = check_entry(&entry, spec);

			if (problem && !wrong++) {
				stage = problem;
				offset = fragment->offset + entry.offset;
				describe(&entry, spec, &what);
			}
		}
		if (reader.errors)
			outcome_fail(outcome, STAGE_ENTRIES,
				     "%s: the entry at file offset %#" PRIx64 " is cut or lacks its marker",
				     spec->file, fragment->offset + reader.first_error);
	}
	if (stage)
		outcome_fail(outcome, stage,
			     "%s: expected %s %s of " ID_FORMAT " to " ID_FORMAT
			     " in %uDW; the entry at file offset %#" PRIx64 " %s. %" PRIu64 " of %" PRIu64
			     " entries are wrong",
			     spec->file, spec->outbound ? "outbound" : "inbound", class,
			     ID_PARTS(spec->first_id), ID_PARTS(spec->last_id), spec->word_count, offset,
			     what.text, wrong, entries);
	check_completeness(capture, spec, outcome);
	return entries;
}
