// SPDX-License-Identifier: GPL-2.0-or-later
#include "harness/check/arrivals.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "harness/check/observation_check.h"
#include "harness/decode/etm/etm.h"

static const char *const arrival_names[] = { "unasked", "due", "closed", "alone", NULL };

static const struct fact_table sender_table =
	FACT_TABLE(struct sender_facts, FACT(struct sender_facts, name), FACT(struct sender_facts, trace_id),
		   FACT(struct sender_facts, starts_with_itnoc), FACT(struct sender_facts, refusal));

static const struct fact_table reading_table =
	FACT_TABLE(struct reading_facts, FACT(struct reading_facts, file), FACT(struct reading_facts, sink),
		   FACT(struct reading_facts, moment), FACT(struct reading_facts, sender),
		   FACT_OF(FACT_CHOICE, struct reading_facts, arrival, .choices = arrival_names),
		   FACT(struct reading_facts, read_errno));

const struct fact_table arrival_facts_table = FACT_TABLE(
	struct arrival_facts, FACT_OF(FACT_LIST, struct arrival_facts, senders, .table = &sender_table),
	FACT_OF(FACT_LIST, struct arrival_facts, readings, .table = &reading_table, .optional = true));

/* What the readings so far have shown of a sender. */
struct history {
	const struct sender_facts *facts;
	unsigned id;
	uint64_t unasked[TRACE_IDS];
};

static bool is_valid_id(long long id)
{
	return id > 0 && id < FIRST_RESERVED_ID;
}

/* Zero if no ID but `except` has a byte. */
static unsigned commonest_id(const uint64_t bytes[TRACE_IDS], unsigned except)
{
	unsigned best = 0;

	for (unsigned id = 1; id < FIRST_RESERVED_ID; id++)
		if (id != except && bytes[id] > (best ? bytes[best] : 0))
			best = id;
	return best;
}

bool judge_refusals(const struct arrival_facts *facts, struct outcome *outcome)
{
	vec_for(sender, &facts->senders) {
		if (sender->trace_id && !is_valid_id(sender->trace_id))
			return outcome_fail(outcome, STAGE_ID, "%s got the reserved trace ID %#llx",
					    sender->name, sender->trace_id);
		if (!sender->refusal)
			continue;
		outcome_fail(outcome, STAGE_START, "the drivers refused to open the route of %s: %s",
			     sender->name, strerror((int)sender->refusal));
		if (sender->starts_with_itnoc && sender->refusal == EINVAL)
			outcome_classify(outcome, (struct symptom){ .kind = SYMPTOM_REFUSED_AT_ITNOC });
		return false;
	}
	return true;
}

static bool check_due(const struct reading_facts *reading, struct history *sender,
		      const uint64_t bytes[TRACE_IDS], struct outcome *outcome)
{
	const char *name = sender->facts->name;

	if (!sender->id) {
		sender->id = commonest_id(bytes, 0);
		outcome_unchecked_as(outcome, SKIP_NOT_APPLICABLE, STAGE_ID);
	}

	unsigned other = commonest_id(bytes, sender->id);

	if (sender->id && !bytes[sender->id] && other && bytes[other] > sender->unasked[other])
		return outcome_fail(outcome, STAGE_ID,
				    "expected the test data of %s under ID %#x %s; seen %" PRIu64
				    " bytes under ID %#x",
				    name, sender->id, reading->moment, bytes[other], other);
	if (!sender->id || !bytes[sender->id])
		return outcome_fail(outcome, STAGE_DATA, "none of the test data of %s arrived in %s %s", name,
				    reading->sink, reading->moment);
	if (reading->arrival == ARRIVAL_ALONE && other)
		return outcome_fail(outcome, STAGE_FILTER,
				    "%s took %" PRIu64
				    " bytes under ID %#x %s, and its one session has ID %#x",
				    reading->sink, bytes[other], other, reading->moment, sender->id);
	outcome_detail(outcome, "%" PRIu64 " bytes from %s arrived in %s under ID %#x %s", bytes[sender->id],
		       name, reading->sink, sender->id, reading->moment);
	/* Events of its own come in bursts and can fill the sink, so a healthy board may show this. */
	if (bytes[sender->id] <= sender->unasked[sender->id]) {
		outcome_detail(outcome,
			       "as much had come unasked, so the test data cannot be told from that");
		outcome_unchecked_as(outcome, SKIP_NOT_APPLICABLE, STAGE_DATA);
	}
	return true;
}

static bool check_reading(const struct evidence *evidence, const struct reading_facts *reading,
			  struct history *sender, struct outcome *outcome)
{
	uint64_t bytes[TRACE_IDS] = { 0 };
	size_t size;
	autofree char *content = evidence_read(evidence, reading->file, &size);

	if (reading->read_errno)
		return outcome_fail(outcome, STAGE_DATA, "cannot read /dev/%s: %s", reading->sink,
				    strerror((int)reading->read_errno));
	if (!content)
		return outcome_error(outcome, STAGE_EVIDENCE, "the evidence lacks %s", reading->file);
	etm_count_ids(&(struct fragment){ .bytes = (uint8_t *)content, .size = size, .formatted = true },
		      bytes);
	if (reading->arrival == ARRIVAL_UNASKED) {
		memcpy(sender->unasked, bytes, sizeof(bytes));
		if (sender->id && bytes[sender->id])
			outcome_detail(outcome, "%" PRIu64 " bytes arrived unasked under ID %#x",
				       bytes[sender->id], sender->id);
		return true;
	}
	if (reading->arrival != ARRIVAL_CLOSED)
		return check_due(reading, sender, bytes, outcome);
	return !sender->id || !bytes[sender->id] ||
	       outcome_fail(outcome, STAGE_CLOSE,
			    "%" PRIu64 " bytes arrived in %s under ID %#x, which is that of %s, %s",
			    bytes[sender->id], reading->sink, sender->id, sender->facts->name,
			    reading->moment);
}

void judge_arrivals(const struct evidence *evidence, struct outcome *outcome)
{
	const struct arrival_facts *facts = arrival_facts_of(evidence);
	autofree struct history *senders = xcalloc(facts->senders.count, sizeof(*senders));

	if (!judge_refusals(facts, outcome))
		return;
	for (size_t i = 0; i < facts->senders.count; i++) {
		senders[i].facts = &facts->senders.items[i];
		senders[i].id = senders[i].facts->trace_id;
	}
	vec_for(reading, &facts->readings) {
		if (reading->sender < 0 || (size_t)reading->sender >= facts->senders.count) {
			outcome_error(outcome, STAGE_EVIDENCE, "a reading names no sender");
			return;
		}
		if (!check_reading(evidence, reading, &senders[reading->sender], outcome))
			return;
	}
	judge_observations(evidence, STAGE_SYSFS, outcome);
}
