// SPDX-License-Identifier: GPL-2.0-or-later
/* One recording with no filter, and one through each filter. */
#include <unistd.h>

#include "harness/harness.h"

#define UNFILTERED "unfiltered"
#define LATENCY "latency"
#define LEAST_SAMPLES 1024
#define MAX_MIN_LATENCY 4095

static const enum spe_operation filtered[] = { SPE_LOAD, SPE_STORE, SPE_BRANCH };

struct filter_facts {
	long long min_latency;
};

CASE_FACTS(struct filter_facts, FACT(struct filter_facts, min_latency, .optional = true));

static size_t count_slow(const struct spe_samples *samples, unsigned latency)
{
	size_t count = 0;

	vec_for(record, &samples->records)
		count += record->total_latency >= latency;
	return count;
}

/* Latencies differ from core to core, so take one that at least a quarter of this core's samples fall below.
 */
static unsigned choose_latency(const struct evidence *evidence)
{
	struct outcome ignored = { 0 };
	struct spe_samples samples;
	unsigned latency = 1;

	spe_samples_load(&samples, evidence, UNFILTERED, &mixed_loop, &ignored);
	while (latency < MAX_MIN_LATENCY && count_slow(&samples, latency) > samples.records.count * 3 / 4)
		latency++;
	spe_samples_free(&samples);
	return latency;
}

static void record(const struct test *test, struct evidence *evidence)
{
	struct sampling sampling = { .test = test, .evidence = evidence, .interrupts_often = true };
	/* Enough to fill several pages, however large they are. */
	uint64_t samples = getpagesize() / 16 > LEAST_SAMPLES ? getpagesize() / 16 : LEAST_SAMPLES;

	if (sampling_begin(&sampling, &mixed_loop, samples) && sampling_record(&sampling, UNFILTERED, "")) {
		unsigned latency = choose_latency(evidence);
		autofree char *slow = xasprintf("min_latency=%u", latency);

		for (size_t i = 0; i < ARRAY_SIZE(filtered); i++) {
			autofree char *filter = xasprintf("%s_filter=1", spe_operation_names[filtered[i]]);

			sampling_record(&sampling, spe_operation_names[filtered[i]], filter);
		}
		facts_of(evidence)->min_latency = latency;
		sampling_record(&sampling, LATENCY, slow);
	}
	sampling_end(&sampling);
}

static void judge_operation_filter(const struct evidence *evidence, enum spe_operation operation,
				   struct outcome *outcome)
{
	const char *name = spe_operation_names[operation];
	struct spe_samples samples;
	size_t strays = 0;

	if (spe_samples_load(&samples, evidence, name, &mixed_loop, outcome) &&
	    spe_check_each(&samples, outcome)) {
		vec_for(record, &samples.records)
			strays += record->operation != operation;
		if (strays)
			outcome_fail(outcome, STAGE_FILTER,
				     "with %s_filter, %zu of %zu samples are of other operations", name,
				     strays, samples.records.count);
		spe_check_count(&samples, operation, outcome);
	}
	spe_samples_free(&samples);
}

static void judge_latency_filter(const struct evidence *evidence, const struct spe_samples *unfiltered,
				 struct outcome *outcome)
{
	unsigned latency = facts_of(evidence)->min_latency;
	size_t slow_before = count_slow(unfiltered, latency);
	struct spe_samples samples;

	if (spe_samples_load(&samples, evidence, LATENCY, &mixed_loop, outcome) &&
	    spe_check_each(&samples, outcome)) {
		size_t fast = samples.records.count - count_slow(&samples, latency);

		if (fast)
			outcome_fail(outcome, STAGE_FILTER,
				     "with min_latency=%u, %zu of %zu samples took fewer cycles", latency,
				     fast, samples.records.count);
		else if (!samples.records.count && slow_before >= unfiltered->records.count / 4)
			outcome_fail(outcome, STAGE_FILTER,
				     "min_latency=%u let nothing through, though %zu of %zu unfiltered "
				     "samples took that long",
				     latency, slow_before, unfiltered->records.count);
		else if (!samples.records.count)
			outcome_unchecked_as(outcome, SKIP_UNMET_NEED, STAGE_LATENCY_FILTER);
	}
	spe_samples_free(&samples);
}

static void judge(const struct evidence *evidence, struct outcome *outcome)
{
	struct spe_samples samples;

	if (spe_samples_load(&samples, evidence, UNFILTERED, &mixed_loop, outcome) &&
	    spe_check_each(&samples, outcome) && spe_check_count(&samples, SPE_OPERATIONS, outcome)) {
		for (size_t i = 0; i < ARRAY_SIZE(filtered); i++)
			if (spe_check_count(&samples, filtered[i], outcome))
				judge_operation_filter(evidence, filtered[i], outcome);
		judge_latency_filter(evidence, &samples, outcome);
	}
	spe_samples_free(&samples);
}

static const struct test_case spe = {
	.name = "spe",
	.purpose = "SPE samples are true to what ran, fit the period and obey the filters",
	/* Late, since the virtual board is slow once SPE has been used. */
	.phase = PHASE_OTHER_PMUS,
	.by_default = true,
	.over = &each_spe_cpu,
	.lacking = "no SPE",
	.facts = &facts_table,
	.record = record,
	.judge = judge,
};
REGISTER_CASE(spe);
