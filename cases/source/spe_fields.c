// SPDX-License-Identifier: GPL-2.0-or-later
/* A sample has a timestamp or a physical address only if the event asks for it. */
#include "harness/harness.h"

#define PLAIN "plain"
#define TIMESTAMPS "timestamps"
#define PHYSICAL "physical"
#define SAMPLES 256

/* The counter, or the physical address of the data, on each side of the recording. */
struct bounds {
	uint64_t before, after;
};

CASE_FACTS(struct bounds, FACT(struct bounds, before), FACT(struct bounds, after));

static void record(const struct test *test, struct evidence *evidence)
{
	struct sampling sampling = { .test = test, .evidence = evidence };
	struct bounds *bounds = facts_of(evidence);
	bool timed = test_is_variant(test, TIMESTAMPS);

	if (sampling_begin(&sampling, &mixed_loop, SAMPLES) && sampling_record(&sampling, PLAIN, "")) {
		bounds->before = timed ? sampled_clock() : sampled_physical_address(sampling.data);
		if (!timed && !bounds->before)
			evidence_needs(evidence, "/proc/self/pagemap shows no physical address");
		sampling_record(&sampling, test->variant, timed ? "ts_enable=1" : "pa_enable=1");
		bounds->after = timed ? sampled_clock() : sampled_physical_address(sampling.data);
	}
	sampling_end(&sampling);
}

static bool check_plain(const struct spe_samples *samples, struct outcome *outcome)
{
	vec_for(record, &samples->records) {
		if (record->fields & SPE_HAS_TIMESTAMP)
			return outcome_fail(outcome, STAGE_TIMESTAMPS,
					    "without ts_enable, the sample at PC %#" PRIx64
					    " has a timestamp",
					    record->pc);
		if (record->fields & SPE_HAS_PHYSICAL_ADDRESS)
			return outcome_fail(outcome, STAGE_PHYSICAL_ADDRESS,
					    "without pa_enable, the sample at PC %#" PRIx64
					    " has a physical address",
					    record->pc);
	}
	return true;
}

static bool check_times(const struct spe_samples *samples, const struct bounds *bounds,
			struct outcome *outcome)
{
	uint64_t earliest = bounds->before;

	vec_for(record, &samples->records) {
		if (!(record->fields & SPE_HAS_TIMESTAMP))
			return outcome_fail(outcome, STAGE_TIMESTAMPS,
					    "with ts_enable, the sample at PC %#" PRIx64 " has no timestamp",
					    record->pc);
		if (record->timestamp < earliest || record->timestamp > bounds->after)
			return outcome_fail(outcome, STAGE_TIMESTAMPS,
					    "expected a timestamp from %#" PRIx64 " to %#" PRIx64
					    ", going by the sample before and by CNTVCT_EL0; seen %#" PRIx64,
					    earliest, bounds->after, record->timestamp);
		earliest = record->timestamp;
	}
	return !samples->records.count || earliest > samples->records.items[0].timestamp ||
	       outcome_fail(outcome, STAGE_TIMESTAMPS, "all %zu timestamps are %#" PRIx64,
			    samples->records.count, earliest);
}

/* All of the loop's data lies in its first page. */
static bool check_addresses(const struct spe_samples *samples, const struct bounds *page,
			    struct outcome *outcome)
{
	if (page->before != page->after)
		return outcome_skip_by_chance(outcome, "the kernel moved the page meanwhile");
	vec_for(record, &samples->records) {
		uint64_t expected = page->before + (record->data_address - samples->data);

		if (!spe_is_memory_sample(record))
			continue;
		if (!(record->fields & SPE_HAS_PHYSICAL_ADDRESS))
			return outcome_fail(outcome, STAGE_PHYSICAL_ADDRESS,
					    "with pa_enable, the sample at PC %#" PRIx64
					    " has no physical address",
					    record->pc);
		if (record->physical_address != expected)
			return outcome_fail(outcome, STAGE_PHYSICAL_ADDRESS,
					    "the sample at PC %#" PRIx64 " has the physical address %#" PRIx64
					    "; pagemap gives %#" PRIx64,
					    record->pc, record->physical_address, expected);
	}
	return spe_check_count(samples, SPE_LOAD, outcome);
}

static bool load(struct spe_samples *samples, const struct evidence *evidence, const char *label,
		 struct outcome *outcome)
{
	return spe_samples_load(samples, evidence, label, &mixed_loop, outcome) &&
	       spe_check_each(samples, outcome) && spe_check_count(samples, SPE_OPERATIONS, outcome);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	bool timed = evidence_is_variant(evidence, TIMESTAMPS);
	struct spe_samples plain, full = { 0 };

	if (load(&plain, evidence, PLAIN, outcome) && check_plain(&plain, outcome) &&
	    load(&full, evidence, timed ? TIMESTAMPS : PHYSICAL, outcome))
		(timed ? check_times : check_addresses)(&full, facts_of(evidence), outcome);
	spe_samples_free(&plain);
	spe_samples_free(&full);
}

static const struct test_case spe_fields = {
	.name = "spe-fields",
	.purpose = "SPE's timestamps follow the system counter, and its physical addresses the page tables",
	.phase = PHASE_OTHER_PMUS,
	.over = &each_spe_cpu,
	.variants = VARIANTS(TIMESTAMPS, PHYSICAL),
	.lacking = "no SPE",
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(spe_fields);
