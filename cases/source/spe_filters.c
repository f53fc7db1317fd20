// SPDX-License-Identifier: GPL-2.0-or-later
/* Each filter has to drop all that it rules out, and to leave the rest as frequent as it was. */
#include "harness/harness.h"

#define EVENTS "events"
#define INVERTED "inverted-events"
#define SOURCES "data-sources"
#define MASKS "type-masks"
#define DISCARD "discard"
#define UNFILTERED "unfiltered"
#define SAMPLES 256
/* The filter goes by the low bits of a data source. */
#define SOURCE_CODES 64

#define ONLY(operation) (1U << (operation))
#define ALL_BUT(operation) (ANY & ~ONLY(operation))
#define ANY (ONLY(SPE_OPERATIONS) - 1)

enum source_rule {
	ANY_SOURCE,
	ONLY_COMMONEST,
	NOT_COMMONEST
};

static const struct filter {
	const char *variant, *label, *terms;
	/* What every sample must be. */
	uint64_t events, absent_events;
	unsigned operations;
	enum source_rule source;
	/* What has to be left: these operations at their usual rate, and at least one sample. */
	unsigned whole;
	bool leaves_some;
} filters[] = {
	{ EVENTS, "retired", "event_filter=0x2", .operations = ANY, .whole = ANY },
	{ EVENTS, "mispredicted", "event_filter=0x80", .events = SPE_EVENT_MISPREDICTED, .operations = ANY },
	/* The event "not taken" can be filtered from the same version on. */
	{ INVERTED, "not-taken", "event_filter=0x40", .events = SPE_EVENT_NOT_TAKEN, .operations = ANY,
	  .leaves_some = true },
	{ INVERTED, "taken", "inv_event_filter=0x40", .absent_events = SPE_EVENT_NOT_TAKEN, .operations = ANY,
	  .whole = ANY },
	{ SOURCES, "without-commonest", "inv_data_src_filter", .operations = ANY, .source = NOT_COMMONEST,
	  .whole = ALL_BUT(SPE_LOAD) },
	{ SOURCES, "only-commonest", "inv_data_src_filter", .operations = ANY, .source = ONLY_COMMONEST,
	  .whole = ANY },
	/* With its mask, a type that is not chosen is ruled out, and one that is chosen is demanded. */
	{ MASKS, "no-load", "load_filter_mask=1,simd_filter_mask=1,float_filter_mask=1",
	  .operations = ALL_BUT(SPE_LOAD), .whole = ALL_BUT(SPE_LOAD) },
	{ MASKS, "no-store-or-branch", "store_filter_mask=1,branch_filter_mask=1",
	  .operations = ONLY(SPE_LOAD) | ONLY(SPE_OTHER), .whole = ONLY(SPE_LOAD) },
	{ MASKS, "simd", "simd_filter=1", .operations = 0 },
	{ MASKS, "float", "float_filter=1", .operations = 0 },
	{ MASKS, "simd-load", "load_filter=1,simd_filter=1,simd_filter_mask=1", .operations = 0 },
	{ MASKS, "float-load", "load_filter=1,float_filter=1,float_filter_mask=1", .operations = 0 },
	{ DISCARD, "discarded", "discard=1", .operations = 0 },
	{ DISCARD, "afterwards", "discard=0", .operations = ANY, .whole = ANY },
};

/* The term that the driver shows only if the SPE has the feature. */
static const char *const announcements[][2] = {
	{ INVERTED, "inv_event_filter" },
	{ SOURCES, "inv_data_src_filter" },
	{ MASKS, "load_filter_mask" },
	{ DISCARD, "discard" },
};

struct source_facts {
	long long commonest_source;
};

CASE_FACTS(struct source_facts, FACT(struct source_facts, commonest_source));

static bool is_announced(const struct test *test, struct evidence *evidence)
{
	for (size_t i = 0; i < ARRAY_SIZE(announcements); i++)
		if (test_is_variant(test, announcements[i][0]) &&
		    !pmu_term_maximum(test_spe_pmu(test)->name, announcements[i][1]))
			return evidence_not_applicable(evidence,
						       kernel_may_lack_features()
							       ? "the kernel or the SPE lacks the feature"
							       : "the SPE lacks the feature");
	return true;
}

static bool has_source(const struct spe_record *record)
{
	return record->operation == SPE_LOAD && record->fields & SPE_HAS_SOURCE;
}

static bool find_commonest_source(struct sampling *sampling)
{
	long long *commonest = &facts_of(sampling->evidence)->commonest_source;
	size_t counts[SOURCE_CODES] = { 0 };
	struct outcome ignored = { 0 };
	struct spe_samples samples;

	if (!sampling_record(sampling, UNFILTERED, ""))
		return false;
	spe_samples_load(&samples, sampling->evidence, UNFILTERED, &mixed_loop, &ignored);
	vec_for(record, &samples.records)
		if (has_source(record) && ++counts[record->source % SOURCE_CODES] > counts[*commonest])
			*commonest = (long long)(record->source % SOURCE_CODES);
	spe_samples_free(&samples);
	return true;
}

static void record_filter(struct sampling *sampling, const struct filter *filter)
{
	uint64_t commonest = 1ULL << facts_of(sampling->evidence)->commonest_source;
	autofree char *terms = filter->source
				       ? xasprintf("%s=%#" PRIx64, filter->terms,
						   filter->source == NOT_COMMONEST ? commonest : ~commonest)
				       : xstrdup(filter->terms);

	sampling_record(sampling, filter->label, terms);
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct sampling sampling = { .test = test, .evidence = evidence };

	if (is_announced(test, evidence) && sampling_begin(&sampling, &mixed_loop, SAMPLES) &&
	    (!test_is_variant(test, SOURCES) || find_commonest_source(&sampling)))
		for (size_t i = 0; i < ARRAY_SIZE(filters); i++)
			if (test_is_variant(test, filters[i].variant))
				record_filter(&sampling, &filters[i]);
	sampling_end(&sampling);
}

static bool passes(const struct filter *filter, const struct spe_record *record, long long commonest)
{
	bool is_commonest = (long long)(record->source % SOURCE_CODES) == commonest;

	return filter->operations & ONLY(record->operation) && !(filter->events & ~record->events) &&
	       !(filter->absent_events & record->events) &&
	       (!filter->source || !has_source(record) || is_commonest == (filter->source == ONLY_COMMONEST));
}

static void check_filter(const struct filter *filter, const struct spe_samples *samples, long long commonest,
			 struct outcome *outcome)
{
	static const enum spe_operation counted[] = { SPE_LOAD, SPE_STORE, SPE_BRANCH };
	size_t strays = 0;

	vec_for(record, &samples->records)
		strays += !passes(filter, record, commonest);
	if (strays)
		outcome_fail(outcome, STAGE_FILTER, "with %s, %zu of %zu samples should have been dropped",
			     samples->facts->terms, strays, samples->records.count);
	else if (!samples->records.count && (filter->leaves_some || filter->whole))
		outcome_fail(outcome, STAGE_FILTER, "with %s, no sample arrived", samples->facts->terms);
	for (size_t i = 0; i < ARRAY_SIZE(counted) && outcome_is_open(outcome); i++)
		if (filter->whole & ONLY(counted[i]))
			spe_check_count(samples, counted[i], outcome);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	bool judged = false;

	for (const struct filter *filter = filters;
	     filter < filters + ARRAY_SIZE(filters) && outcome_is_open(outcome); filter++) {
		struct spe_samples samples;

		if (!evidence_is_variant(evidence, filter->variant))
			continue;
		if (spe_samples_load(&samples, evidence, filter->label, &mixed_loop, outcome) &&
		    spe_check_each(&samples, outcome))
			check_filter(filter, &samples, facts_of(evidence)->commonest_source, outcome);
		spe_samples_free(&samples);
		judged = true;
	}
	if (!judged)
		outcome_error(outcome, STAGE_EVIDENCE, "the evidence names no variant of this case");
}

static const struct test_case spe_filters = {
	.name = "spe-filters",
	.purpose = "SPE's filters of events, data sources and types keep just what they should",
	.phase = PHASE_OTHER_PMUS,
	.over = &each_spe_cpu,
	.variants = VARIANTS(EVENTS, INVERTED, SOURCES, MASKS, DISCARD),
	.lacking = "no SPE",
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(spe_filters);
