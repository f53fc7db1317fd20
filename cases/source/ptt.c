// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * For one filter and format, a recording of each type of TLP in each direction. The other variants are about
 * a PTT as a whole, and record through its first root port that has a device.
 */
#include <errno.h>
#include <unistd.h>

#include "harness/harness.h"

#define SHORT_ENTRIES "4dw"
#define LONG_ENTRIES "8dw"
#define SWITCH "switch-"
#define SESSIONS "sessions"
#define AFTER_REFUSAL "after-refusal"
#define TUNE "tune"
#define RESCAN "rescan"

#define STIMULUS_LOG "stimulus.log"
#define DISTURBED_RECORDING "after-refusal"
/* The control: the event that is refused has the same kind of filter. */
#define CONTROL_RECORDING "after-like-refusal"
#define LISTENING_MICROSECONDS 20000
#define USUAL_READS 1024
#define READ_REQUESTS (&ptt_streams[4])

struct filter_facts {
	char *address;
	bool root_port;
	long long first_id, last_id;
};

struct ptt_facts {
	struct filter_facts filter;
	char *stimulus;
	char *read_target;
	long long read_target_id, read_words;
};

static const struct fact_table filter_table = FACT_TABLE(
	struct filter_facts, FACT(struct filter_facts, address), FACT(struct filter_facts, root_port),
	FACT(struct filter_facts, first_id), FACT(struct filter_facts, last_id));
CASE_FACTS(struct ptt_facts, FACT_OF(FACT_STRUCT, struct ptt_facts, filter, .table = &filter_table),
	   FACT(struct ptt_facts, stimulus, .optional = true),
	   FACT(struct ptt_facts, read_target, .optional = true),
	   FACT(struct ptt_facts, read_target_id, .optional = true),
	   FACT(struct ptt_facts, read_words, .optional = true));

struct session {
	const struct test *test;
	const struct ptt_pmu *pmu;
	const struct ptt_filter *filter;
	struct evidence *evidence;
	struct ptt_facts *facts;
};

static bool is_of_one_filter(const char *variant)
{
	return !variant || strcmp(variant, SHORT_ENTRIES) == 0 || strcmp(variant, LONG_ENTRIES) == 0;
}

static bool has_long_entries(const char *variant)
{
	return variant && strstr(variant, LONG_ENTRIES);
}

static bool applies(const struct test *test)
{
	return is_of_one_filter(test->variant) == (test_ptt_filter(test) != NULL);
}

/* A filter has to keep these out. */
static bool read_below_other_ports(const struct session *session)
{
	vec_for(other, &session->pmu->filters) {
		autofree char *function =
			other->root_port && other != session->filter ? pci_function_of(other) : NULL;

		if (function &&
		    !pci_read_series(function, session->test->seed, HEADER_WORDS, session->evidence))
			return false;
	}
	return true;
}

static bool make_traffic(const struct session *session)
{
	const struct ptt_facts *facts = session->facts;
	struct evidence *evidence = session->evidence;

	if (!read_below_other_ports(session) ||
	    !pci_read_series(facts->read_target, session->test->seed, facts->read_words, evidence))
		return false;
	if (!facts->stimulus) {
		usleep(LISTENING_MICROSECONDS);
		return true;
	}

	int status = ptt_stimulate(facts->stimulus, session->filter, evidence_file(evidence, STIMULUS_LOG));

	if (status == STATUS_SKIPPED)
		return evidence_skip(evidence, "the stimulus does not drive this device");
	return status == 0 ||
	       evidence_error(evidence, "the stimulus ended with status %d; see " STIMULUS_LOG, status);
}

static void try_second_event(const struct session *session, uint32_t filter)
{
	autofree char *terms = xasprintf("filter=%#x,type=%d", filter, TLP_POSTED);

	observe_errno(session->evidence, EBUSY,
		      ptt_try_event(session->pmu, terms, ptt_setup(session->pmu), session->evidence),
		      "opening a second event, with %s", terms);
}

static bool record_stream(const struct session *session, const struct ptt_stream *stream, const char *label)
{
	struct evidence *evidence = session->evidence;
	autofree char *terms = ptt_terms(session->filter, stream, has_long_entries(session->test->variant));
	const struct pmu_request request = { label, &ptt_source, session->pmu->name, terms,
					     ptt_setup(session->pmu) };
	autofree char *stimulus = text_shell_word(session->facts->stimulus ?: "sleep 1");
	struct pmu_recording recording;

	if (!evidence->repeat.perf)
		evidence->repeat.perf =
			xasprintf("CSROUTE_PTT_DEVICE=%s perf record -a -e %s/%s/ -- sh -c %s",
				  session->filter->address, request.pmu, terms, stimulus);
	if (!pmu_recording_open(&recording, &request, evidence))
		return false;
	if (strcmp(label, DISTURBED_RECORDING) == 0)
		try_second_event(session, session->facts->read_target_id);
	if (strcmp(label, CONTROL_RECORDING) == 0)
		try_second_event(session, session->filter->value);
	recorder_enable(recording.recorder);
	if (test_is_variant(session->test, SESSIONS))
		try_second_event(session, session->filter->value);

	bool made = make_traffic(session);

	pmu_recording_collect(&recording);
	pmu_recording_close(&recording);
	return made;
}

static bool choose_filter(struct session *session)
{
	const struct ptt_filter *own = test_ptt_filter(session->test);
	struct ptt_facts *facts = session->facts;
	uint16_t first, last;

	vec_for(filter, &session->pmu->filters) {
		if (own ? filter != own : !filter->root_port)
			continue;
		facts->read_target =
			ptt_filter_ids("/sys", filter, &first, &last) ? pci_function_of(filter) : NULL;
		if (!facts->read_target)
			continue;
		session->filter = filter;
		facts->filter =
			(struct filter_facts){ xstrdup(filter->address), filter->root_port, first, last };
		facts->read_target_id = pci_function_id(facts->read_target);
		facts->read_words = USUAL_READS;
		return true;
	}
	evidence_needs(session->evidence, "no device below the root port");
	return false;
}

static void record_filter(const struct session *session)
{
	if (session->test->stimulus) {
		session->facts->stimulus = xstrdup(session->test->stimulus);
		evidence_add_file(session->evidence, STIMULUS_LOG);
	}
	for (const struct ptt_stream *stream = ptt_streams; stream < ptt_streams + PTT_STREAMS; stream++)
		if (!record_stream(session, stream, stage_name(stream->stage)))
			return;
}

static void record_whole_ptt(const struct session *session)
{
	const struct test *test = session->test;

	if (text_starts_with(test->variant, SWITCH))
		session->facts->read_words +=
			PTT_DMA_BUFFER_SIZE / (has_long_entries(test->variant) ? 32 : 16);
	if (test_is_variant(test, SESSIONS))
		ptt_observe_bad_events(session->pmu, session->filter, session->evidence);
	if (record_stream(session, READ_REQUESTS, stage_name(READ_REQUESTS->stage)) &&
	    test_is_variant(test, AFTER_REFUSAL) && record_stream(session, READ_REQUESTS, CONTROL_RECORDING))
		record_stream(session, READ_REQUESTS, DISTURBED_RECORDING);
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct session session = { test, test_ptt_pmu(test), NULL, evidence, facts_of(evidence) };

	if (!choose_filter(&session))
		return;
	if (is_of_one_filter(test->variant))
		record_filter(&session);
	else if (test_is_variant(test, TUNE))
		ptt_observe_tuning(session.pmu, evidence);
	else if (test_is_variant(test, RESCAN))
		ptt_observe_rescan(session.pmu, evidence);
	else
		record_whole_ptt(&session);
}

static uint64_t judge_stream(const struct evidence *evidence, const struct ptt_stream *stream,
			     const char *label, struct outcome *outcome)
{
	const struct ptt_facts *facts = facts_of(evidence);
	struct capture *capture = pmu_recording_load(evidence, label, CAPTURE_PTT, outcome);

	if (!capture)
		return 0;

	const struct tlp_spec spec = {
		.file = evidence_recording(evidence, label)->file,
		.word_count = has_long_entries(evidence->variant) ? 8 : 4,
		.class = stream->class,
		.outbound = stream->outbound,
		.root_port = facts->filter.root_port,
		.first_id = facts->filter.first_id,
		.last_id = facts->filter.last_id,
		/* The requester of a read is the root port, so no function's own filter has to keep it. */
		.read_words = facts->filter.root_port ? facts->read_words : 0,
		.read_seed = evidence->seed,
		.read_target = facts->read_target_id,
	};
	uint64_t entries = tlps_check(capture, &spec, outcome);

	capture_close(capture);
	return entries;
}

static void judge_filter(const struct evidence *evidence, struct outcome *outcome)
{
	const struct ptt_facts *facts = facts_of(evidence);
	uint64_t entries[PTT_STREAMS], total = 0;

	for (size_t i = 0; i < PTT_STREAMS; i++)
		total += entries[i] =
			judge_stream(evidence, &ptt_streams[i], stage_name(ptt_streams[i].stage), outcome);
	if (!total && facts->stimulus)
		outcome_fail(outcome, STAGE_DATA,
			     "the stimulus ran, but no TLP was traced; if it cannot drive %s, have it exit "
			     "with status 4",
			     facts->filter.address);
	if (!total)
		outcome_needs(outcome, "the link is idle");
	for (size_t i = 0; i < PTT_STREAMS && outcome_is_open(outcome); i++) {
		bool function_is_requester =
			ptt_streams[i].outbound == (ptt_streams[i].class == TLP_COMPLETION);

		if (!entries[i] && (facts->filter.root_port || function_is_requester))
			outcome_unchecked_as(outcome, facts->stimulus ? SKIP_UNTESTED : SKIP_UNMET_NEED,
					     ptt_streams[i].stage);
	}
}

static void judge_disturbed(const struct evidence *evidence, struct outcome *outcome)
{
	/* Evidence of csroute 0.1.0 has no control. */
	if (evidence_recording(evidence, CONTROL_RECORDING))
		judge_stream(evidence, READ_REQUESTS, CONTROL_RECORDING, outcome);
	if (outcome_is_open(outcome) &&
	    !judge_stream(evidence, READ_REQUESTS, DISTURBED_RECORDING, outcome) &&
	    outcome->stage == STAGE_READS)
		outcome_classify(outcome, (struct symptom){ .kind = SYMPTOM_EMPTY_AFTER_REFUSAL });
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	if (is_of_one_filter(evidence->variant)) {
		judge_filter(evidence, outcome);
	} else if (evidence_is_variant(evidence, TUNE) || evidence_is_variant(evidence, RESCAN)) {
		judge_observations(evidence, evidence_is_variant(evidence, TUNE) ? STAGE_TUNE : STAGE_FILTER,
				   outcome);
	} else {
		judge_stream(evidence, READ_REQUESTS, stage_name(READ_REQUESTS->stage), outcome);
		if (outcome_is_open(outcome) && !text_starts_with(evidence->variant, SWITCH) &&
		    judge_observations(evidence, STAGE_REFUSAL, outcome) &&
		    evidence_is_variant(evidence, AFTER_REFUSAL))
			judge_disturbed(evidence, outcome);
	}
}

static unsigned does_without(const struct test *test)
{
	return (test_is_variant(test, TUNE) ? 0 : DISTURBS_SYSFS) |
	       (test_is_variant(test, RESCAN) ? 0 : DISTURBS_PCI);
}

static const struct test_case ptt = {
	.name = "ptt",
	.purpose = "a PTT traces the TLPs that crossed the link, and only those that its filters ask for",
	.phase = PHASE_OTHER_PMUS,
	.disturbs = DISTURBS_SYSFS | DISTURBS_PCI,
	.does_without = does_without,
	.over = &each_ptt_filter,
	.variants = VARIANTS(SHORT_ENTRIES, LONG_ENTRIES, SWITCH SHORT_ENTRIES, SWITCH LONG_ENTRIES, SESSIONS,
			     AFTER_REFUSAL, TUNE, RESCAN),
	.applies = applies,
	.lacking = "no PTT",
	.seconds = 300,
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(ptt);
